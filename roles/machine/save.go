package machine

import (
	"fmt"
	"os"
	"slices"
	"time"

	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/glob"
)

// AttemptRefs is the prefix of the refs that keep attempts.
const AttemptRefs = "refs/centaur/attempts/"

// AttemptRef names the commit that keeps what a call wrote. Its parent is what the call started from.
func AttemptRef(task, evidence string) string { return AttemptRefs + task + "/" + evidence }

// KeepAttempt puts the files that a call left under its AttemptRef, unless they are those that the place had.
func KeepAttempt(repo *git.Repo, at Place, tree string) error {
	if tree == at.Tree {
		return nil
	}
	_, err := repo.Keep(AttemptRef(at.Task, at.Evidence), tree, at.Head, "Attempt "+at.Evidence)
	return err
}

// A Stray is work of a call that cannot be part of the task's diff.
type Stray struct {
	Why   string   `json:"why"`             // completes a sentence that starts with its paths
	Paths []string `json:"paths,omitempty"` // none if the call has replaced this work with other
	Tree  string   `json:"tree"`            // files that include it, kept under StrayRef
}

// StrayRefs is the prefix of the refs that keep stray work.
const StrayRefs = "refs/centaur/strays/"

// StrayRef names the commit that keeps the stray at an index of a call's.
func StrayRef(at Place, index int) string {
	return fmt.Sprintf("%s%s/%s-%d", StrayRefs, at.Task, at.Evidence, index+1)
}

// KeepStrays puts each stray of a call under its StrayRef.
func KeepStrays(repo *git.Repo, at Place, strays []Stray) error {
	for i, stray := range strays {
		if _, err := repo.Keep(StrayRef(at, i), stray.Tree, at.Head, "Work of "+at.Evidence+" that could not land"); err != nil {
			return err
		}
	}
	return nil
}

const (
	inSubmodule = "cannot land from inside a submodule: change it in its own repository"
	isIgnored   = "cannot land while git ignores it: change .gitignore, or remove the file if it is only output"
)

// fileClockTick is the longest that two writes can lie apart and still get the same time.
const fileClockTick = 10 * time.Millisecond

// modified returns when a file was last written, or the zero time if there is none.
func modified(file string) time.Time {
	info, err := os.Lstat(file)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// saveWork snapshots a slot after a call that began at since, and keeps under refs the files and any stray work.
func (m *Local) saveWork(s *treeSlot, at Place, scope []string, since time.Time) (tree string, strays []Stray, err error) {
	side, err := s.checkout.SideWork(at.Head)
	if err != nil {
		return "", nil, err
	}
	written := writtenFiles{repo: m.repo, dir: s.checkout.Dir, scope: scope, since: since}
	forced, err := m.forcedPaths(written, at.Tree, s.checkout.Preserved)
	if err != nil {
		return "", nil, err
	}
	var ignored []string
	if written.scopeIsWider() {
		tree, ignored, err = s.checkout.SnapshotAndListIgnored(forced...)
	} else {
		tree, err = s.checkout.Snapshot(forced...)
	}
	if err != nil {
		return "", nil, err
	}
	tree, edited, err := s.checkout.ModuleEdits(at.Tree, tree, func(name string) bool { return len(scope) > 0 && written.inScope(name) && written.has(name) })
	if err != nil {
		return "", nil, err
	}
	if strays, err = written.strays(at.Tree, tree, edited, ignored); err != nil {
		return "", nil, err
	}
	for _, work := range side {
		stray, err := m.sideStray(work, tree)
		if err != nil {
			return "", nil, err
		}
		strays = append(strays, stray)
	}
	if err := KeepAttempt(m.repo, at, tree); err != nil {
		return "", nil, err
	}
	if err := KeepStrays(m.repo, at, strays); err != nil {
		return "", nil, err
	}
	return tree, strays, m.invalidateSetup(s, tree)
}

// forcedPaths returns the paths that a snapshot takes even if they are ignored or preserved. Those are Centaur's documents,
// and of the files that the scope names: an ignored source file, and one from setup that is not ignored, such as a first lockfile.
func (m *Local) forcedPaths(written writtenFiles, tree string, preserved []string) (forced []string, err error) {
	for _, name := range workspace.Documents {
		forced = append(forced, m.repo.Prefix+name)
	}
	var fromSetup []string
	for _, name := range written.named() {
		switch {
		case written.inModule(tree, name):
		case slices.Contains(preserved, name):
			fromSetup = append(fromSetup, name)
		case !isPreserved(preserved, name) && isSource(name) && written.has(name):
			forced = append(forced, name)
		}
	}
	ignored, err := m.repo.Worktree().Ignored(fromSetup...)
	if err != nil {
		return nil, err
	}
	return append(forced, slices.DeleteFunc(fromSetup, func(name string) bool { return slices.Contains(ignored, name) })...), nil
}

// sideStray names the paths at which side work is missing from the tree that a call left.
// Where the two conflict, the call has done that work again in another way.
func (m *Local) sideStray(work git.SideWork, left string) (Stray, error) {
	stray := Stray{Why: "was left in " + work.Where + ", and only the files of the working tree land", Tree: work.Tree}
	merged, conflicts, err := m.repo.Merge(work.Base, left, work.Tree)
	if err != nil {
		return stray, err
	}
	missing, err := m.repo.Diff(left, merged)
	for _, c := range missing {
		if name, _ := m.repo.Within(c.Path); !workspace.IsControl(name) && !slices.Contains(conflicts, c.Path) {
			stray.Paths = append(stray.Paths, c.Path)
		}
	}
	return stray, err
}

func isPreserved(preserved []string, name string) bool {
	return slices.ContainsFunc(preserved, func(entry string) bool {
		return entry == name || entry[len(entry)-1] == '/' && glob.Match(entry, name)
	})
}
