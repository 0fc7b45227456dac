// Package queue keeps the stack of task commits on the branch's tip, and moves the branch.
//
// Package schedule says where each commit belongs. stack.go puts it there, land.go makes the commits that land,
// move.go moves the branch and recovers from a crash, documents.go commits the plan, and undo.go reverts a task.
package queue

import (
	"fmt"
	"slices"
	"strings"

	"centaur/roles/cycle"
	"centaur/roles/snapshot"
	"centaur/roles/trees"
	"centaur/workspace/git"
	"centaur/workspace/journal"
)

// Refs is the prefix of the refs that keep the queue's commits, and the bases that hold unlanded work.
const Refs = "refs/centaur/queue/"

// Base returns the commit that holds the branch's tip with some unlanded tasks, which stand in place on it.
// It is the tip itself or a child of it, so that no history of the queue builds up.
func Base(repo *git.Repo, tip string, beneath []journal.Task) (string, error) {
	for _, t := range slices.Backward(beneath) {
		if !t.Diff.Any {
			continue
		}
		tree, err := trees.WithCode(repo, tip, t.Tree)
		if err != nil {
			return "", err
		}
		return repo.InternalCommit(tree, tip, "Work up to "+t.ID+" that has yet to land")
	}
	return tip, nil
}

// Rebase moves a task's diff onto a commit. Lines that conflict get markers, for the worker to resolve. No ref keeps the result yet.
//
// A task that merges another commit gets that merge as its base, markers and all. So all that judges a diff sees only the resolution.
func Rebase(repo *git.Repo, t journal.Task, base string) (move cycle.Move, conflicts []string, err error) {
	move = cycle.Move{From: t.Tree, Base: base, Files: t.Files}
	if move.BaseCode, err = trees.Code(repo, base); err != nil {
		return move, nil, err
	}
	var unmerged []string
	if t.Merges != "" {
		if base, unmerged, err = mergedBase(repo, base, t.Merges); err != nil {
			return move, nil, fmt.Errorf("%s cannot merge %.8s: %w", t.ID, t.Merges, err)
		}
		move.Base, move.Files.Diff.Any = base, true
	}
	if t.Snapshot == "" {
		if move.Files.Code, err = trees.Code(repo, base); err != nil {
			return move, nil, err
		}
		move.Files.Tree, err = repo.TreeOf(base)
		return move, unmerged, err
	}
	if move.Files.Tree, conflicts, err = trees.Rebase(repo, t.Base, t.Tree, base); err != nil {
		return move, nil, err
	}
	conflicts = cycle.Union(conflicts, Marked(repo, move.Files.Tree, unmerged))
	if move.Files.Code, err = trees.Code(repo, move.Files.Tree); err != nil {
		return move, nil, err
	}
	move.Files.Snapshot, err = repo.InternalCommit(move.Files.Tree, base, t.ID+": "+t.Title)
	return move, conflicts, err
}

func mergedBase(repo *git.Repo, base, other string) (commit string, unmerged []string, err error) {
	tree, conflicts, err := trees.Merge(repo, base, other)
	if err != nil {
		return "", nil, err
	}
	for _, c := range conflicts {
		unmerged = append(unmerged, c.Path)
	}
	commit, err = repo.InternalCommit(tree, base, "A merge whose conflicts have yet to be resolved", other)
	return commit, unmerged, err
}

// Marked returns those of some paths that still hold the markers of a conflict.
func Marked(repo *git.Repo, tree string, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		entry, _ := repo.Lookup(tree, path)
		if repo.IsLarge(entry) { // it was not merged by lines
			return true
		}
		data, _ := repo.Read(entry.ID) // a file that is gone has none
		return !strings.Contains("\n"+string(data), "\n<<<<<<< branch")
	})
}

// Keep puts a move under the task's ref, where git gc leaves it.
func Keep(repo *git.Repo, t journal.Task, move cycle.Move) error {
	commit := move.Files.Snapshot
	if commit == "" {
		commit = move.Base
	}
	return repo.SetRef(Refs+t.ID+"/"+t.Execution, commit)
}

// Stack puts a task on the unlanded ones beneath it. The outcome is cycle.Stacked or, if its diff does not merge there,
// cycle.BuildsOn or cycle.Conflicted. branchMoved says that somebody else has moved the branch since the task was last stacked.
func Stack(repo *git.Repo, s *snapshot.Snapshot, tipCode string, beneath []journal.Task, task snapshot.Task, branchMoved bool) (cycle.Outcome, error) {
	t := task.State
	stacked := cycle.Stacked{Move: cycle.Move{From: t.Tree, BaseCode: tipCode}, BranchMoved: branchMoved && t.Stacked}
	for _, other := range beneath {
		stacked.Beneath = append(stacked.Beneath, other.ID)
		if other.Diff.Any {
			stacked.Move.BaseCode = other.Code
		}
	}
	if !task.Rules.DependsOnBase(t) {
		stacked.Move.BaseCode = t.BaseCode
	}
	if stacked.Move.BaseCode == t.BaseCode {
		return stacked, nil
	}
	var lacking []journal.Task
	for _, id := range t.Unproven {
		if other, unlanded := s.Tasks[id]; unlanded && !slices.Contains(stacked.Beneath, id) {
			lacking = append(lacking, other)
		}
	}
	base, err := Base(repo, s.Tip, beneath)
	if err != nil {
		return nil, err
	}
	var conflicts []string
	if stacked.Move, conflicts, err = Rebase(repo, t, base); err != nil {
		return nil, err
	}
	if len(conflicts) == 0 {
		stacked.Lacking = lacking != nil
		return stacked, Keep(repo, t, stacked.Move)
	}
	needed, err := changing(repo, conflicts, slices.DeleteFunc(lacking, func(other journal.Task) bool { return slices.Contains(t.BuildsOn, other.ID) }))
	if needed != nil || err != nil {
		return cycle.BuildsOn{Tasks: needed}, err
	}
	with, err := changing(repo, conflicts, beneath)
	return cycle.Conflicted{Tree: t.Tree, Paths: conflicts, With: with}, err
}

// changing returns the ids of those tasks whose diffs have one of some paths.
func changing(repo *git.Repo, paths []string, tasks []journal.Task) (ids []string, err error) {
	for _, t := range tasks {
		changes, err := repo.Diff(t.Base, t.Tree)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(changes, func(c git.Change) bool { return slices.Contains(paths, c.Path) }) {
			ids = append(ids, t.ID)
		}
	}
	return ids, nil
}
