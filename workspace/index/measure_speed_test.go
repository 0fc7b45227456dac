//go:build measure

package index

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"centaur/workspace"
)

var (
	centaurFlag   = flag.String("centaur", "", "the built command")
	codegraphFlag = flag.String("codegraph", "", "codegraph, to time it too; its index is built once, if -repo has none")
)

// A trial is a command to time, and what to do before each run of it.
type trial struct {
	name    string
	prepare func()
	command []string
}

// TestSpeedBesidePeers times whole processes in -repo, which must be the Go source tree, in turns,
// and prints their medians. It edits -file, and puts it back.
//
//	go test -tags measure ./workspace/index -run SpeedBesidePeers -v -args -repo FOLDER -centaur PROGRAM
func TestSpeedBesidePeers(t *testing.T) {
	w, _ := openMeasured(t)
	if *centaurFlag == "" {
		t.Skip("needs -args -centaur PROGRAM")
	}
	original := must(os.ReadFile(w.Path(*fileFlag)))
	restore := func() { check(os.WriteFile(w.Path(*fileFlag), original, 0o666)) }
	t.Cleanup(restore)
	edit := func() {
		check(os.WriteFile(w.Path(*fileFlag), fmt.Appendf(slices.Clone(original), "\nfunc added%d() {}\n", time.Now().UnixNano()), 0o666))
	}
	forget := func() { check(os.RemoveAll(w.Path(workspace.IndexDir))) }
	status := trial{"git status", nil, []string{"git", "status"}}
	search := []string{*centaurFlag, "search", benchTask}
	callers := []string{*centaurFlag, "kg", "callers", "http.NewRequestWithContext"}

	compare(t, w, 5, trial{"ctags -R", nil, []string{"ctags", "-R", "-f", filepath.Join(t.TempDir(), "tags"), "--exclude=.centaur", "--exclude=.codegraph", "."}},
		trial{"index from nothing", forget, []string{*centaurFlag, "index"}})
	t.Logf("on disk: %s", must(exec.Command("du", "-sh", w.Path(workspace.IndexDir)).Output()))
	compare(t, w, 21, status, trial{"search", nil, search}, trial{"kg callers", nil, callers})
	compare(t, w, 21, status, trial{"search after an edit", edit, search}, trial{"kg callers after an edit", edit, callers})
	if restore(); *codegraphFlag == "" {
		return
	}
	if !w.Has(".codegraph") {
		compare(t, w, 1, status, trial{"codegraph init", nil, []string{*codegraphFlag, "init"}})
	}
	t.Logf("on disk: %s", must(exec.Command("du", "-sh", w.Path(".codegraph")).Output()))
	compare(t, w, 5, status, trial{"codegraph callers, stale", nil, []string{*codegraphFlag, "callers", "NewRequestWithContext"}})
	compare(t, w, 1, status, trial{"codegraph sync after an edit", edit, []string{*codegraphFlag, "sync"}})
}

// compare prints the medians of some trials, and their ratios to the first's.
func compare(t *testing.T, w workspace.Workspace, rounds int, trials ...trial) {
	wall, cpu, memory := make([][]float64, len(trials)), make([][]float64, len(trials)), make([]int64, len(trials))
	for range rounds {
		for i, trial := range trials {
			if trial.prepare != nil {
				trial.prepare()
			}
			cmd := exec.Command(trial.command[0], trial.command[1:]...)
			cmd.Dir = w.Dir
			start := time.Now()
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", trial.name, err, out)
			}
			wall[i] = append(wall[i], time.Since(start).Seconds())
			cpu[i] = append(cpu[i], (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
			memory[i] = max(memory[i], cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) // in KB on Linux
		}
	}
	for i, trial := range trials {
		t.Logf("%-28s %8.3f s (%5.2f×), CPU %8.3f s (%5.2f×), at most %d MB", trial.name,
			median(wall[i]), median(wall[i])/median(wall[0]), median(cpu[i]), median(cpu[i])/median(cpu[0]), memory[i]>>10)
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
