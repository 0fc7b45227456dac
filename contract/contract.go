// Package contract reads tasks, and judges a change against a task's contract.
//
// A Task comes from a file (Parse) or from a plan's item (FromItem). A Verification measures the
// diff between two git trees against it and runs its checks. The rules of `task lint` are in
// the sub-package lint.
package contract

import (
	_ "embed"
	"slices"

	"centaur/workspace"
	"centaur/workspace/glob"
	"centaur/workspace/schema"
)

// Schema is the JSON Schema of a contract, in either spelling.
//
//go:embed task.schema.json
var Schema string

var taskSchema = schema.Schema{Source: Schema}

// The units, which say what kind of change a contract permits.
const (
	SetExact  = "set_exact"   // changes stay within the allowed paths; the default
	SetPlus   = "set_plus"    // the same, and no file is deleted
	SetOrNone = "set_or_none" // changes stay within the allowed paths, and there may be none
	TextExact = "text_exact"  // nothing changes
)

// A Contract is what a task may change, and how it is checked.
type Contract struct {
	ID              string            `json:"id,omitempty"`
	Unit            string            `json:"unit,omitempty"` // "" is SetExact
	Baseline        string            `json:"baseline,omitempty"`
	Allowed         []string          `json:"allowed_delta,omitempty"` // none: any path
	Forbidden       []string          `json:"forbidden_delta,omitempty"`
	Precedence      []string          `json:"precedence,omitempty"`
	Checks          []workspace.Check `json:"checks,omitempty"`
	RewritesTests   []string          `json:"rewrites_tests,omitempty"`
	MaxChangedLines int               `json:"max_changed_lines,omitempty"`
	Merges          string            `json:"merges,omitempty"` // a commit; the task's diff is against the branch merged with it

	Chain  string `json:"chain,omitempty"`
	Role   string `json:"role,omitempty"`
	Agent  string `json:"agent,omitempty"`
	Owner  string `json:"owner,omitempty"`
	Issue  string `json:"issue,omitempty"`
	Swarm  int    `json:"swarm,omitempty"`
	Rounds int    `json:"rounds,omitempty"`
	Score  string `json:"score,omitempty"`

	Dangerous string `json:"dangerous,omitempty"` // why only a person may let it start
}

// Allows reports whether a path, named from the workspace, may change. What the contract forbids
// stays forbidden, even if the project always allows it.
func (c Contract) Allows(path string, alwaysAllowed []string) bool {
	if c.Unit == TextExact || !InReach(path) || c.forbiddenBy(path) != "" {
		return false
	}
	coversPath := func(pattern string) bool { return covers(pattern, path) }
	return len(c.Allowed) == 0 || slices.ContainsFunc(c.Allowed, coversPath) || slices.ContainsFunc(alwaysAllowed, coversPath)
}

// forbiddenBy returns the pattern that forbids a path, or "".
func (c Contract) forbiddenBy(path string) string {
	for _, forbidden := range c.Forbidden {
		excepted := func(allowed string) bool { return c.Excepts(allowed, forbidden) && covers(allowed, path) }
		if covers(forbidden, path) && !slices.ContainsFunc(c.Allowed, excepted) {
			return forbidden
		}
	}
	return ""
}

// Excepts reports whether an entry of Allowed is an exception to one of Forbidden: allowed takes
// precedence, and the entry is a literal name inside the wider, forbidden pattern.
func (c Contract) Excepts(allowed, forbidden string) bool {
	if slices.Index(c.Precedence, "allowed") >= slices.Index(c.Precedence, "forbidden") {
		return false
	}
	name := glob.Clean(allowed)
	return glob.Literal(allowed) && name != glob.Clean(forbidden) && glob.Match(forbidden, name)
}
