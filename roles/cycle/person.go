package cycle

import (
	"strings"

	"centaur/workspace/journal"
	"centaur/workspace/plan"
	"centaur/workspace/text"
)

// The outcomes of a person's decisions and edits.

// Approved is a yes to the question that a person was shown.
type Approved struct{ Question journal.Question }

func (o Approved) answers(q *journal.Question) bool {
	return q != nil && q.Kind == o.Question.Kind && q.Hash == o.Question.Hash && q.Summary == o.Question.Summary
}

func (o Approved) apply(t *journal.Task, _ Rules) {
	q := t.Question
	for _, reason := range q.Reasons {
		t.Approved = Union(t.Approved, []string{reason.Key})
	}
	if q.Kind == journal.AskNeeds || q.Holds() {
		t.Granted, t.Requested = Union(t.Granted, q.Paths), nil
	}
	t.Question, t.Obstacle, t.Moves = nil, nil, 0
}

// Rejected is a no. The task is blocked, and however it is reopened, its diff does not land as it is.
type Rejected struct{ Message string }

func (o Rejected) apply(t *journal.Task, r Rules) {
	why := strings.TrimSuffix(plan.Rejected+": "+o.Message, ": ")
	failure := journal.Failure{Summary: why, Evidence: "The work was " + why}
	t.Admitted = t.Admitted && !t.Question.Is(journal.AskGate)
	t.Blocked, t.Rejected, t.Marked, t.Question, t.Stuck, t.Requested = why, true, false, nil, "", nil
	t.Failure = &failure
	if t.Base != "" {
		redo(t, r, r.Current(*t), failure)
	}
}

// Retried has a task's work done again at a person's word, with fresh attempts and their message.
type Retried struct {
	Message string
	Always  bool // also if nothing is wrong with it, and there is no message
}

func (o Retried) apply(t *journal.Task, r Rules) {
	q := t.Question
	switch {
	case o.Message != "":
		t.Messages = append(t.Messages, text.Clip(o.Message, MaxText))
	case q.Is(journal.AskObstacle):
		t.Question, t.Obstacle, t.Moves = nil, nil, 0
		return
	case t.Blocked == "" && q == nil && !o.Always:
		return
	}
	failure := journal.Failure{}
	switch {
	case q.Is(journal.AskGate):
		t.Admitted = false
	case q != nil && q.Kind != journal.AskManual:
		failure = journal.Failure{Summary: q.Summary, Evidence: "A person did not accept this: " + q.Summary + "\n" + q.Details()}
		t.Requested = nil
	case t.Failure != nil:
		failure = *t.Failure
	}
	if t.Base != "" {
		redo(t, r, r.Current(*t), failure)
	}
	t.Rescues = 0
	restart(t)
}

// Told adds a message for the task's worker. With Now, a running call starts again with it.
type Told struct {
	Message string
	Now     bool
}

func (o Told) apply(t *journal.Task, _ Rules) {
	t.Messages = append(t.Messages, text.Clip(o.Message, MaxText))
	for _, doing := range t.Doing {
		t.Restart = t.Restart || o.Now && doing.Evidence != ""
	}
}

// Replied hands in the answer of a role that a person plays.
type Replied struct{ Reply journal.Reply }

func (o Replied) answers(q *journal.Question) bool {
	return q.Is(journal.AskManual) && q.Reply.Evidence == o.Reply.Evidence
}

func (o Replied) apply(t *journal.Task, _ Rules) {
	t.Question, t.Reply = nil, &o.Reply
}

// ContractEdited moves a task to an edited contract, which voids its approvals, its verification and its verdicts.
// The diff stays: the worker is called again only if the task is another one now, or the diff fails.
type ContractEdited struct{}

func (ContractEdited) apply(t *journal.Task, r Rules) {
	if t.Title != r.Title && t.Blocked != "" || r.Planning && t.Blocked != "" && t.Draft == nil || t.Merges != r.Merges {
		t.Attempt++
		discard(t)
	}
	if t.Blocked != "" || t.Stuck != "" {
		restart(t)
	}
	if judge := r.firstJudge(); t.Title != r.Title || t.Chain != r.Chain {
		t.Stage = 0
	} else if judge >= 0 {
		t.Stage = min(t.Stage, judge)
	}
	if !t.Question.Is(journal.AskManual) && !t.Question.Is(journal.AskNeeds) || t.Question.Holds() {
		t.Question = nil
	}
	dropResults(t)
	t.Contract, t.Title, t.Chain, t.Merges = r.Contract, r.Title, r.Chain, r.Merges
	t.Admitted, t.Verdicts, t.Answered, t.Requested = false, nil, nil, nil
}

// RulesEdited says that the project's checks or setup have changed since the task was verified.
type RulesEdited struct{}

func (RulesEdited) apply(t *journal.Task, _ Rules) {
	t.Recheck = Proven(*t)
	unverify(t)
}

// Marked says that the plan now shows the task as blocked.
type Marked struct{}

func (Marked) apply(t *journal.Task, _ Rules) {
	t.Marked = t.Blocked != ""
}

// LookAgain has a task try again what an obstacle kept it from.
type LookAgain struct{}

func (LookAgain) apply(t *journal.Task, _ Rules) {
	if t.Question.Is(journal.AskObstacle) {
		t.Question = nil
	}
	t.Obstacle, t.Moves = nil, 0
}

// Resumed says that a new run has begun. Nothing is under way, and the gate and the obstacles are looked at again.
type Resumed struct {
	Yes bool // the run accepts medium risk
}

func (o Resumed) apply(t *journal.Task, r Rules) {
	t.Doing, t.Restart = nil, false
	if t.Question.Is(journal.AskGate) && !t.Question.Landed {
		t.Admitted, t.Question = false, nil
	}
	if o.Yes && !t.Diff.OnlyPerson {
		t.Diff.Sensitive = ""
	}
	LookAgain{}.apply(t, r)
}

// The roles at which a run can start the tasks under way again.
const (
	FromSupervisor = "supervisor"
	FromGate       = "human_gate"
	FromWorker     = "worker"
	FromValidator  = "validator"
)

// Rewound takes a task back to a role. It never moves one forward.
type Rewound struct{ Role string }

func (o Rewound) apply(t *journal.Task, r Rules) {
	switch judge := r.firstJudge(); {
	case o.Role == FromGate:
		t.Admitted = false
	case o.Role == FromWorker:
		Retried{Always: true}.apply(t, r)
	case o.Role == FromValidator && t.Snapshot != "" && judge >= 0:
		t.Blocked, t.Rejected, t.Marked, t.Stuck, t.Recheck = "", false, false, "", false
		t.Stage, t.Verdicts, t.Answered, t.Repair, t.EmptyAnswers = judge, nil, nil, nil, 0
		if t.Admitted {
			t.Question = nil
		}
	}
}
