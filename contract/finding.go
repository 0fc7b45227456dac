package contract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"centaur/workspace/git"
	"centaur/workspace/text"
)

// The most that a Finding shows: bytes of the tests' diff, and lost tests.
const (
	maxDiff = 24 << 10
	maxLost = 40
)

// A Finding is the test guard's objection: the work passes only with changes to the tests
// that no person has approved, or fewer tests run after it.
type Finding struct {
	Files   []string `json:"files"` // the tests and runners concerned, from the workspace
	Diff    string   `json:"diff"`
	Result  Result   `json:"result,omitzero"`   // the check that fails without those changes
	Earlier []string `json:"earlier,omitempty"` // those of Files that earlier tasks changed
	Lost    []string `json:"lost,omitempty"`    // a line for each test that no longer runs
}

func (f *Finding) addFiles(names ...string) {
	for _, name := range names {
		if !slices.Contains(f.Files, name) {
			f.Files = append(f.Files, name)
		}
	}
}

func (f *Finding) addLoss(file, format string, args ...any) {
	f.addFiles(file)
	f.Lost = append(f.Lost, text.Line(fmt.Sprintf(format, args...), 300))
}

// Summary returns the objection in one line.
func (f *Finding) Summary() string {
	switch {
	case f.Result.Failure == "":
		return text.Line("fewer tests would run: "+some(f.Lost), 240)
	case len(f.Earlier) == len(f.Files):
		return text.Line("the checks pass only with the changes to "+some(f.Files)+" that earlier tasks made", 240)
	}
	return text.Line("the checks pass only with the changes to "+some(f.Files), 240)
}

func (f *Finding) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s.\n", f.Summary())
	if f.Result.Failure != "" {
		fmt.Fprintf(&b, "With the tests as they were, %s\n", f.Result.evidence())
	}
	if len(f.Lost) > 1 || f.Result.Failure != "" {
		for _, line := range f.Lost[:min(len(f.Lost), maxLost)] {
			fmt.Fprintf(&b, "- %s\n", line)
		}
	}
	if len(f.Lost) > maxLost {
		fmt.Fprintf(&b, "- and %d more\n", len(f.Lost)-maxLost)
	}
	return b.String() + text.Plain(f.Diff) + "\n"
}

// diffOf returns what has happened to the tests in some files since the baseline. An approval covers all of it.
func (g *guard) diffOf(names []string) (string, error) {
	var undos []git.Change
	for _, name := range names {
		file := inRepo(g.Repo, name)
		now, err := g.Repo.Lookup(g.Tree, file)
		if err != nil {
			return "", err
		}
		then, err := g.Repo.Lookup(cmp.Or(g.Baseline, g.Base), file)
		if err != nil {
			return "", err
		}
		was, err := g.withTestsOf(file, now, then)
		if err != nil {
			return "", err
		}
		if was == now && then == now { // an earlier task added it, and this one deletes it
			then, err = g.Repo.Lookup(g.Base, file)
			if err != nil {
				return "", err
			}
		}
		if was == now { // no part of it is put back for a run, so all of it is shown
			was = then
		}
		undos = append(undos, git.Change{Path: file, New: was})
	}
	before, err := g.Repo.Edit(g.Tree, undos)
	if err != nil {
		return "", err
	}
	diff, err := g.Repo.Patch(before, g.Tree)
	return text.Clip(diff, maxDiff), err
}
