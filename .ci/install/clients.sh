#!/usr/bin/env bash
# Installs what stands in for a person and an editor in the tests: tmux, unless there is one on PATH,
# and the TypeScript MCP client, in $CENTAUR_TOOLS/clients. The client runs on the node of agents.sh.
set -euo pipefail

declare -r home="${CENTAUR_TOOLS:?set CENTAUR_TOOLS to a folder}/clients"
declare -r sdk=@modelcontextprotocol/sdk@1.32.2

if [[ $(cat "$home/installed" 2>/dev/null) == "$sdk" && -x $home/bin/tmux ]]; then
	exit 0
fi
mkdir -p "$home/bin"

declare tmux
if ! tmux=$(command -v tmux); then
	tmux=$home/tmux/bin/tmux
	micromamba create -q -y -p "$home/tmux" -c conda-forge 'tmux>=3.3'
fi
ln -sf "$tmux" "$home/bin/tmux"

npm install --prefix "$home" --no-audit --no-fund --ignore-scripts "$sdk"
echo "$sdk" >"$home/installed"
