package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"centaur/workspace/nextstep"
	"centaur/workspace/proc"
)

// Heads is what the ref of a branch starts with.
const Heads = "refs/heads/"

// Branch returns the name of the branch that is checked out, or "" for a detached HEAD.
func (r *Repo) Branch() string {
	// The file saves a process at every landing; reftable keeps only a placeholder there.
	head, err := os.ReadFile(filepath.Join(r.GitDir, "HEAD"))
	ref := strings.TrimPrefix(strings.TrimSpace(string(head)), "ref: ")
	if err != nil || ref == Heads+".invalid" {
		ref, _ = r.Run("symbolic-ref", "-q", "HEAD")
	}
	if name, ok := strings.CutPrefix(ref, Heads); ok {
		return name
	}
	return ""
}

// WorktreeOf returns the working tree in which a branch is checked out, or nil if there is none.
func (r *Repo) WorktreeOf(branch string) (*Worktree, error) {
	if r.Branch() == branch {
		return r.Worktree(), nil
	}
	out, err := r.Run("worktree", "list", "--porcelain") // -z needs git 2.36
	if err != nil {
		return nil, err
	}
	for record := range strings.SplitSeq("\n\n"+out, "\n\nworktree ") {
		dir, attributes, _ := strings.Cut(record, "\nHEAD ")
		if !strings.Contains(attributes+"\n", "\nbranch "+Heads+branch+"\n") {
			continue
		}
		if _, err := os.Stat(dir); err == nil { // a deleted one is listed until it is pruned
			return &Worktree{r, dir}, nil
		}
	}
	return nil, nil
}

// Busy says what a person must finish before a commit can be made here, or returns nil.
func (r *Repo) Busy() error {
	for _, op := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if _, err := os.Stat(filepath.Join(r.GitDir, op[0])); err == nil {
			return fmt.Errorf("a %s is in progress; finish it, or abort it with: git %[1]s --abort", op[1])
		}
	}
	if lock := filepath.Join(r.GitDir, "index.lock"); !awaitGone(lock) {
		return fmt.Errorf("%s exists; if no git command is running, remove it", lock)
	}
	return nil
}

// awaitGone gives a git command that is still running two seconds to release a lock.
func awaitGone(lock string) bool {
	for range 200 {
		if _, err := os.Lstat(lock); err != nil {
			return true
		}
		time.Sleep(10 * time.Millisecond)
	}
	return false
}

// An Author is who makes the commits of a run.
type Author struct {
	Email string
	Signs bool
}

// Author returns git's identity, and an error if a person has set none.
func (r *Repo) Author() (Author, error) {
	var ident string
	for _, variable := range []string{"GIT_COMMITTER_IDENT", "GIT_AUTHOR_IDENT"} {
		var err error
		ident, err = r.Run("-c", "user.useConfigOnly=true", "var", variable)
		if exitCode(err) > 0 {
			return Author{}, nextstep.Errorf("git config user.name NAME && git config user.email ADDRESS", "git has no identity to commit with")
		}
		if err != nil {
			return Author{}, err
		}
	}
	signs, err := r.Run("config", "--type=bool", "--default=false", "commit.gpgSign")
	if err != nil {
		return Author{}, err
	}
	return Author{ident[strings.Index(ident, "<")+1 : strings.Index(ident, ">")], signs == "true"}, nil
}

// Commit stores a commit by the person, signed if git is set to sign. No ref moves.
// The context ends only a signing program, which may wait for a passphrase or a touch.
func (r *Repo) Commit(ctx context.Context, author Author, tree, parent, message string, merged ...string) (string, error) {
	cmd := r.Command("commit-tree", tree)
	for _, id := range parentsOf(parent, merged) {
		cmd.Args = append(cmd.Args, "-p", id)
	}
	message = strings.ReplaceAll(message, "\x00", "")
	if !author.Signs {
		return run(cmd, message)
	}
	signing := exec.CommandContext(ctx, "git", append(cmd.Args[1:], "-S")...) // in Centaur's process group, since the signer may need the terminal
	signing.Dir, signing.Env, signing.WaitDelay = cmd.Dir, cmd.Env, time.Second
	signing.Cancel = func() error {
		proc.Terminate(signing.Process.Pid)
		return nil
	}
	commit, err := run(signing, message)
	switch {
	case errors.Is(err, exec.ErrWaitDelay): // the signer has started a daemon that holds git's output open
		return commit, nil
	case err != nil && ctx.Err() != nil:
		return "", fmt.Errorf("the signing program was ended: %w", context.Cause(ctx))
	}
	return commit, err
}

// Contains reports whether a commit is in the history of a revision. It is not if the repository lacks either.
func (r *Repo) Contains(revision, commit string) (bool, error) {
	if found, err := r.hasCommits(revision, commit); err != nil || !found {
		return false, err
	}
	_, err := r.Run("merge-base", "--is-ancestor", commit, revision)
	return yesOrNo(err)
}

// hasCommits reports whether each revision names a commit that the repository has.
func (r *Repo) hasCommits(revisions ...string) (bool, error) {
	for _, revision := range revisions {
		_, err := r.Resolve(revision + "^{commit}")
		if errors.Is(err, ErrNotFound) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}
