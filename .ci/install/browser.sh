#!/usr/bin/env bash
# Installs Debian's Chromium and Firefox, in which the dashboard is tested, unless they are on PATH.
set -euo pipefail

declare -a missing=()
for browser in chromium firefox-esr; do
	command -v "$browser" >/dev/null || missing+=("$browser")
done
if ((${#missing[@]} == 0)); then
	exit 0
fi
declare -a as_root=()
if ((EUID != 0)); then
	as_root=(sudo)
fi
"${as_root[@]}" apt-get update -q
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends "${missing[@]}" fonts-liberation
