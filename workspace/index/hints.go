package index

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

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
	maxNames    = 5  // of symbols in an item
	maxMentions = 20 // files that have those names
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

// SupervisorHints returns the map of the repository, and then for each item its likely files, and those with the names that it has.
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
		hints = appendHint(hints, "Files with the names in "+cmp.Or(item.ID, title), "a rename or a removal changes them all", v.mentions(item.Text), maxMentions)
	}
	return hints
}

// codeName matches a name that cannot be an ordinary word: it has an underscore, a capital after a small letter, or a backtick before it.
var codeName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`\\w+|\\w*(?:\\w_\\w|[a-z][A-Z])\\w*") })

// mentions gives a line to each file, of any kind, that has the name of a symbol which a text names.
func (v *View) mentions(request string) (lines []string) {
	var seen []string
	names := map[int][]string{}
	for _, name := range codeName().FindAllString(request, -1) {
		if name = strings.TrimPrefix(name, "`"); len(seen) == maxNames || slices.Contains(seen, name) || len(v.Declaring(name)) == 0 {
			continue
		}
		seen = append(seen, name)
		files := v.havingTerms(name)
		if len(files) > maxScanned { // a part of the list would pass for all of it
			lines = append(lines, fmt.Sprintf("%s may be in %d files: search for it", name, len(files)))
			continue
		}
		word := regexp.MustCompile(`\b` + name + `\b`)
		for _, file := range files {
			if v.isWork(file) && word.MatchString(v.source(file)) {
				names[file] = append(names[file], name)
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(names)) {
		lines = append(lines, v.Paths[file]+": "+strings.Join(names[file], ", "))
	}
	return lines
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
