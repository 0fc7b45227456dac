package roles

import (
	"math"
	"os/exec"
	"testing"
	"time"

	"centaur/workspace"
	"centaur/workspace/text"
)

func TestForecastDrawsOnHistory(t *testing.T) {
	w, err := workspace.At(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(exec.Command("git", "init", "-q", w.Dir).Run())
	must(w.Prepare())
	must(text.Write(w.Path(workspace.PlanFile), []byte("## All\n- after: none\n- [ ] T2: b\n  - files: b\n- [ ] T3: c\n  - files: c\n")))
	e, err := Open(w)
	must(err)
	defer e.Close()
	call := func(role string, minutes time.Duration, cost float64) workspace.Event {
		return workspace.Event{Kind: "called", Evidence: &workspace.Evidence{Role: role, Took: minutes * time.Minute, Usage: workspace.Usage{Calls: 1, Priced: 1, Cost: cost}}}
	}
	must(e.log(call("worker", 3, 1), call("worker", 5, 2), call("validator", 1, 0.25),
		workspace.Event{Kind: "checked", Evidence: &workspace.Evidence{Took: time.Minute}}, workspace.Event{Task: "T1", Landed: &workspace.Landed{ID: "T1"}}))
	for jobs, want := range map[int]time.Duration{1: 20 * time.Minute, 2: 10 * time.Minute} {
		f, _, err := e.Forecast(Options{Jobs: jobs})
		must(err)
		if f.FewestCalls != 4 || f.Calls != 6 || *f.Time != want || math.Abs(*f.Cost-6.5) > 1e-9 {
			t.Errorf("%d jobs: %d calls, at least %d, in %s for $%v", jobs, f.Calls, f.FewestCalls, *f.Time, *f.Cost)
		}
	}
}
