package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"centaur/workspace/sandbox"
)

// A Head says what the throw-away repository of a checkout has checked out.
type Head struct {
	Branch    string // "" for a detached HEAD
	Commit    string
	NoHistory bool   // no other ref may lead to earlier commits
	Refs      string // from RefsWithin, in the place of the repository's own
}

// ResetGit gives the checkout, and each submodule in it, a fresh throw-away .git that reads the person's
// objects and has a copy of their refs. It is for the tools that run there: the engine takes no content from it.
func (c *Checkout) ResetGit(head Head) error {
	settings, err := c.repo.settings()
	if err != nil {
		return err
	}
	files := map[string]string{}
	if !head.NoHistory {
		if files, err = c.repo.refFiles(head); err != nil {
			return err
		}
	}
	files["HEAD"] = head.Commit + "\n"
	if head.Branch != "" {
		files["HEAD"] = "ref: " + Heads + head.Branch + "\n"
		files["packed-refs"] += head.Commit + " " + Heads + head.Branch + "\n"
	}
	files["config"] = settings.config
	files["objects/info/alternates"] = filepath.Join(c.repo.CommonDir, "objects") + "\n"
	for _, name := range []string{"shallow", "info/exclude", "info/attributes"} {
		if data, err := os.ReadFile(filepath.Join(c.repo.CommonDir, name)); err == nil {
			files[name] = string(data)
		}
	}
	if err := c.writeGitDir(files); err != nil {
		return err
	}
	c.gitHead, c.gitIndexSize = head.Commit, int64(len(files["index"]))
	for _, source := range settings.filterFiles {
		if err := linkFiles(source, filepath.Join(c.gitDir(), filepath.Base(source))); err != nil {
			return err
		}
	}
	if err := os.WriteFile(c.refsFile(), []byte(files["packed-refs"]), 0o600); err != nil {
		return err
	}
	for _, module := range c.filledModules() {
		if err := module.checkout.ResetGit(Head{Commit: module.commit}); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checkout) gitDir() string { return filepath.Join(c.Dir, ".git") }

// followIndex reads what a step has done to ignored files in the throw-away index. It removes those
// that it took out with `git rm --cached`, and returns those that it added with `git add -f`, unless they are preserved.
func (c *Checkout) followIndex() (added []string, err error) {
	index := filepath.Join(c.gitDir(), "index")
	info, err := os.Lstat(index)
	if err != nil || c.gitHead == "" || !info.Mode().IsRegular() || info.Size() == c.gitIndexSize || !c.isFolder(".git/objects/info") {
		return nil, nil
	}
	if _, err := os.Lstat(filepath.Join(c.gitDir(), "objects/info/alternates")); err != nil { // the step has replaced the repository
		return nil, nil
	}
	trackedButIgnored := []string{"ls-files", "-z", "--cached", "--ignored", "--exclude-standard"}
	cmd := c.command(trackedButIgnored...)
	cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+index)
	stepFiles, err := run(cmd, "")
	if exitCode(err) > 0 { // the step has damaged the index
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	ownFiles, err := c.git("", trackedButIgnored...)
	if err != nil {
		return nil, err
	}
	base, err := c.repo.TreeOf(c.gitHead)
	if err != nil {
		return nil, err
	}
	staged, preserved := fields(stepFiles), slices.Sorted(slices.Values(c.Preserved))
	for _, name := range fields(ownFiles) {
		if _, kept := slices.BinarySearch(staged, name); kept || !c.isFolder(filepath.Dir(name)) {
			continue
		}
		if committed, _ := c.repo.Lookup(base, name); committed.IsFile() {
			if err := os.RemoveAll(filepath.Join(c.Dir, name)); err != nil {
				return nil, err
			}
		}
	}
	return slices.DeleteFunc(staged, func(name string) bool {
		return !filepath.IsLocal(name) || within(preserved, name) || !c.isFolder(filepath.Dir(name))
	}), nil
}

// refsFile lists the refs that ResetGit gave the throw-away repository.
func (c *Checkout) refsFile() string { return filepath.Join(c.home, "refs") }

// RefsWithin returns the branches, remote-tracking refs and tags that name a commit in the history of head,
// for the Head of a checkout in another repository that has only this history.
func (r *Repo) RefsWithin(head string) (string, error) {
	return r.Run(append([]string{"for-each-ref", "--merged", head, "--format=%(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end) %(refname) %(symref)"}, copiedRefs...)...)
}

// copiedRefs are the kinds of ref that a throw-away repository gets.
var copiedRefs = []string{"refs/heads", "refs/remotes", "refs/tags", "refs/notes"}

// refFiles returns the files of a .git that has the person's branches, remote-tracking refs, tags and notes, but for the branch of head.
func (r *Repo) refFiles(head Head) (map[string]string, error) {
	out, except := head.Refs, Heads+head.Branch
	if out == "" {
		var err error
		if out, err = r.Run(append([]string{"for-each-ref", "--format=%(objectname) %(refname) %(symref)"}, copiedRefs...)...); err != nil {
			return nil, err
		}
	}
	files := map[string]string{}
	var packed strings.Builder
	for line := range strings.Lines(out) {
		id, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch ref, target, _ := strings.Cut(rest, " "); {
		case ref == except || !filepath.IsLocal(ref):
		case target != "":
			files[ref] = "ref: " + target + "\n"
		default:
			packed.WriteString(id + " " + ref + "\n")
		}
	}
	files["packed-refs"] = packed.String()
	return files, nil
}

// writeGitDir replaces the throw-away .git by one with the given files and the checkout's index.
func (c *Checkout) writeGitDir(files map[string]string) error {
	index, err := os.ReadFile(c.index())
	if err != nil {
		return err
	}
	files["index"] = string(index)
	if err := c.emptyGitDir(); err != nil {
		return err
	}
	for name, content := range files {
		file := filepath.Join(c.gitDir(), name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(content), 0o666); err != nil {
			return err
		}
	}
	info, err := os.Stat(c.index())
	if err != nil {
		return err
	}
	// Git trusts a file's times only if they are earlier than those of the index.
	return os.Chtimes(filepath.Join(c.gitDir(), "index"), info.ModTime(), info.ModTime())
}

// emptyGitDir leaves nothing in the throw-away .git but the submodules that setup has cloned there.
func (c *Checkout) emptyGitDir() error {
	remove := []string{c.gitDir()}
	if info, err := os.Lstat(c.gitDir()); err == nil && info.IsDir() {
		entries, err := os.ReadDir(c.gitDir())
		if err == nil {
			remove = nil
		}
		for _, entry := range entries {
			if entry.Name() != "modules" {
				remove = append(remove, filepath.Join(c.gitDir(), entry.Name()))
			}
		}
	}
	for _, name := range remove {
		if os.RemoveAll(name) == nil {
			continue
		}
		if err := sandbox.RemoveAll(name); err != nil {
			return err
		}
	}
	return os.MkdirAll(filepath.Join(c.gitDir(), "refs"), 0o777)
}

// linkFiles mirrors a file or folder with a link for each file, so that removing the mirror removes nothing else.
func linkFiles(source, mirror string) error {
	return filepath.WalkDir(source, func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil {
			return err
		}
		to := mirror + strings.TrimPrefix(name, source)
		if entry.IsDir() {
			return os.MkdirAll(to, 0o700)
		}
		return os.Symlink(name, to)
	})
}
