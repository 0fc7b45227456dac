package roles

import (
	"slices"

	"centaur/workspace"
)

// recentBytes is how much of the end of the log Recent reads.
const recentBytes = 512 << 10

// Recent returns up to limit of the latest events that keep accepts, newest first.
// Its cost does not grow with the log.
func (e *Engine) Recent(limit int, keep func(workspace.Event) bool) (events []workspace.Event, err error) {
	var end int64
	if err := e.journal.View(func(s *workspace.State) { end = s.Offset }); err != nil {
		return nil, err
	}
	var lines []workspace.Line
	for line, err := range e.W.Lines(max(0, end-recentBytes)) {
		if err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	for _, line := range slices.Backward(lines) {
		if len(events) == limit {
			break
		}
		if event, intact := line.Event(); intact && keep(event) { // the first line may be part of one
			events = append(events, event)
		}
	}
	return events, nil
}

// Newsworthy tells what has happened from the engine's bookkeeping, and from what only begins.
func Newsworthy(event workspace.Event) bool {
	return event.Text != "" && event.Kind != "calling" && event.Kind != "checking"
}

// Front returns at most limit tasks in their order: all if they fit, or else those that are under way or
// need a person, then the next open ones, then the last that were finished.
func (s Status) Front(limit int) []Task {
	var active, open, finished []int
	for i, task := range s.Tasks {
		switch task.State {
		case StateOpen:
			open = append(open, i)
		case StateDone, StateDropped:
			finished = append(finished, i)
		default:
			active = append(active, i)
		}
	}
	slices.Reverse(finished)
	behind := min(len(finished), limit/5) // a little of what lies behind is shown even if the rest would fill the room
	chosen := slices.Concat(active, finished[:behind], open, finished[behind:])[:min(limit, len(s.Tasks))]
	slices.Sort(chosen)
	tasks := make([]Task, len(chosen))
	for i, at := range chosen {
		tasks[i] = s.Tasks[at]
	}
	return tasks
}
