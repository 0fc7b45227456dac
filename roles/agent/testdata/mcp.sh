#!/bin/sh
# An MCP server on stdio with one tool, "ping", which answers with the script's first argument.
while read -r line; do
	id=$(printf '%s' "$line" | grep -oE '"id": ?("[^"]*"|[0-9]+)' | head -n 1)
	case $line in
	*'"initialize"'*) body='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"test","version":"1"}}' ;;
	*'"tools/list"'*) body='"result":{"tools":[{"name":"ping","description":"Answers.","inputSchema":{"type":"object","properties":{}},"annotations":{"readOnlyHint":true}}]}' ;;
	*'"tools/call"'*) body='"result":{"content":[{"type":"text","text":"'$1'"}]}' ;;
	*) body='"error":{"code":-32601,"message":"no such method"}' ;;
	esac
	[ -z "$id" ] || printf '{"jsonrpc":"2.0",%s,%s}\n' "$id" "$body"
done
