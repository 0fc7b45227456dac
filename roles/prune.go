package roles

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"centaur/roles/machine"
	"centaur/workspace"
)

// DiscardTrees removes the workspace's private trees, once any work that a killed run left there is under a ref.
// It returns workspace.ErrLocked while a run is live.
func (e *Engine) DiscardTrees() error {
	r, release, err := e.occupy(Options{})
	if err != nil {
		return err
	}
	defer release()
	if err := r.local.Recover(); err != nil {
		return err
	}
	return r.local.Discard()
}

// Pruned is what Prune has removed.
type Pruned struct {
	Logs []string `json:"logs"`
	Refs []string `json:"refs"`
}

// Prune removes the logs and the attempts that were made before a time, except those of unfinished tasks.
// The events stay, and a new one says what is gone. It returns workspace.ErrLocked while a run is live.
func (e *Engine) Prune(before time.Time) (Pruned, error) {
	pruned := Pruned{Logs: []string{}, Refs: []string{}}
	r, release, err := e.occupy(Options{})
	if err != nil {
		return pruned, err
	}
	defer release()
	state, err := e.journal.State()
	if err = cmp.Or(err, r.local.Recover()); err != nil {
		return pruned, err
	}
	own, err := e.holdings(state.Tasks)
	if err != nil {
		return pruned, err
	}
	old := func(id string) bool {
		made, about := parseEvidence(id)
		for task := range state.Tasks {
			if strings.HasPrefix(about, task+"-") {
				return false
			}
		}
		return !made.IsZero() && made.Before(before)
	}
	for id, present := range own.evidence {
		if present && old(id) {
			pruned.Logs = append(pruned.Logs, id)
		}
	}
	slices.Sort(pruned.Logs)
	refs, err := e.repo.Run("for-each-ref", "--format=%(objectname) %(refname)", machine.AttemptRefs, machine.StrayRefs, baseRefs)
	for line := range strings.Lines(refs) {
		commit, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
		id := ref[strings.LastIndex(ref, "/")+1:]
		if strings.HasPrefix(ref, machine.StrayRefs) {
			id = id[:max(0, strings.LastIndex(id, "-"))] // a call numbers its strays
		}
		// Other workspaces of the repository keep their refs in the same place.
		if _, known := own.evidence[id]; (known || own.commits[commit]) && (old(id) || strings.HasPrefix(ref, baseRefs)) {
			pruned.Refs = append(pruned.Refs, ref)
		}
	}
	if err != nil {
		return pruned, err
	}
	return pruned, e.remove(pruned)
}

// holdings are what a workspace has made.
type holdings struct {
	evidence map[string]bool // whether it has yet to be pruned
	commits  map[string]bool // that tasks stood on, which are finished now
}

func (e *Engine) holdings(unfinished map[string]workspace.Progress) (holdings, error) {
	own := holdings{map[string]bool{}, map[string]bool{}}
	for event, err := range e.W.Events() {
		if err != nil {
			return own, err
		}
		if event.Evidence != nil {
			own.evidence[event.Evidence.ID] = true
		}
		if p := event.Progress; p != nil && unfinished[p.ID].ID == "" {
			own.commits[p.Base], own.commits[p.Snapshot] = true, true
		}
		for _, id := range event.Pruned {
			own.evidence[id] = false
		}
	}
	folders, _ := os.ReadDir(e.W.Path(workspace.LogsDir)) // a step that was killed has a folder and no record
	for _, folder := range folders {
		own.evidence[folder.Name()] = true
	}
	return own, nil
}

// remove records first, so that a kill leaves nothing missing without a word.
func (e *Engine) remove(pruned Pruned) (err error) {
	if len(pruned.Logs) > 0 {
		if err := e.log(workspace.Event{Kind: "pruned", Pruned: pruned.Logs}); err != nil {
			return err
		}
	}
	for _, id := range pruned.Logs {
		err = cmp.Or(err, os.RemoveAll(e.W.Path(workspace.LogsDir, id)))
	}
	for _, ref := range pruned.Refs {
		err = cmp.Or(err, e.repo.DeleteRef(ref))
	}
	return cmp.Or(err, e.journal.Save())
}
