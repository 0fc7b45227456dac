//go:build crash

package main

import (
	"flag"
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
	crashEvery(t, 1, start, "git ls-tree -r HEAD | grep -v .centaur/")
}

// TestCrashInTheWorkspace does the same where steps borrow a working tree that holds a person's changes.
func TestCrashInTheWorkspace(t *testing.T) {
	start := func(t *testing.T) *trial {
		tr := newTrial(t, `{"isolation": "none", "quality": "quick"}`, map[string]string{
			"app/PLAN.md":  "- [ ] T1: Rename\n  - files: old.txt, new/\n  - check: test ! -e mine/new.txt\n",
			"app/old.txt":  "old\n",
			"app/kept.txt": "committed\n",
			"app/gone.txt": "committed\n",
			"agent/worker": "mkdir new; mv old.txt new/file.txt; finish",
		})
		tr.sh("echo staged >kept.txt; git add kept.txt; echo edited >>kept.txt; rm gone.txt; mkdir mine; echo new >mine/new.txt; chmod 600 mine/new.txt")
		tr.uncommitted = tr.sh("git status --porcelain")
		return tr
	}
	crashEvery(t, *stride, start, "git ls-tree -r HEAD | grep -v .centaur/; git diff --cached; cat kept.txt mine/new.txt; ls -l mine/new.txt | cut -c1-10")
}

var stride = flag.Int64("stride", 5, "crash a run in the workspace at every `N`th point")

// crashEvery kills a run at every nth point. After the next run, the command files must print what it does after a calm one.
func crashEvery(t *testing.T, nth int64, start func(*testing.T) *trial, files string) {
	calm := start(t)
	calm.centaur("run")
	want := calm.sh(files)

	var point, crashes atomic.Int64
	t.Run("lanes", func(t *testing.T) {
		for lane := range 3 {
			t.Run(fmt.Sprint(lane), func(t *testing.T) {
				t.Parallel()
				for crashed := true; crashed && !t.Failed(); {
					n := point.Add(nth)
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
						tr.centaur("audit")
						if got := tr.sh(files); got != want {
							t.Errorf("the final tree is\n%s\nwant\n%s", got, want)
						}
					})
				}
			})
		}
	})
	if t.Logf("%d crashes", crashes.Load()); crashes.Load()*nth < 100 {
		t.Error("too few points were reached")
	}
}
