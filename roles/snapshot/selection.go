package snapshot

import (
	"errors"
	"slices"
	"strings"

	"centaur/contract/lint"
	"centaur/prompts"
	"centaur/roles/agent"
	"centaur/roles/cycle"
	"centaur/roles/state"
	"centaur/workspace"
	"centaur/workspace/checksum"
	"centaur/workspace/diagnostic"
	"centaur/workspace/journal"
	"centaur/workspace/knowledge/spec"
	"centaur/workspace/nextstep"
	"centaur/workspace/plan"
	"centaur/workspace/textfile"
)

// A Selection says which tasks are a run's to do. The zero one has all that nobody owns.
type Selection struct {
	Only      []string // none means all
	Delegated bool     // every delegated task too, whatever Only says
	Owner     string   // the person's git email
	Everyone  bool     // whoever owns them
	Replan    bool     // the supervisor is to be called, whether or not there is anything to decide
	PlanOnly  bool     // nobody else is called
}

// Picks reports whether Only leaves an item in, by its own id or a parent's.
func (sel Selection) Picks(item *plan.Item) bool {
	if sel.Delegated && IsDelegated(item) {
		return true
	}
	for ; item != nil; item = item.Parent {
		if slices.ContainsFunc(sel.Only, func(id string) bool { return strings.EqualFold(id, item.ID) }) {
			return true
		}
	}
	return len(sel.Only) == 0
}

// Wants reports whether an item is picked, and not somebody else's.
func (sel Selection) Wants(item *plan.Item) bool {
	owner := item.Field("owner")
	return sel.Picks(item) && (owner == "" || sel.Everyone || strings.EqualFold(strings.Trim(owner, "<>"), sel.Owner))
}

// Chosen reports whether Only leaves a task in.
func (s *Snapshot) Chosen(sel Selection, id string) bool {
	_, begun := s.Tasks[id]
	return id == journal.PlanningID && begun || slices.Contains(sel.Only, id) || sel.Picks(s.Plan.Item(id))
}

// Unplanned reports whether an item needs a contract that the supervisor has not yet been asked for.
func (s *Snapshot) Unplanned(item *plan.Item) bool {
	if item.Field("files") != "" || s.ItemContract(item).Whole() || s.Tasks[item.ID].Base != "" || item.AwaitsAnswer() {
		return false
	}
	if slices.Contains(s.Ledger.Asked, AskedKey(item)) || slices.Contains(s.Ledger.Asked, item.ID) { // format 1 kept only the id
		return false
	}
	t, ok, _ := s.Task(item.ID)
	return ok && t.Source == ""
}

// AskedKey returns how the ledger names an item that the supervisor has seen.
func AskedKey(item *plan.Item) string { return item.ID + ": " + item.Title }

// Bare returns the selected items that are Unplanned, in the plan's order, each also as "ID: title".
func (s *Snapshot) Bare(sel Selection) (items []*plan.Item, lines []string) {
	for _, item := range s.Plan.Items {
		if item.Mark == plan.Open && len(item.Children) == 0 && sel.Wants(item) && s.Unplanned(item) {
			items, lines = append(items, item), append(lines, AskedKey(item))
		}
	}
	return items, lines
}

// NeedsPlanning reports whether the supervisor has anything to decide about the whole plan.
func (s *Snapshot) NeedsPlanning(sel Selection) bool {
	switch {
	case sel.Replan || s.Tasks[journal.PlanningID].Draft != nil:
		return true
	case slices.ContainsFunc(s.Plan.GoalQuestions(), (*plan.Question).Open):
		return false
	}
	return len(sel.Only) == 0 && s.goalUnplanned() ||
		slices.ContainsFunc(s.Order(), func(item *plan.Item) bool { return sel.Wants(item) && s.Unplanned(item) })
}

// goalUnplanned reports whether PROPOSAL.md has no plan yet, or has changed since its plan was finished.
func (s *Snapshot) goalUnplanned() bool {
	return s.Unwritten() && !s.Hand && s.Goal() != "" || s.Outdated()
}

// Planning returns the task that plans the others: one call of the supervisor for all that lacks a contract.
func (s *Snapshot) Planning(sel Selection) (Task, error) {
	role, err := s.library.role("supervisor")
	if err != nil {
		return Task{}, SpecError{err}
	}
	role.Writes, role.Verdict = prompts.Plan, false
	_, bare := s.Bare(sel)
	t := Task{ID: journal.PlanningID, State: s.Tasks[journal.PlanningID], Hash: checksum.Of(append(bare, s.Goal())...)}
	t.Rules = cycle.Rules{
		Contract: t.Hash, Title: "Plan the work", Planning: true, MaxAttempts: s.Config.MaxAttempts, Stages: []cycle.Stage{{Roles: []prompts.Role{role}}},
	}
	return t, nil
}

// ErrNoWork says that a workspace has no item, task or goal.
var ErrNoWork = errors.New("there is nothing to do")

// Check finds a wrong selection or a faulty contract now, and not in the middle of the night.
// With local, it also checks the agents that tasks name.
func (s *Snapshot) Check(store *state.Store, sel Selection, local bool) error {
	for _, id := range sel.Only {
		if s.Plan.Item(id) == nil && id != s.HandID && !s.awaitsImport(id) {
			return s.Unknown(id)
		}
	}
	if len(s.Plan.Items) == 0 && s.TaskFile.Empty() && s.Goal() == "" && s.Plan.Problems.Err() == nil && len(s.Outsiders()) == 0 {
		if _, err := textfile.ReadOptional(s.W.Path(workspace.ProposalFile)); err != nil {
			return SpecError{err}
		}
		if s.W.Plan != "" {
			return nextstep.Errorf(`centaur plan "what you want"`, "%w in %s: write items there (- [ ] what to do), or a goal", ErrNoWork, s.W.Plan)
		}
		return nextstep.Errorf(`centaur plan "what you want"`, "%w in %s: write items in PLAN.md (- [ ] what to do), a task in TASK.md or a goal in PROPOSAL.md", ErrNoWork, s.W.Dir)
	}
	problems := slices.Concat(s.Plan.Problems, spec.HiddenFailures(store.KnowledgeCache.Open(s.W, s.Config)))
	if src, err := textfile.Read(s.W.Path(workspace.ConfigFile)); err == nil {
		problems = append(problems, lint.LostChecks(lint.Config(src, lint.Env{}))...)
	}
	var ids []string
	if s.Hand && s.Chosen(sel, s.HandID) {
		ids = append(ids, s.HandID)
	}
	for _, item := range s.Order() {
		switch {
		case !sel.Wants(item):
		case item.ID == "":
			problems = append(problems, s.BlockingProblems(s.ItemTask(item))...)
		case item.ID != s.HandID:
			ids = append(ids, item.ID)
		}
	}
	for _, id := range ids {
		t, _, err := s.Task(id)
		if err != nil {
			return err
		}
		problems = append(problems, s.BlockingProblems(t)...)
		if name := t.Contract.Agent; name != "" && local {
			if err := agent.Check(name, s.W.Agent(s.Config, name)); err != nil {
				problems = append(problems, t.Contract.Problem("agent", err.Error(), "agent"))
			}
		}
	}
	if err := problems.Err(); err != nil {
		return SpecError{err}
	}
	return nil
}

// ConfigWarnings returns what is doubtful in project.json.
func ConfigWarnings(w workspace.Workspace) (warnings diagnostic.Problems) {
	if src, err := textfile.Read(w.Path(workspace.ConfigFile)); err == nil {
		_, warnings = workspace.ParseConfig(src)
	}
	return warnings
}
