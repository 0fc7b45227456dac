package contract

import (
	"context"
	"path"
	"slices"

	"centaur/workspace/git"
	"centaur/workspace/glob"
	"centaur/workspace/testfile"
)

// WithApproved returns a baseline that has taken over from a task's tree the files that patterns cover.
// Those are the task's rewrites_tests, and the files of a Finding that a person approved.
func WithApproved(repo *git.Repo, baseline, tree string, patterns []string) (string, error) {
	if len(patterns) == 0 {
		return baseline, nil
	}
	changes, err := repo.Diff(baseline, tree)
	if err != nil {
		return "", err
	}
	return repo.Edit(baseline, slices.DeleteFunc(changes, func(c git.Change) bool {
		name, _ := repo.Within(c.Path)
		return !slices.Contains(patterns, name) && !glob.Any(patterns, name)
	}))
}

// WithOwnCommit returns a baseline that has taken over a person's own change, from one tree to another.
// In a test that a task has changed too, only the person's lines are taken, if they can be told apart.
func WithOwnCommit(repo *git.Repo, baseline, from, to string) (string, error) {
	if baseline == from {
		return to, nil
	}
	changes, err := repo.Diff(from, to)
	if err != nil {
		return "", err
	}
	for i, c := range changes {
		if !testfile.Is(c.Path) || !c.Old.IsFile() || !c.New.IsFile() {
			continue
		}
		held, err := repo.Lookup(baseline, c.Path)
		if err != nil {
			return "", err
		}
		if held == c.Old || readText(repo, held) == "" {
			continue
		}
		merged, clean, err := repo.MergeText(readText(repo, c.Old), readText(repo, held), readText(repo, c.New))
		if err != nil {
			return "", err
		}
		if !clean {
			continue
		}
		entry, err := repo.WriteFile([]byte(merged))
		if err != nil {
			return "", err
		}
		changes[i].New.ID = entry.ID
	}
	return repo.Edit(baseline, changes)
}

// WithAddedTests returns a later tree as the new baseline, if it only adds to the baseline's tests or there were none.
// So what a plan has added is guarded too. Otherwise the baseline stays.
func (v Verification) WithAddedTests(ctx context.Context, baseline, tree string) (string, error) {
	v.Base, v.Tree, v.Task.RewritesTests = baseline, tree, nil
	g, err := v.newGuard(ctx)
	if err != nil {
		return "", err
	}
	weakened, err := g.weakenedPaths()
	if err != nil || weakened != nil {
		return baseline, err
	}
	return tree, nil
}

// sinceBaseline returns a guard for all that lies between the baseline and a tree. Files in kept are exempt.
func (g *guard) sinceBaseline(tree string, kept []string) (*guard, error) {
	v := g.Verification
	v.Base, v.Tree = g.Baseline, tree
	v.Task.RewritesTests = slices.Concat(v.Task.RewritesTests, kept)
	return v.newGuard(g.ctx)
}

// weakenedSinceBaseline returns the paths at which earlier tasks have done more to the baseline's tests than add to them.
func (g *guard) weakenedSinceBaseline() ([]string, error) {
	if g.Baseline == "" || g.Baseline == g.Base || g.duties == nil {
		return nil, nil
	}
	earlier, err := g.sinceBaseline(g.Base, nil)
	if err != nil {
		return nil, err
	}
	return earlier.weakenedPaths()
}

// weakenedPaths returns the paths at which the guard's diff does more to the tests than add to them.
func (g *guard) weakenedPaths() ([]string, error) {
	undos := g.weakening()
	if undos == nil {
		return nil, nil
	}
	if g.restored == nil { // the plan has brought settings; perhaps there was nothing yet that they could loosen
		had, err := g.baseHasTests()
		if err != nil || !had {
			return nil, err
		}
	}
	return git.Paths(undos), nil
}

// weakening returns those of the guard's undos that take back more than added tests.
func (g *guard) weakening() (undos []git.Change) {
	for _, undo := range g.restored {
		name := g.local(undo.Path)
		isTest := IsTest(g.Config, name) && !isSwitch(name) || path.Ext(name) == ".rs"
		if !isTest || !onlyAdds(name, readText(g.Repo, undo.New), readText(g.Repo, undo.Old)) {
			undos = append(undos, undo)
		}
	}
	for _, undo := range g.added {
		if g.switches(undo) {
			undos = append(undos, undo)
		}
	}
	return undos
}

// notCoveredByBaseline returns the checks that must run with the base's tests although they run with the baseline's.
// One run does for both if it passes, and the diff only adds tests or edits cases that are still as at the baseline.
func (g *guard) notCoveredByBaseline(weakened []string) (duties []duty, err error) {
	if weakened == nil {
		return g.duties, nil
	}
	edits := g.weakening()
	for _, undo := range edits {
		atBaseline, err := g.Repo.Lookup(g.Baseline, undo.Path)
		if err != nil {
			return nil, err
		}
		name := g.local(undo.Path)
		if undo.New != atBaseline || !IsTest(g.Config, name) || isSwitch(name) || g.isRunner(name) ||
			!onlyEditsCases(name, readText(g.Repo, undo.New), readText(g.Repo, undo.Old)) {
			return g.duties, nil
		}
	}
	trials, err := g.baselineTrials(weakened, nil)
	if err != nil || trials == nil {
		return g.duties, err
	}
	for _, d := range g.duties {
		covered := edits == nil
		if d.ofProject && !onlyReads(d.Run) {
			result, err := g.runBaseline(trials[0], d)
			if err != nil {
				return nil, err
			}
			covered = result.Failure == ""
		}
		if !covered {
			duties = append(duties, d)
		}
	}
	return duties, nil
}

// compareWithBaseline runs the checks with the tests that earlier tasks weakened as they were at the baseline.
// The files that the finding has so far stay as they are, since a person is asked about them anyway.
func (g *guard) compareWithBaseline(f *Finding, weakened []string) error {
	if weakened == nil {
		return nil
	}
	trials, err := g.baselineTrials(weakened, f.Files)
	if err != nil {
		return err
	}
	for _, d := range g.duties {
		result, err := g.tryBaseline(d, trials)
		if err != nil {
			return err
		}
		if result.Failure == "" {
			continue
		}
		for _, name := range weakened {
			f.Earlier = append(f.Earlier, g.local(name))
		}
		f.addFiles(f.Earlier...)
		if f.Result.Failure == "" {
			f.Result = result
		}
		return nil
	}
	return nil
}

// A baselineTrial holds the trees before and after the work, with the same tests put back in both.
type baselineTrial struct{ before, after string }

// baselineTrials returns the ways to put the baseline's tests back, of which the work has to pass one.
// It returns nil if nothing is put back.
func (g *guard) baselineTrials(weakened, kept []string) (trials []baselineTrial, err error) {
	after, err := g.baselineTrees(g.Tree, weakened, kept)
	if err != nil || after == nil {
		return nil, err
	}
	before, err := g.baselineTrees(g.Base, weakened, kept)
	if err != nil || before == nil {
		return nil, err
	}
	for i := range after {
		trials = append(trials, baselineTrial{before[i], after[i]})
	}
	return trials, nil
}

// baselineTrees returns a tree with all tests as at the baseline, and then with only the weakened files put back.
// The first is the likelier to build, and the second serves a check that needs a test that was added since.
// It returns nil if nothing is put back.
func (g *guard) baselineTrees(tree string, weakened, kept []string) ([]string, error) {
	since, err := g.sinceBaseline(tree, kept)
	if err != nil {
		return nil, err
	}
	undos := slices.DeleteFunc(since.undos(), func(c git.Change) bool { return !slices.Contains(weakened, c.Path) })
	if len(undos) == 0 {
		return nil, nil
	}
	withAdded, err := g.Repo.Edit(tree, undos)
	if err != nil {
		return nil, err
	}
	bare, err := g.Repo.Edit(tree, since.undos())
	return []string{bare, withAdded}, err
}

// tryBaseline returns a run of the check that speaks against the work, or else one without a Failure.
// A failure that was there before the work is not held against it.
func (g *guard) tryBaseline(d duty, trials []baselineTrial) (Result, error) {
	if onlyReads(d.Run) {
		return Result{}, nil
	}
	if !d.ofProject { // it may select the tests that were added
		trials = slices.Clone(trials)
		slices.Reverse(trials)
	}
	for _, trial := range trials {
		result, err := g.runBaseline(trial, d)
		if err != nil || result.Failure == "" {
			return Result{}, err
		}
	}
	for _, trial := range trials {
		result := g.baselineRuns[checkRun{trial.after, d.Run}]
		earlier, err := g.withBase(trial.before).once(Guarding, trial.before, d)
		if err != nil {
			return Result{}, err
		}
		failed := failedTests(earlier.Output)
		if earlier.Failure != "" && (failed == nil || without(failedTests(result.Output), failed) == nil) {
			continue
		}
		if !d.ofProject {
			return result, nil
		}
		return g.withBase(trial.before).once(Guarding, trial.after, d) // a project's check gets one more try
	}
	return Result{}, nil
}

// runBaseline runs a check on a trial's tree, unless it has done so.
func (g *guard) runBaseline(trial baselineTrial, d duty) (Result, error) {
	key := checkRun{trial.after, d.Run}
	if result, ran := g.baselineRuns[key]; ran {
		return result, nil
	}
	result, err := g.withBase(trial.before).once(Guarding, trial.after, d)
	g.baselineRuns[key] = result
	return result, err
}

// withBase returns a judging that compares a JUnit report with that of another tree.
func (j *judging) withBase(tree string) *judging {
	other := *j
	other.Base, other.suites = tree, nil
	return &other
}
