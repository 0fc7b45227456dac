#!/usr/bin/env bash
# Installs the package managers that are tried in the sandbox, into $CENTAUR_TOOLS/builds/bin:
# npm, pnpm, Python with pip, uv and pre-commit, and Cargo and Maven unless the machine has them.
set -euo pipefail

declare -r home="${CENTAUR_TOOLS:?set CENTAUR_TOOLS to a folder}/builds"
declare -a programs=(nodejs=22.22.3 pnpm=10.33.0 python=3.13 uv=0.12.21 pre-commit=4.7.0)
cargo --version >/dev/null 2>&1 || programs+=(rust=1.96.0)
mvn --version >/dev/null 2>&1 || programs+=(maven=3.9.16 openjdk=21)

if [[ $(cat "$home/installed" 2>/dev/null) == "${programs[*]}" ]]; then
	exit 0
fi
micromamba create -q -y -p "$home" -c conda-forge "${programs[@]}"
echo "${programs[*]}" >"$home/installed"
