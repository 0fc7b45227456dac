package remote

import (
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
	"go.temporal.io/sdk/temporal"

	"centaur/roles/relay"
	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/text"
)

const (
	firstPatience = 10 * time.Second // for a worker to answer when a run starts
	patience      = time.Minute      // and later, while the server or the workers may be restarting
	pingEvery     = 10 * time.Second
	grace         = 15 * time.Second // for a cancelled step to hand in its work
)

// A Coordinator is the machine of a remote run. It is safe for concurrent use.
type Coordinator struct {
	w      workspace.Workspace
	repo   *git.Repo
	depot  *depot
	server server

	// history is the ref that keeps the project's commits on the remote between parcels, so that they are sent once.
	history string
	claimed sync.Map // the workflow ids that this run has used

	mu    sync.Mutex
	steps map[*context.CancelCauseFunc]bool // those under way
	stop  context.CancelFunc
}

// A lostError says that the server or the workers are out of reach. What is under way is left for the next run.
type lostError struct{ error }

// Connect returns the machine that a workspace's project.json describes, once a worker has answered.
func Connect(ctx context.Context, w workspace.Workspace) (_ *Coordinator, err error) {
	config, err := w.Config()
	if err != nil {
		return nil, err
	}
	if config.Remote.Git == "" {
		return nil, fmt.Errorf("--remote needs a git remote to carry trees, prompts and hidden tests\nnext: add \"remote\": {\"address\": \"HOST:7233\", \"git\": \"NAME or URL\"} to %s", workspace.ConfigFile)
	}
	host, _ := os.Hostname()
	c := &Coordinator{w: w, history: parcelRefs + "history-" + text.Hash(host, w.Dir)[:12], steps: map[*context.CancelCauseFunc]bool{}}
	if c.repo, err = git.Open(w.Dir); err != nil {
		return nil, err
	}
	c.depot = &depot{repo: c.repo}
	if c.depot.url, err = locate(c.repo, config.Remote.Git); err != nil {
		return nil, err
	}
	if c.server, err = dial(ctx, config.Remote, slog.DiscardHandler); err != nil {
		return nil, err
	}
	if err := c.ping(ctx, firstPatience); err != nil {
		c.server.Close()
		return nil, err
	}
	ctx, c.stop = context.WithCancel(ctx)
	go c.watch(ctx)
	return c, nil
}

// Close removes the parcels that have been collected from the remote.
func (c *Coordinator) Close() {
	c.stop()
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	c.depot.flush(ctx)
	c.server.Close()
	c.repo.Close()
}

// ping says what is wrong if no worker answers in time. Temporal's own list of workers keeps dead ones for minutes.
func (c *Coordinator) ping(ctx context.Context, within time.Duration) error {
	limited, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	_, err := c.execute(limited, client.StartWorkflowOptions{WorkflowExecutionTimeout: within}, pingName)
	if err == nil {
		return nil
	}
	if limited.Err() != nil || temporal.IsTimeoutError(err) {
		limited, cancel = context.WithTimeout(ctx, dialTimeout)
		defer cancel()
		if _, err = c.server.CheckHealth(limited, nil); err == nil {
			return fmt.Errorf("no worker on the queue %q at %s answered within %s\nnext: centaur-remote worker --address %[2]s --queue %[1]s", c.server.queue, c.server.address, within)
		}
	}
	return c.server.unreachable(err)
}

// watch ends the steps under way whenever nobody is left to carry them out.
func (c *Coordinator) watch(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pingEvery):
		}
		if err := c.ping(ctx, patience); err != nil {
			c.mu.Lock()
			for end := range c.steps {
				(*end)(lostError{err})
			}
			c.mu.Unlock()
		}
	}
}

// watched returns a context that watch can end.
func (c *Coordinator) watched(ctx context.Context) (_ context.Context, release func()) {
	ctx, end := context.WithCancelCause(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.steps[&end] = true
	return ctx, func() {
		end(nil)
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.steps, &end)
	}
}

// exchange has a worker answer a request, in the workflow with an id. If that exists already, the
// receipt is for the request that it was started with. The reply is in the repository by the time it returns.
func (c *Coordinator) exchange(ctx context.Context, id string, r request) (receipt, error) {
	ctx, release := c.watched(ctx)
	defer release()
	t, err := c.send(ctx, r)
	if err != nil {
		c.depot.stage(requestRef(t.Evidence), "")
		return receipt{}, err
	}
	options := client.StartWorkflowOptions{
		ID:                       id,
		WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		WorkflowIDReusePolicy:    enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY,
	}
	got, err := c.execute(ctx, options, stepName, t)
	if cause := context.Cause(ctx); cause != nil {
		if t.Check && errors.Is(cause, relay.ErrAbandoned) {
			cause = context.Canceled // nobody will collect it
		}
		if !errors.Is(cause, context.Canceled) {
			return receipt{}, cause
		}
		got, err = c.cancel(context.WithoutCancel(ctx), id)
	}
	c.depot.stage(requestRef(t.Evidence), "")
	if err != nil {
		return got, explain(id, err)
	}
	// Whatever has become of the run, the reply is paid for.
	if err := c.depot.fetch(context.WithoutCancel(ctx), got.Reply); err != nil {
		return got, err
	}
	c.depot.stage(requestRef(got.Evidence), "")
	c.depot.stage(replyRef(got), "")
	return got, nil
}

// send puts a request on the remote.
func (c *Coordinator) send(ctx context.Context, r request) (t ticket, err error) {
	at := r.place()
	at.Config.Remote, at.Config.Notify = workspace.Remote{}, "" // they may hold secrets, and no worker reads them
	t = ticket{Git: withoutCredentials(c.depot.url), Name: filepath.Base(c.repo.Root), Prefix: c.repo.Prefix, Check: r.Check != nil, Evidence: at.Evidence}
	if t.Request, err = pack(c.repo, at.Head, at.Tree, r, nil); err != nil {
		return t, err
	}
	c.depot.stage(c.history, at.Head)
	return t, c.depot.push(ctx, requestRef(t.Evidence), t.Request)
}
