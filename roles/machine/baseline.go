package machine

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"centaur/contract"
	"centaur/workspace/checksum"
	"centaur/workspace/proc"
	"centaur/workspace/sandbox"
)

// A baseline is what a slot for checks held besides the tracked files, once it was set up and before any check.
type baseline struct {
	Recipe string // a hash of the setup commands and the names of the included files
	Files  inventory
	// Volatile are the paths that checks have been seen to change. Copies of these are kept, so
	// that a tool which rewrites one at every run does not make setup run every time.
	Volatile map[string]bool
}

func (s *treeSlot) baselineFile() string { return filepath.Join(s.home, "baseline") }

func (s *treeSlot) copies() string { return filepath.Join(s.home, "copies") }

// clean takes a slot back to its baseline. If that is out of date or cannot be restored, it sets the slot up from nothing.
// failed is the setup command that did not pass, if there is one.
func (m *Local) clean(ctx context.Context, s *treeSlot, at Place, cmd proc.Cmd) (failed *contract.Result, err error) {
	if err := m.stopServices(s, nil); err != nil {
		return nil, err
	}
	if s.baseline == nil {
		saved := loadRecord[baseline](s.baselineFile())
		s.baseline = &saved
	}
	included, err := m.included()
	if err != nil {
		return nil, err
	}
	now, err := s.takeInventory()
	if err != nil {
		return nil, err
	}
	cached, err := m.usableCaches(s, at, now)
	if err != nil {
		return nil, err
	}
	recipe := checksum.Of(slices.Concat(at.Config.Setup, []string{""}, included)...)
	if s.baseline.Recipe == recipe && !m.needsSetup(s, at) {
		if restored, err := m.restore(s, now, cached, included); restored || err != nil {
			return nil, err
		}
		if now, err = s.takeInventory(); err != nil {
			return nil, err
		}
	}
	s.baseline.Recipe = ""
	s.checkout.Preserved = nil
	if err := os.RemoveAll(s.baselineFile()); err != nil {
		return nil, err
	}
	if err := now.prune(s.checkout.Dir, cached); err != nil {
		return nil, err
	}
	if _, err := m.include(s); err != nil {
		return nil, err
	}
	if len(at.Config.Setup) > 0 {
		if failed, err := m.setUp(ctx, s, at, cmd); failed != nil || err != nil {
			return failed, err
		}
	}
	if err := s.copyVolatile(); err != nil {
		return nil, err
	}
	return nil, s.saveBaseline(recipe)
}

// restore removes what checks have added and puts back what they have changed. It reports false if a copy was missing.
func (m *Local) restore(s *treeSlot, now inventory, cached func(string) bool, included []string) (bool, error) {
	base := s.baseline
	if err := now.prune(s.checkout.Dir, func(name string) bool { return now.unchanged(name, base.Files) || cached(name) }); err != nil {
		return false, err
	}
	altered := inventory{}
	for name, was := range base.Files {
		if now.unchanged(name, base.Files) {
			continue
		}
		if _, listed := now[name]; !listed {
			if _, err := os.Lstat(filepath.Join(s.checkout.Dir, name)); err == nil { // git tracks it by now
				continue
			}
		}
		if _, isIncluded := slices.BinarySearch(included, name); !isIncluded {
			altered[name] = was
		}
	}
	if err := s.putBack(altered); err != nil {
		if base.Volatile == nil {
			base.Volatile = map[string]bool{}
		}
		for name := range altered {
			base.Volatile[name] = true
		}
		return false, nil
	}
	wrote, err := m.include(s)
	if err != nil {
		return false, err
	}
	if wrote || len(altered) > 0 {
		return true, s.saveBaseline(base.Recipe)
	}
	return true, nil
}

// putBack restores paths of the baseline from their copies, and fails if one has none.
func (s *treeSlot) putBack(altered inventory) error {
	root, err := os.OpenRoot(s.checkout.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range altered.names() {
		if mode := altered[name].Mode; mode.IsDir() {
			if err := root.MkdirAll(name, 0o700); err != nil {
				return err
			}
			if err := root.Chmod(name, mode.Perm()); err != nil {
				return err
			}
		} else if err := copyPath(root, name, filepath.Join(s.copies(), name)); err != nil {
			return err
		}
	}
	return nil
}

// copyVolatile replaces the copies with those of what setup has just made.
func (s *treeSlot) copyVolatile() error {
	if err := sandbox.RemoveAll(s.copies()); err != nil || len(s.baseline.Volatile) == 0 {
		return err
	}
	if err := os.Mkdir(s.copies(), 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(s.copies())
	if err != nil {
		return err
	}
	defer root.Close()
	for name := range s.baseline.Volatile {
		source := filepath.Join(s.checkout.Dir, name)
		if info, err := os.Lstat(source); err != nil || !info.Mode().IsRegular() && info.Mode().Type() != fs.ModeSymlink {
			continue
		}
		if err := copyPath(root, name, source); err != nil {
			return err
		}
	}
	return nil
}

// copyPath copies a file or a link into root.
func copyPath(root *os.Root, name, source string) error {
	target, err := os.Readlink(source)
	if err == nil {
		_, err = placeLink(root, name, target)
	} else {
		_, err = placeFile(root, name, source)
	}
	return err
}

// saveBaseline makes what the slot holds now its baseline.
func (s *treeSlot) saveBaseline(recipe string) error {
	now, err := s.takeInventory()
	if err != nil {
		return err
	}
	files := maps.Clone(now)
	maps.DeleteFunc(files, func(name string, _ stamp) bool { return now.cacheEntry(name) != "" })
	s.baseline.Recipe, s.baseline.Files = recipe, files
	return saveRecord(s.baselineFile(), s.baseline)
}
