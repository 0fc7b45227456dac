package contract

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/glob"
	"centaur/workspace/text"
)

// maxDiff is the most of the tests' diff that a Finding holds, in bytes.
const maxDiff = 24 << 10

// A Finding is the test guard's objection: the work passes only with its own changes to the tests.
type Finding struct {
	Files  []string `json:"files"` // the tests and runners that it changed, from the workspace
	Diff   string   `json:"diff"`
	Result Result   `json:"result"` // the check that fails without those changes
}

// Summary returns the objection in one line.
func (f *Finding) Summary() string {
	return text.Line(fmt.Sprintf("the checks pass only with the changes to %s", some(f.Files)), 240)
}

func (f *Finding) String() string {
	return fmt.Sprintf("%s.\nWith the tests as they were, %s\n%s\n", f.Summary(), f.Result.evidence(), text.Plain(f.Diff))
}

// Guard runs the checks again with the tests and their runners as they were at the base, apart
// from those that rewrites_tests covers. It returns nil if they pass, or if the diff touches none.
func (v Verification) Guard(ctx context.Context) (*Finding, error) {
	j, err := v.begin(ctx)
	if err != nil || j.duties == nil {
		return nil, err
	}
	g := guard{judging: j}
	if err := g.sort(); err != nil || g.restored == nil && g.added == nil {
		return nil, err
	}
	if err := g.prepare(); err != nil {
		return nil, err
	}
	for _, d := range j.duties {
		result, err := g.try(d)
		if err != nil {
			return nil, err
		}
		if result.Failure != "" {
			return g.finding(result)
		}
	}
	return nil, nil
}

// A guard knows what a diff did to the tests, and how to undo it.
type guard struct {
	*judging
	restored []git.Change // these undo the edits to tests and runners, and their deletion
	added    []git.Change // these remove the new ones
	rewrites bool         // some changes stay, since rewrites_tests covers them
	switched bool         // a new file may have switched a suite off

	withAdded, asBefore string // the tree after restored, and after added too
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
	return nil
}

func (g *guard) prepare() (err error) {
	for _, c := range g.added {
		if g.switched = isSwitch(c.Path) || c.New.Exists() && path.Ext(c.Path) != ".rs"; !g.switched && c.Old.IsFile() {
			source, err := g.Repo.Read(c.Old.ID)
			if err != nil {
				return err
			}
			g.switched = takesOver().Match(source)
		}
		if g.switched {
			break
		}
	}
	if g.withAdded, err = g.Repo.Edit(g.Tree, g.restored); err != nil {
		return err
	}
	if g.asBefore, err = g.Repo.Edit(g.withAdded, g.added); err != nil {
		return err
	}
	return g.loadHidden()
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
	bare, err := g.attempt(Guarding, g.asBefore, d)
	if err != nil || bare.Failure == "" || g.added == nil {
		return bare, err
	}
	if !g.rewrites || g.switched { // else a rewritten test may need a new helper
		if first, err := g.bringsFirstTests(d); err != nil || !first {
			return bare, err
		}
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

// onlyReads reports whether a command looks at a file's text, and so runs no test.
func onlyReads(command string) bool {
	return strings.HasPrefix(strings.TrimPrefix(command, "! "), "grep ") && !strings.ContainsAny(command, "|&;$`<")
}

// lacked reports whether a run failed for want of what it selects: one of the absent files,
// or something that its runner did not find.
func (j *judging) lacked(result Result, absent []git.Change) bool {
	return result.Exit != 0 && (j.mentions(result.Run, absent) || nothingToRun().MatchString(text.Plain(result.Output)))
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

func (g *guard) finding(result Result) (*Finding, error) {
	diff, err := g.Repo.Patch(g.asBefore, g.Tree)
	files := each(slices.Concat(g.restored, g.added), func(c git.Change) string { return g.local(c.Path) })
	return &Finding{Files: files, Diff: text.Clip(diff, maxDiff), Result: result}, err
}
