package roles

import (
	"fmt"
	"slices"
	"strings"

	"centaur/workspace"
	"centaur/workspace/plan"
)

// The rules by which the dispatcher tells whether a task may run at all: choice, dependencies and budgets.

// chosen reports whether --only leaves a task in.
func (r *run) chosen(d *desk, id string) bool {
	return id == planningID || slices.Contains(r.Only, id) || r.picks(d.plan.Item(id))
}

// picks reports whether --only leaves an item in, by its own id or a parent's.
func (r *run) picks(item *plan.Item) bool {
	if r.Delegated && isDelegated(item) {
		return true
	}
	for ; item != nil; item = item.Parent {
		if slices.ContainsFunc(r.Only, func(id string) bool { return strings.EqualFold(id, item.ID) }) {
			return true
		}
	}
	return len(r.Only) == 0
}

// wanted reports whether an item is this run's to do.
func (r *run) wanted(item *plan.Item) bool {
	owner := field(item, "owner")
	return r.picks(item) && (owner == "" || strings.EqualFold(strings.Trim(owner, "<>"), r.author.Email))
}

// field returns the value of an item's field, or of its nearest parent's.
func field(item *plan.Item, key string) string {
	for ; item != nil; item = item.Parent {
		if i := slices.IndexFunc(item.Fields, func(f plan.Field) bool { return f.Key == key }); i >= 0 {
			return item.Fields[i].Text()
		}
	}
	return ""
}

// live reports whether what the state keeps under an id still has a task or a purpose.
func (d *desk) live(id string) bool {
	_, ok, err := d.job(id)
	return ok || err != nil || id == planningID || d.tasks[id].Execution == ""
}

// dropped reports whether a person has dropped the item with an id.
func (d *desk) dropped(id string) bool {
	item := d.plan.Item(id)
	return item != nil && item.Mark == plan.Dropped && !d.live(id)
}

// waitsFor returns the unfinished items that an item must follow. --only waives mere order, but not `after`.
func (r *run) waitsFor(item *plan.Item) (open []*plan.Item) {
	for _, other := range item.After {
		if !other.Mark.Finished() && (r.picks(other) || field(item, "after") != "") {
			open = append(open, other)
		}
	}
	return open
}

// footing returns the unlanded tasks that a job would stand upon, earliest first. It may do so while
// their diffs are final and only a review or the landing is left. ok is false if it must wait.
func (o *round) footing(j job) (upon []job, ok bool) {
	if j.item == nil || j.file == workspace.TaskFile && j.p.Upon == nil {
		return nil, true
	}
	for _, item := range o.waitsFor(j.item) {
		parent, ok, err := o.job(item.ID)
		if ok && parent.p.Verified != "" {
			parent, err = o.load(parent)
		}
		_, stands := j.p.Upon[item.ID]
		if !ok || err != nil || !parent.final(parent.p) || parent.p.Parked() || parent.p.Contract != parent.hash || j.p.Base != "" && !stands {
			return nil, false
		}
		below, ok := o.footing(parent)
		if !ok {
			return nil, false
		}
		for _, u := range append(below, parent) {
			if !slices.ContainsFunc(upon, func(known job) bool { return known.id == u.id }) {
				upon = append(upon, u)
			}
		}
	}
	return upon, true
}

// undermined reports whether a task stands upon work that will not land as it was.
func (o *round) undermined(p workspace.Progress) bool {
	for id, tree := range p.Upon {
		parent, unlanded := o.tasks[id]
		if unlanded && (parent.Verified != tree || parent.Blocked != "" || o.busy[id] == nil && !o.live(id)) || !unlanded && o.landed[id] != tree {
			return true
		}
	}
	return false
}

// overBudget reports whether the run may make no more calls.
func (o *round) overBudget() bool {
	switch used := o.latest.Usage; {
	case o.Budget.MaxCost > 0 && used.Cost >= o.Budget.MaxCost:
		o.limit = fmt.Sprintf("the run has cost %s (max_cost)", used.CostText())
	case o.Budget.MaxTokens > 0 && used.Tokens() >= o.Budget.MaxTokens:
		o.limit = fmt.Sprintf("the run has used %s tokens (max_tokens)", used.TokensText())
	default:
		return false
	}
	return true
}

// overTasks reports whether the run may begin no more tasks.
func (o *round) overTasks() bool {
	over := o.Budget.MaxTasks > 0 && o.begun >= o.Budget.MaxTasks
	if over {
		o.limit = fmt.Sprintf("the run has landed %d tasks (max_tasks)", o.Budget.MaxTasks)
	}
	return over
}
