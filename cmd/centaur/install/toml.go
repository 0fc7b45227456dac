package install

import (
	"errors"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"

	"centaur/workspace/text"
)

// codexTable gives verify longer than Codex's default of a minute.
const codexTable = `[mcp_servers.centaur]
command = "centaur"
args = ["mcp"]
tool_timeout_sec = 1800
`

// codexServer is the MCP entry of Codex: a table at the end of the file.
func codexServer(file string) part {
	return part{file, addTable, removeTable}
}

// serverKeys counts the keys of Centaur's entry, with the entry itself.
func serverKeys(src string) (n int, err error) {
	meta, err := toml.Decode(src, &struct{}{})
	for _, key := range meta.Keys() {
		if len(key) >= 2 && key[0] == "mcp_servers" && key[1] == "centaur" {
			n++
		}
	}
	return n, err
}

// findTable returns the table in the line ends of src, and whether src has it.
// An entry that differs, or has gained a key, is the person's.
func findTable(src string) (table string, present bool, err error) {
	table = strings.ReplaceAll(codexTable, "\n", text.LineEnd(src))
	keys, err := serverKeys(src)
	if err == nil && keys > 0 && (keys != strings.Count(codexTable, "\n") || !strings.Contains(src, table)) {
		err = errTheirs
	}
	return table, keys > 0, err
}

func addTable(src string) (string, error) {
	table, present, err := findTable(src)
	if err != nil || present {
		return src, err
	}
	if src != "" {
		table = text.LineEnd(src) + table
	}
	if inlineServers(src) {
		return "", errors.New("mcp_servers is written as one inline table; write each server as [mcp_servers.NAME]")
	}
	if _, err := serverKeys(src + table); err != nil {
		return "", fmt.Errorf("it cannot take a table [mcp_servers.centaur]: %w", err)
	}
	return src + table, nil
}

// inlineServers reports whether mcp_servers is an inline table, which TOML closes to additions.
func inlineServers(src string) bool {
	for line := range strings.Lines(src) {
		if strings.HasPrefix(strings.Join(strings.Fields(line), ""), "mcp_servers={") {
			return true
		}
	}
	return false
}

func removeTable(src string) (string, error) {
	table, present, err := findTable(src)
	if err != nil || !present {
		return src, err
	}
	before, after, _ := strings.Cut(src, table)
	if end := text.LineEnd(src); after == "" || strings.HasSuffix(before, end+end) {
		before = strings.TrimSuffix(before, end)
	}
	return before + after, nil
}
