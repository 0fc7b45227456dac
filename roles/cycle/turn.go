package cycle

import (
	"slices"

	"centaur/prompts"
	"centaur/workspace/journal"
)

// A Turn is one call that a task needs.
type Turn struct {
	Role    string
	Writes  prompts.Writes
	Verdict bool
	Stage   int
	Attempt int
	Repair  bool // it is called after a failure, and is no stage of the chain
	Rescue  bool // it is the supervisor's, about a task that is stuck
	Slot    int  // from 1, its place among a swarm's candidates
}

// Turns returns the calls that a task needs now. They may run at once.
func Turns(t journal.Task, r Rules) (turns []Turn) {
	at := r.Current(t)
	switch {
	case t.Phase == journal.Replanning:
		return []Turn{rescueTurn(t)}
	case t.Phase != journal.Working && t.Phase != journal.Reviewing:
		return nil
	case len(t.Repair) > 0:
		return []Turn{{Role: t.Repair[0], Writes: prompts.Nothing, Stage: at, Attempt: t.Attempt, Repair: true}}
	case at == len(r.Stages): // the chain has been edited, and Apply has yet to see that
		return nil
	}
	stage := r.Stages[at]
	if swarming(t) {
		for i, c := range t.Swarm.Candidates {
			if unanswered(c) {
				turns = append(turns, Turn{Role: stage.Roles[0].Name, Writes: stage.Writes(), Stage: at, Attempt: c.Attempt, Slot: i + 1})
			}
		}
		return turns
	}
	for _, role := range stage.Roles {
		if !slices.Contains(t.Answered, role.Name) || len(t.Answered) >= len(stage.Roles) {
			turns = append(turns, StageTurn(t, role, at))
		}
	}
	return turns
}

// StageTurn returns the turn of a role at a stage.
func StageTurn(t journal.Task, role prompts.Role, stage int) Turn {
	return Turn{Role: role.Name, Writes: role.Writes, Verdict: role.Verdict, Stage: stage, Attempt: t.Attempt}
}

// rescueTurn returns the supervisor's turn for a task that is stuck.
func rescueTurn(t journal.Task) Turn {
	return Turn{Role: "supervisor", Writes: prompts.Plan, Attempt: t.Rescues + t.EmptyAnswers + 1, Rescue: true}
}

// Sees returns a task's state as the turn works on it: a swarm's candidate has a diff of its own,
// and a review has the diff that it is about.
func (turn Turn) Sees(t journal.Task) journal.Task {
	if r := t.Review; r != nil && !r.Empty() && !t.Diff.Any && !turn.Writes.Code() {
		t.Base, t.Tree, t.Snapshot = r.Diff.From, r.Diff.To, r.Diff.To
	}
	if turn.Slot == 0 || !swarming(t) {
		return t
	}
	t.Files, t.Attempt = t.Swarm.Candidates[turn.Slot-1].Files, turn.Attempt
	if best := t.Swarm.Best; best != nil {
		t.Failure = best.Failure
	}
	return t
}
