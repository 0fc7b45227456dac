package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"centaur/roles/relay"
	"centaur/workspace"
	"centaur/workspace/checksum"
	"centaur/workspace/git"
	"centaur/workspace/nextstep"
)

// stopTimeout is the time for a cancelled step to send its partial work.
const stopTimeout = 15 * time.Second

// A Coordinator is the machine of a remote run. It is safe for concurrent use.
type Coordinator struct {
	w      workspace.Workspace
	repo   *git.Repo
	remote *gitRemote
	server server

	lostAfter time.Duration
	// history is the ref that keeps the project's commits on the remote between messages, so that they are sent once.
	history string
	claimed sync.Map // the workflow ids that this run has used

	mu    sync.Mutex
	steps map[*context.CancelCauseFunc]bool // those under way
	stop  context.CancelFunc
}

// Connect returns the machine that a workspace's project.json describes, once a worker has answered.
func Connect(ctx context.Context, w workspace.Workspace) (_ *Coordinator, err error) {
	config, err := w.Config()
	if err != nil {
		return nil, err
	}
	if config.Remote.Git == "" {
		return nil, nextstep.Errorf(`add "remote": {"address": "HOST:7233", "git": "NAME or URL"} to `+workspace.ConfigFile,
			"--remote needs a git remote to carry trees, prompts and hidden tests")
	}
	if config.Isolation == "none" {
		return nil, nextstep.Errorf(`remove "isolation" from `+workspace.ConfigFile, "--remote runs each step in a private tree")
	}
	lostAfter := cmp.Or(time.Duration(config.Remote.LostAfter), defaultLostAfter)
	if lostAfter < leastLostAfter {
		return nil, fmt.Errorf("\"lost_after\" in %s must be at least %s", workspace.ConfigFile, leastLostAfter)
	}
	host, _ := os.Hostname()
	c := &Coordinator{w: w, lostAfter: lostAfter, history: remoteRefs + "history-" + checksum.Of(host, w.Dir)[:12], steps: map[*context.CancelCauseFunc]bool{}}
	if c.repo, err = git.Open(w.Dir); err != nil {
		return nil, err
	}
	url, err := locate(c.repo, config.Remote.Git)
	if err != nil {
		return nil, err
	}
	if c.remote, err = newGitRemote(c.repo, url); err != nil {
		return nil, err
	}
	if c.server, err = dial(ctx, config.Remote, slog.DiscardHandler); err != nil {
		return nil, err
	}
	if err := c.ping(ctx, firstPingTimeout); err != nil {
		c.server.client.Close()
		return nil, err
	}
	ctx, c.stop = context.WithCancel(ctx)
	go c.watch(ctx)
	return c, nil
}

// Close removes the messages that have been collected from the remote.
func (c *Coordinator) Close() {
	c.stop()
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	c.remote.flush(ctx)
	c.server.client.Close()
	c.repo.Close()
}

// exchange has a worker answer a request, in the workflow with an id. If that exists already, the
// reply is for the request that it was started with. The reply is in the repository by the time it returns.
func (c *Coordinator) exchange(ctx context.Context, id string, r request) (replyAddress, error) {
	ctx, release := c.cancelIfNoWorker(ctx)
	defer release()
	t, err := c.send(ctx, r)
	if err != nil {
		c.remote.stage(requestRef(t.Evidence), "")
		return replyAddress{}, err
	}
	options := client.StartWorkflowOptions{
		ID:                       id,
		TaskQueue:                c.server.queue,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		WorkflowIDReusePolicy:    enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY,
	}
	got, err := c.execute(ctx, options, stepName, t)
	if cause := context.Cause(ctx); cause != nil {
		if t.Check && errors.Is(cause, relay.ErrAbandoned) {
			cause = context.Canceled // nobody will collect it
		}
		if !errors.Is(cause, context.Canceled) {
			return replyAddress{}, cause // the workflow is left for the next run
		}
		got, err = c.cancel(context.WithoutCancel(ctx), id)
	}
	c.remote.stage(requestRef(t.Evidence), "")
	if err != nil {
		return got, explain(id, err)
	}
	// The reply is paid for, so it is fetched even if the run is ending.
	if err := c.remote.fetch(context.WithoutCancel(ctx), got.Reply); err != nil {
		if got.Evidence != t.Evidence { // it may be long gone from the remote, and must not stop every run
			return got, errStale
		}
		return got, err
	}
	c.remote.stage(requestRef(got.Evidence), "")
	c.remote.stage(replyRef(got), "")
	return got, nil
}

// send puts a request on the remote.
func (c *Coordinator) send(ctx context.Context, r request) (t requestAddress, err error) {
	at := r.place()
	at.Config.Remote, at.Config.Notify = workspace.Remote{}, "" // they may hold secrets, and no worker reads them
	t = requestAddress{Git: c.remote.public, Name: filepath.Base(c.repo.Root), Prefix: c.repo.Prefix, Check: r.Check != nil, Evidence: at.Evidence}
	if at.Refs, err = c.repo.RefsWithin(at.Head); err != nil {
		return t, err
	}
	if t.Request, err = storeMessage(c.repo, at.Head, at.Tree, r, nil); err != nil {
		return t, err
	}
	c.remote.stage(c.history, at.Head)
	if err := c.remote.push(ctx, requestRef(t.Evidence), t.Request); err != nil {
		return t, err
	}
	t.LostAfter, t.Heartbeat = c.lostAfter, c.heartbeatEvery()
	return t, nil
}
