package index

import (
	"os"
	"slices"
	"strings"

	"centaur/workspace/graph"
	"centaur/workspace/search"
	"centaur/workspace/text"
)

// An Answer is what the graph found, and why there may be more. Only if both are empty is there nothing.
type Answer[T any] struct {
	Results []T         `json:"results"`
	Unknown []graph.Gap `json:"unknown"`
}

// ListGaps gives an indented line to each gap.
func ListGaps(gaps []graph.Gap) string {
	lines := make([]string, len(gaps))
	for i, gap := range gaps {
		lines[i] = "  " + text.Line(gap.Message, 3*maxLine)
	}
	return strings.Join(lines, "\n")
}

// maxSearchedFile is the largest file, in bytes, that is searched for a name although it is not indexed.
const maxSearchedFile = 64 << 20

func (v *View) texts() graph.Texts {
	return graph.Texts{Having: v.mayHave, Source: v.source, Oversized: v.oversized, Read: v.readOversized}
}

// mayHave returns the code, tests and data that have every search term of a name.
func (v *View) mayHave(name string) []int {
	return slices.DeleteFunc(v.havingTerms(name), func(file int) bool {
		return v.kind(file) != KindCode && v.kind(file) != KindTest && v.kind(file) != KindOther
	})
}

// havingTerms returns the files that have every search term of a name.
func (v *View) havingTerms(name string) (files []int) {
	terms := search.Terms(name)
	if terms == nil {
		for file := range v.files {
			files = append(files, file)
		}
	} else if files = v.having(terms[0]); len(files) > 0 {
		for _, term := range terms[1:] {
			others := v.having(term)
			files = slices.DeleteFunc(files, func(file int) bool {
				_, found := slices.BinarySearch(others, file)
				return !found
			})
		}
	}
	return files
}

func (v *View) readOversized(file string) (string, bool) {
	full := v.index.workspace.Path(file)
	if info, err := os.Lstat(full); err != nil || !info.Mode().IsRegular() || info.Size() > maxSearchedFile {
		return "", false
	}
	data, err := os.ReadFile(full)
	return frozen(data), err == nil
}
