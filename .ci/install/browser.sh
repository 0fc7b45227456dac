#!/usr/bin/env bash
# Installs Debian's Chromium, in which the dashboard is tested, unless there is one on PATH.
set -euo pipefail

if command -v chromium >/dev/null; then
	exit 0
fi
declare -a as_root=()
if ((EUID != 0)); then
	as_root=(sudo)
fi
"${as_root[@]}" apt-get update -q
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends chromium fonts-liberation
