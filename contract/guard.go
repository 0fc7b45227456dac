package contract

import (
	"context"
	"path"
	"slices"
	"strings"

	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/glob"
	"centaur/workspace/text"
)

// Guard looks for what a person must approve in a diff that has passed its checks: tests that no longer
// run, and checks that fail with the tests and their runners as they were at Base or at Baseline.
// Files that rewrites_tests covers are exempt. It returns nil if it finds nothing.
func (v Verification) Guard(ctx context.Context) (*Finding, error) {
	g, err := v.newGuard(ctx)
	if err != nil {
		return nil, err
	}
	if err := g.includeFinalChecks(); err != nil {
		return nil, err
	}
	weakened, err := g.weakenedSinceBaseline()
	if err != nil {
		return nil, err
	}
	var f Finding
	if err := g.compareWithBase(&f, weakened); err != nil {
		return nil, err
	}
	if err := g.findLosses(&f); err != nil {
		return nil, err
	}
	if err := g.compareWithBaseline(&f, weakened); err != nil {
		return nil, err
	}
	if f.Files == nil {
		return nil, nil
	}
	f.Diff, err = g.diffOf(f.Files)
	return &f, err
}

func (v Verification) newGuard(ctx context.Context) (*guard, error) {
	j, err := v.begin(ctx)
	if err != nil {
		return nil, err
	}
	g := &guard{judging: j, baselineRuns: map[checkRun]Result{}}
	return g, g.sort()
}

// compareWithBase runs the checks with the diff's changes to the tests undone.
// It leaves out those for which the run with the baseline's tests has already answered.
func (g *guard) compareWithBase(f *Finding, weakened []string) error {
	if g.duties == nil || len(g.undos()) == 0 {
		return nil
	}
	duties, err := g.notCoveredByBaseline(weakened)
	if err != nil {
		return err
	}
	if err := g.prepare(); err != nil {
		return err
	}
	for _, d := range duties {
		result, err := g.try(d)
		if err != nil {
			return err
		}
		if result.Failure != "" {
			f.Result = result
			f.addFiles(g.names(g.undos())...)
			return nil
		}
	}
	return nil
}

// A guard knows what a diff did to the tests, and how to undo it.
type guard struct {
	*judging
	restored []git.Change // these undo the edits to tests and runners, and their deletion
	added    []git.Change // these remove the new ones
	rewrites bool         // some changes stay, since rewrites_tests covers them
	switched bool         // a new file may have switched a suite off

	withAdded, asBefore string // the tree after restored, and after added too

	baselineRuns map[checkRun]Result
}

// undos returns the changes that undo all that the diff did to the tests.
func (g *guard) undos() []git.Change { return slices.Concat(g.restored, g.added) }

// names returns the paths of changes from the workspace.
func (g *guard) names(changes []git.Change) []string {
	return each(changes, func(c git.Change) string { return g.local(c.Path) })
}

func (g *guard) sort() error {
	for _, c := range g.report.Changes {
		was, err := g.withTestsOf(c.Path, c.New, c.Old)
		switch undo := (git.Change{Path: c.Path, Old: c.New, New: was}); {
		case err != nil:
			return err
		case was == c.New:
		case glob.Any(g.Task.RewritesTests, g.local(c.Path)):
			g.rewrites = true
		case c.Old.Exists():
			g.restored = append(g.restored, undo)
		default:
			g.added = append(g.added, undo)
		}
	}
	return g.exemptNewNames()
}

// exemptNewNames lets a test file that rewrites_tests covers stay under its new name, unless it can switch others off from there.
func (g *guard) exemptNewNames() error {
	covered := func(name string) bool { return glob.Any(g.Task.RewritesTests, g.local(name)) }
	if g.added == nil || !slices.ContainsFunc(g.report.Changes, func(c git.Change) bool { return !c.New.Exists() && covered(c.Path) }) {
		return nil
	}
	oldNames, err := g.Repo.Renames(g.Base, g.Tree)
	g.added = slices.DeleteFunc(g.added, func(undo git.Change) bool {
		old, renamed := oldNames[undo.Path]
		return renamed && covered(old) && IsTest(g.Config, g.local(old)) && IsTest(g.Config, g.local(undo.Path)) && !g.switches(undo)
	})
	return err
}

func (g *guard) prepare() (err error) {
	g.switched = slices.ContainsFunc(g.added, func(c git.Change) bool { return g.switches(c) && !isLintSettings(c.Path) })
	if g.withAdded, err = g.Repo.Edit(g.Tree, g.restored); err != nil {
		return err
	}
	if g.asBefore, err = g.Repo.Edit(g.withAdded, g.added); err != nil {
		return err
	}
	return g.loadHidden()
}

// switches reports whether a new file, which undo removes, can keep earlier tests from running just by being there.
func (g *guard) switches(undo git.Change) bool {
	isTest := IsTest(g.Config, g.local(undo.Path))
	switch {
	case isSwitch(undo.Path), !isTest && (isLintSettings(undo.Path) || named(manifestNames, undo.Path)):
		return true
	case undo.New.Exists(): // only a part of it is watched
		return path.Ext(undo.Path) != ".rs"
	}
	return takesOver().MatchString(readText(g.Repo, undo.Old))
}

// try returns a run of the check that speaks against the work, or else one without a Failure.
func (g *guard) try(d duty) (result Result, err error) {
	if d.ofTask {
		result, err = g.tryTaskCheck(d)
	} else {
		result, err = g.tryProjectCheck(d)
	}
	if err != nil || result.Failure != "" || g.hidden == nil {
		return result, err
	}
	// The hidden tests have passed under the work's runners. They must under the earlier ones too.
	if g.switched || slices.ContainsFunc(g.restored, func(c git.Change) bool {
		return c.Old.Exists() && !IsTest(g.Config, g.local(c.Path)) || isSwitch(c.Path)
	}) {
		return g.runHidden(g.asBefore, d)
	}
	return result, nil
}

// tryProjectCheck leaves the added tests out, unless the check cannot pass without them.
func (g *guard) tryProjectCheck(d duty) (Result, error) {
	if g.rewrites && !g.switched && g.added != nil { // a rewritten test may need a new helper
		kept, err := g.attempt(Guarding, g.withAdded, d)
		if err != nil || kept.Failure == "" {
			return kept, err
		}
		return g.attempt(Guarding, g.asBefore, d)
	}
	bare, err := g.attempt(Guarding, g.asBefore, d)
	if err != nil || bare.Failure == "" || g.added == nil {
		return bare, err
	}
	if first, err := g.bringsFirstTests(d); err != nil || !first {
		return bare, err
	}
	return g.attempt(Guarding, g.withAdded, d)
}

// bringsFirstTests reports whether a check fails on the base for want of tests. One that fails
// there on a red test is no such case: to silence that test is what the guard is for.
func (g *guard) bringsFirstTests(d duty) (bool, error) {
	onBase, err := g.once(OnBase, g.Base, d)
	if err != nil || onBase.Failure == "" {
		return false, err
	}
	had, err := g.baseHasTests()
	return !had || g.lacked(onBase, g.added), err
}

// tryTaskCheck is lenient where a project's check is not, because a task's check may select the
// very tests that the task adds, and need not have worked at the base.
func (g *guard) tryTaskCheck(d duty) (kept Result, err error) {
	if onlyReads(d.Run) {
		return Result{}, nil
	}
	if g.restored != nil && (!d.ofProject || g.added == nil || g.rewrites) {
		if kept, err = g.attempt(Guarding, g.withAdded, d); err != nil || g.lacked(kept, g.hidden) {
			return Result{}, err
		}
	}
	if kept.Failure == "" && !g.switched && slices.ContainsFunc(g.added, func(c git.Change) bool { return isLintSettings(c.Path) }) {
		return g.tryWithoutNewSettings(d)
	}
	if g.added == nil || kept.Failure == "" && !g.switched && (!d.ofProject || g.rewrites) {
		return kept, nil
	}
	// Either a new file may hide a failure, or it may have caused one: a moved test is now there twice.
	bare, err := g.attempt(Guarding, g.asBefore, d)
	if err != nil || bare.Failure == "" {
		return bare, err
	}
	if had, err := g.baseHasTests(); err != nil || !had {
		return g.attempt(Guarding, g.withAdded, d)
	}
	if g.lacked(bare, slices.Concat(g.added, g.hidden)) {
		if g.mentions(d.Run, g.restored) {
			return g.attempt(Guarding, g.withAdded, d)
		}
		return Result{}, nil
	}
	return bare, nil
}

// tryWithoutNewSettings holds a task's check to a linter's earlier settings, unless it did not pass
// under them before either: to set the linter up may be the task.
func (g *guard) tryWithoutNewSettings(d duty) (Result, error) {
	bare, err := g.attempt(Guarding, g.asBefore, d)
	if err != nil || bare.Failure == "" {
		return bare, err
	}
	onBase, err := g.once(OnBase, g.Base, d)
	if err != nil || onBase.Failure != "" {
		return Result{}, err
	}
	return bare, nil
}

// onlyReads reports whether a command looks at a file's text, and so runs no test.
func onlyReads(command string) bool {
	return strings.HasPrefix(strings.TrimPrefix(command, "! "), "grep ") && !strings.ContainsAny(command, "|&;$`<")
}

// lacked reports whether a run failed for want of what it selects: one of the absent files,
// or something that its runner did not find.
func (j *judging) lacked(result Result, absent []git.Change) bool {
	return result.Failure == noTestMatched || result.Exit != 0 && (j.mentions(result.Run, absent) || nothingToRun().MatchString(text.Plain(result.Output)))
}

// mentions reports whether a word of a command is one of the paths.
func (j *judging) mentions(command string, changes []git.Change) bool {
	words := each(strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n\"';:=", r) }), path.Clean)
	return slices.ContainsFunc(changes, func(c git.Change) bool { return slices.Contains(words, j.local(c.Path)) })
}

// baseHasTests reports whether there was a suite that a new file could switch off.
func (g *guard) baseHasTests() (bool, error) {
	files, err := g.Repo.Files(g.Base)
	return slices.ContainsFunc(files, func(f git.File) bool {
		name, inside := g.Repo.Within(f.Path)
		return inside && !workspace.IsControl(name) && (IsTest(g.Config, name) || g.isRunner(name) || path.Ext(name) == ".rs")
	}), err
}
