package status

import (
	"fmt"
	"slices"

	"centaur/contract"
	"centaur/roles/cycle"
	"centaur/workspace/journal"
	"centaur/workspace/text"
)

// A CheckResult is how a check went on the diff that a story shows.
type CheckResult struct {
	Text   string
	Passed bool
}

// Judges reports whether a check at a stage decides if a diff may land. The others run on other files, and may have to fail.
func Judges(stage string) bool {
	return slices.Contains([]contract.Stage{"", contract.OnTree, contract.WithHidden, contract.InHook}, contract.Stage(stage))
}

// resultsOf returns the results for a task's diff: the engine's own account if it has passed, or else the latest
// run of each check among the events since the diff last changed.
func resultsOf(t journal.Task, since []journal.Event) (results []CheckResult) {
	if t.Verified != "" && t.Verified == t.Tree {
		for _, line := range t.Checks {
			results = append(results, CheckResult{line, true})
		}
		return results
	}
	seen := map[[2]string]bool{}
	for _, event := range slices.Backward(since) {
		if e := event.Evidence; e != nil && e.Role == "" && Judges(e.Stage) && !seen[[2]string{e.Command, e.Stage}] {
			seen[[2]string{e.Command, e.Stage}] = true
			line := fmt.Sprintf("`%s` %s", text.Line(e.Command, 120), contract.Stage(e.Stage).Outcome(e.Outcome))
			results = slices.Insert(results, 0, CheckResult{line, e.Outcome == journal.CheckPassed})
		}
	}
	return results
}

// A Chapter is what happened in one attempt at a task.
type Chapter struct {
	Attempt int
	Events  []journal.Event // the newsworthy ones
	Running []Step
}

// Chapters tells a story attempt by attempt, oldest first. An attempt begins with its first call.
func (story Story) Chapters() (chapters []Chapter) {
	chapter := func(attempt int) *Chapter {
		at, found := slices.BinarySearchFunc(chapters, attempt, func(c Chapter, attempt int) int { return c.Attempt - attempt })
		if !found {
			chapters = slices.Insert(chapters, at, Chapter{Attempt: attempt})
		}
		return &chapters[at]
	}
	current, wroteTree := 1, map[string]int{} // a swarm's attempts run side by side, so a check belongs to the one that wrote its files
	for _, event := range story.Events {
		switch e := event.Evidence; {
		case e == nil:
		case e.Role == cycle.FromSupervisor: // its calls are numbered apart
			current = max(current, e.Attempt)
		case e.Attempt > 0:
			current, wroteTree[e.Tree] = e.Attempt, e.Attempt
		case e.From != "" && Judges(e.Stage) && wroteTree[e.From] > 0:
			current = wroteTree[e.From]
		}
		if journal.Newsworthy(event) {
			c := chapter(current)
			c.Events = append(c.Events, event)
		}
	}
	for _, step := range story.Steps() {
		if step.Attempt > current || step.Attempt > 0 && step.Role != cycle.FromSupervisor {
			current = step.Attempt
		}
		c := chapter(current)
		c.Running = append(c.Running, step)
	}
	return chapters
}
