package roles

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"centaur/workspace"
	"centaur/workspace/workspacetest"
)

// enginePlanning opens a new repository that holds only a plan.
func enginePlanning(t testing.TB, plan string) *Engine {
	w := workspacetest.New(t, map[string]string{workspace.PlanFile: plan})
	err := errors.Join(exec.Command("git", "init", "-q", w.Dir).Run(), w.Prepare())
	e, openErr := Open(w)
	if err = errors.Join(err, openErr); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

func BenchmarkForecast(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		var plan strings.Builder
		for i := range n {
			fmt.Fprintf(&plan, "- [ ] T%d: task\n  - files: f%[1]d.go\n  - check: `go test`\n  - after: ", i+1)
			if i < 32 {
				plan.WriteString("none\n")
			} else {
				fmt.Fprintf(&plan, "T%d\n", i-31)
			}
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			e := enginePlanning(b, plan.String())
			for b.Loop() {
				if f, _, err := e.Forecast(Options{Jobs: 32}); err != nil || f.FewestCalls != 2*n {
					b.Fatal(f.FewestCalls, err)
				}
			}
		})
	}
}
