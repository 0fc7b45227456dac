# Usage: mcp.sh TOOL JSON [FLAG...]
# Starts `centaur mcp` with the flags, calls one tool, and prints the answer. The tool "list" lists them.
method=tools/call params="{\"name\":\"$1\",\"arguments\":$2}"
[ "$1" = list ] && method=tools/list params={}
shift 2
out=$(mktemp)
{
	echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}'
	echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
	printf '{"jsonrpc":"2.0","id":2,"method":"%s","params":%s}\n' "$method" "$params"
	until grep -q '"id":2' "$out"; do sleep 0.02; done
} | { centaur mcp "$@" || echo '"id":2: the server failed'; } >"$out"
grep '"id":2' "$out" | sed 's/\\"/"/g'
rm "$out"
