package route

import (
	"slices"
	"strings"
	"unicode/utf8"

	"centaur/workspace/search"
)

// words are the terms of a request or a phrase, in order. Every number is "0", so that the phrase
// "issue 0" stands for any issue.
type words []string

func wordsOf(s string) words {
	terms := search.Terms(s)
	for i, term := range terms {
		if '0' <= term[0] && term[0] <= '9' {
			terms[i] = "0"
		}
	}
	return terms
}

// index returns where other first stands within w, or -1.
func (w words) index(other words) int {
	for i := 0; len(other) > 0 && i+len(other) <= len(w); i++ {
		if slices.Equal(w[i:i+len(other)], other) {
			return i
		}
	}
	return -1
}

// find looks for a phrase: parts joined by +, which must all be there, each of them alternatives
// joined by |. One that starts with ^ must open w. It returns the alternative that it found for
// each part, and whether one opens w.
func (w words) find(phrase string) (found []string, leading bool) {
	for part := range strings.SplitSeq(phrase, "+") {
		first, which := len(w), ""
		for alternative := range strings.SplitSeq(part, "|") {
			alternative, anchored := strings.CutPrefix(strings.TrimSpace(alternative), "^")
			if at := w.index(wordsOf(alternative)); at >= 0 && at < first && (at == 0 || !anchored) {
				first, which = at, alternative
			}
		}
		if which == "" {
			return nil, false
		}
		found, leading = append(found, which), leading || first == 0
	}
	return found, leading
}

func (w words) opensWith(alternatives string) bool {
	_, leading := w.find(alternatives)
	return leading
}

func (w words) are(alternatives string) bool {
	return slices.ContainsFunc(strings.Split(alternatives, "|"), func(a string) bool { return slices.Equal(w, wordsOf(a)) })
}

// without returns w less any of the alternatives that open it.
func (w words) without(alternatives string) words {
	for w.opensWith(alternatives) {
		found, _ := w.find(alternatives)
		w = w[len(wordsOf(found[0])):]
		// Chinese has a term for each pair of characters, and one of those spans the cut.
		if len(w) > 1 && w[0] != w[1] && strings.HasSuffix(w[0], w[1]) && w[1][0] >= utf8.RuneSelf {
			w = w[1:]
		}
	}
	return w
}
