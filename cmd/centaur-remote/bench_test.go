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

// A load is a run whose tasks are each one call and one check. With no workers it is local.
type load struct {
	tasks, strands, jobs int
	workers, slots       int
	sleep                int // the seconds that a call takes
}

// measure returns how long the run takes.
func (l load) measure(b *testing.B) time.Duration {
	c := newCluster(b)
	c.strands = l.strands
	c.project("p", l.tasks, func(config *workspace.Config) { config.Quality, config.Remote.LostAfter = "quick", 0 })
	c.write("agent/worker", fmt.Sprintf(`sleep %d; echo done >"$CENTAUR_TASK.txt"; finish`, l.sleep))
	args := []string{"--jobs", fmt.Sprint(l.jobs)}
	if l.workers > 0 {
		args = append(args, "--remote")
	}
	started := []*process{c.server}
	for n := range l.workers {
		started = append(started, c.worker(fmt.Sprint("worker-", n), l.slots))
	}
	began := time.Now()
	c.run(args...).exits(0, fmt.Sprint("landed ", l.tasks))
	took := time.Since(began)
	for _, p := range slices.Backward(started) {
		p.end(syscall.SIGTERM)
	}
	return took
}

// BenchmarkAddedTime runs an agent that returns at once, one step at a time, here and on a worker.
func BenchmarkAddedTime(b *testing.B) {
	here := load{tasks: 24, strands: 1, jobs: 1}
	there := here
	there.workers, there.slots = 1, 1
	for b.Loop() {
		added := there.measure(b) - here.measure(b)
		b.ReportMetric(float64(added.Milliseconds())/float64(2*here.tasks), "ms-added/step")
	}
}

// BenchmarkThroughput runs an agent that sleeps on 1, 2 and 4 workers of one slot each.
func BenchmarkThroughput(b *testing.B) {
	for b.Loop() {
		rates := map[int]float64{}
		for _, workers := range []int{1, 2, 4} {
			l := load{tasks: 24, strands: 6, jobs: 6, workers: workers, slots: 1, sleep: 5}
			rates[workers] = float64(l.tasks) / l.measure(b).Minutes()
			b.ReportMetric(rates[workers], fmt.Sprintf("tasks/min@%d", workers))
		}
		b.ReportMetric(rates[4]/rates[1], "speed-up")
	}
}

// BenchmarkManyJobs has 200 calls under way at once.
func BenchmarkManyJobs(b *testing.B) {
	l := load{tasks: 200, strands: 200, jobs: 200, workers: 2, slots: 100, sleep: 20}
	for b.Loop() {
		b.ReportMetric(l.measure(b).Seconds(), "s/run")
	}
}
