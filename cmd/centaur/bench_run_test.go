package main

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"centaur/workspace"
	"centaur/workspace/journal"
)

// The benchmarks time whole processes of the program as it is installed. docs/performance.md has the command.

var otherProgram = flag.String("program", "", "another build of centaur, such as the last release's, for the benchmarks and TestFreshClones")

// built returns a trial that runs a plain build of the program, without the test binary's start-up.
func built(b *testing.B, files map[string]string) *trial { return builtWith(b, "{}", files) }

// builtWith is built, with the JSON object more added to project.json.
func builtWith(b *testing.B, more string, files map[string]string) *trial {
	tr := newTrial(b, more, files)
	if tr.program = *otherProgram; tr.program != "" {
		return tr
	}
	tr.program = filepath.Join(b.TempDir(), "centaur")
	if out, err := exec.Command("go", "build", "-o", tr.program, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return tr
}

// withCode commits twelve small files or, if large, the source of Go's standard library.
func (tr *trial) withCode(large bool) *trial {
	script := `for n in $(seq 12); do printf 'package app\n\nfunc F%d() int { return %d }\n' $n $n >f$n.go; done`
	if large {
		root, err := exec.Command("go", "env", "GOROOT").Output()
		tr.check(err)
		script = fmt.Sprintf("cp -R %q/src/. . && chmod -R u+w .", strings.TrimSpace(string(root)))
	}
	// Git reads a file in full for as long as it is as new as the index.
	tr.sh(script + " && sleep 1 && git add -A && git -c gc.auto=0 commit -q -m code && git gc -q")
	return tr
}

// pace returns the median gap between some instants, in milliseconds.
func pace(instants []time.Time) float64 {
	var gaps []time.Duration
	for i := 1; i < len(instants); i++ {
		gaps = append(gaps, instants[i].Sub(instants[i-1]))
	}
	return medianMilliseconds(gaps)
}

func medianMilliseconds(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}

// BenchmarkTask reports the time from one landed task to the next with an instant agent: two calls, a check and a commit.
func BenchmarkTask(b *testing.B) {
	for _, size := range []struct {
		name  string
		large bool
		tasks int
	}{{"12-files", false, 210}, {"go-tree", true, 30}} {
		b.Run(size.name+"/centaur", func(b *testing.B) {
			tr := built(b, map[string]string{"app/PLAN.md": strands(1, size.tasks)}).withCode(size.large)
			tr.centaur("run")
			var landed []time.Time
			for _, event := range tr.events() {
				if event.Landed != nil {
					landed = append(landed, event.Landed.Ended)
				}
			}
			reportPace(b, landed)
		})
		b.Run(size.name+"/python", func(b *testing.B) {
			reportPace(b, runPython(newTrial(b, "{}", nil).withCode(size.large), size.tasks, 0))
		})
	}
}

func reportPace(b *testing.B, ends []time.Time) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(pace(ends[10:30]), "ms/task-20")
	if len(ends) >= 210 {
		b.ReportMetric(pace(ends[190:210]), "ms/task-200")
	}
}

// BenchmarkPlan times whole plans, review included, with an agent that takes a second a call.
func BenchmarkPlan(b *testing.B) {
	for _, plan := range []struct{ strands, length, jobs int }{{6, 4, 0}, {6, 4, 6}, {6, 4, 12}, {1, 12, 2}, {32, 2, 32}} {
		name, args := runWithJobs(plan.jobs)
		b.Run(fmt.Sprintf("%dx%d-%s/centaur", plan.strands, plan.length, name), func(b *testing.B) {
			tr := built(b, map[string]string{
				"app/PLAN.md":     strands(plan.strands, plan.length),
				"agent/worker":    sleep(1) + "; echo part >$CENTAUR_TASK.txt; finish",
				"agent/validator": sleep(1) + "; verdict pass",
			}).withCode(false)
			b.ResetTimer()
			megabytes := tr.peakMemory(args...)
			b.StopTimer()
			b.ReportMetric(megabytes, "MB")
			tr.requireFinished(plan.strands * plan.length)
		})
	}
	b.Run("6x4/ralphex", func(b *testing.B) { runRalphex(newTrial(b, "{}", nil).withCode(false), 24, 1, "") })
	b.Run("6x4/python", func(b *testing.B) { runPython(newTrial(b, "{}", nil).withCode(false), 24, 1) })
}

// BenchmarkFlood reports the memory that an agent's 200 MB of output costs.
func BenchmarkFlood(b *testing.B) {
	tr := built(b, map[string]string{
		"app/PLAN.md":  strands(1, 1),
		"agent/worker": "yes 'a line of output' | head -c 200000000; echo; echo part >T1.txt; finish",
	})
	b.ResetTimer()
	b.ReportMetric(tr.peakMemory("run"), "MB")
}

// BenchmarkLongLog times status, and a run that finds all done, after few events and after many.
func BenchmarkLongLog(b *testing.B) {
	for _, events := range []int{100, 100_000} {
		tr := built(b, map[string]string{"app/PLAN.md": strands(1, 3)})
		tr.centaur("run")
		log, err := journal.Open(workspace.Workspace{Dir: tr.dir})
		tr.check(err)
		_, err = log.Append(func(*journal.State) ([]journal.Event, error) {
			return slices.Repeat([]journal.Event{{Kind: journal.Warning, Branch: "main", Text: strings.Repeat("Some words. ", 60)}}, events), nil
		})
		tr.check(err)
		tr.check(log.Save())
		for _, command := range []string{"status", "run"} {
			b.Run(fmt.Sprintf("%s-%d", command, events), func(b *testing.B) {
				var instants []time.Time
				for range 22 {
					tr.centaur(command)
					instants = append(instants, time.Now())
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(pace(instants), "ms")
			})
		}
	}
}

// peakMemory runs the program, and returns in MB the most memory that it, or any one child, held.
func (tr *trial) peakMemory(args ...string) float64 {
	cmd := tr.command(tr.program, args...)
	if out, err := cmd.CombinedOutput(); err != nil {
		tr.Fatalf("%v\n%s", err, out)
	}
	return megabytes(cmd.ProcessState)
}
