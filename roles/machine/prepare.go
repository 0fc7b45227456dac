package machine

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"centaur/contract"
	"centaur/workspace"
	"centaur/workspace/proc"
)

// prepare makes a seat hold a place's files, set up and ready, and marks it busy.
// failed is the setup command that did not pass, if there is one.
func (m *Local) prepare(ctx context.Context, s *seat, at Place) (cmd proc.Cmd, failed *contract.Result, err error) {
	if cmd, err = m.command(s.Dir, s.home, at); err != nil {
		return cmd, nil, err
	}
	err = m.fill(s, at)
	if s.filled = [3]string{}; err != nil {
		return cmd, nil, err
	}
	if s.kind == checkSeat && s.checked != at.Tree { // no check passes by what was built from other files
		if err := s.Clear(); err != nil {
			return cmd, nil, err
		}
		s.checked = at.Tree
	}
	if err := m.include(s); err != nil {
		return cmd, nil, err
	}
	if m.needsSetup(s, at) {
		// Whatever setup leaves is no attempt, so until it is over the mark names no evidence.
		if err := savePlace(s.busyFile(), Place{}); err != nil {
			return cmd, nil, err
		}
		if failed, err = m.setUp(ctx, s, at, cmd); err != nil {
			return cmd, nil, err
		}
	}
	s.Touch()
	return cmd, failed, savePlace(s.busyFile(), at)
}

// savePlace writes down what it takes to keep a step's files as an attempt.
func savePlace(file string, at Place) error {
	data, err := json.Marshal(Place{Task: at.Task, Evidence: at.Evidence, Head: at.Head, Tree: at.Tree})
	if err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o600)
}

func (m *Local) fill(s *seat, at Place) error {
	place := [3]string{at.Branch, at.Head, at.Tree}
	if s.filled == place {
		return nil
	}
	s.filled = [3]string{}
	// A ref holds on to what the seat needs, should git collect garbage meanwhile.
	held, err := m.repo.Keep(at.Tree, at.Head, "The files of a private tree")
	if err != nil {
		return err
	}
	if err := m.repo.SetRef("refs/centaur/trees/"+filepath.Base(m.home)+"/"+filepath.Base(s.home), held); err != nil {
		return err
	}
	if err := s.Fill(at.Tree); err != nil {
		return err
	}
	loan, err := m.loan()
	if err != nil {
		return err
	}
	if at.NoTags {
		loan = loan.WithoutHistory()
	}
	head := at.Head
	if s.kind == checkSeat { // a check sees the work as it will be once committed
		head = held
	}
	if err = s.Lend(loan, at.Branch, head); err == nil {
		s.filled = place
	}
	return err
}

// include copies in the ignored files that .worktreeinclude names. No link in the tree can lead it outside.
func (m *Local) include(s *seat) error {
	names, err := m.included()
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(s.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	err = root.MkdirAll(path.Clean(m.repo.Prefix), 0o777)
	for _, name := range names {
		source := filepath.Join(m.repo.Root, name)
		info, absent := os.Stat(source)
		if inside, _ := m.repo.Within(name); absent != nil || !info.Mode().IsRegular() || workspace.IsControl(inside) {
			continue
		}
		if !slices.Contains(s.Spared, name) {
			s.Spared = append(s.Spared, name)
		}
		if copied, absent := root.Lstat(name); absent == nil && copied.Size() == info.Size() && copied.ModTime().Equal(info.ModTime()) {
			continue
		}
		data, readErr := os.ReadFile(source)
		err = errors.Join(err, readErr, root.RemoveAll(name), root.MkdirAll(path.Dir(name), 0o777),
			root.WriteFile(name, data, info.Mode().Perm()), root.Chtimes(name, info.ModTime(), info.ModTime()))
	}
	return err
}
