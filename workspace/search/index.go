package search

import (
	"slices"
	"strings"
)

const (
	minPrefix    = 3   // the length of the shortest word that also finds those which begin with it
	prefixWeight = 0.5 // of such a find, against one of the word itself
)

// An Index answers many queries about the same documents in memory, as a person types them. It is safe for concurrent use.
type Index struct {
	corpus Corpus
	words  []indexedWord // in order
}

// An indexedWord is a word of the documents, or a part of one, in lower case, with its term.
type indexedWord struct{ word, term string }

// NewIndex counts every term of the documents.
func NewIndex(documents []Document) *Index {
	x := &Index{corpus: Corpus{Lengths: make([]Counts, len(documents)), Occurrences: map[string]map[int]Counts{}}}
	var counter Counter
	for i, document := range documents {
		x.corpus.Lengths[i] = counter.Count(document, func(number int, occurrences Counts) {
			term := counter.Term(number)
			if x.corpus.Occurrences[term] == nil {
				x.corpus.Occurrences[term] = map[int]Counts{}
			}
			x.corpus.Occurrences[term][i] = occurrences
		})
		x.corpus.Scorer.Add(x.corpus.Lengths[i])
	}
	for word := range counter.words {
		for _, part := range split(word) {
			x.words = append(x.words, indexedWord{strings.ToLower(part), stem(part)})
		}
	}
	slices.SortFunc(x.words, func(a, b indexedWord) int { return strings.Compare(a.word, b.word) })
	return x
}

// Rank is like the function Rank, but a word of the query also finds the words that begin with it.
func (x *Index) Rank(query string) []Match {
	weights := map[string]float64{}
	for word := range words(strings.ToLower(query)) {
		if len(word) < minPrefix || isStopWord(word) {
			continue
		}
		at, _ := slices.BinarySearchFunc(x.words, word, func(w indexedWord, word string) int { return strings.Compare(w.word, word) })
		for ; at < len(x.words) && strings.HasPrefix(x.words[at].word, word); at++ {
			weights[x.words[at].term] = prefixWeight
		}
	}
	for _, term := range Query(query) {
		weights[term] = 1
	}
	return x.corpus.rank(weights)
}
