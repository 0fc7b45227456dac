#!/usr/bin/env bash
# Installs the agent CLIs that the integration tests drive. $CENTAUR_TOOLS/agents/bin then holds
# codex, claude, gemini, qwen, opencode and the node that runs them.
set -euo pipefail

declare -r home="${CENTAUR_TOOLS:?set CENTAUR_TOOLS to a folder}/agents"
declare -ra packages=(
	@openai/codex@0.177.4
	@anthropic-ai/claude-code@2.1.358
	@google/gemini-cli@0.72.0
	@qwen-code/qwen-code@0.24.4
	opencode-ai@1.19.5
)

if [[ $(cat "$home/installed" 2>/dev/null) == "${packages[*]}" ]]; then
	exit 0
fi
mkdir -p "$home/bin"

# Qwen needs Node 22.
declare node
node=$(command -v node || true)
if [[ -z $node ]] || (($("$node" -p 'parseInt(process.versions.node)') < 22)); then
	node=$home/node/bin/node
	[[ -x $node ]] || micromamba create -q -y -p "$home/node" -c conda-forge nodejs=22
fi
ln -sf "$node" "$home/bin/node"

PATH=$(dirname "$node"):$PATH npm install --global --prefix "$home" --no-audit --no-fund "${packages[@]}"
echo "${packages[*]}" >"$home/installed"
