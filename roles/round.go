package roles

import (
	"context"
	"errors"
	"slices"

	"centaur/workspace/plan"
)

// A round is one look at the desk, in which the dispatcher starts every step that may run now.
type round struct {
	*run
	*desk
	ctx     context.Context
	holders []job // the tasks whose scopes are taken
	queued  []job // those with work, whose turn comes before that of any task without
	landing []job // the tasks that are ready to land
	begun   int   // the tasks that count against max_tasks
}

// errStale says that a round has changed what its desk shows, so that another must follow.
var errStale = errors.New("the desk is stale")

// lookahead bounds how many ready items a round tries for a free job, when their scopes are taken.
const lookahead = 256

func (r *run) dispatch(ctx context.Context) error {
	for {
		d, err := r.read()
		if err != nil {
			return err
		}
		if err := d.plan.Problems.Err(); err != nil {
			return specError{err}
		}
		r.limit = ""
		if err := (&round{run: r, desk: d, ctx: ctx, begun: d.latest.Landed}).play(); !errors.Is(err, errStale) {
			return err
		}
	}
}

func (o *round) play() error {
	if o.count(Merge) > 0 {
		return nil // the plan and the events do not agree until it is over
	}
	if err := o.name(); err != nil {
		return err
	}
	if err := o.askAboutPlan(); err != nil {
		return err
	}
	if err := o.withdrawOutdated(); err != nil {
		return err
	}
	for id, e := range o.busy {
		o.mind(id, e)
	}
	if _, doubted := o.tasks[rulesID]; doubted {
		return nil
	}
	if err := o.planAhead(); err != nil || o.PlanOnly {
		return err
	}
	if err := o.continueTasks(); err != nil {
		return err
	}
	if err := o.beginItems(o.sideItems(), true); err != nil || o.handFirst() || o.redBase {
		return err
	}
	return o.beginItems(o.order(), false)
}

// handFirst reports whether a hand-written task has yet to run, before the plan.
func (o *round) handFirst() bool {
	return o.hand && !o.PlanOnly && o.chosen(o.desk, o.handID) && !o.tasks[o.handID].Parked() && o.holder(o.handID) == ""
}

// mind looks after a running step: its scope is taken, and it ends if it has lost its point.
func (o *round) mind(id string, e *errand) {
	at := slices.IndexFunc(e.jobs, func(j job) bool { return j.id == id })
	j := e.jobs[at]
	if j.p = o.tasks[id]; id == planningID {
		return
	}
	o.holders = append(o.holders, j)
	o.begun++
	switch {
	case e.step == Land:
	case j.p.Restart && len(j.p.Messages) > len(e.jobs[at].p.Messages): // a step that began with the message goes on
		e.cancel(errRestart)
	case j.p.Blocked != "" && j.p.Doing != nil, o.undermined(j.p), o.dropped(id):
		e.cancel(nil)
	}
}

// continueTasks takes the tasks under way one step further, the hand-written one first.
func (o *round) continueTasks() error {
	var ids []string
	if o.hand {
		ids = append(ids, o.handID)
	}
	var fresh []string // these come last, so that none takes the scope of a task that has work in it
	for _, p := range o.underWay() {
		switch {
		case p.ID == o.handID:
		case p.Base == "":
			fresh = append(fresh, p.ID)
		default:
			ids = append(ids, p.ID)
		}
	}
	for _, id := range append(ids, fresh...) {
		if err := o.advance(id); err != nil {
			return err
		}
	}
	if batch := o.landing; batch != nil && o.count(Land) == 0 && (!o.config.InPlace() || len(o.busy) == 0) {
		o.start(o.ctx, Land, func(ctx context.Context) error { return o.land(ctx, batch) }, batch...)
	}
	return nil
}

// beginItems starts open items while there are free jobs, longest remaining path first.
func (o *round) beginItems(items []*plan.Item, aside bool) error {
	tried := 0
	for _, item := range items {
		if o.free(aside) <= o.count(Land) || tried == lookahead {
			break
		}
		if _, begun := o.tasks[item.ID]; begun || !o.wanted(item) || o.unplanned(item) {
			continue
		}
		if slices.ContainsFunc(o.waitsFor(item), func(other *plan.Item) bool { return o.tasks[other.ID].Verified == "" }) {
			continue
		}
		tried++
		if err := o.advance(item.ID); err != nil {
			return err
		}
	}
	return nil
}

// advance starts a task's next step, if it may run now.
func (o *round) advance(id string) error {
	if o.busy[id] != nil || !o.chosen(o.desk, id) {
		return nil
	}
	j, ok, err := o.job(id)
	if ok {
		j, err = o.load(j)
	}
	if !ok || err != nil {
		return err
	}
	if err := o.align(j); err != nil {
		return err
	}
	step := next(j.p, j.facts)
	if step == Wait || step == Blocked {
		return nil
	}
	if step != Merge {
		if j.upon, ok = o.footing(j); !ok || o.holder(id) != "" {
			return nil
		}
		if j.p.Base == "" && crowded(j, step, o.queued) {
			return nil
		}
		if crowded(j, step, o.holders) {
			if j.p.Base != "" {
				o.queued = append(o.queued, j)
			}
			return nil
		}
	}
	if j.p.Base != "" {
		o.holders = append(o.holders, j)
		o.begun++
	}
	return o.launch(j, step)
}

func (o *round) launch(j job, step Step) error {
	fresh := j.p.Base == ""
	switch {
	case step == Land:
		if j.upon == nil {
			o.landing = append(o.landing, j)
		}
		return nil
	case o.free(o.aside(j.item)) <= 0, fresh && (o.redBase && !j.onlyAnswers() || o.overTasks()), (step == Call || step == Supervise || step == Gate) && o.overBudget():
		return nil
	case step == Gate:
		admitted, err := o.gate(j)
		if j.p, o.tasks[j.id] = admitted, admitted; err != nil || j.p.Parked() {
			return err
		}
		return o.launch(j, next(j.p, j.facts))
	}
	if fresh {
		o.holders = append(o.holders, j)
		o.begun++
	}
	if err := o.showTask(j, true); err != nil {
		return err
	}
	do := map[Step]func(context.Context, job) error{Call: o.work, Merge: o.merge, Verify: o.verify, Guard: o.guard, Supervise: o.rescue}[step]
	if o.start(o.ctx, step, func(ctx context.Context) error { return do(ctx, j) }, j); step == Merge {
		return errStale
	}
	return nil
}
