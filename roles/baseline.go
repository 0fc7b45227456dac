package roles

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"centaur/contract"
	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/plan"
)

// maxGap is how many commits in a row that are no task of the plan end the search for its first one.
const maxGap = 200

// A pastCommit is one commit of a branch's first-parent history.
type pastCommit struct {
	parent, tree string
	claims       []contract.Claim // none in a person's commit
}

func parseCommit(object string) pastCommit {
	var c pastCommit
	header, message, _ := strings.Cut(object, "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		switch key, value, _ := strings.Cut(line, " "); {
		case key == "tree":
			c.tree = value
		case key == "parent" && c.parent == "":
			c.parent = value
		}
	}
	c.claims = contract.Claims(message)
	return c
}

// planCommits returns the commits up to tip from that of the plan's first landed task on, oldest first.
// It goes by the plan's ticks and the commits' trailers, so a restart, a rebase or a fresh clone changes nothing.
func planCommits(repo *git.Repo, p *plan.Plan, tip string) []pastCommit {
	sought := map[string]bool{}
	for _, item := range p.Items {
		if len(item.Children) == 0 && item.Mark == plan.Done {
			sought[item.ID] = true
		}
	}
	var commits []pastCommit
	first := 0
	for id := tip; id != "" && len(sought) > 0 && len(commits)-first < maxGap; {
		object, err := repo.Read(id)
		if err != nil { // a shallow clone ends here
			break
		}
		c := parseCommit(string(object))
		commits, id = append(commits, c), c.parent
		for _, claim := range c.claims {
			if sought[claim.Task] && c.parent != "" {
				first = len(commits)
				delete(sought, claim.Task)
			}
		}
	}
	commits = commits[:first]
	slices.Reverse(commits)
	return commits
}

// planBase returns the commit at which a plan began on the branch that ends at tip: the parent of
// its first landed task, or tip itself if none has landed. since holds the commits after it.
func planBase(repo *git.Repo, p *plan.Plan, tip string) (base string, since []pastCommit) {
	since = planCommits(repo, p, tip)
	if len(since) == 0 {
		return tip, nil
	}
	return since[0].parent, since
}

// testBaseline returns the tree whose tests a task must still pass: those at the plan's base,
// with the tests that tasks have added, a person's own commits and the changes that they have approved since.
func (r *run) testBaseline(ctx context.Context, j job, v contract.Verification) (string, error) {
	tip, err := r.branchBelow(j.p)
	if err != nil {
		return "", err
	}
	from, baseline, commits := r.knownBaseline(tip)
	if baseline == "" {
		from, commits = planBase(r.repo, j.plan, tip)
	}
	before, err := r.repo.TreeOf(from)
	if err != nil {
		return "", err
	}
	baseline = cmp.Or(baseline, before)
	for _, c := range commits {
		if baseline, err = r.advanceBaseline(baseline, before, c); err != nil {
			return "", err
		}
		if baseline, err = v.WithAddedTests(ctx, baseline, c.tree); err != nil {
			return "", err
		}
		before = c.tree
	}
	r.baselines.Store(tip, baseline)
	for id := range j.p.Upon { // it lands only after they have
		if baseline, err = contract.WithApproved(r.repo, baseline, j.p.Base, r.waivedBy(id)); err != nil {
			return "", err
		}
	}
	return baseline, nil
}

// knownBaseline returns the latest commit up to tip whose baseline this run has worked out, that baseline,
// and the commits since, oldest first. The baseline is "" if there is no such commit nearby.
func (r *run) knownBaseline(tip string) (commit, baseline string, since []pastCommit) {
	for commit = tip; commit != "" && len(since) < maxGap; {
		if known, ok := r.baselines.Load(commit); ok {
			slices.Reverse(since)
			return commit, known.(string), since
		}
		object, err := r.repo.Read(commit)
		if err != nil { // a shallow clone ends here
			break
		}
		c := parseCommit(string(object))
		since, commit = append(since, c), c.parent
	}
	return "", "", nil
}

// advanceBaseline takes over what a person wrote or approved of a commit, whose parent has the tree before.
func (r *run) advanceBaseline(baseline, before string, c pastCommit) (string, error) {
	if c.claims == nil {
		return contract.WithOwnCommit(r.repo, baseline, before, c.tree)
	}
	var patterns []string
	for _, claim := range c.claims {
		task, _ := claim.ParseContract() // one that cannot be read waives nothing
		patterns = append(patterns, task.RewritesTests...)
		if !claim.TestsApproved {
			continue
		}
		approved := r.waivedBy(claim.Task)
		if approved == nil { // the question was asked in another clone; it showed at least the commit's own tests
			approved = r.changed(workspace.Progress{Base: c.parent, Tree: c.tree})
		}
		patterns = append(patterns, approved...)
	}
	return contract.WithApproved(r.repo, baseline, c.tree, patterns)
}

// branchBelow returns the commit of the branch that a task's base is, or is built on.
func (r *run) branchBelow(p workspace.Progress) (string, error) {
	if p.Upon == nil {
		return p.Base, nil
	}
	return r.repo.Resolve(p.Base + "^")
}

// waivedBy returns the patterns for the tests that a task changes with a person's consent.
func (r *run) waivedBy(id string) (patterns []string) {
	_ = r.journal.View(func(s *workspace.State) { // without a record, nothing is waived
		patterns = slices.Concat(s.Landed[id].Waived, s.Tasks[id].Waived)
	})
	return patterns
}
