package prompts

import (
	_ "embed"

	"centaur/workspace/diagnostic"
	"centaur/workspace/schema"
)

// roleSchemaSource is the JSON Schema of a role's frontmatter.
//
//go:embed role.schema.json
var roleSchemaSource string

var roleSchema = schema.Schema{Source: roleSchemaSource}

// Writes says which of a role's edits the engine keeps.
type Writes string

// What a role may write.
const (
	Nothing Writes = "nothing"
	Scope   Writes = "scope" // the paths that the task's contract allows
	Tests   Writes = "tests" // the test files among those
	Plan    Writes = "plan"  // PLAN.md and the notes
	Notes   Writes = "notes"
)

// Code reports whether the edits join the task's diff.
func (w Writes) Code() bool { return w == Scope || w == Tests }

// A Role is a part that an agent plays.
type Role struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Writes      Writes `json:"writes"`
	Verdict     bool   `json:"verdict"`   // it answers pass, fail or needs_human, not done or blocked
	Knowledge   Names  `json:"knowledge"` // the categories of specs that it gets
	Text        string `json:"text"`
}

const judgeWrites = "a role that gives a verdict cannot write; set writes: nothing, or verdict: false"

// Role returns the role that has a name. An error in a file is a diagnostic.Problems.
func (l *Library) Role(name string) (Role, error) {
	s, err := l.load(roleKind, name, false, nil)
	if err != nil {
		return Role{}, err
	}
	role := Role{Name: name, Text: s.body.String()}
	if err := s.decode(roleKind, &role); err != nil {
		return Role{}, err
	}
	switch {
	case role.Writes == "":
		return Role{}, diagnostic.Problems{s.doc.Problem("role", "a role starts with frontmatter that has writes (nothing, scope, tests, plan or notes) or extends (a role to patch)")}
	case role.Verdict && role.Writes != Nothing:
		return Role{}, diagnostic.Problems{s.doc.Problem("role", judgeWrites, "writes")}
	case role.Text == "":
		return Role{}, diagnostic.Problems{s.doc.Problem("role", "the role has no text; say below the frontmatter what it should do")}
	}
	return role, nil
}
