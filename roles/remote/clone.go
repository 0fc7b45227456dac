package remote

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"

	"centaur/roles/machine"
	"centaur/workspace"
	"centaur/workspace/checksum"
	"centaur/workspace/git"
	"centaur/workspace/nextstep"
)

// A clone is a worker's repository for one project's calls, or for its checks. They never share one:
// a check's tree may hold hidden tests, and an agent's tree can read every object of its repository.
type clone struct {
	w      workspace.Workspace
	repo   *git.Repo
	remote *gitRemote
	local  *machine.Local

	firstFetch sync.Mutex
	hasHistory bool
}

// clone returns the clone for a request, making it if need be. It lies among the private trees, which the sandbox protects.
func (w *Worker) clone(t requestAddress) (*clone, error) {
	trees, err := machine.Trees()
	if err != nil {
		return nil, err
	}
	kind := "calls"
	if t.Check {
		kind = "checks"
	}
	if !filepath.IsLocal(t.Name) || !filepath.IsLocal("./"+t.Prefix) {
		return nil, fmt.Errorf("%q in %q is no folder for a workspace", t.Prefix, t.Name)
	}
	root := filepath.Join(trees, kind+"-"+checksum.Of(t.Git, t.Prefix)[:12], t.Name)
	w.mu.Lock()
	defer w.mu.Unlock()
	if c := w.clones[root]; c != nil {
		return c, nil
	}
	if err := initialise(root, t); err != nil {
		return nil, err
	}
	c, err := openClone(filepath.Join(root, t.Prefix), t.Git)
	if err != nil {
		return nil, err
	}
	if err := c.local.Recover(); err != nil {
		w.Say(nextstep.Text(err))
	}
	w.clones[root] = c
	return c, nil
}

// initialise makes an empty repository, unless there is one. Other workers on this machine may be doing the same.
func initialise(root string, t requestAddress) error {
	if err := os.MkdirAll(filepath.Join(root, t.Prefix), 0o700); err != nil {
		return err
	}
	lock := flock.New(root + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	format := "sha1"
	if len(t.Request) == 2*sha256.Size {
		format = "sha256"
	}
	_, err := (&git.Repo{Root: root}).Run("init", "--quiet", "--template=", "--object-format="+format)
	return err
}

func openClone(dir, url string) (c *clone, err error) {
	c = &clone{}
	if c.w, err = workspace.At(dir); err != nil {
		return nil, err
	}
	if c.repo, err = git.Open(c.w.Dir); err != nil {
		return nil, err
	}
	if c.remote, err = newGitRemote(c.repo, url); err != nil {
		return nil, err
	}
	c.local, err = machine.Open(c.w, c.repo)
	return c, err
}

func (w *Worker) closeClones() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range w.clones {
		c.local.Close()
		c.repo.Close()
	}
}

// fetch brings a request. The first is fetched alone and gets a ref; otherwise each slot would download the whole history.
func (c *clone) fetch(ctx context.Context, request string) error {
	c.firstFetch.Lock()
	if c.hasHistory {
		c.firstFetch.Unlock()
		return c.remote.fetch(ctx, request)
	}
	defer c.firstFetch.Unlock()
	if err := c.remote.fetch(ctx, request); err != nil {
		return err
	}
	c.hasHistory = true
	return c.repo.SetRef(remoteRefs+"history", request)
}

// storeReply stores the message that answers a request.
func (c *clone) storeReply(request string, at machine.Place, answer reply) (string, error) {
	logs, err := storeLogs(c.repo, c.w.Path(workspace.LogsDir, at.Evidence))
	if err != nil {
		return "", err
	}
	for i, stray := range answer.Called.Strays {
		logs = append(logs, git.Change{Path: fmt.Sprintf("%s/%d", straysFolder, i), New: git.Entry{Mode: git.Folder, ID: stray.Tree}})
	}
	return storeMessage(c.repo, request, cmp.Or(answer.Called.Tree, answer.Checked.Left, at.Tree), answer, logs)
}

// removeLocalCopies drops the logs and the attempt of a step whose reply is on the remote.
func (c *clone) removeLocalCopies(at machine.Place, answer reply) {
	for i := range answer.Called.Strays {
		_ = c.repo.DeleteRef(machine.StrayRef(at, i))
	}
	_ = os.RemoveAll(c.w.Path(workspace.LogsDir, at.Evidence))
	_ = c.repo.DeleteRef(machine.AttemptRef(at.Task, at.Evidence))
}
