package schedule

import (
	"slices"

	"centaur/roles/cycle"
	"centaur/workspace/journal"
)

// lookahead bounds how many ready items are tried for a free job, when their scopes are taken.
const lookahead = 256

// startCalls hands out the free jobs: first to the tasks under way, then to new ones.
func (d *decision) startCalls() {
	if d.view.NoCalls {
		return
	}
	free := d.view.Jobs - d.count(Prepare, Call)
	var exclusive *Task
	for _, t := range d.view.Tasks {
		if t.State != nil && !t.NotSelected && t.State.Question.Is(journal.AskManual) {
			free-- // a person has that job
		}
		if t.Exclusive && !t.NotSelected && !t.Waiting && !d.stalled(t) && (t.State == nil || !cycle.Parked(*t.State) || t.State.Question.Is(journal.AskGate)) {
			exclusive = t
		}
	}
	for _, t := range d.view.Tasks {
		if free > 0 && d.begun[t.ID] != nil && t.State.Base != "" && !t.Waiting && !t.Stalled {
			free -= d.continueTask(t, free)
		}
	}
	tried, newTasks := 0, d.view.NewTasks
	for _, t := range d.view.Tasks {
		if free <= 0 || d.full() || tried == lookahead {
			return
		}
		if s := t.State; s != nil && (s.Base != "" || s.Phase != journal.Admitting && s.Phase != journal.Preparing) {
			continue
		}
		admitted := t.State != nil && t.State.Admitted // it has begun, so it does not wait for the exclusive one
		if exclusive != nil && exclusive != t && !t.Detached && !admitted || !t.Counted && newTasks <= 0 || !d.ready(t) || d.has(t) {
			continue
		}
		tried++
		if d.begin(t) {
			free--
			if !t.Counted {
				newTasks--
			}
		}
	}
}

// continueTask starts what a task under way needs, and returns how many jobs that takes.
func (d *decision) continueTask(t *Task, free int) (taken int) {
	s := *t.State
	if d.full() || d.has(t, Prepare, Verify, Score, Land) || s.Stacked && !d.queue.inPlace(t) {
		return 0
	}
	if s.Phase == journal.Preparing {
		if d.has(t) || !d.ready(t) || d.scopeTaken(t) || !d.prepare(t) {
			return 0
		}
		return 1
	}
	turns := cycle.Turns(s, t.Rules)
	if slices.ContainsFunc(d.steps, func(a Action) bool {
		return a.Kind == Call && a.Task == t.ID && (s.Restart || !slices.Contains(turns, a.Turn))
	}) {
		return 0 // that call is being ended
	}
	for _, turn := range turns {
		running := slices.ContainsFunc(d.steps, func(a Action) bool { return a.Task == t.ID && a.Turn == turn })
		if running || taken == free || d.full() || t.OneCall && d.has(t, Call) || s.Reply != nil && s.Reply.Role != turn.Role && slices.ContainsFunc(turns, replied(s)) {
			continue
		}
		if turn.Writes.Code() && d.workerInScope(t) {
			continue
		}
		taken++ // a postponed call takes a job too, or the run would prepare every task meanwhile
		if d.view.Unavailable == nil || !d.view.Unavailable(t, turn) {
			d.add(Action{Kind: Call, Task: t.ID, Turn: turn})
		}
	}
	return taken
}

func replied(s journal.Task) func(cycle.Turn) bool {
	return func(turn cycle.Turn) bool { return turn.Role == s.Reply.Role }
}

// begin takes a task that has no work yet through the gate, or puts it on its base.
func (d *decision) begin(t *Task) bool {
	admitted := t.State != nil && t.State.Phase == journal.Preparing
	if !admitted && d.tooDeep(t, d.leastBase(t)) { // asked first, since comparing scopes is slow
		return false
	}
	if !t.Scope().Nothing && d.baseIsRed() || d.scopeTaken(t) {
		return false
	}
	if admitted {
		return d.prepare(t)
	}
	if d.tooDeep(t, d.base(t)) {
		return false
	}
	d.add(Action{Kind: Admit, Task: t.ID})
	d.admitting = append(d.admitting, t)
	return true
}

// baseIsRed reports whether a task has found that the project's checks fail on the branch.
func (d *decision) baseIsRed() bool {
	for _, t := range d.begun {
		if q := t.State.Question; q.Is(journal.AskObstacle) && len(q.Checks) > 0 {
			return true
		}
	}
	return false
}

// prepare puts a task on its base, unless too much of that is unchecked.
func (d *decision) prepare(t *Task) bool {
	beneath := d.base(t)
	if len(beneath) > d.queue.placed {
		d.stack(len(beneath))
		return false
	}
	if d.tooDeep(t, beneath) {
		return false
	}
	unproven := slices.DeleteFunc(slices.Clone(beneath), func(other *Task) bool { return cycle.Proven(*other.State) })
	d.add(Action{Kind: Prepare, Task: t.ID, Beneath: idsOf(beneath), Unproven: idsOf(unproven)})
	return true
}

// leastBase returns the commits up to the last that a task depends on.
func (d *decision) leastBase(t *Task) []*Task {
	top := 0
	for _, other := range d.dependencies(t).tasks {
		top = max(top, other.notes.position)
	}
	return d.queue.order[:top]
}

// base returns the commits on which a task's worker starts: up to the last that it depends on, or whose scope
// overlaps its own and that can land. After a failure it also gets what has passed since, which may be the cause.
func (d *decision) base(t *Task) []*Task {
	least, reach := d.leastBase(t), d.queue.free
	if d.waitsForPerson(t) {
		reach = len(d.queue.order)
	}
	again := t.State != nil && t.State.Base != ""
	for i := reach - 1; i >= len(least); i-- {
		other := d.queue.order[i]
		passed := other.State.Recheck || other.State.Verified == other.State.Tree && (i < d.queue.placed || i >= d.queue.free)
		if again && passed || i < d.queue.free && overlap(t, other) {
			return d.queue.order[:i+1]
		}
	}
	return least
}

// tooDeep reports whether a base holds more unchecked commits, or more unreviewed dependencies in a row, than a worker may start on.
func (d *decision) tooDeep(t *Task, beneath []*Task) bool {
	unchecked := 0
	for _, other := range beneath {
		if s := other.State; s.Phase == journal.Failing || t.NeedsProven && !cycle.Proven(*s) {
			return true
		} else if s.Verified != s.Tree && !s.Recheck {
			unchecked++
		}
	}
	return unchecked > d.view.Depth || d.unprovenDepth(d.dependencies(t).tasks, d.view.Depth+1) > d.view.Depth
}

func overlap(a, b *Task) bool {
	x, y := a.Scope(), b.Scope()
	return !x.Nothing && !y.Nothing && !disjoint(x.Paths, y.Paths)
}

// workerInScope reports whether a call of another task may be changing the same files now.
func (d *decision) workerInScope(t *Task) bool {
	return slices.ContainsFunc(d.steps, func(a Action) bool {
		other := d.begun[a.Task]
		return a.Kind == Call && a.Turn.Writes.Code() && other != nil && other != t && overlap(t, other)
	})
}

// scopeTaken reports whether another task, whose diff is not in the queue yet, may change the same files.
// A task with work gives way only to one that is running. None gives way to a task that depends on it.
func (d *decision) scopeTaken(t *Task) bool {
	hasWork := t.State != nil && t.State.Base != ""
	holds := func(other *Task) bool {
		if other == t || d.queued(other) {
			return false
		}
		s := other.State
		if d.has(other, Admit, Prepare) || s != nil && !s.Stacked && s.Phase == journal.Working && (s.Prepared || d.has(other, Call)) {
			return true
		}
		return !hasWork && s != nil && s.Base != "" && !cycle.Parked(*s) && d.ready(other)
	}
	takes := func(other *Task) bool { return holds(other) && overlap(t, other) && !d.dependsOn(other, t) }
	for _, other := range d.begun {
		if takes(other) {
			return true
		}
	}
	return slices.ContainsFunc(d.admitting, takes)
}
