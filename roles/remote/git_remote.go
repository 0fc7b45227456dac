package remote

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/nextstep"
	"centaur/workspace/secret"
)

// remoteRefs is the prefix of every ref that Centaur puts on the git remote.
const remoteRefs = "refs/centaur/remote/"

func requestRef(evidence string) string { return remoteRefs + evidence + "/request" }

func replyRefs(evidence string) string { return remoteRefs + evidence + "/reply-" }

func replyRef(r replyAddress) string { return fmt.Sprint(replyRefs(r.Evidence), r.Try) }

const (
	transferTries   = 3
	transferTimeout = 15 * time.Minute
	maxFetches      = 8 // at once; sshd by default begins to refuse at 10 connections that have not logged in
)

// A gitRemote is the git remote, as one repository uses it. It is safe for concurrent use.
type gitRemote struct {
	repo   *git.Repo
	url    string
	public string // url without its credentials

	fetching chan struct{}
	pushing  sync.Mutex
	mu       sync.Mutex
	next     *pushBatch
}

func newGitRemote(repo *git.Repo, url string) (*gitRemote, error) {
	public, err := publicURL(url)
	return &gitRemote{repo: repo, url: url, public: public, fetching: make(chan struct{}, maxFetches)}, err
}

// A pushBatch is one git push. It has all the refs that were staged while the one before was under way.
type pushBatch struct {
	refs map[string]string // to commits; "" deletes
	once sync.Once
	done chan struct{}
	err  error
}

// locate returns the URL that a remote's name, a path or a URL stands for.
func locate(repo *git.Repo, remote string) (string, error) {
	location, err := repo.Run("ls-remote", "--get-url", "--", remote)
	if err != nil || filepath.IsAbs(location) {
		return location, err
	}
	if _, err := os.Stat(filepath.Join(repo.Root, location)); err == nil {
		return filepath.Join(repo.Root, location), nil
	}
	return location, nil
}

// publicURL returns the URL that workers, Temporal and messages get.
// A path has no credentials, and a worker needs the whole argument of a helper program, as in codecommit::REGION://NAME.
func publicURL(location string) (string, error) {
	if helper, _, found := strings.Cut(location, "::"); filepath.IsAbs(location) || found && !strings.ContainsAny(helper, ":/@") {
		return location, nil
	}
	public := git.WithoutCredentials(location)
	if public == git.UnknownAddress {
		return "", nextstep.Errorf("take the password out of that URL, and let each machine log in by itself",
			`the URL of "git" under "remote" in %s may hold a password that cannot be told from the rest, and workers would be sent it`, workspace.ConfigFile)
	}
	return public, nil
}

// stage has the next push point a ref at a commit or, if that is "", delete it.
func (d *gitRemote) stage(ref, commit string) *pushBatch {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.next == nil {
		d.next = &pushBatch{refs: map[string]string{}, done: make(chan struct{})}
	}
	d.next.refs[ref] = commit
	return d.next
}

// push points a ref at a commit. If the context ends first, the push goes on for the others who wait for it.
func (d *gitRemote) push(ctx context.Context, ref, commit string) error {
	s := d.stage(ref, commit)
	go s.once.Do(func() { d.pushNow(context.WithoutCancel(ctx), s) })
	select {
	case <-s.done:
		return s.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// flush pushes what is staged, unless another push outlasts the context.
func (d *gitRemote) flush(ctx context.Context) {
	d.mu.Lock()
	s := d.next
	d.mu.Unlock()
	if s == nil {
		return
	}
	go s.once.Do(func() { d.pushNow(ctx, s) })
	select {
	case <-s.done:
	case <-ctx.Done():
	}
}

func (d *gitRemote) pushNow(ctx context.Context, s *pushBatch) {
	defer close(s.done)
	d.pushing.Lock()
	defer d.pushing.Unlock()
	d.mu.Lock()
	d.next = nil
	d.mu.Unlock()
	args := []string{"push", "--quiet", "--force", "--no-follow-tags", "--no-signed", "--recurse-submodules=no", "--", d.url}
	for ref, commit := range s.refs {
		args = append(args, commit+":"+ref)
	}
	_, s.err = d.transfer(ctx, args...)
}

// fetch brings a commit with its history, and nothing else. If they are here already, it makes no connection.
func (d *gitRemote) fetch(ctx context.Context, commit string) error {
	d.fetching <- struct{}{}
	defer func() { <-d.fetching }()
	_, err := d.transfer(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--", d.url, commit)
	return err
}

// findReply looks for a reply that is on the remote already. The result's Reply is "" if there is none.
func (d *gitRemote) findReply(ctx context.Context, evidence string) (r replyAddress, err error) {
	refs, err := d.transfer(ctx, "ls-remote", "--", d.url, replyRefs(evidence)+"*")
	r.Evidence = evidence
	if err == nil && refs != "" {
		_, err = fmt.Sscanf(refs, "%s\t"+replyRefs(evidence)+"%d", &r.Reply, &r.Try)
	}
	return r, err
}

// transfer runs git against the remote, and again after a failure, since network errors are often temporary.
func (d *gitRemote) transfer(ctx context.Context, args ...string) (string, error) {
	for try := 1; ; try++ {
		out, message, err := d.git(ctx, args)
		if err == nil {
			return out, nil
		}
		if try == transferTries {
			return "", fmt.Errorf("git %s failed for the remote %s: %s (%w)", args[0], d.public, secret.Mask(message), err)
		}
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case <-time.After(time.Duration(try) * time.Second):
		}
	}
}

func (d *gitRemote) git(ctx context.Context, args []string) (out, message string, err error) {
	var stdout, stderr bytes.Buffer
	cmd := d.repo.Command(args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // with no terminal, ssh fails where it would wait for a password
	if err := cmd.Start(); err != nil {
		return "", "", err
	}
	ctx, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) })()
	err = cmd.Wait()
	if cmd.ProcessState.Success() { // a shared ssh connection may keep stderr open
		err = nil
	}
	return stdout.String(), strings.TrimSpace(stderr.String()), err
}
