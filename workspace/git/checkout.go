package git

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Checkout is a private, reused working tree outside the repository. The engine fills and reads it
// with an index of its own and the real repository's config, so whatever runs there can change
// files and nothing else. It is not safe for concurrent use.
type Checkout struct {
	Dir string
	// Spared are untracked files and folders (these with a closing slash) that are neither
	// snapshotted nor removed, such as what setup installs.
	Spared []string

	repo  *Repo
	home  string
	tree  string // what the index holds, or "" if that is unknown
	clean bool   // the files are as the index says

	lent      string // the commit that ResetGit last checked out in the throw-away repository
	lentIndex int64  // the size of the index that it gave it

	modules []module
}

// Checkout returns the private checkout under the folder home, which only the caller may be using.
func (r *Repo) Checkout(home string) *Checkout {
	return &Checkout{Dir: filepath.Join(home, "tree", filepath.Base(r.Root)), repo: r, home: home}
}

func (c *Checkout) index() string { return filepath.Join(c.home, "index") }

// distrusted overrides the settings under which git would not look at every file.
var distrusted = []string{
	"-c", "core.fsmonitor=false", "-c", "core.ignoreStat=false", "-c", "core.trustctime=true", "-c", "core.checkStat=default",
	"-c", "core.sparseCheckout=false", "-c", "index.sparse=false", "-c", "core.splitIndex=false", "-c", "submodule.recurse=false",
	"-c", "core.safecrlf=false", "-c", "core.untrackedCache=true", "-c", "status.showUntrackedFiles=all", "-c", "index.skipHash=true",
}

func (c *Checkout) git(input string, args ...string) (string, error) {
	return run(c.command(args...), input)
}

func (c *Checkout) command(args ...string) *exec.Cmd {
	cmd := c.repo.Command(slices.Concat(distrusted, c.modeSettings(), args)...)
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

// unlock waits for a git that a killed run left at work on the index, or else removes its lock.
func (c *Checkout) unlock() {
	if lock := c.index() + ".lock"; c.tree == "" && !awaitGone(lock) {
		_ = os.Remove(lock)
	}
}

// Touch notes that something has run in the checkout and may have changed it.
func (c *Checkout) Touch() {
	c.clean = false
	for _, m := range c.modules {
		if m.Checkout != nil {
			m.Touch()
		}
	}
}

// Tree returns the id of the tree that was last filled in or snapshotted.
func (c *Checkout) Tree() string { return c.tree }

// Fill makes the files exactly those of tree, apart from ignored and spared ones.
func (c *Checkout) Fill(tree string) error {
	c.unlock()
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	err := c.fill(tree)
	if err != nil { // whatever ran here broke it
		if err = errors.Join(c.wipe(), os.MkdirAll(c.Dir, 0o700)); err == nil {
			err = c.fill(tree)
		}
	}
	if err != nil {
		c.tree = ""
	}
	return err
}

func (c *Checkout) fill(tree string) error {
	gone, err := c.findModules(tree)
	if err != nil {
		return err
	}
	for _, name := range gone {
		if err := RemoveAll(filepath.Join(c.Dir, name)); err != nil {
			return err
		}
	}
	if err := c.fillOwn(tree); err != nil {
		return err
	}
	return c.fillModules()
}

// fillOwn is fill without the submodules.
func (c *Checkout) fillOwn(tree string) error {
	var changed []string
	if !c.clean && c.tree != "" {
		var err error
		if changed, err = c.sweepOwn(); err != nil {
			return err
		}
	}
	if c.tree == tree && changed == nil {
		return nil
	}
	// A merge writes only what differs between the trees; a reset looks at every file.
	merged := false
	if c.tree != "" && changed == nil {
		_, err := c.git("", "read-tree", "-m", "-u", tree)
		merged = err == nil
	}
	if !merged {
		if _, err := c.git("", "read-tree", "--reset", "-u", tree); err != nil {
			return err
		}
	}
	unknown := c.tree == ""
	if !unknown {
		moved, err := c.repo.Diff(c.tree, tree)
		unknown, changed = err != nil, append(changed, Paths(moved)...)
	}
	if slices.ContainsFunc(changed, func(name string) bool { return path.Base(name) == ".gitattributes" }) {
		// A fresh clone would convert every file by the new attributes. Without an index, git writes them all.
		if err := os.Remove(c.index()); err != nil {
			return err
		}
		if _, err := c.git("", "read-tree", "--reset", "-u", tree); err != nil {
			return err
		}
	}
	c.tree, c.clean = tree, true
	if unknown || slices.ContainsFunc(changed, isIgnoreFile) {
		if _, err := c.sweepOwn(); err != nil {
			return err
		}
	}
	return nil
}

func isIgnoreFile(name string) bool { return path.Base(name) == ".gitignore" }

// Sweep removes untracked files, and returns the tracked ones that differ from the tree.
func (c *Checkout) Sweep() ([]string, error) {
	changed, err := c.sweepOwn()
	if err != nil {
		return nil, err
	}
	for _, m := range c.filledModules() {
		inner, err := m.Sweep()
		if err != nil {
			return nil, err
		}
		changed = append(changed, m.outer(inner)...)
	}
	return changed, nil
}

// sweepOwn is Sweep without the submodules.
func (c *Checkout) sweepOwn() (changed []string, err error) {
	for {
		changed, untracked, err := c.scan()
		for _, name := range untracked {
			if strings.HasSuffix(name, "/") {
				err = errors.Join(err, os.RemoveAll(filepath.Join(c.Dir, name)))
			} else {
				err = errors.Join(err, removeFile(c.Dir, name))
			}
		}
		if err != nil || !slices.ContainsFunc(untracked, isIgnoreFile) { // which may have hidden more
			c.clean = err == nil && changed == nil
			return changed, err
		}
	}
}

// scan compares the files with the index. A nested repository is one untracked path with a closing slash.
func (c *Checkout) scan(options ...string) (changed, untracked []string, err error) {
	lines, err := c.repo.status(c.git, c.Dir, append([]string{"status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty"}, options...)...)
	spared := slices.Sorted(slices.Values(c.Spared))
	for _, line := range lines {
		switch name := line[3:]; line[1] {
		case ' ':
		case '?', '!':
			if !within(spared, name) {
				untracked = append(untracked, name)
			}
		default:
			changed = append(changed, name)
		}
	}
	return changed, untracked, err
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

// Spare adds every file that is now untracked or ignored to those spared.
// Only a folder that git ignores is spared whole: what comes into another may be somebody's work.
func (c *Checkout) Spare() error {
	_, untracked, err := c.scan("--ignored=matching")
	if err != nil {
		return err
	}
	c.Spared = append(c.Spared, untracked...)
	for _, m := range c.filledModules() {
		known := len(m.Spared)
		if err := m.Spare(); err != nil {
			return err
		}
		c.Spared = append(c.Spared, m.outer(m.Spared[known:])...)
	}
	return nil
}

// Untracked returns all that the tree does not hold, whether it is ignored, spared or an empty folder.
// A folder with no tracked file in it is one path.
func (c *Checkout) Untracked() ([]string, error) {
	out, err := c.git("", "ls-files", "-z", "--others", "--directory")
	if err != nil {
		return nil, err
	}
	names := fields(out)
	for _, m := range c.modules {
		if m.Checkout == nil && c.isFolder(m.path) {
			entries, _ := os.ReadDir(filepath.Join(c.Dir, m.path)) // git has just read it
			for _, entry := range entries {
				names = append(names, m.path+"/"+entry.Name())
			}
		}
	}
	for _, m := range c.filledModules() {
		inner, err := m.Untracked()
		if err != nil {
			return nil, err
		}
		names = append(names, m.outer(inner)...)
	}
	return names, nil
}

// Snapshot stores the files as they are and returns their tree. Ignored files stay out unless forced names them,
// or the throw-away index has them. A repository that was made in a subfolder is dissolved, so that its files are judged.
func (c *Checkout) Snapshot(forced ...string) (string, error) {
	c.unlock()
	added, err := c.followIndex()
	if err != nil {
		return "", err
	}
	forced = slices.Concat(forced, added)
	changed, untracked, err := c.scan()
	nested := slices.IndexFunc(untracked, func(name string) bool { return strings.HasSuffix(name, "/") })
	if err == nil && nested >= 0 {
		if err := c.dissolve(untracked[nested]); err != nil {
			return "", err
		}
		return c.Snapshot(forced...)
	}
	forced = slices.DeleteFunc(slices.Clone(forced), c.isFolder)
	if paths := slices.Concat(changed, untracked, forced); err == nil && len(paths) > 0 {
		c.tree = ""
		if _, err = c.git(terminated(paths), "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
			err = c.stageInOrder(paths)
		}
		if err == nil {
			c.tree, err = c.git("", "write-tree")
		}
	}
	c.clean = err == nil
	return c.tree, err
}

// dissolve turns a repository in a subfolder into plain files.
func (c *Checkout) dissolve(folder string) error {
	gitDir := filepath.Join(c.Dir, folder, ".git")
	if _, err := os.Lstat(gitDir); err != nil {
		return err
	}
	if err := os.RemoveAll(gitDir); err != nil {
		return err
	}
	// The folder above has not changed, so git's cache of untracked files would go on listing a repository there.
	_, err := c.git("", "update-index", "--no-untracked-cache")
	return err
}

// stageInOrder brings paths of the index up to date. What is gone leaves it first: a link may have taken the place of its folder.
func (c *Checkout) stageInOrder(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	gone, err := c.git("", "diff-files", "--name-only", "--diff-filter=D", "--ignore-submodules=all", "-z")
	if err != nil {
		return err
	}
	if gone != "" {
		if _, err := c.git(gone, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
			return err
		}
	}
	removed := slices.Sorted(slices.Values(fields(gone)))
	present := slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		_, isGone := slices.BinarySearch(removed, name)
		return isGone || strings.HasSuffix(name, "/")
	})
	if len(present) == 0 {
		return nil
	}
	_, err = c.git(terminated(present), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	return err
}

// Ignored returns the ignored files that are not spared. A folder that git ignores is one path with a closing slash.
func (c *Checkout) Ignored() ([]string, error) {
	_, ignored, err := c.scan("--ignored=matching")
	return ignored, err
}

// wipe removes the checkout, with all that was installed in it.
func (c *Checkout) wipe() error {
	c.tree, c.clean, c.Spared, c.modules = "", false, nil, nil
	return RemoveAll(c.home)
}

// RemoveAll removes a folder of checkouts, whatever the tools that ran there have left.
func RemoveAll(dir string) error {
	_ = filepath.WalkDir(dir, func(name string, d fs.DirEntry, _ error) error {
		if d != nil && d.IsDir() {
			_ = os.Chmod(name, 0o700) // tools leave read-only folders
		}
		return nil
	})
	return os.RemoveAll(dir)
}
