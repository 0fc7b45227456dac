package roles

import (
	"cmp"
	"fmt"
	"slices"

	"centaur/workspace"
	"centaur/workspace/git"
)

const planSubject = "Update the plan\n"

// commitDocuments commits the changes at or below some control files, in a commit of their own
// so that task commits revert cleanly.
func (e *Engine) commitDocuments(branch string, author git.Author, names []string) error {
	if err := cmp.Or(e.repo.Busy(), e.recoverLanding()); err != nil {
		return err
	}
	if e.repo.Branch() != branch {
		return fmt.Errorf("%s is no longer checked out", branch)
	}
	for i, name := range names {
		names[i] = e.repo.Prefix + name
	}
	tip, err := e.repo.Resolve(git.Heads + branch)
	if err != nil {
		return err
	}
	paths, err := e.repo.Own().Uncommitted(names...)
	if err != nil {
		return err
	}
	changes, err := e.repo.Own().Store(paths)
	if err != nil {
		return err
	}
	before, err := e.repo.TreeOf(tip)
	if err != nil {
		return err
	}
	tree, err := e.repo.Edit(before, changes)
	if err != nil || tree == before {
		return err
	}
	commit, err := e.repo.Commit(author, tree, tip, planSubject)
	if err != nil {
		return err
	}
	if err := e.keepStaged(tip, tree, paths); err != nil {
		return err
	}
	return e.move(workspace.Landing{Branch: branch, Old: tip, New: commit})
}

// keepStaged puts under a ref those versions of paths that only the index has, and neither the tip nor the tree that follows it.
func (e *Engine) keepStaged(tip, next string, paths []string) error {
	staged, err := e.repo.Own().Staged(paths)
	staged = slices.DeleteFunc(staged, func(c git.Change) bool {
		before, _ := e.repo.Lookup(tip, c.Path)
		after, _ := e.repo.Lookup(next, c.Path)
		return c.New.ID == before.ID || c.New.ID == after.ID
	})
	if err != nil || len(staged) == 0 {
		return err
	}
	tree, err := e.repo.Edit(tip, staged)
	if err != nil {
		return err
	}
	commit, err := e.repo.Keep(tree, tip, "What you had staged")
	if err != nil {
		return err
	}
	return e.repo.SetRef("refs/centaur/staged/"+tree, commit)
}
