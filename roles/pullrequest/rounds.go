package pullrequest

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"centaur/roles"
	"centaur/roles/status"
	"centaur/workspace/checksum"
)

// A task that is held or blocked, or changes nothing, pushes nothing. So that a fresh clone does not pay for it again
// without end, each item leaves a comment in the pull request's body, with its cause and the commit that it was made on.

const maxRounds = 3 // on one cause

func roundMarker(cause string) string { return "<!-- centaur:round " + checksum.Of(cause)[:8] + " " }

// rounds returns the commits on which any clone has made an item for a cause, oldest first.
func (f *follower) rounds(cause string) (commits []string) {
	for _, found := range regexp.MustCompile(roundMarker(cause)+`([0-9a-f]+) -->`).FindAllStringSubmatch(f.pr.Body, -1) {
		commits = append(commits, found[1])
	}
	return commits
}

// countRound records that an item has been made for a cause.
func (f *follower) countRound(ctx context.Context, cause string) error {
	return f.alone(ctx, func() error {
		pr, err := f.forge.PullRequest(ctx, f.pr.Number) // somebody may have written there meanwhile
		if err != nil {
			return err
		}
		f.pr.Body = fmt.Sprintf("%s\n\n%s%.12s -->\n", strings.TrimSpace(pr.Body), roundMarker(cause), f.pr.Head)
		return f.forge.SetBody(ctx, pr.Number, f.pr.Body)
	})
}

// giveUp has this round end for a cause that has had its rounds. item is the last that this clone has made for it, or "".
func (f *follower) giveUp(what, link, item string) {
	next := "deal with that by hand"
	if item != "" {
		next = status.RetryAdvice(item)
	}
	f.spent = &roles.Stop{Reason: fmt.Sprintf("%s after %d rounds: %s", what, maxRounds, link), Next: next + ", then " + followAgain}
}
