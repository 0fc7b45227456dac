#!/usr/bin/env bash
# Installs GoReleaser into $CENTAUR_TOOLS/release/bin, to check .goreleaser.yaml.
set -euo pipefail

declare -r home="${CENTAUR_TOOLS:?set CENTAUR_TOOLS to a folder}/release"

[[ -x $home/bin/goreleaser ]] || micromamba create -q -y -p "$home" -c conda-forge goreleaser=2.11.2
