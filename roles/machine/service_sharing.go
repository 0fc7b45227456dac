package machine

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"centaur/workspace"
)

// serviceSharing finds out whether the services of several trees can run at once. They cannot if they want the same port
// on a shared network, and then one tree's steps would use another's database. So those take turns.
type serviceSharing struct {
	turns     *semaphore.Weighted // a step with services holds 1, or all of it to be alone
	conflicts atomic.Bool         // they have failed side by side, and started alone

	mu       sync.Mutex
	groups   []*serviceGroup // those that are starting or running
	starts   int
	slowest  time.Duration // of those starts
	coexists bool          // a group has been seen to stay up beside another
}

const allTurns = math.MaxInt32

// A serviceTurn is one step's permission to use services.
type serviceTurn struct {
	sharing *serviceSharing
	held    int64
}

// enter waits until a step may use services. Without any, it returns at once. End the turn with leave.
func (sh *serviceSharing) enter(ctx context.Context, config workspace.Config) (*serviceTurn, error) {
	turn := &serviceTurn{sharing: sh}
	switch {
	case len(config.Services) == 0:
		return turn, nil
	case sh.conflicts.Load():
		return turn, turn.acquire(ctx, allTurns)
	}
	return turn, turn.acquire(ctx, 1)
}

// avoidConflicts is waitToBeAlone, if the step has services and those are known to conflict.
func (t *serviceTurn) avoidConflicts(ctx context.Context, own *serviceGroup) error {
	if t.held == 0 || !t.sharing.conflicts.Load() {
		return nil
	}
	return t.waitToBeAlone(ctx, own)
}

func (t *serviceTurn) acquire(ctx context.Context, n int64) error {
	t.leave()
	err := t.sharing.turns.Acquire(ctx, n)
	if err == nil {
		t.held = n
	}
	return err
}

func (t *serviceTurn) leave() {
	t.sharing.turns.Release(t.held)
	t.held = 0
}

// waitToBeAlone waits until no other step uses services, and stops those of the idle trees. own may be nil.
func (t *serviceTurn) waitToBeAlone(ctx context.Context, own *serviceGroup) error {
	if t.held != allTurns {
		if err := t.acquire(ctx, allTurns); err != nil {
			return err
		}
	}
	t.sharing.mu.Lock()
	groups := slices.Clone(t.sharing.groups)
	t.sharing.mu.Unlock()
	for _, g := range groups {
		if g != own {
			g.stop()
			t.sharing.end(g)
		}
	}
	return nil
}

// watch returns what reports whether any tree has had services since.
func (sh *serviceSharing) watch() (overlapped func() bool) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	starts, running := sh.starts, len(sh.groups) > 0
	return func() bool {
		sh.mu.Lock()
		defer sh.mu.Unlock()
		return running || sh.starts > starts
	}
}

// A serviceStart is one start of a tree's services.
type serviceStart struct {
	sharing *serviceSharing
	group   *serviceGroup
	began   time.Time
	number  int
	others  bool // other groups were there when it began
}

func (sh *serviceSharing) begin(g *serviceGroup) serviceStart {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	sh.groups, sh.starts = append(sh.groups, g), sh.starts+1
	return serviceStart{sh, g, time.Now(), sh.starts, len(sh.groups) > 1}
}

func (sh *serviceSharing) end(g *serviceGroup) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	sh.groups = slices.DeleteFunc(sh.groups, func(other *serviceGroup) bool { return other == g })
}

// overlapped reports whether another tree has had services at any time since the start began.
func (st serviceStart) overlapped() bool {
	st.sharing.mu.Lock()
	defer st.sharing.mu.Unlock()
	return st.others || st.sharing.starts > st.number
}

// confirm returns the failure of a service that only seemed ready, since another tree's answered in its place.
// Until two trees' services have been seen side by side, it gives these twice the longest start, and a second, to fail.
func (st serviceStart) confirm(ctx context.Context) error {
	sh, overlapped := st.sharing, st.overlapped()
	sh.mu.Lock()
	sh.slowest = max(sh.slowest, time.Since(st.began))
	until, coexists := st.began.Add(2*sh.slowest+time.Second), sh.coexists
	sh.mu.Unlock()
	if overlapped && !coexists {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Until(until)):
		}
		if err := st.group.verify(ctx); err != nil {
			return err
		}
	}
	sh.mu.Lock()
	defer sh.mu.Unlock()
	st.group.confirmed = true
	sh.coexists = sh.coexists || slices.ContainsFunc(sh.groups, func(other *serviceGroup) bool { return other != st.group && other.confirmed })
	return nil
}
