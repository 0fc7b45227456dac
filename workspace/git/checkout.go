package git

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"centaur/workspace/sandbox"
)

// A Checkout is a private, reused working tree outside the repository. The engine fills and reads it
// with an index of its own and the real repository's config, so whatever runs there can change
// files and nothing else. It is not safe for concurrent use.
type Checkout struct {
	Dir string
	// Preserved are untracked files and folders (these with a closing slash) that are neither
	// snapshotted nor removed, such as what setup installs.
	Preserved []string

	repo  *Repo
	home  string
	tree  string // what the index holds, or "" if that is unknown
	clean bool   // the files are as the index says

	gitHead      string // the commit that ResetGit last checked out in the throw-away repository
	gitIndexSize int64  // the size of the index that it gave it

	modules []module
}

// Checkout returns the private checkout under the folder home, which only the caller may be using.
func (r *Repo) Checkout(home string) *Checkout {
	return &Checkout{Dir: filepath.Join(home, "tree", filepath.Base(r.Root)), repo: r, home: home}
}

func (c *Checkout) index() string { return filepath.Join(c.home, "index") }

// fullScanSettings overrides the settings under which git would not look at every file.
var fullScanSettings = []string{
	"-c", "core.fsmonitor=false", "-c", "core.ignoreStat=false", "-c", "core.trustctime=true", "-c", "core.checkStat=default",
	"-c", "core.sparseCheckout=false", "-c", "index.sparse=false", "-c", "core.splitIndex=false", "-c", "submodule.recurse=false",
	"-c", "core.safecrlf=false", "-c", "core.untrackedCache=true", "-c", "status.showUntrackedFiles=all", "-c", "index.skipHash=true",
}

func (c *Checkout) git(input string, args ...string) (string, error) {
	return run(c.command(args...), input)
}

func (c *Checkout) command(args ...string) *exec.Cmd {
	cmd := c.repo.Command(slices.Concat(fullScanSettings, c.modeSettings(), args)...)
	cmd.Dir = c.Dir
	cmd.Env = append(cmd.Env, "GIT_DIR="+c.repo.GitDir, "GIT_WORK_TREE="+c.Dir, "GIT_INDEX_FILE="+c.index())
	return cmd
}

// modeSettings has git see a chmod in a private checkout whose disk keeps modes, even if the person's disk does not.
func (c *Checkout) modeSettings() []string {
	info, err := os.Stat(filepath.Join(c.home, "tree"))
	if err != nil || info.Mode().Perm() != 0o700 || !strings.HasPrefix(c.Dir, c.home) {
		return nil
	}
	return []string{"-c", "core.fileMode=true"}
}

// clearStaleLock waits for a git process of a killed run to release the index, or else removes its lock.
func (c *Checkout) clearStaleLock() {
	lock := c.index() + ".lock"
	if c.tree == "" && !awaitGone(lock) {
		_ = os.Remove(lock)
	}
}

// MarkDirty notes that something has run in the checkout and may have changed it.
func (c *Checkout) MarkDirty() {
	c.clean = false
	for _, m := range c.modules {
		if m.checkout != nil {
			m.checkout.MarkDirty()
		}
	}
}

// Tree returns the id of the tree that was last filled in or snapshotted.
func (c *Checkout) Tree() string { return c.tree }

// Fill makes the files exactly those of tree, apart from ignored and preserved ones.
func (c *Checkout) Fill(tree string) error {
	c.clearStaleLock()
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	err := c.fill(tree)
	if err != nil { // a step may have broken the checkout
		err = c.refill(tree)
	}
	if err != nil {
		c.tree = ""
	}
	return err
}

// refill removes the checkout, with all that was installed in it, and fills it from nothing.
func (c *Checkout) refill(tree string) error {
	c.tree, c.clean, c.Preserved, c.modules = "", false, nil, nil
	if err := sandbox.RemoveAll(c.home); err != nil {
		return err
	}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	return c.fill(tree)
}

func (c *Checkout) fill(tree string) error {
	gone, err := c.findModules(tree)
	if err != nil {
		return err
	}
	for _, name := range gone {
		if err := sandbox.RemoveAll(filepath.Join(c.Dir, name)); err != nil {
			return err
		}
	}
	if err := c.fillOwn(tree); err != nil {
		return err
	}
	return c.fillModules()
}

// fillOwn is fill without the submodules.
func (c *Checkout) fillOwn(tree string) (err error) {
	var edited []string
	if !c.clean && c.tree != "" {
		if edited, err = c.sweepOwn(); err != nil {
			return err
		}
	}
	if c.tree == tree && edited == nil {
		return nil
	}
	changes, known := c.changesTo(tree)
	if !known || edited != nil || c.applyChanges(tree, changes) != nil {
		if _, err := c.git("", "read-tree", "--reset", "-u", tree); err != nil { // this looks at every file
			return err
		}
	}
	written := append(edited, Paths(changes)...)
	if slices.ContainsFunc(written, func(name string) bool { return path.Base(name) == ".gitattributes" }) {
		// A fresh clone would convert every file by the new attributes. Without an index, git writes them all.
		if err := os.Remove(c.index()); err != nil {
			return err
		}
		if _, err := c.git("", "read-tree", "--reset", "-u", tree); err != nil {
			return err
		}
	}
	c.tree, c.clean = tree, true
	if !known || slices.ContainsFunc(written, isIgnoreFile) {
		_, err = c.sweepOwn()
	}
	return err
}

// changesTo returns how a tree differs from what the index holds, and whether that is known.
func (c *Checkout) changesTo(tree string) (changes []Change, known bool) {
	if c.tree == "" {
		return nil, false
	}
	changes, err := c.repo.Diff(c.tree, tree)
	return changes, err == nil
}

// maxRestoredPaths is the number of paths past which git is faster at reading the whole tree.
const maxRestoredPaths = 100

// applyChanges brings a clean checkout to a tree that differs from it by some changes, and writes only those.
// With few changes, git also reads only their folders: for 11,000 files, that takes a quarter of the time.
func (c *Checkout) applyChanges(tree string, changes []Change) error {
	if len(changes) > maxRestoredPaths || slices.ContainsFunc(changes, func(c Change) bool { return c.Old.Mode == Gitlink || c.New.Mode == Gitlink }) {
		_, err := c.git("", "read-tree", "-m", "-u", tree)
		return err
	}
	var removed, written []string
	for _, change := range changes {
		if change.New.Exists() {
			written = append(written, change.Path)
		} else {
			removed = append(removed, change.Path)
		}
	}
	// Removals come first: a new file may take the place of a folder, or of a name that differs only in case.
	for _, paths := range [][]string{removed, written} {
		if paths == nil {
			continue
		}
		if _, err := c.git(terminated(paths), "restore", "--source="+tree, "--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
			return err
		}
	}
	return nil
}

func isIgnoreFile(name string) bool { return path.Base(name) == ".gitignore" }

// Sweep removes untracked files, and returns the tracked ones that differ from the tree.
func (c *Checkout) Sweep() ([]string, error) { return c.collect((*Checkout).sweepOwn) }

// sweepOwn is Sweep without the submodules.
func (c *Checkout) sweepOwn() (changed []string, err error) {
	c.clean = false
	if err := c.removeCaseRenames(); err != nil {
		return nil, err
	}
	for {
		found, err := c.scan()
		if err != nil {
			return nil, err
		}
		for _, name := range found.untracked {
			if isFolderPath(name) {
				err = os.RemoveAll(filepath.Join(c.Dir, name))
			} else {
				err = removeFile(c.Dir, name)
			}
			if err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(found.untracked, isIgnoreFile) { // one may have hidden more files
			c.clean = found.changed == nil
			return found.changed, nil
		}
	}
}

func isFolderPath(name string) bool { return strings.HasSuffix(name, "/") }

// A scanResult says how the files differ from the index, apart from the preserved ones.
// A nested repository, and a folder that git ignores, is one path with a closing slash.
type scanResult struct{ changed, untracked, ignored []string }

// listIgnored is the option of scan that fills scanResult.ignored. Git then reads every folder, which is slower.
const listIgnored = "--ignored=matching"

// scan compares the files with the index.
func (c *Checkout) scan(options ...string) (found scanResult, err error) {
	lines, err := c.repo.status(c.git, c.Dir, append([]string{"status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty"}, options...)...)
	if err != nil {
		return found, err
	}
	preserved := slices.Sorted(slices.Values(c.Preserved))
	for _, line := range lines {
		switch state, name := line[1], line[3:]; {
		case state == ' ':
		case state != '?' && state != '!':
			found.changed = append(found.changed, name)
		case within(preserved, name):
		case state == '?':
			found.untracked = append(found.untracked, name)
		default:
			found.ignored = append(found.ignored, name)
		}
	}
	return found, nil
}

// within reports whether a sorted list holds a path, or a folder above it.
func within(sorted []string, name string) bool {
	for ; name != ""; name, _ = path.Split(strings.TrimSuffix(name, "/")) {
		if _, found := slices.BinarySearch(sorted, name); found {
			return true
		}
	}
	return false
}

// PreserveUntracked adds every file that is now untracked or ignored to those preserved.
// Only a folder that git ignores is preserved whole: a later file in any other folder may be somebody's work.
func (c *Checkout) PreserveUntracked() error {
	names, err := c.collect((*Checkout).unpreserved)
	c.Preserved = append(c.Preserved, names...)
	return err
}

// unpreserved returns the untracked and ignored paths that are not preserved yet, without the submodules.
func (c *Checkout) unpreserved() ([]string, error) {
	found, err := c.scan(listIgnored)
	return append(found.untracked, found.ignored...), err
}

// Untracked returns all that the tree does not hold, whether it is ignored, preserved or an empty folder.
// A folder with no tracked file in it is one path.
func (c *Checkout) Untracked() ([]string, error) { return c.collect((*Checkout).untrackedOwn) }

// untrackedOwn is Untracked without the filled submodules.
func (c *Checkout) untrackedOwn() ([]string, error) {
	out, err := c.git("", "ls-files", "-z", "--others", "--directory")
	if err != nil {
		return nil, err
	}
	names := fields(out)
	for _, m := range c.modules {
		if m.checkout == nil && c.isFolder(m.path) {
			entries, _ := os.ReadDir(filepath.Join(c.Dir, m.path)) // git has just read it
			for _, entry := range entries {
				names = append(names, m.path+"/"+entry.Name())
			}
		}
	}
	return names, nil
}
