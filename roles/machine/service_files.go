package machine

import (
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"centaur/roles/trees"
	"centaur/workspace"
	"centaur/workspace/glob"
	"centaur/workspace/sandbox"
)

// serviceFiles tells the files of a tree's services from a step's work. They are the files and whole folders that
// appear while the services start, and the new files that change while they stop.
type serviceFiles struct {
	Before  inventory // what was there before they started
	Started bool
	Made    []string // once they have started; folders have a closing slash
	Used    []string // the topmost untracked paths in which they have changed a file, such as a database that setup has made
}

// rootOf returns the top of a slot's tree.
func (m *Local) rootOf(s *treeSlot) string {
	if s.checkout == nil {
		return m.repo.Root
	}
	return s.checkout.Dir
}

// untrackedIn is takeInventory, also for the workspace itself, where it leaves out the control files.
func (m *Local) untrackedIn(s *treeSlot) (inventory, error) {
	if s.checkout != nil {
		return s.takeInventory()
	}
	tops, err := m.untrackedInWorkspace()
	return inventoryOf(m.repo.Root, tops), err
}

// untrackedInWorkspace returns the topmost untracked paths of the person's working tree, without the control files.
func (m *Local) untrackedInWorkspace() ([]string, error) {
	tops, err := m.repo.Worktree().Untracked()
	return slices.DeleteFunc(tops, func(name string) bool { return trees.IsControl(m.repo, strings.TrimSuffix(name, "/")) }), err
}

// newSince returns the topmost paths that an earlier inventory lacks. Folders have a closing slash.
func (now inventory) newSince(before inventory) (names []string) {
	isNew := func(name string) bool {
		_, existed := before[name]
		_, exists := now[name]
		return exists && !existed
	}
	for _, name := range now.names() {
		switch {
		case !isNew(name) || isNew(path.Dir(name)):
		case now[name].Mode.IsDir():
			names = append(names, name+"/")
		default:
			names = append(names, name)
		}
	}
	return names
}

// changedSince returns the topmost paths in which a file differs from an earlier inventory. Folders have a closing slash.
func (now inventory) changedSince(before inventory) (names []string) {
	for name, was := range before {
		if _, exists := now[name]; !exists || was.Mode.IsDir() || now.unchanged(name, before) {
			continue
		}
		top := name
		for dir := path.Dir(name); before[dir].Mode.IsDir(); dir = path.Dir(dir) {
			top = dir + "/"
		}
		if !slices.Contains(names, top) {
			names = append(names, top)
		}
	}
	return names
}

// preserveServiceFiles notes what a slot's services have made while they started, so that it stays while they run.
// What they have changed of the tracked files in a private tree is put back.
func (m *Local) preserveServiceFiles(s *treeSlot, at Place) error {
	now, err := m.untrackedIn(s)
	if err != nil {
		return err
	}
	record := &s.services.record
	files := &record.Files
	files.Started, files.Made, files.Used = true, now.newSince(files.Before), now.changedSince(files.Before)
	if err := saveRecord(m.servicesFile(s), record); err != nil || s.checkout == nil {
		return err
	}
	s.checkout.Preserved = slices.Concat(s.checkout.Preserved, files.Made)
	for _, name := range files.Used {
		if !slices.Contains(s.checkout.Preserved, name) {
			s.checkout.Preserved = append(s.checkout.Preserved, name)
		}
	}
	s.checkout.MarkDirty()
	defer s.checkout.MarkDirty() // a step is about to run
	return s.checkout.Fill(at.Tree)
}

// removeServiceFiles calls stop, and then removes the services' files from a tree.
// A path stays if a scope names it or something in it, since the call was to write there.
func (m *Local) removeServiceFiles(s *treeSlot, files serviceFiles, scope []string, stop func()) error {
	running, err := m.untrackedIn(s)
	stop()
	if err != nil {
		return err
	}
	stopped, err := m.untrackedIn(s)
	if err != nil {
		return err
	}
	if s.checkout != nil {
		s.checkout.Preserved = slices.DeleteFunc(slices.Clone(s.checkout.Preserved), func(name string) bool { return slices.Contains(files.Made, name) })
	}
	names := slices.Clone(files.Made)
	if !files.Started && files.Before != nil {
		names = stopped.newSince(files.Before)
	}
	maps.DeleteFunc(stopped, func(name string, is stamp) bool {
		_, existed := files.Before[name]
		return existed || is.Mode.IsDir() || stopped.unchanged(name, running)
	})
	for _, name := range append(names, stopped.names()...) {
		name = strings.TrimSuffix(name, "/")
		if inside, _ := m.repo.Within(name); !leadsInto(scope, inside) && !isPreserved(files.Used, name) {
			if err := m.discard(s, name); err != nil {
				return err
			}
		}
	}
	if s.checkout != nil { // an agent's tree keeps what they have used, and a check's goes back to its baseline
		return nil
	}
	for _, name := range files.Used { // calls and checks share the workspace, so setup must make it again
		if slices.ContainsFunc(s.setup.Preserved, func(made string) bool {
			return made == name || strings.HasPrefix(made, name) && strings.HasSuffix(name, "/")
		}) {
			if err := m.discard(s, strings.TrimSuffix(name, "/")); err != nil {
				return err
			}
		}
	}
	return nil
}

// leadsInto reports whether a scope spells out a path, or one below it.
func leadsInto(scope []string, name string) bool {
	return slices.ContainsFunc(scope, func(pattern string) bool { return strings.HasPrefix(glob.Clean(pattern)+"/", name+"/") })
}

// discard removes an untracked path from a tree, by no link that a step may have put on the way.
// In the workspace itself it may be a person's, so there it is moved aside, in the place of the last of its name.
func (m *Local) discard(s *treeSlot, name string) error {
	root, err := os.OpenRoot(m.rootOf(s))
	if err != nil {
		return err
	}
	defer root.Close()
	if _, err := root.Lstat(name); err != nil {
		return nil
	}
	if s.checkout != nil {
		return root.RemoveAll(name)
	}
	aside := m.w.Path(workspace.ControlDir, "tmp", "services", name)
	if err := errors.Join(sandbox.RemoveAll(aside), os.MkdirAll(filepath.Dir(aside), 0o777)); err != nil {
		return err
	}
	return os.Rename(filepath.Join(m.repo.Root, name), aside)
}
