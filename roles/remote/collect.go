package remote

import (
	"context"
	"errors"
	"fmt"

	"centaur/contract"
	"centaur/roles/machine"
	"centaur/workspace"
	"centaur/workspace/checksum"
	"centaur/workspace/nextstep"
	"centaur/workspace/secret"
	"centaur/workspace/textfile"
)

// workflowID returns the id for a step. A run on another queue or git remote could not collect it, so it has other ids.
func (c *Coordinator) workflowID(step string) string {
	return "centaur/" + step + "@" + checksum.Of(c.server.queue, c.remote.public)[:8]
}

// Check has a worker run a check.
func (c *Coordinator) Check(ctx context.Context, check machine.Check) (contract.Result, error) {
	got, err := c.exchange(ctx, c.workflowID(check.Task+"/"+check.Evidence), request{Check: &check})
	if err != nil {
		return contract.Result{}, err
	}
	answer, err := c.readReply(got, check.Evidence)
	answer.Checked.Evidence, answer.Checked.Machine = check.Evidence, answer.Machine
	if err != nil {
		return answer.Checked, err
	}
	return answer.Checked, answer.err()
}

// errStale says that a call which an earlier run began cannot replace the one that is wanted now.
var errStale = errors.New("the earlier call cannot be reused")

// Call has a worker make a call, unless an earlier run has begun one with the same key: then it collects that.
// If that one cannot be reused, the next id is tried, so that a later run still finds the same workflow.
func (c *Coordinator) Call(ctx context.Context, call machine.Call) (machine.Called, error) {
	call.MCP = nil // it names a program and a workspace on this machine
	for n := 1; ctx.Err() == nil; n++ {
		id := c.workflowID(fmt.Sprintf("%s/%d", call.Key, n))
		if _, taken := c.claimed.LoadOrStore(id, nil); taken {
			continue
		}
		if call.OnActivity != nil {
			call.OnActivity("on the queue " + c.server.queue)
		}
		if called, err := c.collect(ctx, id, call); !errors.Is(err, errStale) {
			return called, err
		}
	}
	return machine.Called{}, context.Cause(ctx)
}

// collect gets a workflow's reply, and stores what a local call would have left: a result, logs and an attempt.
func (c *Coordinator) collect(ctx context.Context, id string, call machine.Call) (machine.Called, error) {
	got, err := c.exchange(ctx, id, request{Call: &call})
	if err != nil {
		return machine.Called{}, err
	}
	left, err := c.repo.TreeOf(got.Reply + "^")
	if err == nil && got.Evidence != call.Evidence {
		left, err = c.reuseEarlierCall(got, left, call)
	}
	if err != nil {
		return machine.Called{}, err
	}
	answer, err := c.readReply(got, call.Evidence)
	answer.Called.Tree, answer.Called.Machine = left, answer.Machine
	if keepErr := machine.KeepAttempt(c.repo, call.Place, left); keepErr != nil {
		return answer.Called, keepErr
	}
	if err != nil {
		return answer.Called, err
	}
	if err := machine.KeepStrays(c.repo, call.Place, answer.Called.Strays); err != nil {
		return answer.Called, err
	}
	return answer.Called, answer.err()
}

// reuseEarlierCall moves what an earlier run's call wrote onto the tree of the call that is wanted now,
// which differs if other tasks have landed meanwhile.
func (c *Coordinator) reuseEarlierCall(got replyAddress, left string, call machine.Call) (string, error) {
	earlier, err := readMessage[request](c.repo, requestOf(got.Reply))
	if err != nil {
		return "", err
	}
	if err := machine.KeepAttempt(c.repo, *earlier.place(), left); err != nil {
		return "", err
	}
	merged, conflicts, err := c.repo.Merge(earlier.place().Tree, call.Tree, left)
	if err != nil {
		return "", err
	}
	if answer, err := readMessage[reply](c.repo, got.Reply); err != nil || answer.Error != "" || conflicts != nil {
		if _, err := c.readReply(got, got.Evidence); err != nil { // for its logs
			return "", err
		}
		return "", errStale
	}
	return merged, textfile.Write(c.w.Path(workspace.LogsDir, call.Evidence, "prompt.md"), []byte(secret.Mask(earlier.Call.Prompt)))
}

// readReply reads a reply, and puts its logs in a folder of evidence.
func (c *Coordinator) readReply(got replyAddress, evidence string) (reply, error) {
	answer, err := readMessage[reply](c.repo, got.Reply)
	if err != nil {
		return answer, err
	}
	return answer, unpackLogs(c.repo, got.Reply, c.w.Path(workspace.LogsDir, evidence))
}

func (r reply) err() error {
	if r.Error == "" {
		return nil
	}
	return nextstep.Errorf(r.Next, "on the worker %s: %s", r.Machine, r.Error)
}
