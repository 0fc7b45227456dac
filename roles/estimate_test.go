package roles

import (
	"math"
	"testing"
	"time"

	"centaur/workspace"
)

func TestForecastDrawsOnHistory(t *testing.T) {
	e := enginePlanning(t, "## All\n- after: none\n- [ ] T2: b\n  - files: b\n- [ ] T3: c\n  - files: c\n")
	call := func(role string, minutes time.Duration, cost float64) workspace.Event {
		return workspace.Event{Kind: "called", Evidence: &workspace.Evidence{Role: role, Took: minutes * time.Minute, Usage: workspace.Usage{Calls: 1, Priced: 1, Cost: cost}}}
	}
	err := e.log(call("worker", 3, 1), call("worker", 5, 2), call("validator", 1, 0.25),
		workspace.Event{Kind: "checked", Evidence: &workspace.Evidence{Took: time.Minute}}, workspace.Event{Task: "T1", Landed: &workspace.Landed{ID: "T1"}})
	if err != nil {
		t.Fatal(err)
	}
	for jobs, want := range map[int]time.Duration{1: 20 * time.Minute, 2: 10 * time.Minute} {
		f, _, err := e.Forecast(Options{Jobs: jobs})
		if err != nil {
			t.Fatal(err)
		}
		if f.FewestCalls != 4 || f.Calls != 6 || *f.Time != want || math.Abs(*f.Cost-6.5) > 1e-9 {
			t.Errorf("%d jobs: %d calls, at least %d, in %s for $%v", jobs, f.Calls, f.FewestCalls, *f.Time, *f.Cost)
		}
	}
}
