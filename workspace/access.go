package workspace

import (
	"encoding/json"
	"fmt"
	"slices"
)

// SandboxOff is the value of Config.Sandbox for machines that are a sandbox already.
const SandboxOff = "off"

// Access is what the sandbox opens besides its defaults.
type Access struct {
	Readable []string `json:"readable,omitempty"`
	Writable []string `json:"writable,omitempty"`
	PassEnv  []string `json:"pass_env,omitempty"`
	Network  Hosts    `json:"network,omitempty"`
}

// Hosts is a list of hosts. In JSON, "*" stands for the list of that alone.
type Hosts []string

// UnmarshalJSON reads either form.
func (h *Hosts) UnmarshalJSON(data []byte) error {
	if string(data) == `"*"` {
		*h = Hosts{"*"}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(h))
}

// accessKeys are the keys of project.json for the lists, in their order.
var accessKeys = [...]string{"readable", "writable", "pass_env", "network"}

func (a Access) lists() [len(accessKeys)][]string {
	return [...][]string{a.Readable, a.Writable, a.PassEnv, a.Network}
}

// Without returns what a opens and other does not, or nil if that is nothing.
func (a Access) Without(other Access) *Access {
	lists, empty := a.lists(), true
	for i, have := range other.lists() {
		lists[i] = slices.DeleteFunc(slices.Clone(lists[i]), func(value string) bool { return slices.Contains(have, value) })
		empty = empty && len(lists[i]) == 0
	}
	if empty {
		return nil
	}
	return &Access{lists[0], lists[1], lists[2], lists[3]}
}

// Lines returns the lists as they would stand in project.json.
func (a Access) Lines() (lines []string) {
	for i, list := range a.lists() {
		if len(list) > 0 {
			values, _ := json.Marshal(list) // strings always encode
			lines = append(lines, fmt.Sprintf("%q: %s", accessKeys[i], values))
		}
	}
	return lines
}

// OpenSandbox adds to the lists in project.json.
func (w Workspace) OpenSandbox(more Access) error {
	config, err := w.Config()
	if err != nil {
		return err
	}
	added := more.Without(config.Access)
	if added == nil {
		return nil
	}
	for i, list := range added.lists() {
		if len(list) == 0 {
			continue
		}
		if err := w.SetConfig(slices.Concat(config.lists()[i], list), accessKeys[i]); err != nil {
			return err
		}
	}
	return nil
}
