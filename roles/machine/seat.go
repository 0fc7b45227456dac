package machine

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"centaur/workspace/git"
	"centaur/workspace/proc"
)

// The kinds of seat. Checks never share one with an agent.
const (
	agentSeat  = "agent"
	checkSeat  = "check"
	manualSeat = "manual"
)

// A seat is a private tree that one step uses at a time.
type seat struct {
	*git.Checkout
	kind, home string
	lock       *flock.Flock
	installed  installation
	filled     [3]string     // the place that it is ready for, until something runs in it
	series     series        // the checks that have run here since it was last cleaned
	baseline   *baseline     // nil until it is first needed
	background chan struct{} // closed when its work between steps is over

	// These are guarded by the machine's mutex.
	taken, expected bool
	meant           string // the tree that it holds, or soon will
}

// busyFile holds a Place for as long as something runs in a seat. One that is left over marks a crash.
func (s *seat) busyFile() string { return s.home + ".busy" }

// take returns a free seat, if possible one that holds tree already.
func (m *Local) take(kind, tree string) (s *seat, err error) {
	m.mu.Lock()
	s = m.best(kind, tree)
	for n := 1; s == nil && err == nil; n++ {
		s, err = m.open(kind, n)
	}
	if err == nil {
		s.taken, s.expected = true, false
	}
	if m.mu.Unlock(); err != nil {
		return nil, err
	}
	s.await()
	return s, nil
}

// best returns the free seat that holds a tree, or else one that no other step is expected in, or else any.
func (m *Local) best(kind, tree string) (best *seat) {
	for _, s := range m.seats {
		switch {
		case s.kind != kind || s.taken:
		case s.meant == tree:
			return s
		case best == nil || best.expected:
			best = s
		}
	}
	return best
}

// release frees a seat. With sweep, it clears away what its step has left while it waits for the next.
func (m *Local) release(s *seat, sweep bool) {
	_ = os.Remove(s.busyFile())
	m.mu.Lock()
	defer m.mu.Unlock()
	if s.taken, s.meant = false, s.Tree(); sweep && s.meant != "" {
		s.later(func() { _, _ = s.Sweep() })
	}
}

// open claims a seat for this process, and clears up after one that was killed in it.
// It returns nil if the seat is claimed already.
func (m *Local) open(kind string, n int) (*seat, error) {
	home := filepath.Join(m.home, fmt.Sprintf("%s-%d", kind, n))
	s := &seat{Checkout: m.repo.Checkout(home), kind: kind, home: home, lock: flock.New(home + ".lock")}
	if err := os.MkdirAll(m.home, 0o700); err != nil {
		return nil, err
	}
	if held, err := s.lock.TryLock(); !held {
		return nil, err
	}
	m.seats = append(m.seats, s)
	s.loadInstallation()
	s.Spared = s.installed.Spared
	return s, m.salvage(s)
}

func (m *Local) salvage(s *seat) error {
	data, err := os.ReadFile(s.busyFile())
	if err != nil {
		return nil
	}
	proc.Reap(s.home)
	var at Place
	if json.Unmarshal(data, &at) == nil && s.kind == agentSeat && at.Evidence != "" {
		if _, _, err := m.keep(s, at, nil, modified(s.busyFile())); err != nil {
			// The files are the only copy, so they are moved aside and not filled over.
			aside := filepath.Join(m.home, "unsaved-"+at.Evidence)
			if err := os.Rename(s.home, aside); err != nil {
				return err
			}
			return errors.Join(fmt.Errorf("the interrupted work of %s is in %s, since git could not keep it: %w\nnext: centaur run", at.Task, aside, err), os.Remove(s.busyFile()))
		}
	}
	return os.Remove(s.busyFile())
}

// Recover ends the processes that a killed run left behind, and keeps their partial work under refs.
func (m *Local) Recover() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	entries, _ := os.ReadDir(m.home)
	errs := []error{m.recoverWorkspace()}
	for _, entry := range entries {
		var n int
		kind, number, _ := strings.Cut(entry.Name(), "-")
		if _, err := fmt.Sscanf(number, "%d.busy", &n); err == nil {
			_, err = m.open(kind, n)
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// manual returns the numbered seat that is kept for a person.
func (m *Local) manual(n int) (*seat, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	name := fmt.Sprintf("%s-%d", manualSeat, n)
	if i := slices.IndexFunc(m.seats, func(s *seat) bool { return filepath.Base(s.home) == name }); i >= 0 {
		return m.seats[i], nil
	}
	s, err := m.open(manualSeat, n)
	if s == nil && err == nil {
		err = fmt.Errorf("another process is using the tree %s", name)
	}
	return s, err
}
