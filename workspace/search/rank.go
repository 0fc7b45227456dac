package search

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// A Field is a part of a document that has its own weight.
type Field int

// The fields of a document.
const (
	Path Field = iota
	Symbols
	Headings
	Tags
	Body
	Fields // how many there are
)

// A Document is the text of each field, as in Document{Headings: title, Body: prose}.
type Document [Fields]string

// Counts holds a number for each field: how often a term occurs there, or how many terms there are.
type Counts [Fields]uint32

// saturation is BM25's k1: how slowly repeats of a term stop adding to a score.
const saturation = 4

// For each field: what one occurrence weighs, and BM25's b, how far its length discounts that.
var (
	weight   = [Fields]float64{Path: 16, Symbols: 3, Headings: 4, Tags: 5, Body: 1}
	discount = [Fields]float64{Path: 0.5, Symbols: 0.5, Headings: 0.5, Tags: 0.4, Body: 0.6}
)

// A Scorer knows the size of a collection, which is all that BM25F needs besides a term's counts.
type Scorer struct {
	documents int
	terms     [Fields]uint64
}

// Add counts one more document, whose fields have the given lengths.
func (s *Scorer) Add(lengths Counts) {
	s.documents++
	for f, n := range lengths {
		s.terms[f] += uint64(n)
	}
}

// Rarity is the weight of a term that occurs in so many documents.
func (s *Scorer) Rarity(documents int) float64 {
	return math.Log(1 + (float64(s.documents-documents)+0.5)/(float64(documents)+0.5))
}

// Strength is how much a document is about a term, from 0 towards 1. A document's score is
// the sum of Rarity times Strength over the terms of the query.
func (s *Scorer) Strength(occurrences, lengths Counts) float64 {
	sum := 0.0
	for f, n := range occurrences {
		if n > 0 {
			relative := float64(lengths[f]) * float64(s.documents) / float64(s.terms[f])
			sum += weight[f] * float64(n) / (1 - discount[f] + discount[f]*relative)
		}
	}
	return sum / (saturation + sum)
}

// A Match is a document that holds some term of a query.
type Match struct {
	Index int      // in the documents that were ranked
	Score float64  // above 0
	Terms []string // those of the query that it holds
}

// A Corpus knows how often each of some documents holds each of some terms.
type Corpus struct {
	Scorer      Scorer
	Lengths     []Counts                  // by document
	Occurrences map[string]map[int]Counts // by term, then by each document that holds it
}

// NewCorpus counts the terms in the documents.
func NewCorpus(terms []string, documents []Document) *Corpus {
	c := &Corpus{Lengths: make([]Counts, len(documents)), Occurrences: make(map[string]map[int]Counts, len(terms))}
	for _, term := range terms {
		c.Occurrences[term] = map[int]Counts{}
	}
	var counter Counter
	for i, document := range documents {
		c.Lengths[i] = counter.Count(document, func(term int, occurrences Counts) {
			if in, wanted := c.Occurrences[counter.Term(term)]; wanted {
				in[i] = occurrences
			}
		})
		c.Scorer.Add(c.Lengths[i])
	}
	return c
}

// Rank returns the documents that match query, best first; equals keep their order.
func Rank(query string, documents []Document) []Match {
	terms := Query(query)
	weights := make(map[string]float64, len(terms))
	for _, term := range terms {
		weights[term] = 1
	}
	return NewCorpus(terms, documents).rank(weights)
}

// rank returns the documents that hold some of the terms that have a weight.
func (c *Corpus) rank(weights map[string]float64) []Match {
	matches := make([]Match, len(c.Lengths))
	for _, term := range slices.Sorted(maps.Keys(weights)) {
		for i, occurrences := range c.Occurrences[term] {
			score := weights[term] * c.Scorer.Rarity(len(c.Occurrences[term])) * c.Scorer.Strength(occurrences, c.Lengths[i])
			matches[i] = Match{i, matches[i].Score + score, append(matches[i].Terms, term)}
		}
	}
	matches = slices.DeleteFunc(matches, func(m Match) bool { return m.Terms == nil })
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Score, a.Score) })
	return matches
}
