package machine

import (
	"encoding/json"
	"os"
	"path/filepath"

	"centaur/workspace/git"
	"centaur/workspace/proc"
)

// prepare makes a slot hold a place's tracked files, and says how a program runs there.
func (m *Local) prepare(s *treeSlot, at Place) (proc.Cmd, error) {
	cmd, err := m.command(s.checkout.Dir, s.home, at)
	if err != nil {
		return cmd, err
	}
	err = m.fill(s, at)
	s.readyFor = filling{}
	return cmd, err
}

// markBusy marks a slot as busy with a step.
func (s *treeSlot) markBusy(at Place) error {
	s.checkout.MarkDirty()
	return savePlace(s.busyFile(), at)
}

// forRecovery returns the part of a place that is needed to save a killed step's files as an attempt.
func (at Place) forRecovery() Place {
	return Place{Task: at.Task, Evidence: at.Evidence, Head: at.Head, Tree: at.Tree}
}

// savePlace writes that part to a file.
func savePlace(file string, at Place) error {
	data, err := json.Marshal(at.forRecovery())
	if err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o600)
}

func (m *Local) fill(s *treeSlot, at Place) error {
	place := filling{at.Branch, at.Head, at.Tree}
	if s.readyFor == place {
		return nil
	}
	s.readyFor = filling{}
	// A ref protects the slot's objects from git's garbage collection.
	ref := "refs/centaur/trees/" + filepath.Base(m.home) + "/" + filepath.Base(s.home)
	commit, err := m.repo.Keep(ref, at.Tree, at.Head, "The files of a private tree")
	if err != nil {
		return err
	}
	if err := s.checkout.Fill(at.Tree); err != nil {
		return err
	}
	head := git.Head{Branch: at.Branch, Commit: at.Head, NoHistory: at.NoTags, Refs: at.Refs}
	if s.kind == checkSlot { // a check sees the work as it will be once committed
		head.Commit = commit
	}
	if err := s.checkout.ResetGit(head); err != nil {
		return err
	}
	s.readyFor = place
	return nil
}
