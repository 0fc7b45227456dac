package index

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"centaur/workspace"
	"centaur/workspace/graph"
	"centaur/workspace/search"
	"centaur/workspace/text"
)

// A Hint is a small piece of optional context for a prompt, and why it was chosen.
type Hint struct{ Title, Text, Why string }

// Hints are kept short, since bulky generated context makes agents worse.
const (
	maxItems    = 40 // that get likely files
	maxLikely   = 5  // files for an item
	maxOutlined = 5  // files of a scope
	maxOutline  = 20 // symbols of a file
	maxGuessed  = 6  // symbols of a file that a scope allows and does not name
	maxListed   = 12 // callers or tests
	maxScanned  = 40 // files that are read to find one file's callers
	maxLine     = 140
)

// appendHint appends a hint of at most limit lines, if there are any.
func appendHint(hints []Hint, title, why string, lines []string, limit int) []Hint {
	if len(lines) == 0 {
		return hints
	}
	var b strings.Builder
	for _, line := range lines[:min(len(lines), limit)] {
		b.WriteString(text.Line(line, maxLine) + "\n")
	}
	if len(lines) > limit {
		fmt.Fprintf(&b, "… and %d more\n", len(lines)-limit)
	}
	return append(hints, Hint{text.Line(title, maxLine), strings.TrimSuffix(b.String(), "\n"), why})
}

// isWork reports whether a file is one that a task could change.
func (v *View) isWork(file int) bool { return !workspace.IsControl(v.Paths[file]) }

// An Item is something in the plan that needs a scope: its id, and its title and context.
type Item struct{ ID, Text string }

// SupervisorHints returns the map of the repository, and then the likely files for each item.
func (v *View) SupervisorHints(items []Item) (hints []Hint) {
	if overview := v.Map(); overview != "" {
		hints = append(hints, Hint{"Map of the repository", overview, "where the code is"})
	}
	for _, item := range items[:min(len(items), maxItems)] {
		r := v.rank(item.Text)
		files := r.best(maxLikely, func(file int) bool { return v.isWork(file) && v.kind(file) != KindTest })
		files = append(files, r.best(2, func(file int) bool { return v.kind(file) == KindTest && graph.IsCode(v.Paths[file]) })...)
		title, _, _ := strings.Cut(item.Text, "\n")
		hints = appendHint(hints, "Likely files for "+cmp.Or(item.ID, title), "ranked by the item's words, git history and the graph", v.describe(files, r), len(files))
	}
	return hints
}

// describe names files, each with the symbols of it that a query is most about.
func (v *View) describe(files []int, r ranking) (lines []string) {
	for _, file := range files {
		var names []string
		symbols, matching := v.symbolsFor(file, r)
		for _, s := range symbols[:min(matching, 3)] {
			names = append(names, s.Name)
		}
		lines = append(lines, strings.TrimSuffix(v.Paths[file]+": "+strings.Join(names, ", "), ": "))
	}
	return lines
}

// symbolsFor returns a file's symbols, first those whose names have terms of a query, and how many those are.
// Of the rest, variables and constants come last.
func (v *View) symbolsFor(file int, r ranking) (symbols []graph.Node, matching int) {
	symbols = v.Symbols(file)
	weights := make(map[graph.Node]float64, len(symbols))
	for _, s := range symbols {
		if weights[s] = search.Weigh(s.Name, r.terms); weights[s] > 0 {
			matching++
		} else if s.Kind == graph.KindValue {
			weights[s] = -1
		}
	}
	slices.SortStableFunc(symbols, func(a, b graph.Node) int { return cmp.Compare(weights[b], weights[a]) })
	return symbols, matching
}
