package install

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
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

// A hookGroup is an element of the list that Claude Code keeps for an event.
type hookGroup struct {
	Matcher string `json:"matcher,omitempty"`
	Hooks   []hook `json:"hooks"`
}

type hook struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

const hookCommand = "centaur hook"

// claudeHooks has Claude Code run the hook for each of its events, after the person's own hooks.
func claudeHooks(file string) part {
	each := func(edit func(src, event string, ours hookGroup) (string, error)) func(string) (string, error) {
		return func(src string) (_ string, err error) {
			for _, on := range [][2]string{{promptEvent, ""}, {subagentEvent, ""}, {toolEvent, "Read|Edit|Write"}} {
				if src, err = edit(src, on[0], hookGroup{on[1], []hook{{"command", hookCommand}}}); err != nil {
					return "", err
				}
			}
			return src, nil
		}
	}
	return part{file, each(addHook), each(removeHook)}
}

// groupsOf returns the list of an event, or nil if there is none, and where in it Centaur's hook is, or -1.
func groupsOf(root *hujson.Value, event string) (*hujson.Array, int, error) {
	found := root.Find("/hooks/" + event)
	if found == nil || found.Value.Kind() == 'n' {
		return nil, -1, nil
	}
	groups, ok := found.Value.(*hujson.Array)
	if !ok {
		return nil, -1, fmt.Errorf("hooks.%s must be a list", event)
	}
	return groups, slices.IndexFunc(groups.Elements, func(group hujson.Value) bool { return strings.Contains(group.String(), hookCommand) }), nil
}

func addHook(src, event string, ours hookGroup) (string, error) {
	src, root, err := parse(src)
	if err != nil {
		return "", err
	}
	groups, at, err := groupsOf(&root, event)
	switch {
	case err != nil || at >= 0:
		return src, err
	case groups == nil || len(groups.Elements) == 0:
		return workspace.EditJSON(src, []hookGroup{ours}, "hooks", event)
	}
	encoded, err := json.Marshal(ours)
	last := groups.Elements[len(groups.Elements)-1]
	margin := last.BeforeExtra[len(strings.TrimRight(string(last.BeforeExtra), " \t\r\n")):]
	groups.Elements = append(groups.Elements, hujson.Value{BeforeExtra: margin, Value: hujson.Literal(encoded), AfterExtra: trailingComma(last)})
	return root.String(), err
}

func removeHook(src, event string, ours hookGroup) (string, error) {
	_, root, err := parse(src)
	if err != nil {
		return "", err
	}
	groups, at, err := groupsOf(&root, event)
	if at < 0 {
		return src, err
	}
	if found := (hookGroup{}); decode(groups.Elements[at], &found) != nil || !reflect.DeepEqual(found, ours) {
		return "", errTheirs
	}
	if len(groups.Elements) == 1 {
		return without(src, "hooks", event)
	}
	comma := trailingComma(groups.Elements[len(groups.Elements)-1])
	groups.Elements = slices.Delete(groups.Elements, at, at+1)
	groups.Elements[len(groups.Elements)-1].AfterExtra = comma
	return root.String(), nil
}

// trailingComma returns what makes hujson print a comma after a list's last element, if last has one.
func trailingComma(last hujson.Value) hujson.Extra { return last.AfterExtra[:0:0] }
