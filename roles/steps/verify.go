package steps

import (
	"context"
	"slices"
	"strings"

	"centaur/contract"
	"centaur/roles/checks"
	"centaur/roles/cycle"
	"centaur/roles/queue"
	"centaur/roles/snapshot"
	"centaur/workspace"
	"centaur/workspace/journal"
	"centaur/workspace/text"
)

// violation returns how a task's diff breaks its contract, or nil. It runs nothing. needs are further paths that it may change.
func (r *Runner) violation(ctx context.Context, config workspace.Config, t snapshot.Task, needs []string) (*journal.Failure, error) {
	if failure := r.unresolved(t.State); failure != nil {
		return failure, nil
	}
	base, err := r.Store.Repo.TreeOf(t.State.Base)
	if err != nil {
		return nil, err
	}
	v := contract.Verification{Repo: r.Store.Repo, Workspace: r.Store.W, Config: config, Task: snapshot.Widen(t.Contract, needs), Base: base, Tree: t.State.Tree}
	report, err := v.Measure(ctx)
	return checks.FailureOf(report), err
}

// unresolved returns the failure of a diff in which a conflict still has its markers, or nil.
func (r *Runner) unresolved(t journal.Task) *journal.Failure {
	paths := queue.Marked(r.Store.Repo, t.Tree, t.Conflicts)
	if len(paths) == 0 {
		return nil
	}
	why := "conflict markers are left in " + strings.Join(paths, ", ")
	return &journal.Failure{Summary: why, Evidence: why, Fingerprint: why}
}

// Verify measures a task's diff against its contract, and runs the checks and the hooks. A diff that is to be formatted gets only that.
func (r *Runner) Verify(ctx context.Context, s *snapshot.Snapshot, t snapshot.Task) (Result, error) {
	if t.State.Unformatted {
		return r.format(ctx, s, t)
	}
	// The suite is read before the specs are, so that a check which comes meanwhile is not taken as passed.
	verified := cycle.Verified{Tree: t.State.Tree, Suite: s.Suite(), Failure: r.unresolved(t.State)}
	if verified.Failure != nil {
		return result(journal.Idle, "", verified), nil
	}
	v, err := r.Checks.Verification(s.Config, t, t.State.Base, t.State.Tree)
	if err != nil {
		return Result{}, err
	}
	if t.Rules.NothingToFix(t.State) {
		v.Task.Unit = contract.TextExact // its diff may be empty, and its checks must still pass
	}
	report, err := v.Verify(ctx)
	if err == nil && report.Passed() && t.State.Diff.Any {
		var hooked []contract.Result
		hooked, verified.Message, err = r.runHooks(ctx, s.Config, t)
		report.Results = append(report.Results, hooked...)
	}
	if err != nil {
		return Result{}, err
	}
	obstacle, err := r.hookObstacle(ctx, s.Config, t, report)
	if err != nil {
		return Result{}, err
	}
	if obstacle != nil {
		return result(journal.Parked, "", cycle.Obstructed{Question: *obstacle}), nil
	}
	verified.Flaky, verified.Failure = report.Flaky, checks.FailureOf(report)
	for _, ran := range report.Results {
		verified.Checks = append(verified.Checks, ran.String())
	}
	if verified.Failure != nil {
		return result(journal.Idle, "", verified), nil // it is reported once it counts
	}
	return result(journal.Verified, report.Summary(), verified), nil
}

// runHooks has the repository's hooks judge a task's commit. It also returns the message that commit-msg has accepted, if any.
func (r *Runner) runHooks(ctx context.Context, config workspace.Config, t snapshot.Task) ([]contract.Result, string, error) {
	target := checks.Target{Task: t.ID, Head: t.State.Base, Config: config}
	files, err := r.Checks.PreCommit(ctx, target, t.State.Tree)
	if err != nil || !files.Passed() {
		return files.Results, "", err
	}
	words, message, err := r.Checks.CommitMsg(ctx, target, t.State.Tree, func() []string { return r.Lander.Wordings(t) })
	return append(files.Results, words.Results...), message, err
}

// hookObstacle returns the question about a hook that cannot run here, if a report ends with one, or nil.
func (r *Runner) hookObstacle(ctx context.Context, config workspace.Config, t snapshot.Task, report contract.Report) (*journal.Question, error) {
	if len(report.Results) == 0 {
		return nil, nil
	}
	last := report.Results[len(report.Results)-1]
	if cannot, err := r.Checks.HookCannotRun(ctx, checks.Target{Task: t.ID, Head: t.State.Base, Config: config}, last); !cannot || err != nil {
		return nil, err
	}
	return &journal.Question{
		Summary: "the " + last.Run + " cannot run in a fresh tree, even without the change",
		Detail: text.Clip(strings.TrimSpace(text.Plain(last.Output)), 2000) +
			"\nHave \"setup\" install what it needs, open the sandbox for it, or set \"hooks\": false. The work is kept.",
	}, nil
}

// Guard has the test guard judge a task's commit, against the plan's baseline too.
func (r *Runner) Guard(ctx context.Context, s *snapshot.Snapshot, t snapshot.Task, beneath []journal.Task) (Result, error) {
	v, err := r.Checks.Verification(s.Config, t, t.State.Base, t.State.Tree)
	if err != nil {
		return Result{}, err
	}
	beneath = slices.DeleteFunc(beneath, func(other journal.Task) bool { return !other.Diff.Any })
	if v.Baseline, err = r.Checks.Baseline(ctx, s, v, beneath); err != nil {
		return Result{}, err
	}
	if t.State.Merges != "" { // what the merge brings is other people's work
		if v.Baseline, err = contract.WithOwnCommit(r.Store.Repo, v.Baseline, t.State.BaseCode, v.Base); err != nil {
			return Result{}, err
		}
	}
	finding, err := v.Guard(ctx)
	guarded := cycle.Guarded{Tree: t.State.Tree, Waived: t.Contract.RewritesTests}
	if finding != nil { // the task now lands only if a person approves
		guarded.Objection, guarded.Waived = finding.String(), slices.Concat(guarded.Waived, finding.Files)
	}
	if err != nil {
		return Result{}, err
	}
	return result(journal.Guarded, "", guarded), nil
}
