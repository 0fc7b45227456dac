package cycle

import (
	"slices"
	"strings"

	"centaur/prompts"
	"centaur/workspace/journal"
)

// The outcomes of what the engine does itself: the gate, the base, the queue, the checks and the guard.

// Admitted says that a task's contract is sound. With a question, it waits at the gate.
type Admitted struct{ Question *journal.Question }

func (o Admitted) apply(t *journal.Task, _ Rules) {
	if t.Blocked == "" && !t.Admitted {
		t.Admitted = true
		if o.Question != nil {
			t.Question = o.Question
		}
	}
}

// A Move is a task's diff on another base.
type Move struct {
	From           string // the task's tree before
	Base, BaseCode string
	Files          journal.Files
}

// Prepared puts a task on the base on which its next role works.
type Prepared struct {
	Review    *journal.Review // what its roles are to review, with its first base
	Move      Move
	Conflicts []string // the paths that now hold conflict markers
	Unproven  []string
}

func (o Prepared) apply(t *journal.Task, r Rules) {
	if t.Phase != journal.Preparing || o.Move.From != t.Tree {
		return
	}
	t.Base, t.BaseCode, t.Files = o.Move.Base, o.Move.BaseCode, o.Move.Files
	t.Conflicts, t.Prepared = Union(t.Conflicts, o.Conflicts), true
	t.Place = journal.Place{BuildsOn: t.BuildsOn, Unproven: o.Unproven, Without: t.Without}
	if o.Review != nil {
		pinReview(t, r, o.Review)
	}
	if at := r.Current(*t); r.Swarm > 1 && t.Swarm == nil && at < len(r.Stages) && r.Stages[at].Writes() == prompts.Scope {
		firstRound(t, r.Swarm)
	}
}

// Obstructed says that work on a task would be in vain until something is put right.
type Obstructed struct{ Question journal.Question }

func (o Obstructed) apply(t *journal.Task, _ Rules) {
	if t.Blocked == "" {
		o.Question.Kind = journal.AskObstacle
		t.Question = &o.Question
	}
}

// LandingObstructed holds a task that has passed, until something is put right.
type LandingObstructed struct{ Summary, Detail string }

func (o LandingObstructed) apply(t *journal.Task, _ Rules) {
	t.Obstacle = &journal.Reason{Kind: journal.AskObstacle, Key: journal.ReasonKey(journal.AskObstacle), Summary: o.Summary, Detail: o.Detail}
}

// MaxMoves is how often somebody may move the branch under a task before it stops trying to land.
const MaxMoves = 10

// Stacked puts a task's diff at its place in the queue. On other code than before, it is checked again. Its verdicts stand.
type Stacked struct {
	Move        Move
	Beneath     []string // the unlanded tasks in its base
	Lacking     bool     // its worker started on unlanded work that is not among those
	BranchMoved bool     // somebody else has moved the branch
}

func (o Stacked) apply(t *journal.Task, _ Rules) {
	if !InQueue(*t) || o.Move.From != t.Tree {
		return
	}
	t.Stacked = true
	t.BuildsOn = slices.DeleteFunc(t.BuildsOn, func(id string) bool { return !slices.Contains(o.Beneath, id) })
	if o.Move.BaseCode == t.BaseCode {
		return
	}
	switch {
	case t.Phase == journal.Held || len(o.Beneath) > 0: // it was not about to land
		t.Moves = 0
	case o.BranchMoved:
		t.Moves++
	}
	t.Base, t.BaseCode, t.Files = o.Move.Base, o.Move.BaseCode, o.Move.Files
	t.Restacked, t.Recheck, t.BaseFailed = true, Proven(*t), t.BaseFailed || o.Lacking && t.Diff.Any
	unverify(t)
	if t.Moves >= MaxMoves {
		t.Question = &journal.Question{
			Kind: journal.AskObstacle, Summary: "it cannot land: the branch has moved again each time that it was being checked",
			Detail: "Run again when nobody commits to this branch, or have runs work on a branch of their own.",
		}
	}
}

// BuildsOn says that a task's diff does not merge without some unlanded tasks on which its worker started. It stays above those.
type BuildsOn struct{ Tasks []string }

func (o BuildsOn) apply(t *journal.Task, _ Rules) {
	t.BuildsOn = Union(t.BuildsOn, o.Tasks)
}

// Conflicted sends a task back because its diff does not merge at its place. That costs no attempt.
type Conflicted struct {
	Tree  string
	Paths []string
	With  []string // the unlanded tasks that changed those paths
}

func (o Conflicted) apply(t *journal.Task, r Rules) {
	if !InQueue(*t) || o.Tree != t.Tree {
		return
	}
	why := "it conflicts with the branch in " + strings.Join(o.Paths, ", ")
	if !redo(t, r, len(r.Stages), journal.Failure{Summary: why, Measured: true}) {
		t.Blocked = why
	}
	t.Attempt, t.BuildsOn = t.Attempt+1, Union(t.BuildsOn, o.With)
}

// Formatted is a task's diff after the formatters and the pre-commit hook have edited it.
type Formatted struct {
	From    string // the task's tree before
	Files   journal.Files
	Failure *journal.Failure // a formatter's, or how the diff now breaks its contract
}

func (o Formatted) apply(t *journal.Task, r Rules) {
	if t.Phase != journal.Verifying || !t.Unformatted || o.From != t.Tree {
		return
	}
	if t.Unformatted = false; o.Files.Tree != t.Tree {
		t.Files, t.Stacked = o.Files, false
		dropResults(t)
	}
	if o.Failure != nil {
		failVerification(t, r, *o.Failure)
	}
}

// Verified is the result of a task's checks on one tree.
type Verified struct {
	Tree, Suite   string
	Checks, Flaky []string
	Message       string           // as the commit-msg hook has accepted it
	Failure       *journal.Failure // nil if it passed
}

func (o Verified) apply(t *journal.Task, r Rules) {
	if t.Phase != journal.Verifying || o.Tree != t.Tree {
		return
	}
	t.Suite, t.Checks, t.Flaky = o.Suite, o.Checks, Union(t.Flaky, o.Flaky)
	t.Message, t.Unformatted = o.Message, false
	switch {
	case o.Failure == nil:
		t.Verified, t.Conflicts = t.Tree, nil
	case t.Stacked:
		t.Pending = o.Failure
	default:
		failVerification(t, r, *o.Failure)
	}
}

// FailureStands says that the commits beneath a failing one are sound, so that the failure is its own.
type FailureStands struct{}

func (FailureStands) apply(t *journal.Task, r Rules) {
	if t.Phase != journal.Failing {
		return
	}
	failure := *t.Pending
	if t.Restacked {
		failure.Evidence = "Other work has gone in beneath the diff since it was written. It was checked only together with that, so the cause may be in either.\n" + failure.Evidence
	}
	failVerification(t, r, failure)
}

// LandingFailed says that the project's checks fail on a task's commit, with the control files that the branch has now.
type LandingFailed struct{ Failure journal.Failure }

func (o LandingFailed) apply(t *journal.Task, r Rules) {
	if t.Phase == journal.Passed {
		t.Recheck = false
		failVerification(t, r, o.Failure)
	}
}

// Guarded is what the test guard found in one tree.
type Guarded struct {
	Tree      string
	Objection string // its first line is a summary
	Waived    []string
}

func (o Guarded) apply(t *journal.Task, _ Rules) {
	if o.Tree == t.Tree && t.Verified == t.Tree {
		t.Guarded, t.Objection, t.Waived = o.Tree, o.Objection, o.Waived
	}
}

// BaseFailed says that work on which a task's worker started has left the queue.
type BaseFailed struct{}

func (BaseFailed) apply(t *journal.Task, _ Rules) {
	t.BaseFailed = true
}

// GoesWithout names the items before a task that cannot be done now.
type GoesWithout struct{ Items []string }

func (o GoesWithout) apply(t *journal.Task, _ Rules) {
	t.Without = o.Items
}

// Measured describes the diff of a task that an earlier release began.
type Measured struct {
	BaseCode string
	Files    journal.Files
}

func (o Measured) apply(t *journal.Task, _ Rules) {
	t.BaseCode, t.Files = o.BaseCode, o.Files
}
