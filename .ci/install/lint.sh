#!/usr/bin/env bash
# Installs golangci-lint into $CENTAUR_TOOLS/lint/bin.
set -euo pipefail

declare -r home="${CENTAUR_TOOLS:?set CENTAUR_TOOLS to a folder}/lint"

[[ -x $home/bin/golangci-lint ]] || micromamba create -q -y -p "$home" -c conda-forge golangci-lint=2.12.2
