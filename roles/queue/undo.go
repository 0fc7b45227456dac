package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"centaur/roles/checks"
	"centaur/roles/cycle"
	"centaur/roles/history"
	"centaur/roles/planchecks"
	"centaur/roles/snapshot"
	"centaur/roles/trees"
	"centaur/workspace/git"
	"centaur/workspace/journal"
	"centaur/workspace/nextstep"
	"centaur/workspace/plan"
)

// Revert makes the commit that takes back all of a task's work, its follow-ups too, and checks it like any commit
// that is to land. If it would break a later task, the error names that. No ref moves.
func (l *Lander) Revert(ctx context.Context, s *snapshot.Snapshot, id string) (journal.Landing, error) {
	landing := journal.Landing{Branch: l.Branch, Old: s.Tip, Undoes: id}
	branch, err := l.Store.History(s.Tip)
	if err != nil {
		return landing, err
	}
	all := branch.Work(id)
	work := slices.DeleteFunc(slices.Clone(all), func(c history.Claim) bool { return c.Reverted })
	if err := refusal(s, id, all, work); err != nil {
		return landing, err
	}
	later := slices.DeleteFunc(branch.Since(work[len(work)-1].Commit.ID), func(c history.Claim) bool {
		return c.Trailers.Task == id || c.Reverted
	})
	tree, err := l.treeWithout(s.Tip, work, later)
	if err != nil {
		return landing, err
	}
	if err := l.checkWithout(ctx, s, tree, work, later); err != nil {
		return landing, err
	}
	message := fmt.Sprintf("Revert %q\n\n", work[len(work)-1].Commit.Subject)
	for _, claim := range work {
		message += fmt.Sprintf("This reverts commit %s.\n", claim.Commit.ID)
	}
	report, message, err := l.Checks.Hooks(ctx, s.Config, journal.PlanID, s.Tip, tree, message)
	if err != nil {
		return landing, err
	}
	if !report.Passed() {
		return landing, breaks(id, nil, report.Summary())
	}
	landing.New, err = l.Store.Repo.Commit(ctx, l.Author, tree, s.Tip, message)
	return landing, err
}

// refusal says why a task's commits cannot be reverted, or returns nil. work holds those of all that are not reverted yet.
func refusal(s *snapshot.Snapshot, id string, all, work []history.Claim) error {
	landed, recorded := s.Landing(id)
	item := s.Plan.Item(id)
	reused := recorded && item != nil && item.Mark != plan.Done && landed.Title != snapshot.TitleOfItem(item)
	switch {
	case len(work) == 0 && s.Tasks[id].ID != "":
		return nextstep.Errorf("centaur reject "+id, "%s has not landed", id)
	case recorded && landed.Commit == "" && !reused:
		return nextstep.Errorf("centaur retry "+id+", to have it done again", "%s changed no code, so there is nothing to undo", id)
	case slices.ContainsFunc(work, func(c history.Claim) bool { return len(c.Commit.Parents) > 1 }):
		return nextstep.Errorf("git revert -m 1 "+work[0].Commit.ID+", if you mean that", "%s is a merge, so undoing it would also take out other people's work", id)
	case reused:
		return nextstep.Errorf("git revert "+landed.Commit, "this %s has not landed; the id was that of %q before", id, landed.Title)
	case all == nil && recorded:
		return nextstep.Errorf("take its changes out by hand", "%s was squashed or reworded, so no commit on this branch is its own", id)
	case all == nil:
		return nextstep.Errorf("centaur status", "no commit on this branch lands %s", id)
	case len(work) == 0:
		return nextstep.Errorf("centaur status", "%s is reverted already", id)
	case all[len(all)-1].Trailers.Follows != "" && !all[len(all)-1].Reverted:
		return nextstep.Errorf("git revert "+work[0].Commit.ID[:8]+", and take the rest out by hand", "the first part of %s was squashed, reworded or dropped, so not all its commits are known", id)
	case slices.ContainsFunc(work, history.Claim.Squashed):
		return nextstep.Errorf("take its changes out by hand", "%s was squashed with other tasks into %.8s", id, work[0].Commit.ID)
	}
	return nil
}

// treeWithout returns the files of tip without the changes of some commits, newest first.
func (l *Lander) treeWithout(tip string, work, later []history.Claim) (tree string, err error) {
	repo, id := l.Store.Repo, work[0].Trailers.Task
	tree = tip
	for _, claim := range work {
		var conflicts []string
		if tree, conflicts, err = trees.Rebase(repo, claim.Commit.ID, claim.Commit.ID+"^", tree); err != nil {
			return "", err
		}
		if conflicts == nil {
			continue
		}
		var by []string
		for _, other := range later {
			changes, err := repo.Diff(other.Commit.ID+"^", other.Commit.ID)
			if err != nil {
				return "", err
			}
			if slices.ContainsFunc(changes, func(c git.Change) bool { return slices.Contains(conflicts, c.Path) }) {
				by = cycle.Union(by, []string{other.Trailers.Task})
			}
		}
		return "", breaks(id, by, "later commits have changed "+strings.Join(conflicts, ", "))
	}
	changes, err := ChangesToWorktree(repo, tree)
	if err == nil && changes == nil && slices.ContainsFunc(work, func(c history.Claim) bool { return changesFiles(repo, c.Commit) }) {
		return "", nextstep.Errorf("centaur status", "%s is reverted already", id)
	}
	return tree, err
}

func changesFiles(repo *git.Repo, c history.Commit) bool {
	before, _ := repo.TreeOf(c.Parent()) // a first commit has none
	return before != c.Tree
}

// checkWithout runs the project's checks, and those of the other landed items, on the branch without a task.
func (l *Lander) checkWithout(ctx context.Context, s *snapshot.Snapshot, tree string, work, later []history.Claim) error {
	id := work[0].Trailers.Task
	report, err := l.Checks.Project(ctx, s.Config, s.Tip, tree, false)
	if err != nil {
		return err
	}
	if !report.Passed() {
		needing, err := l.firstToNeed(ctx, s, work, later)
		if err != nil {
			return err
		}
		return breaks(id, needing, "the project's checks fail without it: "+report.Summary())
	}
	without := s.WithPlan(l.Store, s.Plan.SetMark(id, plan.Open, ""))
	items, summary, err := planchecks.BrokenBy(ctx, l.Checks, without, tree)
	if err != nil || items == nil {
		return err
	}
	return breaks(id, items, summary)
}

// firstToNeed finds by bisection the later task since which the project's checks fail without some work.
// It returns none if they fail since a person's commit.
func (l *Lander) firstToNeed(ctx context.Context, s *snapshot.Snapshot, work, later []history.Claim) ([]string, error) {
	repo := l.Store.Repo
	var points []string // the files before and after each later task
	for _, claim := range later {
		points = append(points, claim.Commit.Parent(), claim.Commit.ID)
	}
	first, err := checks.Bisect(0, len(points), func(i int) (bool, error) {
		commit := points[i]
		tree := commit
		for _, claim := range work {
			landed, err := repo.Contains(commit, claim.Commit.ID)
			if err == nil && landed {
				tree, _, err = trees.Rebase(repo, claim.Commit.ID, claim.Commit.ID+"^", tree)
			}
			if err != nil {
				return false, err
			}
		}
		tree, err := repo.TreeOf(tree)
		if err != nil {
			return false, err
		}
		report, err := l.Checks.Project(ctx, s.Config, commit, tree, false)
		return !report.Passed(), err
	})
	if err != nil || first%2 == 0 {
		return nil, err
	}
	return []string{later[first/2].Trailers.Task}, nil
}

func breaks(id string, tasks []string, why string) error {
	if tasks == nil {
		return nextstep.Errorf("git revert, and mend the result by hand", "%s cannot be undone: %s", id, why)
	}
	return nextstep.Errorf("centaur undo "+tasks[len(tasks)-1], "undoing %s would break what builds on it (%s): %s", id, strings.Join(tasks, ", "), why)
}

// ChangesToWorktree returns what turns HEAD into a tree, and fails if a person's own changes are in the way.
func ChangesToWorktree(repo *git.Repo, tree string) ([]git.Change, error) {
	head, err := repo.TreeOf("HEAD")
	if err != nil {
		return nil, err
	}
	changes, err := repo.Diff(head, tree)
	if err != nil {
		return nil, err
	}
	paths, err := repo.Worktree().InTheWay("HEAD", changes)
	if paths != nil {
		err = nextstep.Wrap(errors.New("that would overwrite your uncommitted changes in "+strings.Join(paths, ", ")), "commit them, or put them aside")
	}
	return changes, err
}
