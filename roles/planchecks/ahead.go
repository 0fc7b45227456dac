package planchecks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"centaur/roles/checks"
	"centaur/roles/cycle"
	"centaur/roles/snapshot"
	"centaur/workspace/journal"
	"centaur/workspace/plan"
	"centaur/workspace/text"
)

// RunAhead runs the plan's checks on the top of the queue, as if its tasks had landed, so that a yes to them costs no check.
// If the queue breaks one, that is added to the question of the held task with which the break would land.
// known and failed are as for Run.
func RunAhead(ctx context.Context, runner *checks.Runner, s *snapshot.Snapshot, queued []journal.Task, known string) (failed string, err error) {
	c, commits, err := onQueue(runner, s, queued)
	if err != nil {
		return "", err
	}
	due := c.due(snapshot.Selection{})
	key := c.key(due, nil)
	if key == known {
		return known, nil
	}
	if runner.HasPassed(key) {
		return "", nil
	}
	failures, err := c.failures(ctx, due)
	if err != nil {
		return "", err
	}
	if failures == nil {
		return "", c.remember(due, nil)
	}
	var told []string
	for _, f := range failures[:min(len(failures), maxTraced)] {
		n, err := c.tasksToBreak(ctx, f, commits)
		if err != nil {
			return "", err
		}
		held := lastHeld(queued[:n])
		if held == "" || slices.Contains(told, held) {
			continue
		}
		told = append(told, held)
		if err := addToQuestion(runner, s, held, c.queued[n-1], f); err != nil {
			return "", err
		}
	}
	return key, nil
}

// onQueue returns a checker for the top of the queue, in whose plan the queued tasks are ticked,
// and the branch as it is and as each further task leaves it.
func onQueue(runner *checks.Runner, s *snapshot.Snapshot, queued []journal.Task) (c checker, commits []string, err error) {
	var ids []string
	commits = []string{s.Tip}
	for _, t := range queued {
		top := commits[len(commits)-1]
		if t.Diff.Any {
			top = t.Snapshot
		}
		ids, commits = append(ids, t.ID), append(commits, top)
	}
	c, err = newChecker(runner, s.WithPlan(runner.Store, s.Plan.SetMarks(ids, plan.Done, "")), commits[len(queued)])
	c.queued = ids
	return c, commits, err
}

// tasksToBreak finds by bisection how many tasks of the queue have landed when a check first fails. It fails on the last of commits.
func (c checker) tasksToBreak(ctx context.Context, f failure, commits []string) (int, error) {
	low := 0
	for _, leaf := range f.failed.landed { // it cannot pass before its own work is there
		low = max(low, slices.Index(c.queued, leaf.ID)+1)
	}
	return c.firstToFail(ctx, f, commits, low)
}

// lastHeld returns the id of the last of some tasks that is held, or "".
func lastHeld(tasks []journal.Task) string {
	for _, t := range slices.Backward(tasks) {
		if t.Phase == journal.Held {
			return t.ID
		}
	}
	return ""
}

func addToQuestion(runner *checks.Runner, s *snapshot.Snapshot, held, breaker string, f failure) error {
	t, open, err := s.Loaded(held)
	if err != nil || !open {
		return err
	}
	summary := fmt.Sprintf("once %s lands, the check %s of %s fails", breaker, quoted(f.failed.check.Run), f.failed.items[0].Name())
	obstacle := cycle.LandingObstructed{Summary: summary, Detail: text.Clip(strings.TrimSpace(f.report.Evidence()), cycle.MaxText)}
	_, _, err = runner.Store.Apply(s.Change(t, journal.Parked, "", obstacle))
	return err
}
