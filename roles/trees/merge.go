package trees

import (
	"fmt"

	"centaur/contract"
	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/plan"
)

// Merge merges another commit into one of the branch's, and returns the conflicts that are left for a worker.
// A plan, or the lessons, to which both have added get the lines of both. Any other conflict beyond a worker's reach is an error.
func Merge(repo *git.Repo, ours, theirs string) (tree string, left []git.Conflict, err error) {
	tree, conflicts, err := repo.MergeCommits(ours, theirs)
	if err != nil {
		return "", nil, err
	}
	var joined []git.Change
	for _, c := range conflicts {
		name, _ := repo.Within(c.Path)
		if contract.InReach(name) && !IsControl(repo, c.Path) {
			left = append(left, c)
			continue
		}
		entry, err := join(repo, c)
		if err != nil {
			return "", nil, err
		}
		if !entry.Exists() {
			return "", nil, fmt.Errorf("%s conflicts, and no agent may edit it", c.Path)
		}
		joined = append(joined, git.Change{Path: c.Path, New: entry})
	}
	tree, err = repo.Edit(tree, joined)
	return tree, left, err
}

// join returns a file with the lines of both sides of a conflict, or the zero Entry if that is not right for it.
func join(repo *git.Repo, c git.Conflict) (entry git.Entry, err error) {
	isPlan := c.Path == repo.Plan.Path
	if !isPlan && c.Path != repo.Prefix+workspace.LessonsFile || !c.Ours.IsFile() || !c.Theirs.IsFile() {
		return entry, nil
	}
	var texts [3][]byte
	for i, side := range []git.Entry{c.Base, c.Ours, c.Theirs} {
		if side.IsFile() {
			if texts[i], err = repo.Read(side.ID); err != nil {
				return entry, err
			}
		}
	}
	both, sound, err := Join(repo, string(texts[0]), string(texts[1]), string(texts[2]))
	if err != nil || isPlan && !sound {
		return entry, err
	}
	return repo.WriteFile([]byte(both))
}

// Join merges two versions of a document, and keeps both where they conflict. Ours comes last, where the engine goes on adding.
// sound says that the result is a plan without errors, as it is not if both have used one id.
func Join(repo *git.Repo, base, ours, theirs string) (both string, sound bool, err error) {
	both, _, err = repo.MergeText(base, theirs, ours, "--union", "--diff3") // the second keeps git from merging lines that two items share
	return both, plan.Parse(both).Problems.Err() == nil, err
}
