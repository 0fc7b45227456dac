package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var timeScale = flag.Float64("scale", 1, "multiplies the time that scripted calls and suites take, to try a benchmark out")

// sleep returns the command with which a script takes so many seconds.
func sleep(seconds float64) string { return fmt.Sprintf("sleep %.3f", seconds**timeScale) }

// runWithJobs returns the arguments of a run, and a name for it. With 0 jobs it has no flags.
func runWithJobs(jobs int) (name string, args []string) {
	if jobs == 0 {
		return "no-flags", []string{"run"}
	}
	return fmt.Sprint("jobs-", jobs), []string{"run", "--jobs", fmt.Sprint(jobs)}
}

// serialWithSuite returns a trial of so many tasks in a row, each of which writes Tn.txt and may add a test.
// The worker takes two units of time, and the project's suite and the review one each.
func serialWithSuite(b *testing.B, tasks int, unit float64, work string) *trial {
	var plan strings.Builder
	for n := range tasks {
		fmt.Fprintf(&plan, "- [ ] T%d: Write part %[1]d\n  - files: T%[1]d.txt, tests/\n", n+1)
	}
	return builtWith(b, `{"checks": ["sh tests/all.sh"]}`, map[string]string{
		"app/PLAN.md":             plan.String(),
		"app/tests/all.sh":        `echo run >>"$AGENT/suites"; ` + sleep(unit) + "\nfor t in tests/*_test.sh; do sh $t || exit; done\n",
		"app/tests/parts_test.sh": "! grep -s broken T*.txt\n",
		"agent/worker":            sleep(2*unit) + "; " + work + "; finish",
		"agent/validator":         sleep(unit) + "; verdict pass",
	}).withCode(false)
}

// timePlan times a run that has to finish so many tasks, and reports how often workers and the suite ran.
func (tr *trial) timePlan(b *testing.B, tasks int, args ...string) {
	b.ResetTimer()
	tr.centaur(args...)
	b.StopTimer()
	b.ReportMetric(float64(strings.Count(tr.sh(`cat "$AGENT/calls"`), "worker ")), "workers")
	b.ReportMetric(float64(strings.Count(tr.sh(`cat "$AGENT/suites"`), "run")), "suites")
	tr.requireLandedOnce(tasks)
}

// BenchmarkSerial times 12 tasks that each add a test. The least possible is 12 workers, one suite and one review.
func BenchmarkSerial(b *testing.B) {
	const tasks = 12
	b.Run("centaur", func(b *testing.B) {
		const work = `echo $CENTAUR_TASK >$CENTAUR_TASK.txt; echo "test -s $CENTAUR_TASK.txt" >tests/${CENTAUR_TASK}_test.sh`
		serialWithSuite(b, tasks, 1, work).timePlan(b, tasks, "run")
		b.ReportMetric(b.Elapsed().Seconds()/((2*tasks+2)**timeScale), "x-least")
	})
	b.Run("ralphex", func(b *testing.B) { runRalphex(newTrial(b, "{}", nil).withCode(false), tasks, 2, "") })
}

// BenchmarkFailures times 50 tasks in a row, of whose attempts one in five breaks the suite.
func BenchmarkFailures(b *testing.B) {
	const tasks = 50
	for _, jobs := range []int{0, 1} {
		name, args := runWithJobs(jobs)
		b.Run(name, func(b *testing.B) {
			tr := serialWithSuite(b, tasks, 0.5, `cat "$AGENT/$CENTAUR_TASK-$CENTAUR_ATTEMPT.fault" >$CENTAUR_TASK.txt 2>/dev/null || echo $CENTAUR_TASK >$CENTAUR_TASK.txt`)
			tr.write(seededFaults(tasks))
			tr.timePlan(b, tasks, args...)
		})
	}
}

// seededFaults returns a file for each attempt that is to fail. A task's faults differ, and its third attempt
// passes, so that none goes back to the supervisor.
func seededFaults(tasks int) map[string]string {
	const seed = 7 // gives 50 tasks 12 failures in 62 attempts
	random, faults := rand.New(rand.NewPCG(seed, 0)), map[string]string{}
	for task := range tasks {
		for attempt, fault := range []string{"broken at first\n", "still broken\n"} {
			if random.IntN(5) > 0 {
				break
			}
			faults[fmt.Sprintf("agent/T%d-%d.fault", task+1, attempt+1)] = fault
		}
	}
	return faults
}

// BenchmarkHandover reports the median time from one worker's end to the next one's start, beside the Python Centaur's time a cycle.
// A worker takes a second, so that the checks and reviews of earlier tasks can keep up.
func BenchmarkHandover(b *testing.B) {
	const tasks = 30
	for _, size := range []struct {
		name  string
		large bool
	}{{"12-files", false}, {"go-tree", true}} {
		b.Run(size.name+"/centaur", func(b *testing.B) {
			tr := built(b, map[string]string{
				"app/PLAN.md":  strands(1, tasks),
				"agent/worker": sleep(1) + `; echo part >$CENTAUR_TASK.txt; finish; : >"$AGENT/$CENTAUR_TASK.end"`,
			}).withCode(size.large)
			tr.centaur("run")
			var gaps []time.Duration
			for n := 10; n < tasks; n++ { // the first tasks fill the trees
				start := tr.modified(fmt.Sprintf("worker-T%d-1.prompt", n+1))
				gaps = append(gaps, start.Sub(tr.modified(fmt.Sprintf("T%d.end", n))))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(medianMilliseconds(gaps), "ms/handover")
		})
		b.Run(size.name+"/python", func(b *testing.B) {
			reportPace(b, runPython(newTrial(b, "{}", nil).withCode(size.large), tasks, 0))
		})
	}
}

// modified returns when a file in the agent's folder was last written.
func (tr *trial) modified(name string) time.Time {
	info, err := os.Stat(filepath.Join(tr.stage, name))
	tr.check(err)
	return info.ModTime()
}
