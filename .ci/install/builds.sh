#!/usr/bin/env bash
# Installs Cargo, unless the machine has it, for the test that builds work in the sandbox.
set -euo pipefail

declare -r home="${CENTAUR_TOOLS:?set CENTAUR_TOOLS to a folder}/rust"

if ! cargo --version >/dev/null 2>&1 && [[ ! -x $home/bin/cargo ]]; then
	micromamba create -q -y -p "$home" -c conda-forge rust=1.96.0
fi
