// Package background starts runs inside a face that stays open, as the dashboard and the terminal view do.
package background

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"centaur/roles"
	"centaur/roles/review"
	"centaur/roles/state"
	"centaur/roles/status"
	"centaur/workspace"
	"centaur/workspace/journal"
	"centaur/workspace/nextstep"
)

// Runs are those that one face has started. It is safe for concurrent use.
type Runs struct {
	ctx     context.Context // interrupts them all
	store   *state.Store
	options roles.Options

	adding    sync.Mutex // guards ended
	ended     bool       // no run may be added
	running   sync.WaitGroup
	interrupt atomic.Pointer[context.CancelFunc] // of the live run, if it is one of these
}

// New returns what starts runs with some options, until the context ends.
func New(ctx context.Context, store *state.Store, options roles.Options) *Runs {
	return &Runs{ctx: ctx, store: store, options: options}
}

// Live reports whether one of these runs is live.
func (r *Runs) Live() bool { return r.interrupt.Load() != nil }

// Stop interrupts the live run, which keeps its work.
func (r *Runs) Stop() error {
	interrupt := r.interrupt.Load()
	if interrupt == nil {
		return errors.New("no run that was started here is live; stop another with Ctrl-C in its terminal")
	}
	(*interrupt)()
	return nil
}

// Wait returns once the context has ended, and every run with it.
func (r *Runs) Wait() {
	<-r.ctx.Done()
	r.adding.Lock()
	r.ended = true
	r.adding.Unlock()
	r.running.Wait()
}

// Start begins a run of the whole plan. It returns once the run is under way, or with the reason
// why it could not begin, which may be workspace.ErrLocked. What becomes of it after that is in the events.
func (r *Runs) Start() error { return r.start(r.options) }

// Work has one item worked: now, or else by the live run or after it. It reports whether it has to wait.
func (r *Runs) Work(item string) (waits bool, err error) {
	options := r.options
	options.Only = []string{item}
	return r.startSoon(options, func(now status.Reading) bool {
		task, _ := now.Task(item)
		return task.State == status.StateOpen
	})
}

// Land has the finished work landed, as `centaur review` does, with no call of an agent: now, or else by the live run or after it.
func (r *Runs) Land() error {
	_, err := r.startSoon(roles.Options{LandOnly: true, Watch: r.options.Watch}, func(now status.Reading) bool {
		reader, err := review.ReaderOf(r.store, now)
		if err != nil {
			return false
		}
		landable, _ := reader.Landable() // the page shows what cannot be read
		return landable
	})
	return err
}

// startSoon starts a run. If another is live, it starts one after that if it is still needed,
// unless a person, a limit or a fault has stopped the work.
func (r *Runs) startSoon(options roles.Options, needed func(status.Reading) bool) (waits bool, err error) {
	if err := r.start(options); !errors.Is(err, workspace.ErrLocked) {
		return false, err
	}
	return true, r.spawn(func() {
		for version := ""; r.ctx.Err() == nil; {
			now, err := status.Await(r.ctx, r.store, version)
			if version = now.Version; err == nil && now.Live {
				continue
			}
			if err != nil || now.CutShort() != "" || !needed(now) || !errors.Is(r.start(options), workspace.ErrLocked) {
				return
			}
		}
	})
}

func (r *Runs) start(options roles.Options) error {
	ctx, interrupt := context.WithCancel(r.ctx)
	begun, watch := make(chan error, 2), options.Watch
	options.Watch = func(event journal.Event) {
		if event.Kind == journal.Started {
			r.interrupt.Store(&interrupt)
			begun <- nil
		}
		if watch != nil {
			watch(event)
		}
	}
	err := r.spawn(func() {
		defer interrupt()
		stop, err := roles.Run(ctx, r.store.W, options)
		if r.interrupt.CompareAndSwap(&interrupt, nil); err == nil {
			err = nextstep.Wrap(errors.New(stop.Reason), stop.Next)
		}
		begun <- err
	})
	if err != nil {
		return err
	}
	return <-begun
}

// spawn does work on a goroutine that Wait waits for, unless it is too late for that.
func (r *Runs) spawn(work func()) error {
	r.adding.Lock()
	defer r.adding.Unlock()
	if r.ended {
		return r.ctx.Err()
	}
	r.running.Go(work)
	return nil
}
