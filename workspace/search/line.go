package search

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A Weighted is a term of a query, with its Rarity.
type Weighted struct {
	Term   string
	Weight float64
}

// Weigh returns the sum of the weights of the query's terms that a short text has.
func Weigh(text string, query []Weighted) float64 { return weighAbove(0, text, query) }

// BestLine returns the number, from 1, of the first line whose terms weigh most.
// The lines that favoured names, such as declarations, weigh half as much again.
func BestLine(text string, query []Weighted, favoured map[int]bool) int {
	best, most, number := 1, 0.0, 0
	for line := range strings.Lines(text) {
		factor := 1.0
		if number++; favoured[number] {
			factor = 1.5
		}
		if sum := factor * weighAbove(most/factor, line, query); sum > most {
			best, most = number, sum
		}
	}
	return best
}

// weighAbove is Weigh, but may return 0 for a text that weighs no more than least, which spares stemming it.
func weighAbove(least float64, text string, query []Weighted) float64 {
	weigh := func(has func(term string) bool) (sum float64) {
		for _, q := range query {
			if has(q.Term) {
				sum += q.Weight
			}
		}
		return sum
	}
	folded := strings.ReplaceAll(strings.ToLower(norm.NFKC.String(text)), "_", "")
	if weigh(func(term string) bool { return strings.Contains(folded, root(term)) }) <= least {
		return 0
	}
	terms := Terms(text)
	return weigh(func(term string) bool { return slices.Contains(terms, term) })
}

// root returns the part of a term that its words have too: the stem of "retry" is "retri".
func root(term string) string {
	if len(term) > 2 {
		return strings.TrimRight(term, "ie")
	}
	return term
}
