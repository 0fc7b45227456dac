package machine

import (
	"context"
	"slices"

	"centaur/contract"
	"centaur/workspace"
	"centaur/workspace/proc"
)

// A checkSeries is the checks that have run in a slot, one after another, on one task's tree and base.
// Each may use what those before it have built, as it would on a fresh clone.
type checkSeries struct {
	task, head, tree string
	ran              []workspace.Check
	failed           bool      // the last of them did not pass
	before           inventory // what was there before the last, unless that was the first
	running          bool      // a check began and was interrupted, so the slot's state is unknown
}

func (r *checkSeries) finish(check workspace.Check, passed bool) {
	r.ran, r.failed, r.running = append(r.ran, check), !passed, false
}

// toleratesFailure reports whether a check goes on from the failed one before it: a suite of the project
// with a JUnit report may be red, and the project's later checks still get what it built.
func (r *checkSeries) toleratesFailure(c Check) bool {
	position := func(check workspace.Check) int {
		return slices.IndexFunc(c.Config.Checks, func(listed workspace.Check) bool { return listed.Run == check.Run })
	}
	last := r.ran[len(r.ran)-1]
	return last.JUnit != "" && position(last) >= 0 && position(c.Check) > position(last)
}

// prepareCheck makes a slot hold what a fresh clone would after setup and the earlier checks of the series, and marks it busy.
// failed is the setup command that did not pass, if there is one.
func (m *Local) prepareCheck(ctx context.Context, s *treeSlot, c Check) (cmd proc.Cmd, failed *contract.Result, err error) {
	if cmd, err = m.prepare(s, c.Place); err != nil {
		return cmd, nil, err
	}
	continues := !c.Clean && !s.series.running && s.series.task == c.Task && s.series.head == c.Head && s.series.tree == c.Tree && !m.needsSetup(s, c.Place)
	s.series.running = true
	if continues {
		if continues, err = s.continueSeries(c); err != nil {
			return cmd, nil, err
		}
	}
	if !continues {
		s.series = checkSeries{task: c.Task, head: c.Head, tree: c.Tree, running: true}
		if failed, err = m.clean(ctx, s, c.Place, cmd); err != nil {
			return cmd, nil, err
		}
	}
	return cmd, failed, s.markBusy(c.Place)
}

// continueSeries removes what a failed check has left, and reports whether the next can run without a full cleaning.
func (s *treeSlot) continueSeries(c Check) (bool, error) {
	r := &s.series
	undo := r.failed && !r.toleratesFailure(c)
	if undo {
		r.ran = r.ran[:len(r.ran)-1]
	}
	if len(r.ran) == 0 || slices.ContainsFunc(r.ran, func(earlier workspace.Check) bool { return earlier.Run == c.Check.Run }) {
		return false, nil
	}
	now, err := s.takeInventory()
	if err != nil {
		return false, err
	}
	if !undo {
		r.before = now
		return true, nil
	}
	for name := range r.before {
		if !now.unchanged(name, r.before) && r.before.cacheEntry(name) == "" {
			return false, nil
		}
	}
	return true, now.prune(s.checkout.Dir, func(name string) bool { return now.unchanged(name, r.before) || now.cacheEntry(name) != "" })
}
