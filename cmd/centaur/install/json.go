package install

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/tailscale/hujson"

	"centaur/workspace"
)

// A server is an entry of mcpServers.
type server struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// jsonServer is the MCP entry of Claude Code and Cursor.
func jsonServer(file string, args ...string) part {
	ours := server{"stdio", "centaur", args}
	// edit makes a change unless there is an entry of that name which differs in any way.
	edit := func(change func(src string, present bool) (string, error)) func(string) (string, error) {
		return func(src string) (string, error) {
			src, root, err := parse(src)
			if err != nil {
				return "", err
			}
			entry := root.Find("/mcpServers/centaur")
			if found := (server{}); entry != nil && (decode(*entry, &found) != nil || !reflect.DeepEqual(found, ours)) {
				return "", errTheirs
			}
			return change(src, entry != nil)
		}
	}
	add := func(src string, present bool) (string, error) {
		if present {
			return src, nil
		}
		return workspace.EditJSON(src, ours, "mcpServers", "centaur")
	}
	remove := func(src string, present bool) (string, error) {
		if !present {
			return src, nil
		}
		return without(src, "mcpServers", "centaur")
	}
	return part{file, edit(add), edit(remove)}
}

// parse reads settings, which may have comments, and takes a blank file for an empty object.
func parse(src string) (string, hujson.Value, error) {
	if strings.TrimSpace(src) == "" {
		src = "{}\n"
	}
	root, err := hujson.Parse([]byte(src))
	return src, root, err
}

// decode fails for a key that the struct does not have.
func decode[T any](value hujson.Value, into *T) error {
	value = value.Clone()
	value.Standardize()
	decoder := json.NewDecoder(strings.NewReader(value.String()))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// without removes a key of the object parent, and parent too if that was its last.
func without(src, parent, key string) (string, error) {
	_, root, err := parse(src)
	if err != nil {
		return "", err
	}
	if object, ok := root.Find("/" + parent).Value.(*hujson.Object); ok && len(object.Members) == 1 {
		return workspace.EditJSON(src, nil, parent)
	}
	return workspace.EditJSON(src, nil, parent, key)
}
