package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"centaur/workspace/secret"
	"centaur/workspace/text"
)

// transferTimeout ends a fetch or a push that hangs.
const transferTimeout = 30 * time.Minute

// Remotes returns the names of the remotes.
func (r *Repo) Remotes() ([]string, error) {
	out, err := r.Run("remote")
	return strings.Fields(out), err
}

// transfer runs a command that talks to a remote. It has no terminal, so it fails where it would wait for a passphrase.
func (r *Repo) transfer(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	prepared := r.Command(args...)
	cmd := exec.CommandContext(ctx, "git", prepared.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay, cmd.SysProcAttr = prepared.Dir, prepared.Env, time.Second, &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	out, err := run(cmd, "")
	switch {
	case errors.Is(err, exec.ErrWaitDelay): // ssh has left a shared connection running
		return out, nil
	case err != nil && ctx.Err() != nil:
		return out, context.Cause(ctx)
	case err != nil:
		return out, TransferError(text.Clip(secret.Mask(text.Plain(err.Error())), 1500))
	}
	return out, nil
}

// A TransferError is what git said of a fetch or a push that failed.
type TransferError string

func (e TransferError) Error() string { return string(e) }

// Fetch returns the commit of a remote's branch, or "" if it has no such branch. It updates that one remote-tracking branch.
func (r *Repo) Fetch(ctx context.Context, remote, branch string) (string, error) {
	tracking := "refs/remotes/" + remote + "/" + branch
	err := r.fetch(ctx, remote, "+"+Heads+branch+":"+tracking)
	if err != nil && strings.Contains(err.Error(), "couldn't find remote ref") {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return r.Resolve(tracking)
}

// FetchCommit gets a commit that no branch may lead to any more. It is no error if the remote has lost it too.
func (r *Repo) FetchCommit(ctx context.Context, remote, commit string) error {
	if has, err := r.hasCommits(commit); err != nil || has {
		return err
	}
	err := r.fetch(ctx, remote, commit)
	if err != nil && (strings.Contains(err.Error(), "not our ref") || strings.Contains(err.Error(), "unadvertised object")) {
		return nil
	}
	return err
}

func (r *Repo) fetch(ctx context.Context, remote, refspec string) error {
	_, err := r.transfer(ctx, "fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-auto-maintenance", "--recurse-submodules=no", "--", remote, refspec)
	return err
}

// Push moves a remote's branch forward to a commit, and pushes nothing else.
//
// No pre-push hook runs: it would run an agent's code outside the sandbox, with the person's credentials.
// So the one thing for which a push needs that hook, the files of Git LFS, is done here.
func (r *Repo) Push(ctx context.Context, remote, commit, branch string) error {
	if stored, _ := os.ReadDir(filepath.Join(r.CommonDir, "lfs", "objects")); len(stored) > 0 || r.Setting("lfs.storage") != "" {
		if _, err := r.transfer(ctx, "lfs", "push", "--", remote, commit); err != nil {
			return err
		}
	}
	out, err := r.transfer(ctx, "push", "--porcelain", "--no-follow-tags", "--recurse-submodules=check", "--", remote, commit+":"+Heads+branch)
	for line := range strings.Lines(out) {
		if columns := strings.Split(strings.TrimSpace(line), "\t"); err != nil && columns[0] == "!" {
			return fmt.Errorf("%s %s: %w", branch, text.Line(columns[len(columns)-1], 200), err)
		}
	}
	return err
}
