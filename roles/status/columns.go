package status

import "slices"

// A Column is the tasks in one state.
type Column struct {
	State State
	Tasks []Task
}

// Columns returns the board: the tasks in the plan's order, but the done ones latest first.
// It has a column of dropped tasks only if there are some, and of queued ones only then or during a run, in which they come and go.
func (s Status) Columns() (columns []Column) {
	for _, state := range States {
		column := Column{state, make([]Task, 0, s.Counts[state])}
		for _, task := range s.Tasks {
			if task.State == state {
				column.Tasks = append(column.Tasks, task)
			}
		}
		if state == StateRunning && s.Checking != nil {
			column.Tasks = append(column.Tasks, Task{Title: "Check the finished work", State: state, Checking: s.Checking})
		}
		if state == StateDone {
			slices.SortStableFunc(column.Tasks, func(a, b Task) int { return b.Ended.Compare(a.Ended) })
		}
		if len(column.Tasks) > 0 || state != StateDropped && (state != StateQueued || s.Live) {
			columns = append(columns, column)
		}
	}
	return columns
}

// Front returns at most limit tasks in their order: all if they fit, or else those that are under way or
// need a person, then the queued and the next open ones, then the last that were finished.
func (s Status) Front(limit int) []Task {
	var active, queued, open, finished []int
	for i, task := range s.Tasks {
		switch task.State {
		case StateQueued:
			queued = append(queued, i)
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
	chosen := slices.Concat(active, finished[:behind], queued, open, finished[behind:])[:min(limit, len(s.Tasks))]
	slices.Sort(chosen)
	tasks := make([]Task, len(chosen))
	for i, at := range chosen {
		tasks[i] = s.Tasks[at]
	}
	return tasks
}
