package checks

import (
	"context"
	"slices"

	"centaur/contract"
	"centaur/roles/history"
	"centaur/roles/snapshot"
	"centaur/roles/trees"
	"centaur/workspace/checksum"
	"centaur/workspace/journal"
)

// maxSinceBaseline is how far back from the tip a remembered baseline is looked for.
const maxSinceBaseline = 200

// Baseline returns the tree whose tests a task must still pass: those at the plan's base, with the tests that tasks have added,
// a person's own commits, and the changes that they have approved since. beneath are the unlanded tasks that it stands on.
// Their changes to tests count as approved, since the task lands only after they have.
func (r *Runner) Baseline(ctx context.Context, s *snapshot.Snapshot, v contract.Verification, beneath []journal.Task) (string, error) {
	baseline, err := r.branchBaseline(ctx, s, v)
	if err != nil {
		return "", err
	}
	key := s.Tip
	for _, t := range beneath {
		key = checksum.Of(append([]string{key, t.Tree}, t.Waived...)...)
		if known, ok := r.baselines.Get(key); ok {
			baseline = known
			continue
		}
		if t.Merges != "" {
			if baseline, err = contract.WithOwnCommit(r.Store.Repo, baseline, t.BaseCode, t.Code); err != nil {
				return "", err
			}
		}
		if baseline, err = contract.WithApproved(r.Store.Repo, baseline, t.Tree, t.Waived); err != nil {
			return "", err
		}
		if baseline, err = v.WithAddedTests(ctx, baseline, t.Tree); err != nil {
			return "", err
		}
		r.baselines.Add(key, baseline)
	}
	return baseline, nil
}

func (r *Runner) branchBaseline(ctx context.Context, s *snapshot.Snapshot, v contract.Verification) (string, error) {
	from, baseline, commits := r.knownBaseline(s.Tip)
	if baseline == "" {
		from, commits = history.PlanBase(r.Store.Repo, s.Plan, s.Tip)
	}
	before, err := r.Store.Repo.TreeOf(from)
	if err != nil {
		return "", err
	}
	if baseline == "" {
		baseline = before
	}
	for _, c := range commits {
		if baseline, err = r.withConsented(s, baseline, before, c); err != nil {
			return "", err
		}
		if baseline, err = v.WithAddedTests(ctx, baseline, c.Tree); err != nil {
			return "", err
		}
		before = c.Tree
	}
	r.baselines.Add(s.Tip, baseline)
	return baseline, nil
}

// knownBaseline returns the latest commit up to tip whose baseline this run has worked out, that baseline,
// and the commits since, oldest first. The baseline is "" if there is no such commit nearby.
func (r *Runner) knownBaseline(tip string) (commit, baseline string, since []history.Commit) {
	for commit = tip; commit != "" && len(since) < maxSinceBaseline; {
		if known, ok := r.baselines.Get(commit); ok {
			slices.Reverse(since)
			return commit, known, since
		}
		c, err := history.ReadCommit(r.Store.Repo, commit)
		if err != nil { // a shallow clone ends here
			break
		}
		since, commit = append(since, c), c.Parent()
	}
	return "", "", nil
}

// withConsented takes over into a baseline what a person wrote or approved of a commit, whose parent has the tree before.
func (r *Runner) withConsented(s *snapshot.Snapshot, baseline, before string, c history.Commit) (string, error) {
	repo := r.Store.Repo
	if c.Claims == nil || len(c.Parents) > 1 {
		return contract.WithOwnCommit(repo, baseline, before, c.Tree)
	}
	var patterns []string
	for _, claim := range c.Claims {
		task, _ := claim.ParseContract() // one that cannot be read waives nothing
		patterns = append(patterns, task.RewritesTests...)
		if !claim.TestsApproved {
			continue
		}
		landed, _ := s.Journal.LandingOf(claim.Task, claim.Execution)
		approved := landed.Waived
		if approved == nil { // the question was asked in another clone; it showed at least the commit's own tests
			var err error
			if approved, err = trees.Changed(repo, before, c.Tree); err != nil {
				return "", err
			}
		}
		patterns = append(patterns, approved...)
	}
	return contract.WithApproved(repo, baseline, c.Tree, patterns)
}
