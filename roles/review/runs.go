package review

import (
	"time"

	"centaur/roles/status"
	"centaur/workspace"
	"centaur/workspace/journal"
)

// latestRuns returns when the runs that a review covers began, and what they have used. Those are the branch's latest run and
// the ones that it only went on from, as after a usage limit: back to a person's answer between two runs, or to a run that did all.
func latestRuns(runs []journal.PastRun) (since time.Time, used workspace.Usage) {
	afresh := true
	for _, run := range runs {
		if afresh || run.Answered {
			since, used = run.Started, workspace.Usage{}
		}
		used = used.Plus(run.Usage)
		afresh = !run.Stopped.IsZero() && status.Code(run.Exit) == status.Done
	}
	return since, used
}
