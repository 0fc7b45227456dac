// Package lint finds what is wrong with tasks, plans and config before any agent is called.
// It reads files and executes nothing. Each rule is a file here and is listed in docs/lint.md.
package lint

import (
	"fmt"
	"slices"
	"strconv"

	"centaur/contract"
	"centaur/workspace"
	"centaur/workspace/diagnostic"
	"centaur/workspace/plan"
	"centaur/workspace/schema"
)

// An Env is what the rules know of the workspace. The zero Env works.
type Env struct {
	Checks []workspace.Check // the project's
	// Resolve returns an error unless there is a "chain" or a "role" of that name. It may be nil.
	Resolve func(key, name string) error

	files *listing // nil: no advice about paths that nearly exist
}

// Task applies the rules to a task. What is wrong with its spelling comes from reading it.
func Task(t contract.Task, env Env) diagnostic.Problems {
	p := pass{Env: env, task: t.Contract, locate: t.Problem, hasContract: t.HasContract()}
	p.patterns = slices.Concat(patterns("allowed_delta", t.Allowed), patterns("forbidden_delta", t.Forbidden), patterns("rewrites_tests", t.RewritesTests))
	p.commands = commands("checks", t.Checks)
	if t.Score != "" {
		p.commands = append(p.commands, command{value{t.Score, []string{"score"}}, false})
	}
	p.apply(checkID, checkNames, checkUnit, checkOverlap, checkScope, checkHasChecks)
	p.apply(checkPaths, checkNearMisses, checkShell, checkCanFail, checkUnrun(t))
	return p.problems
}

// taskFile lints the text of a task's file.
func taskFile(src string, env Env) diagnostic.Problems {
	t, problems := contract.Parse(workspace.TaskFile, src)
	return append(problems, withoutGaps(Task(t, env), problems != nil)...)
}

// planFile lints the text of a plan, and the contract of each item that is still to run.
func planFile(src string, env Env) diagnostic.Problems {
	p := plan.Parse(src)
	all := p.Problems
	for _, item := range p.Items {
		if len(item.Children) == 0 && !item.Mark.Finished() {
			t, problems := contract.FromItem(item)
			all = append(append(all, problems...), withoutGaps(Task(t, env), problems != nil || !t.Whole())...)
		}
	}
	return all
}

// Config lints the text of a project.json.
func Config(src string, env Env) diagnostic.Problems {
	config, problems := workspace.ParseConfig(src)
	doc, _ := schema.JSON(workspace.ConfigFile, src)
	p := pass{Env: env, task: contract.Contract{Checks: config.Checks}, locate: doc.Problem, commands: commands("checks", config.Checks)}
	p.commands = append(p.commands, commands("final_checks", config.FinalChecks)...)
	p.patterns = slices.Concat(patterns("always_allowed", config.AlwaysAllowed), patterns("tests", config.Tests))
	for _, setup := range patterns("setup", config.Setup) {
		p.commands = append(p.commands, command{setup, false})
	}
	p.apply(checkPaths, checkNearMisses, checkShell, checkCanFail)
	return append(problems, p.problems...)
}

// withoutGaps drops the warnings about what a contract lacks, if it is known to be incomplete:
// part of it could not be read, or the supervisor has yet to write it.
func withoutGaps(problems diagnostic.Problems, incomplete bool) diagnostic.Problems {
	return slices.DeleteFunc(problems, func(p diagnostic.Problem) bool { return incomplete && (p.Rule == "no-scope" || p.Rule == "no-checks") })
}

// A pass is one task, or project.json, on its way through the rules.
type pass struct {
	Env
	task        contract.Contract
	hasContract bool
	patterns    []value
	commands    []command
	locate      func(rule, message string, path ...string) diagnostic.Problem
	problems    diagnostic.Problems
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

func commands(key string, checks []workspace.Check) (list []command) {
	for i, check := range checks {
		if check.Run != "" {
			list = append(list, command{value{check.Run, []string{key, strconv.Itoa(i), "run"}}, true})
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
