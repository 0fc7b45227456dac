package queue

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"centaur/roles/cycle"
	"centaur/roles/history"
	"centaur/roles/skills"
	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/roles/taskfile"
	"centaur/roles/trees"
	"centaur/workspace"
	"centaur/workspace/forge"
	"centaur/workspace/git"
	"centaur/workspace/journal"
	"centaur/workspace/knowledge/issue"
	"centaur/workspace/knowledge/lesson"
	"centaur/workspace/plan"
	"centaur/workspace/text"
	"centaur/workspace/textfile"
)

// Move is the one way in which a branch moves: record the intent, compare and swap, settle.
// If somebody else has moved the branch first, nothing happens.
func (l *Lander) Move(landing journal.Landing) error {
	landing.Plan = l.Store.W.Plan
	if err := l.Store.Log(journal.Event{Kind: journal.Moving, Landing: &landing}); err != nil {
		return err
	}
	l.moving.Lock()
	defer l.moving.Unlock()
	ref := git.Heads + landing.Branch
	err := l.Store.Repo.SwapRef(ref, landing.Old, landing.New)
	if tip, _ := l.Store.Repo.Resolve(ref); tip != landing.Old {
		err = nil
	}
	return errors.Join(err, l.settle(landing))
}

// Recover finishes a move that a crash cut short, for whichever plan.
func (l *Lander) Recover() error {
	now, err := l.Store.Journal.State()
	if err != nil || now.Landing == nil {
		return err
	}
	if now.Landing.Plan == l.Store.W.Plan {
		return l.settle(*now.Landing)
	}
	other, err := state.Open(workspace.Workspace{Dir: l.Store.W.Dir, Plan: now.Landing.Plan})
	if err != nil {
		return err
	}
	defer other.Close()
	return (&Lander{Store: other}).settle(*now.Landing)
}

// Reconcile ends each task under way whose commit the branch has, since the events of its landing were lost.
func (l *Lander) Reconcile(s *snapshot.Snapshot) error {
	if len(s.Tasks) == 0 {
		return nil
	}
	branch, err := l.Store.History(s.Tip)
	if err != nil {
		return err
	}
	for _, t := range s.UnderWay() {
		if claim, landed := branch.Of(t.ID, t.Execution); landed {
			if err := l.settle(landingOf(l.Branch, claim)); err != nil {
				return err
			}
		}
	}
	return nil
}

func landingOf(branch string, claim history.Claim) journal.Landing {
	c := claim.Commit
	return journal.Landing{Branch: branch, Old: c.Parent(), New: c.ID, Commits: []journal.Commit{{Task: claim.Trailers.Task, Commit: c.ID}}}
}

// settle does all that follows the move of a branch, if it did move. Each part can be repeated.
func (l *Lander) settle(landing journal.Landing) error {
	repo := l.Store.Repo
	tip, _ := repo.Resolve(git.Heads + landing.Branch)
	moved := tip == landing.New
	if !moved && tip != "" {
		var err error
		if moved, err = repo.Contains(tip, landing.New); err != nil {
			return err
		}
	}
	if !moved {
		return l.Store.Log(journal.Event{Kind: journal.Settled, Text: "the branch did not move", Settles: true})
	}
	kept, err := l.updateWorktree(landing, tip)
	if err != nil {
		return err
	}
	events, err := l.finishTasks(landing)
	if err != nil {
		return err
	}
	if len(kept) > 0 {
		events = append(events, journal.Event{Kind: journal.Warning, Text: "your edits were kept, and lack what has just landed: " + text.Line(strings.Join(kept, ", "), 500)})
	}
	if landing.Undoes != "" {
		if err := snapshot.SetMarks(l.Store, plan.Open, "", landing.Undoes); err != nil {
			return err
		}
		events = append(events, journal.Event{Kind: journal.Reopened, Task: landing.Undoes, Text: "undone", Unlands: true})
	}
	events = append(events, journal.Event{Kind: journal.Settled, Settles: true})
	for i := range events {
		events[i].Branch = landing.Branch
	}
	return l.Store.Log(events...)
}

// updateWorktree brings a person's files up to a landing, where the branch is checked out.
// The plan's commit is made from the control files as they are, so git only learns of those.
func (l *Lander) updateWorktree(landing journal.Landing, tip string) (kept []string, err error) {
	repo := l.Store.Repo
	worktree, err := repo.WorktreeOf(landing.Branch)
	if worktree == nil {
		return nil, err
	}
	changes, err := repo.Diff(landing.Old, landing.New)
	if err != nil {
		return nil, err
	}
	later, err := repo.Diff(landing.New, tip)
	if err != nil {
		return nil, err
	}
	var files, indexOnly []git.Change
	for _, c := range changes {
		switch {
		case slices.Contains(git.Paths(later), c.Path):
		case trees.IsControl(repo, c.Path) && worktree.Dir == repo.Root && landing.Undoes == "" && landing.Commits == nil:
			indexOnly = append(indexOnly, c)
		default:
			files = append(files, c)
		}
	}
	kept, err = worktree.Update(files, indexOnly)
	if at := slices.Index(kept, repo.Plan.Path); err == nil && at >= 0 && landing.Commits != nil && worktree.Dir == repo.Root {
		var joined bool
		if joined, err = l.joinPlan(landing); joined {
			kept = slices.Delete(kept, at, at+1)
		}
	}
	return kept, err
}

// joinPlan adds to the workspace's plan what a merge has brought to the committed one, and reports whether that fits.
func (l *Lander) joinPlan(landing journal.Landing) (joined bool, err error) {
	repo := l.Store.Repo
	before, errBefore := trees.Plan(repo, landing.Old)
	after, errAfter := trees.Plan(repo, landing.New)
	if errBefore != nil || errAfter != nil { // a plan that cannot be read is left as it is
		return false, nil
	}
	err = textfile.Edit(l.Store.W.Path(l.Store.W.PlanFile()), func(src string) (string, error) {
		both, sound, err := trees.Join(repo, before, text.LF(src), after)
		if joined = sound && err == nil; !joined {
			return src, err
		}
		return strings.ReplaceAll(both, "\n", text.LineEnd(src)), nil
	})
	return joined, err
}

// finishTasks puts the landed tasks into the workspace's files, and returns the events that end them.
// If another branch is checked out, the plan here is that one's, and the ticks wait.
func (l *Lander) finishTasks(landing journal.Landing) (events []journal.Event, err error) {
	now, err := l.Store.Journal.State()
	if err != nil {
		return nil, err
	}
	branch := now.On(landing.Branch, l.Store.W.Plan)
	var ids []string
	for _, c := range landing.Commits {
		t, underWay := branch.Tasks[c.Task]
		if !underWay {
			continue
		}
		if err := taskfile.SaveLanded(l.Store, t, c); err != nil {
			return nil, err
		}
		ids, events = append(ids, t.ID), append(events, l.landedEvents(t, c)...)
	}
	if l.Store.Repo.Branch() == landing.Branch || ids == nil {
		return events, snapshot.SetMarks(l.Store, plan.Done, "", ids...)
	}
	branch.Ledger.Unticked = cycle.Union(branch.Ledger.Unticked, ids)
	return append([]journal.Event{{Kind: journal.Noted, Ledger: &branch.Ledger}}, events...), nil
}

func (l *Lander) landedEvents(t journal.Task, c journal.Commit) []journal.Event {
	landed := journal.Landed{
		ID: t.ID, Title: t.Title, Execution: t.Execution, Tree: t.Tree, Commit: c.Commit, Attempts: t.Attempt, Hand: t.Hand,
		Started: t.Started, Ended: time.Now().UTC(), Usage: t.Usage, Offset: t.Offset, NoCheck: len(t.Checks) == 0 && t.Diff.Any, Replaced: c.Replaced,
	}
	words := fmt.Sprintf("%.8s %s", c.Commit, cmp.Or(t.Subject, t.Title))
	if c.Commit == "" {
		words = t.Title + " (no code changed, so there is no commit)"
	}
	events := []journal.Event{{Kind: journal.OnBranch, Task: t.ID, Text: words, Landed: &landed, Ends: true}}
	if landed.NoCheck {
		warning := `it has no check, so nothing has run on its work; give it one, or add "checks" to ` + workspace.ConfigFile
		events = append(events, journal.Event{Kind: journal.Warning, Task: t.ID, Text: warning})
	}
	filed, err := issue.FileFindings(l.Store.W, t)
	if filed != nil {
		words := "found and not fixed: " + text.Line(strings.Join(filed, ", "), 200) + "; see centaur issue list"
		events = append(events, journal.Event{Kind: journal.Warning, Task: t.ID, Text: words})
	}
	if err := errors.Join(err, l.learn(t, c)); err != nil {
		events = append(events, journal.Event{Kind: journal.Warning, Task: t.ID, Text: "what it taught could not be kept: " + err.Error()})
	}
	return events
}

// learn keeps a landed task's lessons, files its flaky checks and closes its issue.
func (l *Lander) learn(t journal.Task, c journal.Commit) error {
	w := l.Store.W
	changed, err := trees.Changed(l.Store.Repo, t.Base, t.Tree)
	errs := []error{err, lesson.Learn(w, t.Lessons, t.ID, t.Execution, changed), lesson.Record(w, t.Advice, t.Execution, t.Attempt == 1), skills.Record(w, t.Skills, true)}
	for _, command := range t.Flaky {
		flaky := issue.Issue{Title: "Flaky check: " + text.Line(command, 100), Body: "It failed, and then passed on the same files.", Source: "check", Task: t.ID, Evidence: t.Execution}
		_, _, err := issue.File(w, flaky)
		errs = append(errs, err)
	}
	if c.Issue != "" && !forge.IsReference(c.Issue) {
		errs = append(errs, issue.CloseFixed(w, c.Issue, t.ID, c.Commit))
	}
	return errors.Join(errs...)
}
