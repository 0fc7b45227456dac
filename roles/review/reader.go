package review

import (
	"encoding/json"
	"sync"

	"centaur/roles/schedule"
	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/roles/status"
	"centaur/workspace/checksum"
)

// A Reader gives the parts of a review one at a time, all as of one moment.
type Reader struct {
	store    *state.Store
	snapshot *snapshot.Snapshot
	status   status.Status
	view     func() (schedule.View, error)
	queue    []schedule.Entry // once an item has needed it
}

// NewReader reads the workspace as it is now.
func NewReader(store *state.Store) (*Reader, error) {
	now, err := status.Look(store)
	if err != nil {
		return nil, err
	}
	return ReaderOf(store, now)
}

// ReaderOf returns a reader as of a reading.
func ReaderOf(store *state.Store, now status.Reading) (*Reader, error) {
	if store.RepoErr != nil {
		return nil, store.RepoErr
	}
	s := now.Snapshot
	if err := store.LearnSecrets(); err != nil {
		return nil, err
	}
	view := sync.OnceValues(func() (schedule.View, error) {
		view, _, err := s.Named(store).View(store, snapshot.Selection{Everyone: true}, 1)
		return view, err
	})
	return &Reader{store: store, snapshot: s, status: now.Status, view: view}, nil
}

// Version returns what differs between two readers if a task has changed, a question has been answered, or the work has been edited.
func (r *Reader) Version() string {
	s := r.snapshot
	tasks, _ := json.Marshal(s.Branch) // these types always encode
	return checksum.Of(string(tasks), s.PlanText, s.TaskText)
}

// Landable reports whether a run would get somewhere without calling an agent.
func (r *Reader) Landable() (bool, error) {
	view, err := r.view()
	if err != nil {
		return false, err
	}
	view.NoCalls = true
	return len(schedule.Decide(view, nil)) > 0, nil
}

// Next returns what to type once a person has answered all that they mean to. Work that can go on comes before what they skipped.
func (r *Reader) Next() (string, error) {
	view, err := r.view()
	if err != nil {
		return "", err
	}
	finished := r.status.Counts[status.StateDone] + r.status.Counts[status.StateDropped]
	switch {
	case r.status.Problems.Err() != nil:
	case r.status.Live:
		return "centaur view", nil
	case len(schedule.Decide(view, nil)) > 0:
		return "centaur run", nil
	case len(r.status.Questions) > 0 && r.status.Questions[0].Held:
		return "centaur review", nil
	case finished > 0 && finished == len(r.status.Tasks) && len(r.status.Questions) == 0:
		return "centaur report", nil
	}
	return r.status.Next, nil
}
