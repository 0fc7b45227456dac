// Package lint finds what is wrong with tasks, plans and config before any agent is called.
// It reads files and executes nothing. Each rule is a file here and a section of docs/lint.md.
package lint

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"

	"centaur/contract"
	"centaur/workspace"
	"centaur/workspace/text"
)

// An Env is what the rules know of the workspace. The zero Env works.
type Env struct {
	Checks []workspace.Check // the project's
	Files  *Listing          // nil: no advice about paths that nearly exist
}

// NewEnv returns the Env of a workspace whose files are those of fsys.
func NewEnv(fsys fs.FS, config workspace.Config) Env {
	return Env{Checks: config.Checks, Files: newListing(fsys)}
}

// Task applies the rules to a task. What is wrong with its spelling comes from reading it.
func Task(t contract.Task, env Env) text.Problems {
	p := pass{Env: env, task: t.Contract, locate: t.Problem, hasContract: t.HasContract()}
	p.patterns = slices.Concat(patterns("allowed_delta", t.Allowed), patterns("forbidden_delta", t.Forbidden), patterns("rewrites_tests", t.RewritesTests))
	p.commands = commands(t.Checks)
	if t.Score != "" {
		p.commands = append(p.commands, command{value{t.Score, []string{"score"}}, false})
	}
	p.apply(checkID, checkUnit, checkOverlap, checkScope, checkHasChecks)
	p.apply(valueRules...)
	return p.problems
}

// valueRules judge paths and commands wherever they stand.
var valueRules = []func(*pass){checkPaths, checkNearMisses, checkShell, checkCanFail}

// A pass is one task, or project.json, on its way through the rules.
type pass struct {
	Env
	task        contract.Contract
	hasContract bool
	patterns    []value
	commands    []command
	locate      func(rule, message string, path ...string) text.Problem
	problems    text.Problems
}

// A value is a piece of text, and the keys and indexes that lead to it.
type value struct {
	text string
	at   []string
}

type command struct {
	value
	isCheck bool // its exit code is a judgement
}

func patterns(key string, list []string) (values []value) {
	for i, pattern := range list {
		if pattern != "" { // else the schema has refused it
			values = append(values, value{pattern, []string{key, strconv.Itoa(i)}})
		}
	}
	return values
}

func commands(checks []workspace.Check) (list []command) {
	for i, check := range checks {
		if check.Run != "" {
			list = append(list, command{value{check.Run, []string{"checks", strconv.Itoa(i), "run"}}, true})
		}
	}
	return list
}

func (p *pass) apply(rules ...func(*pass)) {
	for _, rule := range rules {
		rule(p)
	}
}

func (p *pass) errorf(rule string, at []string, format string, args ...any) {
	p.problems = append(p.problems, p.locate(rule, fmt.Sprintf(format, args...), at...))
}

func (p *pass) warnf(rule string, at []string, format string, args ...any) {
	p.errorf(rule, at, format, args...)
	p.problems[len(p.problems)-1].Warning = true
}
