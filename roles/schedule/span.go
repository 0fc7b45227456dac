package schedule

import (
	"slices"
	"time"

	"centaur/workspace/plan"
)

// An Effort is how long an item takes, and the paths that it holds meanwhile.
type Effort struct {
	Work   time.Duration // until its diff is verified, when a dependant may start upon it
	Review time.Duration
	Scope  []string
}

// Span estimates how long some jobs take over the open leaves. It hands them out in Order, each to the
// job that is free first, once its dependencies are verified and no other job holds its scope.
func Span(p *plan.Plan, jobs int, effort func(*plan.Item) Effort) (span time.Duration) {
	type slot struct {
		item  *plan.Item
		scope []string
		until time.Duration
	}
	order := Order(p)
	slots := make([]slot, min(max(1, jobs), len(order)))
	verified := map[*plan.Item]time.Duration{}
	for _, item := range order {
		e, first := effort(item), 0
		var start time.Duration
		for _, before := range item.After {
			start = max(start, verified[before])
		}
		for i, s := range slots {
			if s.until < slots[first].until {
				first = i
			}
			if s.until > start && !slices.Contains(item.After, s.item) && !Disjoint(s.scope, e.Scope) {
				start = s.until
			}
		}
		verified[item] = max(start, slots[first].until) + e.Work
		slots[first] = slot{item, e.Scope, verified[item] + e.Review}
		span = max(span, slots[first].until)
	}
	return span
}
