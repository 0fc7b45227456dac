package roles

import (
	"slices"
	"sync/atomic"
	"time"

	"centaur/roles/schedule"
	"centaur/workspace/journal"
)

// A headStart has checks and landings wait a moment while calls are starting.
// All of them want the processor at once, and usually only a call that starts late makes the run longer.
type headStart struct {
	until atomic.Pointer[time.Time]
}

const (
	timeToStartCall = 60 * time.Millisecond
	maxHeadStart    = 250 * time.Millisecond
)

// update follows a decision. There is no head start while so much is unchecked that workers wait for the checks.
func (h *headStart) update(view schedule.View, actions []schedule.Action) {
	unchecked := 0
	for _, t := range view.Tasks {
		if t.State != nil && t.State.Phase == journal.Verifying {
			unchecked++
		}
	}
	switch {
	case unchecked > view.Depth || view.Jobs == 1:
		h.until.Store(nil)
	case slices.ContainsFunc(actions, schedule.Action.TakesJob):
		h.until.Store(new(time.Now().Add(timeToStartCall)))
	}
}

// wait returns once the calls have had their time. Any goroutine may call it.
func (h *headStart) wait() {
	for began := time.Now(); time.Since(began) < maxHeadStart; time.Sleep(5 * time.Millisecond) {
		if until := h.until.Load(); until == nil || time.Now().After(*until) {
			return
		}
	}
}
