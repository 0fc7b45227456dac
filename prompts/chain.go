package prompts

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"centaur/workspace/diagnostic"
	"centaur/workspace/schema"
)

// chainSchemaSource is the JSON Schema of a chain's frontmatter.
//
//go:embed chain.schema.json
var chainSchemaSource string

var chainSchema = schema.Schema{Source: chainSchemaSource}

// A Chain is the steps that a task goes through. Verifying and landing are the engine's, and no step.
type Chain struct {
	Name          string   `json:"name"`
	Description   string   `json:"description"`
	Reviews       Reviews  `json:"reviews,omitempty"`
	Steps         []Step   `json:"steps"`
	Aliases       Names    `json:"aliases,omitempty"`        // its former names
	Continues     []string `json:"continues,omitempty"`      // the stages of a project at which "continue" means this chain
	SharesReports bool     `json:"shares_reports,omitempty"` // each task gets the reports of those that it follows, and of its siblings
	WritesCode    bool     `json:"writes_code"`              // if not, a task of this chain needs `unit: text_exact`
	WritesPlan    bool     `json:"writes_plan"`
	SetsScope     bool     `json:"sets_scope"` // a step looks at the code before any writes it, and names the paths of an item that has none
	// Version is the name, with the quality if that has moved a step. A task's place in the chain holds while this stays the same.
	Version string `json:"-"`

	mayEndAt int // the first step that writes code, if it runs only for findings; else 0
}

// String returns the chain's steps on one line.
func (c Chain) String() string {
	steps := make([]string, len(c.Steps))
	for i, step := range c.Steps {
		if steps[i] = strings.Join(step.Roles, " + "); step.When != "" {
			steps[i] += " (when " + string(step.When) + ")"
		}
	}
	return strings.Join(steps, " → ")
}

// Calls returns how many calls the chain makes if nothing fails: without its conditional steps, and with them.
func (c Chain) Calls() (least, most int) {
	for i, step := range c.Steps {
		if most += len(step.Roles); step.When == "" && (c.mayEndAt == 0 || i < c.mayEndAt) {
			least += len(step.Roles)
		}
	}
	return least, most
}

// Cost says that in words.
func (c Chain) Cost() string {
	least, most := c.Calls()
	switch {
	case most == 1 && least == 1:
		return "1 call"
	case least == most:
		return fmt.Sprintf("%d calls", least)
	}
	return fmt.Sprintf("%d to %d calls", least, most)
}

// Power says in words whether the chain can change code.
func (c Chain) Power() string {
	if c.WritesCode {
		return "changes code"
	}
	return "changes no code"
}

// OnlyPlans reports whether the chain's work is to add to the plan.
func (c Chain) OnlyPlans() bool { return c.WritesPlan && !c.WritesCode }

// Chain returns the chain that has a name, or had it. The quality modes are the chains quick, standard and full.
// An error in a file is a diagnostic.Problems.
func (l *Library) Chain(name string) (Chain, error) { return l.chain(name, map[string]Role{}) }

// Chains returns every chain that can be read, by name, and what is wrong with the others.
func (l *Library) Chains() ([]Chain, error) {
	var chains []Chain
	var errs []error
	roles := map[string]Role{}
	for _, name := range l.ChainNames() {
		if chain, err := l.chain(name, roles); err != nil {
			errs = append(errs, err)
		} else {
			chains = append(chains, chain)
		}
	}
	return chains, errors.Join(errs...)
}

// chain reads a chain. roles holds those that have been read so far.
func (l *Library) chain(name string, roles map[string]Role) (Chain, error) {
	s, err := l.load(chainKind, name, false, nil)
	if err != nil {
		return Chain{}, err
	}
	chain := Chain{Name: s.name, Version: s.name}
	if err := s.decode(chainKind, &chain); err != nil {
		return Chain{}, err
	}
	if len(chain.Steps) == 0 {
		return Chain{}, diagnostic.Problems{s.doc.Problem("chain", "a chain starts with frontmatter that has steps, such as [worker, validator], or extends (a chain to patch)")}
	}
	if !s.states(s.name, "aliases") {
		chain.Aliases = nil
	}
	if !s.states(s.name, "continues") {
		chain.Continues = nil
	}
	problems := l.completeSteps(&chain, s, roles)
	if problems == nil && !s.patchesFormer() {
		problems = strayAsks(s, chain.Steps)
	}
	if problems != nil {
		return Chain{}, problems
	}
	adoptAsks(s, chain.Steps)
	return chain, nil
}

// completeSteps gives each step its name and instruction, and notes what the chain writes.
func (l *Library) completeSteps(chain *Chain, s *source, roles map[string]Role) diagnostic.Problems {
	var problems diagnostic.Problems
	judged, looked := false, false
	for i := range chain.Steps {
		step := &chain.Steps[i]
		cast, err := l.castStep(*step, roles)
		if err == nil && judged && !chain.WritesCode && cast[0].Writes.Code() {
			err = errors.New("a verdict comes before this step, when there is no diff to judge; move it, or give its step verdict: false")
		}
		if err != nil {
			problems = append(problems, placed(err, s.giving("steps"), "chain", "steps", strconv.Itoa(i))...)
			continue
		}
		step.Name = cmp.Or(step.Name, step.Roles[0])
		step.Ask = s.body.text(step.Name)
		looked = looked || !chain.WritesCode && cast[0].Writes == Nothing && step.When == ""
		if !chain.WritesCode && cast[0].Writes.Code() && step.When == Findings {
			chain.mayEndAt = i
		}
		chain.WritesCode = chain.WritesCode || cast[0].Writes.Code()
		judged = judged || slices.ContainsFunc(cast, func(r Role) bool { return r.Verdict })
		chain.WritesPlan = chain.WritesPlan || cast[0].Writes == Plan
	}
	chain.SetsScope = looked && chain.WritesCode
	return problems
}

// castStep returns the roles of a step as they play in it, unless they cannot.
func (l *Library) castStep(step Step, roles map[string]Role) ([]Role, error) {
	if len(step.Roles) == 0 {
		return nil, errors.New("the step names no role")
	}
	for _, name := range slices.Concat(step.Roles, step.OnFail) {
		if _, read := roles[name]; !read {
			role, err := l.Role(name)
			if err != nil {
				return nil, err
			}
			roles[name] = role
		}
	}
	var cast []Role
	for i, name := range step.Roles {
		role := step.Cast(roles[name])
		switch {
		case role.Verdict && role.Writes != Nothing:
			return nil, errors.New(judgeWrites)
		case len(step.Roles) > 1 && role.Writes != Nothing:
			return nil, fmt.Errorf("roles that run at once must be read-only, and %s writes; give it a step of its own, or add writes: nothing", name)
		case slices.Index(step.Roles, name) < i:
			return nil, fmt.Errorf("the step names %s twice", name)
		}
		cast = append(cast, role)
	}
	for _, name := range step.OnFail {
		if role := roles[name]; role.Writes != Nothing || role.Verdict {
			return nil, fmt.Errorf("on_fail takes roles that only read and report, such as debugger, and %s does more; the writing step is redone in any case", name)
		}
	}
	return cast, nil
}

// strayAsks reports the sections of a chain's own file that no step would ever be given.
func strayAsks(s *source, steps []Step) diagnostic.Problems {
	var names []string
	for _, step := range steps {
		names = append(names, step.Name)
	}
	var problems diagnostic.Problems
	for _, section := range s.body[1:] {
		named := func(name string) bool { return strings.EqualFold(name, section.title) }
		if section.file == s.doc.File && !slices.ContainsFunc(names, named) {
			message := fmt.Sprintf("no step is named %q, so no role would get this text; the steps are %s", section.title, strings.Join(names, ", "))
			problems = append(problems, diagnostic.Problem{File: section.file, Line: section.line, Col: 1, Rule: "chain", Message: message})
		}
	}
	return problems
}
