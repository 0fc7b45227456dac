package machine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"centaur/contract"
	"centaur/roles/trees"
	"centaur/workspace"
	"centaur/workspace/checksum"
	"centaur/workspace/git"
	"centaur/workspace/glob"
	"centaur/workspace/proc"
	"centaur/workspace/textfile"
)

// An inPlaceStep is one step in the workspace itself.
type inPlaceStep struct {
	machine  *Local
	checkout *git.InPlaceCheckout
	slot     *treeSlot // for its lock, its busy file and what setup has done; it has no checkout
	state    stepState
	left     string // the files that the step has left, once it is over
}

// A stepState is how far an inPlaceStep has got.
type stepState struct {
	Tree   string   `json:"seen"`             // the tree that the step was given or, once it is over, has left
	Writer *Place   `json:"writer,omitempty"` // the call that may be writing there
	Scope  []string `json:"scope,omitempty"`  // what that call is to change; none means all
}

// A recoveryRecord is what the busy file holds while a step runs in the working tree.
type recoveryRecord struct {
	git.RestoreState
	stepState
}

// beginInPlace stores the person's files and writes the recovery record. It changes no file of theirs.
// Unless it fails, the step must be finished.
func (m *Local) beginInPlace(s *treeSlot, at Place) (*inPlaceStep, proc.Cmd, error) {
	cmd, err := m.command(m.repo.Root, s.home, at)
	if err != nil {
		return nil, cmd, err
	}
	s.loadSetup()
	s.setup.dropMissing(m.repo.Root)
	checkout, err := m.repo.CheckoutInPlace(s.home, trees.ControlPaths(m.repo), s.setup.Preserved)
	if err != nil {
		return nil, cmd, err
	}
	refGuard, err := checkout.RefGuardEnv()
	if err != nil {
		return nil, cmd, err
	}
	cmd.Env = append(cmd.Env, refGuard, noBytecode)
	step := &inPlaceStep{machine: m, checkout: checkout, slot: s}
	if step.state.Tree, err = checkout.WithoutExempt(at.Tree); err != nil {
		return nil, cmd, err
	}
	if err := step.saveUncommitted(trees.ControlPaths(m.repo)); err != nil {
		return nil, cmd, err
	}
	return step, cmd, step.saveRecoveryRecord()
}

// prepare puts the step's files in the working tree, and runs setup if that is needed.
func (s *inPlaceStep) prepare(ctx context.Context, at Place, cmd proc.Cmd) (failedSetup *contract.Result, err error) {
	if err := s.checkout.Fill(s.state.Tree); err != nil {
		return nil, err
	}
	if !s.machine.needsSetup(s.slot, at) {
		return nil, nil
	}
	return s.setUp(ctx, at, cmd)
}

// saveUncommitted adds the person's files to the history, if any is uncommitted.
// That includes the control files, which stay where a step could change them.
func (s *inPlaceStep) saveUncommitted(control []string) error {
	repo := s.machine.repo
	paths, err := repo.Worktree().Uncommitted(control...)
	if err != nil {
		return err
	}
	changes, err := repo.Worktree().Store(paths)
	if err != nil {
		return err
	}
	files, err := repo.Edit(s.checkout.State.Original, changes)
	if err != nil {
		return err
	}
	committed, err := s.checkout.WithoutExempt(s.checkout.State.Head)
	if err != nil || files == committed {
		return err
	}
	return s.addToHistory(files, "Your files")
}

func (s *inPlaceStep) saveRecoveryRecord() error {
	data, err := json.Marshal(recoveryRecord{s.checkout.State, s.state})
	if err != nil {
		return err
	}
	return textfile.Write(s.slot.busyFile(), data)
}

// addToHistory adds a tree to the working tree's history, unless that ends with it.
func (s *inPlaceStep) addToHistory(tree, message string) error {
	repo := s.machine.repo
	ref := HistoryRefs + checksum.Of(repo.Root)[:12]
	last, err := repo.Resolve(ref)
	if err != nil && !errors.Is(err, git.ErrNotFound) {
		return err
	}
	if lastTree, _ := repo.TreeOf(ref); lastTree == tree { // after an error it is added twice
		return nil
	}
	_, err = repo.Keep(ref, tree, last, message)
	return err
}

// setUp is Local.setUp in the workspace itself. What setup has added is recorded even if it fails, since nothing may remove it here.
func (s *inPlaceStep) setUp(ctx context.Context, at Place, cmd proc.Cmd) (failed *contract.Result, err error) {
	if err := s.recordSetup(setupRecord{}, nil); err != nil {
		return nil, err
	}
	done, failed, runErr := s.machine.runSetupWithoutServices(ctx, s.slot, at, cmd)
	if runErr != nil || failed != nil {
		done.Commands = nil
	}
	added, err := s.checkout.PreserveUntracked()
	if err := errors.Join(runErr, err, s.recordSetup(done, added), s.saveRecoveryRecord()); err != nil {
		return nil, err
	}
	left, err := s.checkout.Snapshot()
	if err != nil || left == s.state.Tree {
		return failed, err
	}
	if err := s.addToHistory(left, "What setup left"); err != nil {
		return nil, err
	}
	return failed, s.checkout.Reset(s.state.Tree)
}

// recordSetup records what setup has done, and more files that belong to the workspace and not to git.
func (s *inPlaceStep) recordSetup(done setupRecord, added []string) error {
	done.Preserved = append(s.slot.setup.Preserved, added...)
	return s.slot.saveSetup(done)
}

// moveOut moves the ignored files that an agent has made out of the workspace, since no check may pass by them.
func (s *inPlaceStep) moveOut(evidence string, ignored []string) (err error) {
	for _, name := range ignored {
		to := s.machine.w.Path(workspace.ControlDir, "tmp", evidence, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o777), os.Rename(filepath.Join(s.machine.repo.Root, name), to))
	}
	return err
}

// finish saves what is in the working tree, as a call's attempt if there is one, and restores the person's files.
// beforeRestore gets the step's changes. The files are restored even if it fails.
func (s *inPlaceStep) finish(beforeRestore func([]git.Change) error) ([]git.Change, error) {
	notRestored := func(err error) error {
		return fmt.Errorf("your files are not back yet, and are safe as the git tree %s: %w", s.checkout.State.Original, err)
	}
	changes, err := s.saveChanges()
	if err != nil {
		return nil, notRestored(err)
	}
	callbackErr := beforeRestore(changes)
	s.state = stepState{Tree: s.left}
	if err := s.saveRecoveryRecord(); err != nil {
		return nil, notRestored(err)
	}
	if err := s.checkout.Restore(); err != nil {
		return nil, notRestored(err)
	}
	return changes, errors.Join(callbackErr, os.Remove(s.slot.busyFile()))
}

// saveChanges stores the files that the step has left, and returns how they differ from those that it was given.
func (s *inPlaceStep) saveChanges() (changes []git.Change, err error) {
	repo := s.machine.repo
	if err := s.checkout.RestoreDeleted(); err != nil {
		return nil, err
	}
	if s.left, err = s.checkout.Snapshot(); err != nil {
		return nil, err
	}
	if changes, err = repo.Diff(s.state.Tree, s.left); err != nil || len(changes) == 0 {
		return nil, err
	}
	if err := s.addToHistory(s.left, "What a step left"); err != nil {
		return nil, err
	}
	if s.state.Writer == nil {
		return changes, nil
	}
	attempt, err := repo.Edit(s.state.Writer.Tree, changes)
	if err != nil {
		return nil, err
	}
	return changes, KeepAttempt(repo, *s.state.Writer, attempt)
}

// keepEditsSinceKill counts as the person's those edits that they may have made since a kill: files outside the
// killed step's scope, unless an uncommitted file of theirs is to be restored at that path.
func (s *inPlaceStep) keepEditsSinceKill(changes []git.Change) error {
	original, err := s.machine.repo.Edit(s.checkout.State.Original, slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool {
		name, _ := s.machine.repo.Within(c.Path)
		own, _ := s.machine.repo.Lookup(s.checkout.State.Original, c.Path)
		return !c.New.Exists() || own != c.Old || s.state.Writer != nil && (len(s.state.Scope) == 0 || glob.Any(s.state.Scope, name))
	}))
	if err != nil {
		return err
	}
	s.checkout.State.Original = original
	return nil
}

// findStrays finds and saves the stray work of a call that has made the ignored paths.
// It also returns the ignored source files that the scope names, which are part of the diff.
func (s *inPlaceStep) findStrays(c Call, ignored []string, since time.Time) (named []git.Change, strays []Stray, err error) {
	written := writtenFiles{repo: s.machine.repo, dir: s.machine.repo.Root, scope: c.Scope, since: since}
	sources := slices.DeleteFunc(written.named(), func(name string) bool { return !isSource(name) || !isPreserved(ignored, name) })
	if named, err = s.machine.repo.Worktree().Store(sources); err != nil {
		return nil, nil, err
	}
	tree, err := s.machine.repo.Edit(s.left, named)
	if err != nil {
		return nil, nil, err
	}
	edited, err := s.machine.repo.ModuleChanges(c.Tree)
	if err != nil {
		return nil, nil, err
	}
	edited = slices.DeleteFunc(edited, func(name string) bool {
		return modified(filepath.Join(s.machine.repo.Root, name)).Before(since) || !written.inScope(name)
	})
	if strays, err = written.strays(c.Tree, tree, edited, ignored); err != nil {
		return nil, nil, err
	}
	return named, strays, KeepStrays(s.machine.repo, c.Place, strays)
}
