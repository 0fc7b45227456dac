package schedule

import (
	"testing"
	"time"

	"centaur/workspace/plan"
)

func TestSpan(t *testing.T) {
	const serial, free = "- [ ] A1: a\n- [ ] B1: b\n- [ ] C1: c\n", "## All\n- after: none\n- [ ] A1: a\n- [ ] B1: b\n- [ ] C1: c\n"
	for _, c := range []struct {
		name, plan string
		jobs       int
		shared     bool
		want       time.Duration
	}{
		{"nothing open", "- [x] A1: a\n", 4, false, 0},
		{"one job", free, 1, false, 9},
		{"two jobs", free, 2, false, 6},
		{"more jobs than tasks", free, 1 << 30, false, 3},
		{"one scope", free, 3, true, 9},
		{"a dependant starts during the review", serial, 2, true, 7},
	} {
		got := Span(plan.Parse(c.plan), c.jobs, func(item *plan.Item) Effort {
			if c.shared {
				return Effort{2, 1, []string{"src/"}}
			}
			return Effort{2, 1, []string{item.ID + ".go"}}
		})
		if got != c.want {
			t.Errorf("%s: %d, want %d", c.name, got, c.want)
		}
	}
}
