package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"centaur/roles/cycle"
	"centaur/roles/risk"
	"centaur/roles/skills"
	"centaur/workspace"
	"centaur/workspace/checksum"
	"centaur/workspace/journal"
	"centaur/workspace/plan"
	"centaur/workspace/text"
)

// The questions that are asked beforehand, as the files give them.

// GateQuestion returns what a person is asked before a task starts, or nil. yes accepts medium risk.
func (s *Snapshot) GateQuestion(t Task, yes bool) *journal.Question {
	question := &journal.Question{Kind: journal.AskGate, Summary: "may this task start?", Hash: t.Hash}
	switch s.Config.HumanGatePolicy {
	case "off":
		return nil
	case "risk":
		hints, _ := skills.Hints(s.W, t.Contract.Title+"\n"+t.Contract.Body) // a skill that cannot be read is not given
		assessed := risk.OfStarting(t.Contract, s.Config, len(hints))
		if assessed.Mode == risk.Auto || assessed.Mode == risk.Suggest && yes {
			return nil
		}
		question.Summary = fmt.Sprintf("may this task start? Its risk is %.2f (%s): %s", assessed.Score, assessed.Mode, strings.Join(assessed.Reasons, "; "))
		question.Skippable = true
	}
	question.Detail = s.describe(t, s.Config.Checks)
	return question
}

// describe shows a person all that they would agree to.
func (s *Snapshot) describe(t Task, projectChecks []workspace.Check) string {
	task := t.Contract
	lines := []string{task.ID + ": " + task.Title}
	if t.Source == "" && s.AwaitsScope(task) {
		lines = append(lines, "  files: any path, until its chain has looked at the code and named them")
	} else if !task.Whole() {
		lines = append(lines, "  files: any path")
	}
	for _, f := range task.Fields() {
		lines = append(lines, "  "+f.Key+": "+f.Value)
	}
	for _, check := range projectChecks {
		lines = append(lines, "  check: "+plan.Code(check.Run)+" (the project's)")
	}
	return strings.Join(append(lines, indented(task.Body)...), "\n")
}

// indented returns the lines of a task's prose, set off from those that Centaur writes.
func indented(prose string) (lines []string) {
	for line := range strings.Lines(text.Clip(prose, cycle.MaxText)) {
		lines = append(lines, strings.TrimRight("  "+line, " \n"))
	}
	return lines
}

// awaitsStart reports whether an agent wrote an item, and no person has let it start. The item may be nil.
func (s *Snapshot) awaitsStart(item *plan.Item) bool {
	return s.Config.HumanGatePolicy == "risk" && item != nil && (item.Awaits().Has(plan.ToStart) || slices.Contains(s.Ledger.Unapproved, item.ID))
}

// Proposals returns the ids of the open proposals, oldest first.
func (s *Snapshot) Proposals() []string {
	ids := slices.DeleteFunc(slices.Collect(maps.Keys(s.Questions)), func(id string) bool { return s.Questions[id].Kind != journal.AskProposal })
	slices.SortFunc(ids, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	return ids
}

// PlanQuestion returns the one question about all that an agent has planned, its proposals included, or nil if no item awaits approval.
func (s *Snapshot) PlanQuestion() *journal.Question {
	question := journal.Question{Kind: journal.AskPlan}
	var shown, hashes []string
	var lastBackground string
	for _, item := range s.Plan.Items {
		if item.Mark != plan.Open || len(item.Children) > 0 || !s.awaitsStart(item) || s.AwaitsPlanning(item) {
			continue
		}
		t := s.ItemTask(item)
		if stored, ok, _ := s.Task(item.ID); ok && item.ID != "" {
			t = stored
		}
		if t.State.Blocked != "" {
			continue
		}
		background, own := t.Contract.SplitBody(item)
		if background != lastBackground { // tasks that share it, as the parts of a request do, show it once
			heading := "Background of the tasks below:"
			if background == "" {
				heading = "Other tasks:"
			}
			shown, lastBackground = append(append(shown, heading), indented(background)...), background
		}
		t.Contract.Body = own
		question.Items, shown, hashes = append(question.Items, item.Name()), append(shown, s.describe(t, nil)), append(hashes, t.Hash)
	}
	if question.Items == nil {
		return nil
	}
	question.Summary = "may the tasks that an agent planned start? " + text.Line(strings.Join(question.Items, ", "), 200)
	for _, id := range s.Proposals() {
		detail := s.Questions[id].Detail
		shown, hashes = append(shown, "The supervisor also proposes:\n  "+strings.ReplaceAll(detail, "\n", "\n  ")), append(hashes, detail)
	}
	question.Detail, question.Hash = strings.Join(shown, "\n"), checksum.Of(hashes...)
	return &question
}

// RulesAwaitApproval reports whether an edit of the rules may be an agent's. No task goes on until a person has answered.
func (s *Snapshot) RulesAwaitApproval() bool {
	_, asked := s.Questions[journal.RulesID]
	return asked
}

// OpenChoices returns the supervisor's unanswered questions about the goal and the open items.
func (s *Snapshot) OpenChoices() []*plan.Question {
	return slices.DeleteFunc(slices.Clone(s.Plan.Questions), func(q *plan.Question) bool { return !q.Open() || q.Item != nil && q.Item.Mark != plan.Open })
}

// MayAskAboutGoal reports whether the goal is to be planned, and the plan holds no question about it.
func (s *Snapshot) MayAskAboutGoal() bool {
	return len(s.Plan.GoalQuestions()) == 0 && s.goalUnplanned()
}

// AwaitsPlanning reports whether the supervisor has asked about an item, and has yet to get or to use the answers.
func (s *Snapshot) AwaitsPlanning(item *plan.Item) bool {
	return item.AwaitsAnswer() || item.Questions() != nil && s.Unplanned(item)
}

// AssumesAnswers reports whether a run takes the supervisor's recommendations without asking. yes is its --yes.
func (s *Snapshot) AssumesAnswers(yes bool) bool { return yes || s.Config.HumanGatePolicy == "off" }

// Outsiders returns the ids of the open questions about text from a forge, in order.
func (s *Snapshot) Outsiders() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Questions)), func(id string) bool { return s.Questions[id].Kind != journal.AskOutsider })
}

// awaitsImport reports whether an item with this id gets its text once a person says yes.
func (s *Snapshot) awaitsImport(id string) bool {
	return slices.ContainsFunc(s.Outsiders(), func(question string) bool { return slices.Contains(s.Questions[question].Items, id) })
}
