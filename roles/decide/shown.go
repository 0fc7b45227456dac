package decide

import (
	"errors"
	"slices"
	"strings"

	"centaur/roles/state"
	"centaur/roles/status"
	"centaur/workspace/nextstep"
)

// Decisions about what a face has shown, which may be out of date by the time that a person acts.

// Unchanged refuses a decision unless an id still stands as it was shown. shown is the Hash of its question or, if it had none, of its task.
func Unchanged(store *state.Store, id, shown string) error {
	now, err := status.Read(store)
	if err != nil {
		return err
	}
	asks := false
	for _, q := range now.Questions {
		if q.Hash == shown && (q.ID == id || slices.Contains(q.Items, id)) {
			return nil
		}
		asks = asks || q.ID == id
	}
	switch task, known := now.Task(id); {
	case !known || asks:
		return staleError(id)
	case task.Hash() != shown:
		return nextstep.Errorf("centaur show "+id, "%s has changed since it was shown, and is %s now", id, task.State)
	}
	return nil
}

// ApproveHeld says yes to the held tasks whose questions have some hashes. If one of those has changed, it approves none.
func ApproveHeld(store *state.Store, shown []string) (Decision, error) {
	s, err := read(store)
	if err != nil {
		return Decision{}, err
	}
	held := slices.DeleteFunc(status.Questions(s), func(q status.Question) bool { return !q.Held || !slices.Contains(shown, q.Hash) })
	if len(held) == 0 || len(held) != len(shown) {
		return Decision{}, errors.New("the held tasks have changed since they were shown, so none is approved")
	}
	var ids []string
	for _, q := range held {
		if _, err := approve(store, s, q, true); err != nil {
			return Decision{}, err
		}
		ids = append(ids, q.ID)
	}
	if len(ids) == 1 {
		return decided(store, ids[0], "is approved")
	}
	return decided(store, strings.Join(ids, ", "), "are approved")
}
