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
