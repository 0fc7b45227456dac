package steps

import (
	"path"
	"slices"
	"strings"

	"centaur/contract"
	"centaur/prompts"
	"centaur/roles/checks"
	"centaur/roles/cycle"
	"centaur/roles/machine"
	"centaur/roles/risk"
	"centaur/roles/snapshot"
	"centaur/roles/trees"
	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/journal"
	"centaur/workspace/text"
)

// takeDiff adds to a task's diff what a role has left in a tree, except control files and the checks' reports. It returns nil if that is nothing.
func (r *Runner) takeDiff(s *snapshot.Snapshot, t snapshot.Task, turn cycle.Turn, left, evidence string) (*cycle.Wrote, error) {
	repo := r.Store.Repo
	changes, err := trees.CodeChanges(repo, t.State.Tree, left)
	allChecks := slices.Concat(s.Config.Checks, t.Contract.Checks)
	changes = slices.DeleteFunc(changes, func(c git.Change) bool { return contract.AddsReport(repo, allChecks, c) })
	if turn.Writes == prompts.Tests {
		changes = slices.DeleteFunc(changes, func(c git.Change) bool {
			name, _ := repo.Within(c.Path)
			return !contract.IsTest(s.Config, name) || !t.Contract.Allows(name, s.Config.AlwaysAllowed)
		})
	}
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	tree, err := repo.Edit(t.State.Tree, changes)
	if err != nil {
		return nil, err
	}
	files, err := r.describe(s.Config, t, tree)
	if err != nil {
		return nil, err
	}
	if files.Snapshot, err = r.keepAttempt(t.State, tree, evidence); err != nil {
		return nil, err
	}
	return &cycle.Wrote{Attempt: turn.Attempt, Base: t.State.Base, Files: files}, nil
}

// keepAttempt puts a tree under a ref, as a commit on the task's base.
func (r *Runner) keepAttempt(t journal.Task, tree, evidence string) (string, error) {
	return r.Store.Repo.Keep(machine.AttemptRef(t.ID, evidence), tree, t.Base, "Attempt "+evidence)
}

// describe says what a tree changes of a task's base.
func (r *Runner) describe(config workspace.Config, t snapshot.Task, tree string) (files journal.Files, err error) {
	files.Tree, files.Diff.Any = tree, t.State.Merges != ""
	if files.Code, err = trees.Code(r.Store.Repo, tree); err != nil {
		return files, err
	}
	changed, err := trees.Changed(r.Store.Repo, t.State.Base, tree)
	for _, name := range changed {
		isTest := contract.IsTest(config, name)
		files.Diff.Any, files.Diff.Tests = true, files.Diff.Tests || isTest
		files.Diff.Source = files.Diff.Source || !isTest && !slices.Contains([]string{".md", ".rst", ".adoc"}, path.Ext(name))
	}
	assessed := risk.OfLanding(changed, t.Contract.Unit, config, len(t.State.Skills))
	if config.HumanGatePolicy == "risk" && (assessed.Mode == risk.Plan || assessed.Mode == risk.Suggest && !r.Yes) {
		files.Diff.Sensitive, files.Diff.OnlyPerson = text.Line(strings.Join(assessed.Reasons, "; "), 500), assessed.Mode == risk.Plan
	}
	if err != nil || config.HumanGatePolicy != "risk" || r.Yes || files.Diff.Sensitive != "" {
		return files, err
	}
	edits, err := r.Checks.HookEdits(checks.Target{Task: t.ID, Head: t.State.Base, Config: config}, tree)
	if len(edits) > 0 { // they would hold for every later task
		files.Diff.Sensitive = text.Line(strings.Join(edits, ", "), 400) + " (what the repository's hooks do)"
	}
	return files, err
}

// Resume returns what a new run must know of a task under way: the diff of one that an earlier release began,
// and what its worker had written when the last run was killed. A remote worker's call goes on by itself,
// and what was found in the workspace itself may hold a person's later edits.
func (r *Runner) Resume(s *snapshot.Snapshot, t snapshot.Task) (outcomes []cycle.Outcome, err error) {
	repo := r.Store.Repo
	if t.State.Base != "" && t.State.BaseCode == "" {
		var measured cycle.Measured
		if measured.BaseCode, err = trees.Code(repo, t.State.Base); err != nil {
			return nil, err
		}
		if measured.Files, err = r.describe(s.Config, t, t.State.Tree); err != nil {
			return nil, err
		}
		measured.Files.Snapshot, measured.Files.Diff.Sensitive = t.State.Snapshot, "" // its scope has passed the gate
		outcomes = append(outcomes, measured)
	}
	now, err := cycle.Apply(t.State, t.Rules, outcomes...)
	if err != nil {
		return nil, err
	}
	turns := cycle.Turns(now, t.Rules)
	for _, doing := range now.Doing {
		at := slices.IndexFunc(turns, func(turn cycle.Turn) bool { return turn.Role == doing.Role && turn.Attempt == doing.Attempt })
		left, err := repo.TreeOf(machine.AttemptRef(t.ID, doing.Evidence))
		if at < 0 || err != nil || !turns[at].Writes.Code() || !r.here() || s.Config.InPlace() {
			continue
		}
		t.State = turns[at].Sees(now)
		wrote, err := r.takeDiff(s, t, turns[at], left, doing.Evidence)
		if err != nil {
			return nil, err
		}
		if wrote == nil {
			continue
		}
		if err := r.recordKilled(t.ID, doing, journal.Span{From: wrote.Base, To: wrote.Files.Tree}); err != nil {
			return nil, err
		}
		outcomes = append(outcomes, *wrote)
	}
	return outcomes, nil
}

// recordKilled seals the evidence of a call whose run was killed. Its diff may land as it is, so a replay needs its patch.
func (r *Runner) recordKilled(id string, doing journal.Doing, diff journal.Span) error {
	call := returned{request: machine.Call{Role: doing.Role, Attempt: doing.Attempt, Agent: doing.Agent}, outcome: "interrupted"}
	call.request.Evidence, call.called.Tree = doing.Evidence, diff.To
	return r.Store.Log(journal.Event{Kind: journal.Called, Task: id, Text: doing.Role + ": " + call.outcome, Evidence: r.seal(call, diff)})
}
