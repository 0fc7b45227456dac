package cycle

import (
	"slices"

	"centaur/prompts"
	"centaur/workspace/journal"
)

// Rules are what the files say of a task at one moment.
type Rules struct {
	Contract string // hash of the task as it is written
	Title    string
	Chain    string
	Merges   string // a commit
	Suite    string // hash of the project's rules for every task

	Stages      []Stage
	Reviews     prompts.Reviews
	HasStatus   bool // the workspace has a PROJECT_STATUS.md
	MaxAttempts int
	Planning    bool // it plans the other tasks, and lands nothing
	Rescuable   bool // it is an item of the plan, which the supervisor may reshape
	HasChecks   bool // its own, or the project's
	OwnChecks   bool
	Risky       bool
	Unscoped    bool   // it is an item without a scope, whose chain sets one
	Loosened    string // the rules that an agent gave it, and that no person has approved

	Swarm  int  // how many approaches its worker tries at once
	Rounds int  // of the swarm, at most
	Scored bool // the swarm has a score command
}

// A Stage is a step of a chain, with its roles read.
type Stage struct {
	Roles   []prompts.Role
	When    prompts.Condition
	Ask     string
	OnFail  []string
	Retries int
	Goal    bool // its answer is the goal
}

// Judges reports whether a role of the stage gives a verdict.
func (s Stage) Judges() bool {
	return slices.ContainsFunc(s.Roles, func(r prompts.Role) bool { return r.Verdict })
}

// Writes returns what the stage may write.
func (s Stage) Writes() prompts.Writes { return s.Roles[0].Writes }

// drafts reports whether the stage edits the plan or the notes.
func (s Stage) drafts() bool { return s.Writes() == prompts.Plan || s.Writes() == prompts.Notes }

// Current returns the index of the stage that comes next, or len(Stages) when the chain is through.
func (r Rules) Current(t journal.Task) int {
	if r.NothingToFix(t) {
		return len(r.Stages)
	}
	return r.nextDue(t)
}

// nextDue returns the index of the first stage from the task's own that is not skipped, or len(Stages).
func (r Rules) nextDue(t journal.Task) int {
	i := t.Stage
	for i < len(r.Stages) && t.Entered != i+1 && !r.runs(r.Stages[i], t) {
		i++
	}
	return min(i, len(r.Stages))
}

// runs reports whether a stage is due. One that fixes findings also deals with a failure, and with a person's message.
func (r Rules) runs(s Stage, t journal.Task) bool {
	return r.holds(s.When, t) || s.When == prompts.Findings && s.Writes().Code() && (t.Failure != nil || len(t.Messages) > 0)
}

func (r Rules) holds(condition prompts.Condition, t journal.Task) bool {
	switch condition {
	case prompts.NoChecks:
		return !r.HasChecks
	case prompts.HasChecks:
		return r.HasChecks
	case prompts.CodeChanged:
		return t.Diff.Source
	case prompts.TestsUnchanged:
		return !t.Diff.Tests
	case prompts.Retried:
		return t.Attempt > 1
	case prompts.Risky:
		return r.Risky
	case prompts.Findings:
		return len(t.Findings) > 0
	case prompts.HasStatus:
		return r.HasStatus
	}
	return true
}

// DependsOnBase reports whether a task must be checked again on other code.
func (r Rules) DependsOnBase(t journal.Task) bool { return t.Diff.Any || r.OwnChecks }

// WritesCode reports whether any stage does.
func (r Rules) WritesCode() bool { return r.writer(len(r.Stages)) >= 0 }

// Scouting reports whether a task is still at the steps that set its scope.
func (r Rules) Scouting(t journal.Task) bool {
	return r.Unscoped && r.Current(t) < slices.IndexFunc(r.Stages, func(s Stage) bool { return s.Writes().Code() })
}

// writer returns the stage that redoes the work when the one at index at fails, or -1.
func (r Rules) writer(at int) int {
	for _, writes := range []prompts.Writes{prompts.Scope, prompts.Tests} {
		for i := min(at, len(r.Stages)-1); i >= 0; i-- {
			if r.Stages[i].Writes() == writes {
				return i
			}
		}
	}
	return -1
}

func (r Rules) firstJudge() int { return slices.IndexFunc(r.Stages, Stage.Judges) }

// final reports whether no stage that is left may change the task's diff.
func (r Rules) final(t journal.Task) bool {
	return len(t.Repair) == 0 && !slices.ContainsFunc(r.Stages[r.Current(t):], func(s Stage) bool { return s.Writes().Code() })
}

// Spent counts the failures that MaxAttempts bounds: those of stages with no limit of their own.
func (r Rules) Spent(t journal.Task) (n int) {
	for at, failures := range t.Failures {
		if at >= len(r.Stages) || r.Stages[at].Retries == 0 {
			n += failures
		}
	}
	return n
}
