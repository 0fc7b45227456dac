//go:build crash

package main

import (
	"fmt"
	"sync/atomic"
	"testing"
)

// TestCrashAtEveryStep kills a run before and after each write and git step of a whole cycle: planning,
// a failed check, a second attempt, the review, the landing and the commit of the plan.
func TestCrashAtEveryStep(t *testing.T) {
	start := func(t *testing.T) *trial {
		return newTrial(t, `{"human_gate_policy": "off"}`, map[string]string{
			"app/PLAN.md":       "- [ ] Rename and mend\n",
			"app/old.txt":       "old\n",
			"app/kept.txt":      "broken\n",
			"agent/supervisor":  "printf '  - files: old.txt, new/file.txt, kept.txt\\n  - check: grep mended kept.txt\\n' >>PLAN.md; finish",
			"agent/worker-T1-1": "mkdir new; mv old.txt new/file.txt; finish",
			"agent/worker-T1-2": "echo mended >>kept.txt; finish",
		})
	}
	const files = "git ls-tree -r HEAD | grep -v .centaur/"
	calm := start(t)
	calm.centaur("run")
	want := calm.sh(files)

	var point, crashes atomic.Int64
	t.Run("lanes", func(t *testing.T) {
		for lane := range 3 {
			t.Run(fmt.Sprint(lane), func(t *testing.T) {
				t.Parallel()
				for crashed := true; crashed && !t.Failed(); {
					n := point.Add(1)
					t.Run(fmt.Sprint("point ", n), func(t *testing.T) {
						tr := start(t)
						doomed := tr.command("centaur", "run")
						doomed.Env = append(doomed.Env, fmt.Sprint("CENTAUR_CRASH_AT=", n))
						if crashed = doomed.Run() != nil; !crashed {
							return
						}
						crashes.Add(1)
						tr.centaur("run")
						tr.requireFinished(1)
						if got := tr.sh(files); got != want {
							t.Errorf("the final tree is\n%s\nwant\n%s", got, want)
						}
					})
				}
			})
		}
	})
	if t.Logf("%d crashes", crashes.Load()); crashes.Load() < 100 {
		t.Error("too few points were reached")
	}
}
