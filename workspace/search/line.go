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
func Weigh(text string, query []Weighted) float64 {
	folded := fold(text)
	if !slices.ContainsFunc(query, func(q Weighted) bool { return strings.Contains(folded, root(q.Term)) }) {
		return 0 // without stemming it
	}
	terms, sum := Terms(text), 0.0
	for _, q := range query {
		if slices.Contains(terms, q.Term) {
			sum += q.Weight
		}
	}
	return sum
}

// BestLine returns the number, from 1, of the first line whose terms weigh most.
// The lines that favoured names, such as declarations, weigh half as much again.
func BestLine(text string, query []Weighted, favoured map[int]bool) int {
	lines := strings.Split(text, "\n")
	best, most := 1, 0.0
	for i, bound := range bounds(fold(text), len(lines), query) {
		factor := 1.0
		if bound > 0 && favoured[i+1] {
			factor = 1.5
		}
		if factor*bound <= most {
			continue
		}
		if sum := factor * Weigh(lines[i], query); sum > most {
			best, most = i+1, sum
		}
	}
	return best
}

// bounds returns the most that each line of a folded text can weigh, which is far quicker to find than what it does.
func bounds(folded string, lines int, query []Weighted) []float64 {
	sums := make([]float64, lines)
	for _, q := range query {
		for rest, line := folded, 0; rest != ""; line++ {
			before, after, found := strings.Cut(rest, root(q.Term))
			if !found {
				break
			}
			line += strings.Count(before, "\n")
			sums[line] += q.Weight
			_, rest, _ = strings.Cut(after, "\n")
		}
	}
	return sums
}

// fold returns text in a form that holds the root of each of its terms, line for line.
func fold(text string) string {
	return strings.ReplaceAll(strings.ToLower(norm.NFKC.String(text)), "_", "")
}

// root returns the part of a term that its words have too: the stem of "retry" is "retri".
func root(term string) string {
	if len(term) > 2 {
		return strings.TrimRight(term, "ie")
	}
	return term
}
