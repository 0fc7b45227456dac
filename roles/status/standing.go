package status

import (
	"slices"
	"time"

	"centaur/workspace/checksum"
	"centaur/workspace/journal"
	"centaur/workspace/text"
)

// ForYou counts what needs a person: the questions and the blocked tasks.
func (s Status) ForYou() int { return len(s.Questions) + s.Counts[StateBlocked] }

// ToDo reports whether a run could have anything to do.
func (s Status) ToDo() bool {
	return s.Counts[StateOpen]+s.Counts[StateQueued]+s.Counts[StateWaiting] > 0 || s.Next == "centaur run"
}

// Standing says in a few words where the work stands while no run is live. Why the last run stopped does not say that:
// it may have been for one item, and the plan may have changed since.
func (s Status) Standing() string {
	left := len(s.Tasks) - s.Counts[StateDone] - s.Counts[StateDropped]
	switch {
	case left > 0:
		return "no run is live, " + text.Count(left, "task") + " left"
	case s.Counts[StateDone] > 0 && len(s.Questions) == 0 && !s.ToDo():
		return "all done"
	}
	return "no run is live"
}

// CutShort says why the latest run ended before it had done all that it could. It is "" for any other, and while one is live.
func (s Status) CutShort() string {
	switch run := s.Run; {
	case s.Live:
	case !run.Started.IsZero() && run.Stopped.IsZero():
		return "its process exited unexpectedly"
	case slices.Contains([]Code{Broken, Limited, Interrupted}, Code(run.Exit)):
		return run.Reason
	}
	return ""
}

// Hash stands for what a decision about a task that asks nothing depends on: whether it is finished or blocked, and how.
func (t Task) Hash() string {
	switch t.State {
	case StateBlocked:
		return checksum.Of(t.ID, t.Title, t.Why, text.Count(t.Attempt, "attempt"))
	case StateDone, StateDropped:
		return checksum.Of(t.ID, string(t.State), t.Commit)
	}
	return checksum.Of(t.ID)
}

// A Step is a call or a check that is running.
type Step struct {
	journal.Doing
	Command, Stage string // of a check
}

// Steps returns a task's calls and checks that are running.
func (t Task) Steps() (steps []Step) {
	for _, doing := range t.Doing {
		if doing.Evidence != "" || len(t.Checking) == 0 { // else it is the verification to which those checks belong
			steps = append(steps, Step{Doing: doing})
		}
	}
	for _, check := range t.Checking {
		steps = append(steps, Step{journal.Doing{Role: "check", Evidence: check.Evidence, Since: check.Since}, check.Command, check.Stage})
	}
	return steps
}

// Worked returns how long the calls and checks of each task have taken in some runs, those that are running too.
func (s Status) Worked(runs []journal.PastRun) map[string]time.Duration {
	worked, tasks := map[string]time.Duration{}, map[string]*Task{}
	for i, task := range s.Tasks {
		tasks[task.ID] = &s.Tasks[i]
		for _, step := range task.Steps() {
			worked[task.ID] += time.Since(step.Since)
		}
	}
	for _, run := range runs {
		for _, step := range run.Steps {
			t := tasks[step.Task] // a step outside its time is of another execution
			if t != nil && !t.Started.IsZero() && step.Ended.After(t.Started) && (t.Ended.IsZero() || step.Ended.Before(t.Ended)) {
				worked[step.Task] += step.Took
			}
		}
	}
	return worked
}
