package checks

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// Sharing lets calls and checks use one machine at once, or a check have it alone. A nil one lets all run, as on remote workers.
type Sharing struct {
	room        *semaphore.Weighted
	inside      atomic.Int64
	entered     atomic.Int64
	checksAlone atomic.Bool
	redAlone    sync.Map // has each redTest that has failed with no other step beside it
}

type redTest struct{ command, name string }

const wholeRoom = math.MaxInt32

// NewSharing returns one that nobody uses yet.
func NewSharing() *Sharing { return &Sharing{room: semaphore.NewWeighted(wholeRoom)} }

// Enter waits until a step may run. leave reports whether any other has run meanwhile.
func (s *Sharing) Enter(ctx context.Context, alone bool) (leave func() bool, err error) {
	if s == nil {
		return func() bool { return false }, nil
	}
	weight := int64(1)
	if alone {
		weight = wholeRoom
	}
	if err := s.room.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	number, others := s.entered.Add(1), s.inside.Add(1) > 1
	return func() bool {
		shared := others || s.entered.Load() != number
		s.inside.Add(-1)
		s.room.Release(weight)
		return shared
	}, nil
}

// ChecksRunAlone reports whether a check has passed only alone.
func (s *Sharing) ChecksRunAlone() bool { return s != nil && s.checksAlone.Load() }

// keepChecksAlone reports whether they did not run alone already.
func (s *Sharing) keepChecksAlone() bool { return !s.checksAlone.Swap(true) }

// noteRedAlone remembers the tests that have failed in a check that ran alone.
func (s *Sharing) noteRedAlone(command string, tests []string) {
	if s == nil {
		return
	}
	for _, name := range tests {
		s.redAlone.Store(redTest{command, name}, true)
	}
}

// areRedAlone reports whether some tests have failed, and each is known to fail alone too.
func (s *Sharing) areRedAlone(command string, tests []string) bool {
	return tests != nil && !slices.ContainsFunc(tests, func(name string) bool {
		_, known := s.redAlone.Load(redTest{command, name})
		return !known
	})
}
