package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"centaur/roles"
	"centaur/roles/pullrequest"
	"centaur/roles/state"
	"centaur/roles/status"
	"centaur/workspace"
	"centaur/workspace/forge"
)

// pullRequestFlags are those of the commands that may end with `centaur pr`.
func pullRequestFlags() []cli.Flag {
	return []cli.Flag{switchFlag("pr", "end with centaur pr; on the default branch, make a new one first"), baseFlag()}
}

// branchToRun returns the branch to switch to before a run, or "". issue is the one that the run is for, if any.
// Under --pr it asks the forge, so that a missing login shows before any call is paid for.
func branchToRun(c *cli.Context, w workspace.Workspace, issue forge.Reference) (string, error) {
	if !c.Bool("pr") {
		if c.IsSet("base") {
			return "", usageError(c, errors.New("--base goes with --pr"))
		}
		return c.String("branch"), nil
	}
	store, err := state.Open(w)
	if err != nil {
		return "", err
	}
	defer store.Close()
	publisher, err := openPublisher(c, store)
	if err != nil {
		return "", err
	}
	defer publisher.Close()
	return publisher.BranchFor(c.String("branch"), issue.Number)
}

// publishAfter ends a run with its pull request, whatever is left to do, unless it was interrupted or has landed nothing.
func publishAfter(c *cli.Context, store *state.Store, stop roles.Stop) (runEnd, error) {
	end := runEnd{Stop: stop}
	if !c.Bool("pr") || stop.Code == status.Interrupted {
		return end, nil
	}
	publisher, err := openPublisher(c, store)
	if err != nil {
		return end, err
	}
	defer publisher.Close()
	published, err := publisher.Publish(c.Context, false)
	switch {
	case errors.Is(err, pullrequest.ErrNothing):
		warnOf(c, []error{err})
		return end, nil
	case err != nil:
		end.Next = "centaur pr"
		return end, err
	case stop.Code == status.Done:
		end.Next = published.Next()
	}
	end.PullRequest = &published
	return end, nil
}
