package pullrequest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"centaur/workspace/nextstep"
)

const issueBranch = "centaur/issue-" // and its number

// mayPush reports whether a branch is one that a pull request can come from.
func (p *Publisher) mayPush(branch string) bool {
	return !slices.Contains([]string{"", p.target.DefaultBranch, p.from.DefaultBranch, p.base}, branch)
}

func neverPushed(branch string) error {
	return fmt.Errorf("%s is the default branch or the pull request's base, which Centaur never pushes", branch)
}

// BranchFor returns the branch for a run that is to end with a pull request: the one that a person has named,
// or the one that is checked out if it may be pushed, or else a new one. issue is the number of the run's, or 0.
func (p *Publisher) BranchFor(named string, issue int) (string, error) {
	current, own := p.store.Repo.Branch(), fmt.Sprint(issueBranch, issue)
	switch {
	case named != "" && !p.mayPush(named):
		return "", nextstep.Wrap(neverPushed(named), "name another with --branch, or none")
	case named != "":
		return named, nil
	case issue != 0 && current != own && strings.HasPrefix(current, issueBranch):
		return "", nextstep.Errorf(fmt.Sprintf("git switch %s first; or, for one pull request with both, add --branch %s", p.target.DefaultBranch, current), "%s is the branch of another issue", current)
	case p.mayPush(current):
		return current, nil
	case issue != 0:
		return own, nil
	}
	return "centaur/" + time.Now().Format("2006-01-02-150405"), nil
}
