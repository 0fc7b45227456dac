#!/usr/bin/env bash
# Installs Temporal's CLI, whose development server the tests of remote runs start.
set -euo pipefail

declare -r home="${CENTAUR_TOOLS:?set CENTAUR_TOOLS to a folder}/temporal"

if [[ ! -x $home/bin/temporal ]]; then
	micromamba create -q -y -p "$home" -c conda-forge temporalio-cli=1.7.0
fi
