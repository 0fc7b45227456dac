package roles

import (
	"slices"

	"centaur/contract"
	"centaur/roles/schedule"
	"centaur/workspace"
	"centaur/workspace/plan"
)

// How many steps run at once, and which may run side by side.

// sideJobs is how many steps may run beside the run's own jobs.
const sideJobs = 4

// aside reports whether an item runs beside the run's jobs: a delegated one does, and so
// does a team's, unless a person has said how many jobs there are.
func (o *round) aside(item *plan.Item) bool {
	return !o.config.InPlace() && (isDelegated(item) || !o.jobsGiven && isTeam(item) && !o.handFirst())
}

// free returns how many of the run's jobs, or of those beside them, are not taken by a step
// or by a person who plays a role. The workspace itself has room for one step, a landing included.
func (o *round) free(aside bool) int {
	n := o.Jobs
	if aside {
		n = sideJobs
	} else if o.config.InPlace() {
		n = 1 - o.count(Land)
	}
	for id, e := range o.busy {
		if e.step != Land && o.aside(o.plan.Item(id)) == aside {
			n--
		}
	}
	for id, p := range o.tasks {
		if p.Question != nil && p.Question.Kind == workspace.AskManual && o.aside(o.plan.Item(id)) == aside && o.chosen(o.desk, id) && o.live(id) {
			n--
		}
	}
	return n
}

// sideItems returns the open items that run beside the run's jobs.
func (o *round) sideItems() []*plan.Item {
	return slices.DeleteFunc(slices.Clone(o.order()), func(item *plan.Item) bool { return !o.aside(item) })
}

// count returns how many errands are at a step.
func (r *run) count(step Step) int {
	seen := map[*errand]bool{}
	for _, e := range r.busy {
		if e.step == step {
			seen[e] = true
		}
	}
	return len(seen)
}

// crowded reports whether one of some other tasks has a part of the job's scope. Those that it stands upon
// do not count, nor do those that stand upon it while it only reads.
func crowded(j job, step Step, others []job) bool {
	standsOn := func(a, b job) bool { return slices.ContainsFunc(a.upon, func(u job) bool { return u.id == b.id }) }
	return slices.ContainsFunc(others, func(other job) bool {
		return other.task.Unit != contract.TextExact && j.task.Unit != contract.TextExact && !standsOn(j, other) &&
			(!standsOn(other, j) || step == Call && !j.final(j.p)) && !schedule.Disjoint(j.task.Allowed, other.task.Allowed)
	})
}
