package status

import (
	"strings"

	"centaur/roles/planchecks"
	"centaur/roles/snapshot"
	"centaur/workspace"
	"centaur/workspace/checksum"
	"centaur/workspace/journal"
)

// A Question is something that waits for a person.
type Question struct {
	ID      string               `json:"id"` // to approve or reject it by
	Kind    journal.QuestionKind `json:"kind"`
	Summary string               `json:"summary"`
	Detail  string               `json:"detail,omitempty"`
	// Recommended is the answer that approving gives to a question of the supervisor's.
	Recommended string   `json:"recommended,omitempty"`
	Held        bool     `json:"held,omitempty"`  // it is about finished work, and not asked beforehand
	Items       []string `json:"items,omitempty"` // that wait with it
	Hash        string   `json:"hash"`            // of all that; pass it to Approve to approve only what was shown
	File        string   `json:"file,omitempty"`  // where its contract can be edited
	Next        string   `json:"next"`

	Stored journal.Question `json:"-"`
}

// QuestionOf returns a stored question as people see it.
func QuestionOf(id string, stored journal.Question) Question {
	q := Question{ID: id, Kind: stored.Kind, Summary: stored.Summary, Detail: stored.Details(), Held: stored.Holds(), Items: stored.Items, Next: "centaur approve " + id, Stored: stored}
	q.Hash = checksum.Of(id, stored.Summary, stored.Detail, stored.Hash)
	switch q.Kind {
	case journal.AskManual:
		q.Next = "centaur reply " + id + " < ANSWER"
	case journal.AskObstacle:
		q.Next = "centaur run"
	case journal.AskPlanChecks:
		q.Detail += "\n" + planchecks.Advice(stored)
		q.File, q.Next = stored.Paths[0], "centaur retry "+id
	}
	return q
}

// Questions returns what waits for a person: those about the rules and the plan first, since they may change the rest.
func Questions(s *snapshot.Snapshot) []Question {
	questions := []Question{}
	if q, asked := s.Questions[journal.RulesID]; asked {
		questions = append(questions, QuestionOf(journal.RulesID, q))
	}
	for _, id := range s.Outsiders() {
		questions = append(questions, QuestionOf(id, s.Questions[id]))
	}
	for _, q := range s.OpenChoices() {
		questions = append(questions, choiceOf(s, q))
	}
	if q := s.PlanQuestion(); q != nil {
		question := QuestionOf(journal.PlanID, *q)
		question.File = s.W.PlanFile()
		questions = append(questions, question)
	} else {
		for _, id := range s.Proposals() {
			questions = append(questions, QuestionOf(id, s.Questions[id]))
		}
	}
	if q := planchecks.Question(s); q != nil {
		questions = append(questions, QuestionOf(journal.PlanChecksID, *q))
	}
	for _, t := range append(s.UnderWay(), s.Tasks[journal.PlanningID]) {
		if t.Question == nil || !s.Live(t.ID) {
			continue
		}
		q := QuestionOf(t.ID, *t.Question)
		switch task, ok, _ := s.Task(t.ID); {
		case ok && task.Source != "":
			q.File = task.File
		case ok && s.TaskFile.ID == t.ID && !s.Hand:
			q.File = workspace.TaskFile
		case ok:
			q.File = s.W.TaskPath(t.ID)
		}
		questions = append(questions, q)
	}
	return questions
}

// NextAnswer returns the command that answers the first of some questions, or that walks through several held tasks.
func NextAnswer(questions []Question) string {
	if len(questions) > 1 && questions[0].Held {
		return "centaur review"
	}
	return questions[0].Next
}

// String returns the question as a person reads it.
func (q Question) String() string {
	s := q.ID + ": " + q.Summary
	for line := range strings.Lines(strings.TrimSpace(q.Detail)) {
		s += "\n    " + strings.TrimSuffix(line, "\n")
	}
	return s
}
