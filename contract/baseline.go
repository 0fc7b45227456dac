package contract

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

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

// compareWithBaseline runs the checks with the tests that earlier tasks weakened as they were at the baseline.
// The files that the finding has so far stay as they are, since a person is asked about them anyway.
func (g *guard) compareWithBaseline(f *Finding, weakened []string) error {
	if weakened == nil {
		return nil
	}
	now, err := g.baselineTrees(g.Tree, weakened, f.Files)
	if err != nil || now == nil {
		return err
	}
	before, err := g.baselineTrees(g.Base, weakened, f.Files)
	if err != nil || before == nil {
		return err
	}
	for _, d := range g.duties {
		result, err := g.tryBaseline(d, before, now)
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

// baselineTrees returns a tree with the weakened files put back, and then with all tests as at the baseline.
// The second serves where tests that were added since do not build beside the old ones. It returns nil if nothing is put back.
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
	return []string{withAdded, bare}, err
}

// tryBaseline returns a run of the check that speaks against the work, or else one without a Failure.
// A failure that was there before the work is not held against it.
func (g *guard) tryBaseline(d duty, before, now []string) (Result, error) {
	if onlyReads(d.Run) {
		return Result{}, nil
	}
	var failures []Result
	for i, tree := range now {
		if i > 0 && tree == now[i-1] {
			failures = append(failures, failures[i-1])
			continue
		}
		result, err := g.withBase(before[i]).attempt(Guarding, tree, d)
		if err != nil || result.Failure == "" {
			return Result{}, err
		}
		failures = append(failures, result)
	}
	for i, result := range failures {
		earlier, err := g.withBase(before[i]).once(Guarding, before[i], d)
		if err != nil {
			return Result{}, err
		}
		failed := failedTests(earlier.Output)
		if earlier.Failure == "" || failed != nil && without(failedTests(result.Output), failed) != nil {
			return result, nil
		}
	}
	return Result{}, nil
}

// withBase returns a judging that compares a JUnit report with that of another tree.
func (j *judging) withBase(tree string) *judging {
	other := *j
	other.Base, other.suites = tree, nil
	return &other
}

// onlyAdds reports whether the new text of a test file surely tests all that the old one did.
// It decides only whether a run can be saved, so it says no when in doubt.
func onlyAdds(name, oldText, newText string) bool {
	if oldText == "" || !testfile.HasSyntax(name) || len(takesOver().FindAllString(newText, -1)) > len(takesOver().FindAllString(oldText, -1)) {
		return false
	}
	was, now := testfile.Read(name, oldText), testfile.Read(name, newText)
	if !slices.Equal(was.Markers, now.Markers) || !onlyInserts(was.Rest, withoutNewHelpers(now.Rest, oldText)) {
		return false
	}
	oldCases, newCases := byName(was.Cases), byName(now.Cases)
	for name, cases := range oldCases {
		if !slices.EqualFunc(cases, newCases[name], func(old, now testfile.Case) bool {
			return slices.Equal(old.Markers, now.Markers) && onlyInserts(old.Body, now.Body)
		}) {
			return false
		}
	}
	return true
}

func byName(cases []testfile.Case) map[string][]testfile.Case {
	named := map[string][]testfile.Case{}
	for _, c := range cases {
		named[c.Name] = append(named[c.Name], c)
	}
	return named
}

// withoutNewHelpers leaves out the functions and types whose names the old text does not hold, and so cannot use.
func withoutNewHelpers(lines []string, oldText string) (kept []string) {
	inHelper := false
	for _, line := range lines {
		if name := testfile.Defines(line); name != "" {
			inHelper = !strings.Contains(oldText, name) && !hookName().MatchString(name)
		} else if !strings.ContainsAny(line[:1], " \t})") {
			inHelper = false
		}
		if !inHelper {
			kept = append(kept, line)
		}
	}
	return kept
}

var (
	// hookName matches the functions that a runner calls unasked.
	hookName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(set_?up|tear_?down|pytest_|load_tests)`) })
	// harmlessLine matches an import, an assertion, or a row of a table.
	harmlessLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*(?:import |from \S+ import |use |using |(?:self\.|t\.)?(?:assert|require|expect)|(?:test|grep|\[) [^|&;]*$|(?:\w+ )?"[\w./-]+"$|[{(\["'].*,$|\)$)`)
	})
)

// onlyInserts reports whether now is was with harmless lines put in.
func onlyInserts(was, now []string) bool {
	for _, line := range now {
		switch {
		case len(was) > 0 && (line == was[0] || strings.HasPrefix(was[0], "import ") && strings.TrimSpace(line) == was[0][len("import "):]):
			was = was[1:]
		case !harmlessLine().MatchString(line):
			return false
		}
	}
	return len(was) == 0
}
