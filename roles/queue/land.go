package queue

import (
	"context"
	"slices"
	"strings"
	"sync"

	"centaur/contract"
	"centaur/roles/checks"
	"centaur/roles/cycle"
	"centaur/roles/history"
	"centaur/roles/planchecks"
	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/roles/taskfile"
	"centaur/roles/trees"
	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/glob"
	"centaur/workspace/journal"
	"centaur/workspace/text"
)

// A Lander makes the commits of one branch, and moves it. Only the holder of the workspace's lock has one.
type Lander struct {
	Store  *state.Store
	Checks *checks.Runner
	Author git.Author
	Branch string

	moving sync.RWMutex // held while the branch is ahead of the person's files, which then look edited
}

// A Setback is why a task that has passed does not land now.
type Setback struct {
	Task    snapshot.Task
	Outcome cycle.Outcome
}

// Commit makes a commit of each task of a batch that has changed a file, one upon another, as far as each can land. No ref moves.
func (l *Lander) Commit(ctx context.Context, s *snapshot.Snapshot, batch []snapshot.Task) (landing journal.Landing, setbacks []Setback, err error) {
	repo := l.Store.Repo
	landing = journal.Landing{Branch: l.Branch, Old: s.Tip, New: s.Tip}
	if busy := repo.Busy(); busy != nil {
		for _, t := range batch {
			setbacks = append(setbacks, Setback{t, cycle.LandingObstructed{Summary: "it cannot land now: " + busy.Error()}})
		}
		return landing, setbacks, nil
	}
	worktree, err := repo.WorktreeOf(l.Branch)
	if err != nil {
		return landing, nil, err
	}
	now, err := l.Store.Journal.State()
	if err != nil {
		return landing, nil, err
	}
	for _, t := range batch {
		changes, err := l.changesOf(t.State, landing.New)
		if err != nil {
			return landing, nil, err
		}
		tree, err := repo.TreeOf(landing.New)
		if err != nil {
			return landing, nil, err
		}
		if tree, err = repo.Edit(tree, changes); err != nil {
			return landing, nil, err
		}
		setback, err := l.inTheWay(worktree, s.Tip, changes)
		if setback == nil && err == nil {
			setback, err = l.checkDocuments(ctx, s, t, tree)
		}
		if err != nil {
			return landing, nil, err
		}
		if setback != nil {
			return landing, []Setback{{t, setback}}, nil
		}
		file, err := repo.WriteFile([]byte(taskfile.Text(t, "Landed")))
		if err != nil {
			return landing, nil, err
		}
		commit := journal.Commit{Task: t.ID, Issue: t.Contract.Issue, File: file.ID}
		if len(changes) > 0 || t.State.Merges != "" || t.State.Follows != "" { // a follow-up's commit leads to the earlier work
			if landing.New, err = repo.Commit(ctx, l.Author, tree, landing.New, l.message(t, history.Pointer(now.Seq, now.Hash)), t.State.Merges); err != nil {
				return landing, nil, err
			}
			commit.Commit = landing.New
		}
		if t.Source != "" && t.Item != nil {
			commit.Replaced = planchecks.Hash(t.Item)
		}
		landing.Commits = append(landing.Commits, commit)
	}
	return landing, nil, nil
}

// changesOf returns what a task's commit changes of its parent. Only a merge changes control files.
func (l *Lander) changesOf(t journal.Task, parent string) ([]git.Change, error) {
	repo := l.Store.Repo
	if t.Merges == "" {
		return trees.CodeChanges(repo, t.Base, t.Tree)
	}
	merged, _, err := trees.Merge(repo, parent, t.Merges)
	if err != nil {
		return nil, err
	}
	if merged, err = trees.WithCode(repo, merged, t.Tree); err != nil {
		return nil, err
	}
	return repo.Diff(parent, merged)
}

// inTheWay returns the obstacle that a person's own changes are to some of a task's, or nil.
func (l *Lander) inTheWay(worktree *git.Worktree, tip string, changes []git.Change) (outcome cycle.Outcome, err error) {
	if worktree == nil {
		return nil, nil
	}
	changes = slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return trees.IsControl(l.Store.Repo, c.Path) })
	for i, c := range changes { // an earlier task of the batch may have changed the same path
		if changes[i].Old, err = l.Store.Repo.Lookup(tip, c.Path); err != nil {
			return nil, err
		}
		if changes[i].Old.Mode == git.Folder {
			changes[i].Old = git.Entry{}
		}
	}
	paths, err := worktree.InTheWay(tip, changes)
	if err != nil || paths == nil {
		return nil, err
	}
	return cycle.LandingObstructed{Summary: "landing it would overwrite " + UncommittedChanges(paths), Detail: CommitOrPutAside}, nil
}

// UncommittedChanges names a person's changes that stand in a task's way.
func UncommittedChanges(paths []string) string {
	return "your uncommitted changes: " + text.Line(strings.Join(paths, ", "), 300)
}

// CommitOrPutAside says what to do about those.
const CommitOrPutAside = "Commit them, or put them aside."

// checkDocuments runs the project's checks again if a person has committed control files since a task
// was verified: a formatter reads those too. The engine's own commits of them have been checked.
func (l *Lander) checkDocuments(ctx context.Context, s *snapshot.Snapshot, t snapshot.Task, tree string) (cycle.Outcome, error) {
	repo := l.Store.Repo
	differences, err := repo.Diff(t.State.Tree, tree)
	differences = slices.DeleteFunc(differences, func(c git.Change) bool { return !trees.IsControl(repo, c.Path) })
	if err != nil || len(differences) == 0 || t.OnlyAnswers() {
		return nil, err
	}
	theirs, err := repo.Run(slices.Concat([]string{"rev-list", "--invert-grep"}, contract.PlanCommitGreps, []string{t.State.Base + ".." + s.Tip, "--"}, git.Paths(differences))...)
	if err != nil || theirs == "" && t.State.Merges == "" {
		return nil, err
	}
	report, err := l.Checks.Project(ctx, s.Config, s.Tip, tree, false)
	if err != nil || report.Passed() {
		return nil, err
	}
	return cycle.LandingFailed{Failure: *checks.FailureOf(report)}, nil
}

// Uncommitted returns the paths within a contract's scope at which a person has changes.
func (l *Lander) Uncommitted(task contract.Task) (paths []string, err error) {
	repo := l.Store.Repo
	worktree, err := repo.WorktreeOf(l.Branch)
	if worktree == nil {
		return nil, err
	}
	below := []string{"./" + repo.Prefix}
	if len(task.Allowed) > 0 && !slices.ContainsFunc(task.Allowed, func(pattern string) bool { return !glob.Literal(pattern) }) {
		below = nil
		for _, name := range task.Allowed {
			below = append(below, "./"+repo.Prefix+glob.Clean(name))
		}
	}
	l.moving.RLock()
	dirty, err := worktree.Uncommitted(below...)
	l.moving.RUnlock()
	for _, path := range dirty {
		if name, _ := repo.Within(path); !workspace.IsControl(name) && task.Allows(name, nil) {
			paths = append(paths, name)
		}
	}
	return paths, err
}
