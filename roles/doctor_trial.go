package roles

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"centaur/roles/agent"
	"centaur/roles/machine"
	"centaur/workspace"
	"centaur/workspace/text"
)

// A rehearsal is the part of a checkup that runs things, in the trees and the sandbox of a real run.
type rehearsal struct {
	*checkup
	run  *run
	desk *desk
	at   machine.Place
}

func (c *checkup) rehearse(ctx context.Context, options Options, d *desk, jobs []job, cast []workspace.Casting) {
	tree, unborn := c.repo.TreeOf("HEAD")
	if unborn != nil || c.W.Live() { // both have their finding already
		return
	}
	r, release, err := c.occupy(options)
	if !c.sound("tree", err) {
		return
	}
	defer release()
	r.branch, r.checkSlots = cmp.Or(c.repo.Branch(), "HEAD-detached"), make(chan struct{}, 1)
	head, err := c.repo.Resolve("HEAD")
	if !c.sound("tree", cmp.Or(err, r.recoverTrees(d.config))) {
		return
	}
	t := rehearsal{c, r, d, machine.Place{Task: doctorID, Branch: r.branch, Head: head, Tree: tree, Config: d.config}}
	t.uncommitted(jobs)
	if t.setup(ctx) && t.checks(ctx, jobs) {
		t.sound("proof", t.prove(ctx))
	}
	for _, who := range cast {
		t.call(ctx, who)
	}
}

// uncommitted names the tasks that a person's changes would park.
func (t rehearsal) uncommitted(jobs []job) {
	dirty, err := t.run.uncommitted(job{})
	if !t.sound("git", err) || dirty == nil {
		return
	}
	var parked []Remark
	level := Warn // as long as the supervisor may yet narrow their scopes
	for _, j := range jobs {
		within := slices.DeleteFunc(slices.Clone(dirty), func(name string) bool { return !j.task.Allows(name, nil) })
		if len(within) > 0 && j.p.Base == "" {
			parked = append(parked, Remark{j.name(), strings.Join(within, ", ")})
			if j.task.Whole() || j.source != "" {
				level = Fatal
			}
		}
	}
	t.remarks(level, "these will not start while their scope holds your uncommitted changes", parked, "commit them or put them aside, then centaur doctor")
}

// setup fills a tree, and reports whether checks can run there.
func (t rehearsal) setup(ctx context.Context) bool {
	began := time.Now()
	t.run.say("activity", doctorID, "%s", strings.Join(append([]string{"filling a tree"}, t.at.Config.Setup...), "; "))
	result, err := t.run.local.Check(ctx, machine.Check{Place: t.at, Check: workspace.Check{Run: "true"}})
	switch {
	case !t.sound("tree", err):
	case !result.Passed() && t.hasNoCode(t.at.Tree):
		t.note("setup", Warn, "it fails, and there is no code yet; the first task must make it pass")
	case !result.Passed():
		t.note("setup", Fatal, "The project's setup failed: %s\n%s", result.Setup, text.Clip(result.Output, 2000))
	case len(t.at.Config.Setup) == 0:
		t.note("setup", Fine, "none; a tree was ready in %s", since(began))
	default:
		t.note("setup", Fine, "%s: a tree was ready in %s", strings.Join(t.at.Config.Setup, "; "), since(began))
	}
	return err == nil && result.Passed()
}

// checks runs each of the project's checks on the branch, and reports whether there are some and all exit 0.
// The next run remembers those that pass.
func (t rehearsal) checks(ctx context.Context, jobs []job) (green bool) {
	green = len(t.at.Config.Checks) > 0
	if len(t.at.Config.Checks) == 0 {
		t.note("checks", Warn, `the project has none, so only each task's own are run; add "checks" to %s`, workspace.ConfigFile)
	}
	for _, check := range t.at.Config.Checks {
		one, began := *t.desk, time.Now()
		one.config.Checks = []workspace.Check{check}
		report, err := t.run.checkBase(ctx, job{desk: &one, id: doctorID}, t.at.Head)
		green = green && report.Results != nil && report.Passed() && report.Results[0].Exit == 0
		switch {
		case !t.sound("checks", err):
			return false
		case report.Results == nil:
			t.note("checks", Warn, "`%s` was not run, since there is no code yet; the first task must make it pass", check.Run)
		case !report.Passed() && len(jobs) > 0 && slices.ContainsFunc(jobs[0].task.Checks, func(own workspace.Check) bool { return own.Run == check.Run }):
			t.note("checks", Warn, "`%s` fails now; %s lists it, and must make it pass", check.Run, jobs[0].name())
		case !report.Passed():
			t.note("checks", Fatal, "%s\n%sChecks see only what is committed, what setup installs and what .worktreeinclude names.",
				text.Clip(strings.TrimSpace(report.Evidence()), 2000), t.ignoredFilesHint(t.at.Config, report.Evidence()))
		case report.Results[0].Refusals != nil:
			t.note("checks", Warn, "`%s` passes, but may have skipped something:\n%s", check.Run, report.Results[0].Refusals[0])
		case report.Flaky != nil:
			t.note("checks", Warn, "`%s` is flaky: it failed, and then passed", check.Run)
		default:
			t.note("checks", Fine, "%s in %s", report.Results[0], since(began))
		}
	}
	if len(t.at.Config.Checks) > 0 {
		t.sound("state", t.journal.Save())
	}
	return green
}

// call finds a refused key, an unknown model or a spent limit, for the price of one short answer.
func (t rehearsal) call(ctx context.Context, who workspace.Casting) {
	if t.at.Config.Agents[who.Agent].Recording != "" {
		return
	}
	t.run.say("activity", doctorID, "calling %s", nameOf(who))
	at := t.at
	at.Config.CallTimeout = min(at.Config.CallTimeout, workspace.Duration(3*time.Minute))
	called, err := t.run.local.Call(ctx, machine.Call{
		Place: at, Agent: who.Agent, Model: who.Model, Role: doctorID, Attempt: 1, ReadOnly: true,
		Prompt: "This call only tests the connection. Use no tool, and answer with the one word: ready\n",
	})
	switch {
	case !t.sound("call", err):
	case called.Outcome == agent.Answered:
		t.note("call", Fine, "%s answered in %s; cost %s", nameOf(who), called.Took.Round(100*time.Millisecond), called.Usage.CostText())
	case called.Outcome == agent.UsageLimit, called.Outcome == agent.Transient:
		t.note("call", Warn, "%s: %s, which a run would wait out: %s", nameOf(who), called.Outcome, called.Detail)
	default:
		t.note("call", Fatal, "%s: %s: %s", nameOf(who), called.Outcome, called.Detail)
	}
}

func since(began time.Time) time.Duration { return time.Since(began).Round(100 * time.Millisecond) }
