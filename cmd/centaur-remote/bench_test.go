//go:build integration

package main

import (
	"fmt"
	"slices"
	"syscall"
	"testing"
	"time"

	"centaur/workspace"
)

// timeRun returns how long a run takes over the plan of six strands, whose tasks are each one call and one check.
// With no workers the run is local.
func timeRun(b *testing.B, workers, tasks, jobs int, agent string) time.Duration {
	c := newCluster(b)
	c.project("p", tasks, func(config *workspace.Config) { config.Quality, config.Remote.LostAfter = "quick", 0 })
	c.write("agent/worker", agent+`; echo done >"$CENTAUR_TASK.txt"; finish`)
	args := []string{"--jobs", fmt.Sprint(jobs)}
	if workers > 0 {
		args = append(args, "--remote")
	}
	started := []*process{c.server}
	for n := range workers {
		started = append(started, c.worker(fmt.Sprint("worker-", n), 1))
	}
	began := time.Now()
	c.run(args...).exits(0, fmt.Sprint("landed ", tasks))
	took := time.Since(began)
	for _, p := range slices.Backward(started) {
		p.end(syscall.SIGTERM)
	}
	return took
}

// BenchmarkAddedTime runs an agent that returns at once, one step at a time, here and on a worker.
func BenchmarkAddedTime(b *testing.B) {
	const tasks = 24
	for b.Loop() {
		added := timeRun(b, 1, tasks, 1, ":") - timeRun(b, 0, tasks, 1, ":")
		b.ReportMetric(float64(added.Milliseconds())/(2*tasks), "ms-added/step")
	}
}

// BenchmarkThroughput runs an agent that sleeps on 1, 2 and 4 workers of one slot each.
func BenchmarkThroughput(b *testing.B) {
	const tasks = 24
	for b.Loop() {
		rates := map[int]float64{}
		for _, workers := range []int{1, 2, 4} {
			rates[workers] = tasks / timeRun(b, workers, tasks, strands, "sleep 3").Minutes()
			b.ReportMetric(rates[workers], fmt.Sprintf("tasks/min@%d", workers))
		}
		b.ReportMetric(rates[4]/rates[1], "speed-up")
	}
}
