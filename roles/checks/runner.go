// Package checks runs a run's checks: each as evidence of its own, only so many at once, and none that has passed on the same code before.
//
// [Runner.Verification] gives package contract what it needs to judge a task; guard.go adds the plan's baseline of tests.
// Formatters and the repository's hooks run in the same way, from format.go and hooks.go.
package checks

import (
	"context"
	"fmt"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

	"centaur/contract"
	"centaur/roles/evidence"
	"centaur/roles/hooks"
	"centaur/roles/machine"
	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/roles/trees"
	"centaur/workspace"
	"centaur/workspace/checksum"
	"centaur/workspace/git"
	"centaur/workspace/journal"
	"centaur/workspace/knowledge/spec"
	"centaur/workspace/secret"
	"centaur/workspace/text"
)

// remembered bounds the passes, and the baselines of tests, that a run keeps in memory.
const remembered = 512

// A Runner runs checks on one branch. It is safe for concurrent use.
type Runner struct {
	Store    *state.Store
	Machine  machine.Machine
	Branch   string
	PlanBase string // the commit at which the plan began
	Jobs     int    // checks at once
	Sharing  *Sharing

	slots     *semaphore.Weighted
	baseTurn  *semaphore.Weighted // workers that start together share one run of the base's checks
	hasCode   bool                // a base has had code to check; under baseTurn
	passes    *lru.Cache[string, contract.Result]
	baselines *lru.Cache[string, string]
	installed func() (hooks.Installed, error)
}

// New returns a runner that knows the passes of earlier runs.
func New(store *state.Store, s *snapshot.Snapshot, m machine.Machine, jobs int) *Runner {
	r := &Runner{Store: store, Machine: m, Branch: s.BranchName, Jobs: jobs, slots: semaphore.NewWeighted(int64(jobs)), baseTurn: semaphore.NewWeighted(1)}
	r.passes, _ = lru.New[string, contract.Result](remembered) // only a size of 0 fails
	r.baselines, _ = lru.New[string, string](remembered)
	r.installed = func() (hooks.Installed, error) { return hooks.Read(store.Repo) }
	if s.Config.InPlace() { // an agent can write to .git then, so they are read before any is called
		installed, err := r.installed()
		r.installed = func() (hooks.Installed, error) { return installed, err }
	}
	for _, key := range s.Journal.Passes {
		r.passes.Add(key, contract.Result{})
	}
	return r
}

// A Target says for whom, and on what, checks run.
type Target struct {
	Task   string
	Head   string // the commit that git shows the files against
	Config workspace.Config
}

// Forget has every check run again, whatever has passed before.
func (r *Runner) Forget() { r.passes.Purge() }

// HasPassed reports whether something has passed under a key.
func (r *Runner) HasPassed(key string) bool { return r.passes.Contains(key) }

// Remember notes that something has passed under a key, and reports whether that is news.
func (r *Runner) Remember(key string) bool {
	known, _ := r.passes.ContainsOrAdd(key, contract.Result{})
	return !known
}

// Cached returns what runs a target's checks, except those that have passed on the same code.
func (r *Runner) Cached(target Target) contract.Runner {
	return func(ctx context.Context, stage contract.Stage, tree string, check workspace.Check) (contract.Result, error) {
		code, err := trees.Code(r.Store.Repo, tree)
		if err != nil {
			return contract.Result{}, err
		}
		if contract.ReadsStagedFiles(r.Store.Repo, target.Head, check.Run) { // it judges the change, and not the files alone
			code += target.Head
		}
		key := checksum.Of(append([]string{code, check.Run, check.JUnit}, target.Config.Setup...)...)
		if result, passed := r.passes.Get(key); passed && !stage.OnlyBuilds() && stage != contract.Counting {
			result.Check = check
			return result, nil
		}
		return r.run(ctx, checkRun{target: target, stage: stage, tree: tree, check: check, key: key})
	}
}

// Run runs a command, whatever has passed before.
func (r *Runner) Run(ctx context.Context, target Target, stage contract.Stage, tree string, check workspace.Check) (contract.Result, error) {
	return r.run(ctx, checkRun{target: target, stage: stage, tree: tree, check: check})
}

// A checkRun is a check, a formatter or a hook on one tree.
type checkRun struct {
	target Target
	stage  contract.Stage
	tree   string
	check  workspace.Check // of a hook, only its name
	key    string          // under which a pass is remembered, if at all
	hook   *hooks.Hook
}

// request returns what a machine needs for it.
func (c checkRun) request(at machine.Place) machine.Check {
	request := machine.NewCheck(at, c.stage, c.check)
	if request.Hook = c.hook; c.hook != nil {
		request.Check.Run = c.hook.Command
	}
	if request.Rewrites { // it is the person's own command, so the sandbox gives it what it gives to the project's checks
		request.Config.Checks = append(slices.Clip(at.Config.Checks), request.Check)
	}
	return request
}

// mayFail reports whether a failure is no reason to suspect the other steps.
func (c checkRun) mayFail() bool {
	return c.stage == contract.BeforeWork || c.stage.OnlyBuilds() || c.stage == contract.Formatting || c.hook != nil && c.hook.Name == hooks.CommitMsg
}

// run tries a check again alone if it fails beside other steps, with which it may share a port or a database.
// That waits for every call under way, so it is not done for tests that have failed alone before, as those of a red suite do each time.
func (r *Runner) run(ctx context.Context, c checkRun) (contract.Result, error) {
	if err := r.slots.Acquire(ctx, 1); err != nil {
		return contract.Result{}, err
	}
	defer r.slots.Release(1)
	result, shared, err := r.once(ctx, c, r.Sharing.ChecksRunAlone())
	if err != nil || result.Passed() || !shared || c.mayFail() || result.Changed != nil || r.Sharing.areRedAlone(c.check.Run, result.RedTests()) {
		return result, err
	}
	r.Store.Say(journal.Activity, c.target.Task, "%s failed beside other steps, and waits to run alone", c.check.Run)
	if result, _, err = r.once(ctx, c, true); err != nil {
		return result, err
	}
	result.Repeated = true
	if result.Passed() && r.Sharing.keepChecksAlone() {
		words := fmt.Sprintf("`%s` failed beside other steps and passed alone, so checks run alone from here on", text.Line(c.check.Run, 120))
		return result, r.Store.Log(journal.Event{Kind: journal.Warning, Task: c.target.Task, Text: words})
	}
	return result, nil
}

// once runs a command and records its evidence.
func (r *Runner) once(ctx context.Context, c checkRun, alone bool) (result contract.Result, shared bool, err error) {
	target, stage, tree, check := c.target, c.stage, c.tree, c.check
	leave, err := r.Sharing.Enter(ctx, alone)
	if err != nil {
		return result, false, err
	}
	doing := journal.Doing{Role: "check", Rules: snapshot.RulesBefore(r.Store.W, target.Config)}
	at := r.Place(target, tree)
	at.Evidence = evidence.NewID(target.Task, "check")
	r.Store.Watch(journal.Event{Kind: journal.CheckBegan, Task: target.Task, Step: at.Evidence, Text: check.Run})
	ended := evidence.Announce(r.Store.W, evidence.RunningCheck{Evidence: at.Evidence, Task: target.Task, Command: secret.Mask(check.Run), Stage: string(stage), Since: time.Now().UTC()})
	defer ended() // once its event is there
	result, err = r.Machine.Check(ctx, c.request(at))
	r.Store.Watch(journal.Event{Kind: journal.CheckEnded, Task: target.Task, Step: at.Evidence})
	shared = leave()
	if err != nil {
		return result, shared, err
	}
	if !shared && !result.Passed() {
		r.Sharing.noteRedAlone(check.Run, result.RedTests())
	}
	record := journal.Evidence{ID: at.Evidence, Command: check.Run, Stage: string(stage), Machine: result.Machine, From: tree, Outcome: journal.CheckFailed, Exit: result.Exit, Took: result.Took}
	if stage.Rewrites() { // a replay runs again only what names the tree that it started on, which is enough to repeat a check
		record.From, record.Tree = "", result.Left
	}
	event := journal.Event{Kind: journal.Checked, Task: target.Task}
	if result.Passed() && (stage.Rewrites() || !contract.RanNoTests(r.Store.Repo, tree, result)) {
		record.Outcome = journal.CheckPassed
		if c.key != "" && check.JUnit == "" && !r.rewrote(c, result) { // neither a report nor an edit can be remembered as a pass
			r.passes.Add(c.key, result.Remembered())
			event.Pass = c.key
		}
	}
	event.Evidence, event.Text = evidence.Seal(r.Store.W, record), fmt.Sprintf("%s: %s", stage.Outcome(record.Outcome), text.Line(check.Run, 200))
	return result, shared, r.Store.Log(append([]journal.Event{event}, snapshot.Tampering(r.Store.W, doing)...)...)
}

// rewrote reports whether a formatter or a hook has changed a tracked file, or staged another.
func (r *Runner) rewrote(c checkRun, result contract.Result) bool {
	if result.Left == "" {
		return false
	}
	changes, err := r.Store.Repo.Diff(c.tree, result.Left)
	return err != nil || len(result.Restaged) > 0 || slices.ContainsFunc(changes, func(c git.Change) bool { return c.Old.Exists() })
}

// Place returns where a step of a target runs.
func (r *Runner) Place(target Target, tree string) machine.Place {
	return machine.Place{
		Task: target.Task, Config: target.Config, Branch: r.Branch, PlanBase: r.PlanBase, Head: target.Head, Tree: tree,
		OnSetup: func(command string) { r.Store.Say(journal.Setup, target.Task, "%s", command) },
	}
}

// Verification returns what judges a tree against a task, with the checks that specs add for its diff. tree may be "".
func (r *Runner) Verification(config workspace.Config, t snapshot.Task, base, tree string) (v contract.Verification, err error) {
	repo := r.Store.Repo
	v = contract.Verification{Repo: repo, Workspace: r.Store.W, Config: config, Task: t.Contract, Tree: tree, Holdout: true, Run: r.Cached(Target{t.ID, base, config})}
	if t.OnlyAnswers() {
		v.Config.Checks = nil
	}
	if t.State.Merges != "" && tree != "" {
		v.Config.Checks, v.Task.Checks = withoutReports(v.Config.Checks), withoutReports(v.Task.Checks)
	}
	if v.Base, err = repo.TreeOf(base); err != nil || tree == "" {
		return v, err
	}
	changed, err := trees.Changed(repo, v.Base, tree)
	if err != nil {
		return v, err
	}
	imposed, err := spec.Checks(r.Store.KnowledgeCache.Open(r.Store.W, config), changed)
	if err != nil {
		return v, snapshot.SpecError{Err: err}
	}
	v.Task.Checks = slices.Concat(v.Task.Checks, imposed)
	return v, nil
}

// withoutReports returns checks that are judged by their exit codes alone. A report would excuse the tests that fail
// on the base, and on the base of a merge the conflict markers may fail them all.
func withoutReports(checks []workspace.Check) []workspace.Check {
	checks = slices.Clone(checks)
	for i := range checks {
		checks[i].JUnit = ""
	}
	return checks
}

// FailureOf returns what counts against the work in a report, or nil.
func FailureOf(report contract.Report) *journal.Failure {
	if report.Passed() {
		return nil
	}
	return &journal.Failure{Summary: report.Summary(), Evidence: report.Evidence(), Fingerprint: report.Fingerprint()}
}
