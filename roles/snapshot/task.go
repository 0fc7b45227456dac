package snapshot

import (
	"cmp"
	"crypto/rand"
	"path"
	"slices"
	"strings"
	"time"

	"centaur/contract"
	"centaur/contract/lint"
	"centaur/prompts"
	"centaur/roles/agent"
	"centaur/roles/cycle"
	"centaur/roles/risk"
	"centaur/roles/state"
	"centaur/workspace"
	"centaur/workspace/diagnostic"
	"centaur/workspace/journal"
	"centaur/workspace/plan"
	"centaur/workspace/text"
	"centaur/workspace/textfile"
)

// A Task is one task as a snapshot shows it.
type Task struct {
	ID       string
	Written  contract.Task // as its file has it
	Contract contract.Task // with the paths that its worker has asked for, or a person has granted; once loaded, as it holds for a follow-up
	Problems diagnostic.Problems
	Hash     string     // of Written
	Item     *plan.Item // nil for a task that is not in the plan
	File     string     // where it is written
	Source   string     // that file's text, if the task is hand-written

	State journal.Task // zero until it has begun

	// Load fills these in.
	Rules         cycle.Rules
	SharesReports bool
}

// TitleOf returns a task's title, or the start of its text.
func TitleOf(task contract.Task) string { return text.Line(cmp.Or(task.Title, task.Body, "Task"), 200) }

// TitleOfItem returns the title of an item's task.
func TitleOfItem(item *plan.Item) string {
	if len(item.Title) < 100 && !strings.Contains(item.Title, "  ") && item.Title != "" { // the usual case, for each item of a long plan
		return item.Title
	}
	return text.Line(cmp.Or(item.Title, "Task"), 200)
}

// Task returns the task with an id, from the most binding place that has it: TASK.md, its stored file
// or the plan. ok is false if there is no such task to work on any more.
func (s *Snapshot) Task(id string) (t Task, ok bool, err error) {
	t = Task{ID: id, State: s.Tasks[id], Item: s.Plan.Item(id), File: s.W.PlanFile()}
	if t.Item != nil && len(t.Item.Children) > 0 {
		t.Item = nil
	}
	switch {
	case s.Hand && id == s.HandID:
		t.File, t.Source = workspace.TaskFile, s.TaskText
	case t.Item == nil || t.Item.Mark.Finished() || t.Item.Mark == plan.Blocked && t.State.Blocked == "":
		return t, false, nil
	default:
		stored, err := textfile.ReadOptional(s.W.Path(s.W.TaskPath(id)))
		if err != nil {
			return t, false, SpecError{err}
		}
		if strings.TrimSpace(stored) == "" || !contract.HandWritten(stored) {
			return s.ItemTask(t.Item), true, nil
		}
		t.File, t.Source = s.W.TaskPath(id), stored
	}
	task, problems := contract.Parse(t.File, t.Source)
	return t.with(writtenAs(task, problems, id)), true, nil
}

// ItemTask returns the task that the plan alone makes of an item.
func (s *Snapshot) ItemTask(item *plan.Item) Task {
	w, _ := s.parsed.item(item)
	return Task{ID: item.ID, State: s.Tasks[item.ID], Item: item, File: s.W.PlanFile()}.with(w)
}

func (t Task) with(w written) Task {
	t.Written, t.Problems, t.Hash = w.contract, w.problems, w.hash()
	t.Contract = Widen(w.contract, slices.Concat(t.State.Granted, t.State.Requested))
	return t
}

// Widen returns a contract whose scope also holds some paths, even forbidden ones.
func Widen(task contract.Task, paths []string) contract.Task {
	for _, granted := range paths {
		if task.Unit == contract.TextExact {
			task.Unit, task.Allowed = "", []string{granted}
		}
		if len(task.Allowed) > 0 && !slices.Contains(task.Allowed, granted) {
			task.Allowed = append(slices.Clip(task.Allowed), granted)
		}
		task.Forbidden = slices.DeleteFunc(slices.Clone(task.Forbidden), func(f string) bool { return path.Clean(f) == path.Clean(granted) })
		if !task.Allows(granted, nil) {
			task.Precedence = []string{"allowed", "forbidden", "wording"}
		}
	}
	return task
}

// Loaded returns a task with its chain and rules, and whether there is such a task.
func (s *Snapshot) Loaded(id string) (t Task, ok bool, err error) {
	if t, ok, err = s.Task(id); !ok || err != nil {
		return t, false, err
	}
	t, err = s.Load(t)
	return t, err == nil, err
}

// Chain returns a chain as tasks go through it. That of the name "" is the project's quality.
func (s *Snapshot) Chain(name string) (prompts.Chain, error) {
	return s.library.chain(cmp.Or(name, s.Config.Quality))
}

// AwaitsScope reports whether a task has no scope, and a chain that sets one.
func (s *Snapshot) AwaitsScope(task contract.Task) bool {
	if task.Whole() {
		return false
	}
	chain, _ := s.Chain(task.Chain) // Load reports one that cannot be read
	return chain.SetsScope
}

// Load reads a task's chain, and gives it its Rules.
func (s *Snapshot) Load(t Task) (Task, error) {
	c := t.Contract
	chain, err := s.Chain(c.Chain)
	if err != nil {
		return t, SpecError{err}
	}
	t.SharesReports = chain.SharesReports || IsDelegated(t.Item)
	t.Rules = cycle.Rules{
		Contract: t.Hash, Title: c.Title, Chain: chain.Version, Merges: c.Merges, MaxAttempts: s.Config.MaxAttempts,
		Rescuable: t.Source == "" && !IsDelegated(t.Item) && !slices.Contains(s.Ledger.RescueItems, t.ID),
		HasChecks: len(c.Checks)+len(s.Config.Checks) > 0, OwnChecks: len(c.Checks) > 0, Loosened: loosened(t.Item), Rounds: c.Rounds, Scored: c.Score != "",
	}
	t.Rules.Unscoped = t.Item != nil && t.Source == "" && s.AwaitsScope(t.Written)
	t.Rules.Reviews = chain.Reviews
	for _, step := range chain.Steps {
		stage := cycle.Stage{When: step.When, Ask: step.Ask, OnFail: step.OnFail, Retries: step.Retries, Goal: step.Goal}
		for _, name := range step.Roles {
			if name == "worker" {
				name = cmp.Or(c.Role, name)
			}
			role, err := s.library.role(name)
			if err != nil {
				return t, SpecError{err}
			}
			stage.Roles = append(stage.Roles, step.Cast(role))
		}
		if step.When == prompts.HasStatus {
			t.Rules.HasStatus = s.W.Has(workspace.StatusFile)
		}
		if step.When == prompts.Risky {
			t.Rules.Risky = risk.Assess(c, s.Config, len(t.State.Skills)).Mode != risk.Auto
		}
		if c.Swarm > 1 && stage.Writes() == prompts.Scope && s.Casting(t, cycle.StageTurn(t.State, stage.Roles[0], 0)).Agent != agent.Manual {
			t.Rules.Swarm = c.Swarm
		}
		if t.Rules.Unscoped && stage.Writes() == prompts.Nothing && !t.Rules.WritesCode() {
			stage.Ask = strings.TrimSpace(stage.Ask + "\n\n" + prompts.ScopeAsk())
		}
		t.Rules.Stages = append(t.Rules.Stages, stage)
	}
	if first := &t.Rules.Stages[0]; t.Item.IsRequest() && !chain.WritesCode && !chain.WritesPlan {
		first.Ask = strings.TrimSpace(first.Ask + "\n\n" + prompts.NoChangeAsk())
	}
	if slices.ContainsFunc(c.Checks, func(check workspace.Check) bool { return check.Before != "" }) {
		t.Contract.Contract = c.AfterLanding(s.landedChecks(t))
	}
	return t, nil
}

// loosened lists the fields for which an item awaits approval to land.
func loosened(item *plan.Item) string {
	if !item.Awaits().Has(plan.ToLand) {
		return ""
	}
	var fields []string
	for ; item != nil; item = item.Parent {
		for _, f := range item.Fields {
			if !slices.Contains([]string{"files", "check", "after", "forbidden_delta", "max_changed_lines", "dangerous"}, f.Key) {
				fields = append(fields, f.Key+": "+f.Value)
			}
		}
	}
	return text.Line(cmp.Or(strings.Join(fields, "; "), "its contract"), 300)
}

// Name returns the task's id or, while it has none, its title.
func (t Task) Name() string { return cmp.Or(t.ID, t.Contract.Title) }

// OnlyAnswers reports whether the task has no role that writes code, and may change nothing. The project's checks say nothing of it.
func (t Task) OnlyAnswers() bool {
	return t.Contract.Unit == contract.TextExact && t.Rules.Stages != nil && !t.Rules.WritesCode()
}

// Change returns what records some outcomes for a task, which need not have begun.
func (s *Snapshot) Change(t Task, kind journal.Kind, words string, outcomes ...cycle.Outcome) state.Change {
	change := state.Change{Event: journal.Event{Kind: kind, Task: t.ID, Text: words}, Rules: t.Rules, Outcomes: outcomes}
	if t.State.ID == "" {
		change.Fresh = new(s.Fresh(t))
	}
	return change
}

// Fresh returns the state of a task that is about to have its first event.
func (s *Snapshot) Fresh(t Task) journal.Task {
	fresh := journal.Task{
		ID: t.ID, Title: t.Rules.Title, Execution: strings.ToLower(rand.Text()[:12]), Hand: t.Item == nil, Started: time.Now().UTC(),
		Contract: t.Hash, Merges: t.Rules.Merges, Position: journal.Position{Chain: t.Rules.Chain, Attempt: 1},
	}
	fresh.Follows, fresh.Granted = s.followed(t)
	return fresh
}

// Live reports whether what the state keeps under an id still has a task.
func (s *Snapshot) Live(id string) bool {
	_, ok, err := s.Task(id)
	return ok || err != nil || id == journal.PlanningID
}

// Lint returns what is wrong with a task.
func (s *Snapshot) Lint(t Task) diagnostic.Problems {
	return slices.Concat(t.Problems, lint.Task(t.Contract, lint.Env{Checks: s.Config.Checks}))
}

// BlockingProblems returns the problems that keep a worker from starting. Whatever the mode, a contract that
// cannot be read at all does: there would be nothing to verify against. So does a check whose failure would not count.
func (s *Snapshot) BlockingProblems(t Task) diagnostic.Problems {
	if s.Config.TaskContractMode == "enforce" {
		return s.Lint(t)
	}
	unreadable := slices.DeleteFunc(slices.Clone(t.Problems), func(p diagnostic.Problem) bool { return p.Rule == "schema" && !t.Contract.DropsCheck(p) })
	return append(unreadable, lint.LostChecks(s.Lint(t))...)
}
