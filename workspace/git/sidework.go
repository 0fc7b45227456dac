package git

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"centaur/workspace/sandbox"
)

// SideWork is a change that a checkout's throw-away repository holds somewhere else than in the checkout's files.
type SideWork struct {
	Where      string // such as "the branch fix"
	Base, Tree string // the trees before and after it, both stored in the real repository
}

// A sideCommit is a commit of a throw-away repository that may be side work.
type sideCommit struct {
	where, id string
	stash     bool
	worktree  string // the folder whose files go on from it
}

// SideWork stores and returns what was left on other branches, in stashes and in other worktrees since ResetGit
// checked out the commit start. It removes those worktrees that lie inside the checkout.
func (c *Checkout) SideWork(start string) ([]SideWork, error) {
	if !c.hasOwnObjects() {
		return nil, nil
	}
	if err := c.sanitizeGitDir(); err != nil {
		return nil, err
	}
	commits, err := c.sideCommits()
	if err != nil {
		return nil, err
	}
	var found []SideWork
	for _, commit := range commits {
		err := c.importCommit(commit.id, start)
		if exitCode(err) > 0 { // the agent has damaged the commit, so there is nothing to save
			continue
		}
		if err != nil {
			return nil, err
		}
		work, err := c.sideWorkOf(commit, start)
		if err != nil {
			return nil, err
		}
		if work.Tree != work.Base {
			found = append(found, work)
		}
	}
	return found, nil
}

// hasOwnObjects reports whether the throw-away repository has stored anything, or has another worktree.
func (c *Checkout) hasOwnObjects() bool {
	if !c.isFolder(".git/objects/info") {
		return false
	}
	entries, _ := os.ReadDir(filepath.Join(c.gitDir(), "objects"))
	return len(entries) > 1 || c.isFolder(".git/worktrees")
}

// sanitizeGitDir replaces the files with which the throw-away repository could make git start a program or read another repository.
func (c *Checkout) sanitizeGitDir() error {
	for name, content := range map[string]string{
		"commondir":               "",
		"config":                  formatConfig(c.repo.formatSettings()),
		"objects/info/alternates": filepath.Join(c.repo.CommonDir, "objects") + "\n",
	} {
		file := filepath.Join(c.gitDir(), name)
		if err := sandbox.RemoveAll(file); err != nil {
			return err
		}
		if content == "" {
			continue
		}
		if err := os.WriteFile(file, []byte(content), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// throwaway prepares git to read the throw-away repository, after sanitizeGitDir.
func (c *Checkout) throwaway(args ...string) *exec.Cmd {
	cmd := c.repo.Command(args...)
	cmd.Dir = c.gitDir()
	cmd.Env = append(cmd.Env, "GIT_DIR="+c.gitDir())
	return cmd
}

// sideCommits lists the commits that may be side work. What git refuses to read, as in a damaged repository, is left out.
func (c *Checkout) sideCommits() (commits []sideCommit, err error) {
	read := func(args ...string) string {
		out, runErr := run(c.throwaway(args...), "")
		if exitCode(runErr) < 0 {
			err = runErr
		}
		return out
	}
	givenRefs, _ := os.ReadFile(c.refsFile())
	for line := range strings.Lines(read("for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", Heads)) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if !bytes.Contains(givenRefs, []byte(id)) && read("rev-list", "-1", id, "--not", "HEAD", "--remotes", "--") != "" {
			commits = append(commits, sideCommit{where: "the branch " + name, id: id})
		}
	}
	for i, id := range strings.Fields(read("rev-list", "--walk-reflogs", "refs/stash", "--")) {
		commits = append(commits, sideCommit{where: fmt.Sprintf("stash@{%d}", i), id: id, stash: true})
	}
	entries, _ := os.ReadDir(filepath.Join(c.gitDir(), "worktrees"))
	for _, entry := range entries {
		if id := read("rev-parse", "--verify", "-q", "worktrees/"+entry.Name()+"/HEAD"); id != "" {
			commits = slices.DeleteFunc(commits, func(other sideCommit) bool { return other.id == id })
			commits = append(commits, sideCommit{where: "the worktree " + entry.Name(), id: id, worktree: c.worktreeFolder(entry.Name())})
		}
	}
	return commits, err
}

// worktreeFolder returns where a worktree of the throw-away repository lies, or "" unless a folder there says that it is one.
func (c *Checkout) worktreeFolder(name string) string {
	admin := filepath.Join(c.gitDir(), "worktrees", name)
	follow := func(file, prefix string) string {
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<16 {
			return ""
		}
		data, _ := os.ReadFile(file)
		target := strings.TrimPrefix(strings.TrimSuffix(string(data), "\n"), prefix)
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(file), target)
		}
		resolved, _ := filepath.EvalSymlinks(target)
		return resolved
	}
	link := follow(filepath.Join(admin, "gitdir"), "")
	resolved, err := filepath.EvalSymlinks(admin)
	if err != nil || filepath.Base(link) != ".git" || follow(link, "gitdir: ") != resolved {
		return ""
	}
	return filepath.Dir(link)
}

// importCommit copies to the real repository what only the throw-away one has of a commit.
func (c *Checkout) importCommit(id, start string) error {
	pack, err := os.CreateTemp(c.home, "pack-")
	if err != nil {
		return err
	}
	defer os.Remove(pack.Name())
	defer pack.Close()
	export := c.throwaway("pack-objects", "-q", "--revs", "--local", "--window=0", "--missing=allow-any", "--stdout")
	export.Stdin = strings.NewReader(id + "\n^" + start + "\n")
	if err := stream(export, pack); err != nil {
		return err
	}
	if _, err := pack.Seek(0, 0); err != nil {
		return err
	}
	unpack := c.repo.Command("unpack-objects", "-q")
	unpack.Stdin = pack
	return stream(unpack, nil)
}

func (c *Checkout) sideWorkOf(commit sideCommit, start string) (work SideWork, err error) {
	work.Where = commit.where
	base := commit.id + "^"
	if !commit.stash {
		base, err = c.repo.Run("merge-base", commit.id, start)
		related, err := yesOrNo(err)
		if err != nil {
			return work, err
		}
		if !related {
			base = start
		}
	}
	if work.Base, err = c.repo.TreeOf(base); err != nil {
		return work, err
	}
	if work.Tree, err = c.repo.TreeOf(commit.id); err != nil {
		return work, err
	}
	if commit.worktree != "" {
		work.Tree, err = c.snapshotWorktree(commit.worktree, work.Tree)
		return work, err
	}
	if !commit.stash {
		return work, nil
	}
	untracked, err := c.repo.TreeOf(commit.id + "^3")
	if err != nil && !errors.Is(err, ErrNotFound) { // most stashes have no untracked files
		return work, err
	}
	added, err := c.repo.Diff("", untracked)
	if err != nil {
		return work, err
	}
	work.Tree, err = c.repo.Edit(work.Tree, added)
	return work, err
}

// snapshotWorktree stores the files of a worktree that has a tree checked out.
func (c *Checkout) snapshotWorktree(dir, tree string) (string, error) {
	home, err := os.MkdirTemp(c.home, "worktree-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(home)
	other := &Checkout{Dir: dir, repo: c.repo, home: home, tree: tree}
	if _, err := other.git("", "read-tree", tree); err != nil {
		return "", err
	}
	if tree, err = other.Snapshot(); err != nil {
		return "", err
	}
	if own, err := filepath.EvalSymlinks(c.Dir); err == nil && strings.HasPrefix(dir, own+"/") {
		return tree, sandbox.RemoveAll(dir)
	}
	return tree, nil
}
