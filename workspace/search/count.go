package search

import "strings"

// A Counter counts the terms of many documents, splitting and stemming each distinct word once.
// It numbers terms from 0 as it meets them. The zero Counter is ready, for one goroutine.
type Counter struct {
	ofWord  map[string][]int32
	numbers map[string]int32
	terms   []string
	counts  []Counts // by number, for the document in hand
	met     []int32  // the numbers with counts
}

// Count calls each for every distinct term of the document, and returns the lengths of its fields.
func (c *Counter) Count(document Document, each func(term int, occurrences Counts)) (lengths Counts) {
	for field, text := range document {
		for word := range words(text) {
			for _, term := range c.termsOf(word) {
				if c.counts[term] == (Counts{}) {
					c.met = append(c.met, term)
				}
				c.counts[term][field]++
				lengths[field]++
			}
		}
	}
	for _, term := range c.met {
		each(int(term), c.counts[term])
		c.counts[term] = Counts{}
	}
	c.met = c.met[:0]
	return lengths
}

// Term returns the term that has a number.
func (c *Counter) Term(number int) string { return c.terms[number] }

func (c *Counter) termsOf(word string) []int32 {
	numbers, known := c.ofWord[word]
	if known {
		return numbers
	}
	if c.ofWord == nil {
		c.ofWord, c.numbers = map[string][]int32{}, map[string]int32{}
	}
	word = strings.Clone(word) // or the map would keep the whole document alive
	for _, term := range appendTerms(nil, word) {
		number, known := c.numbers[term]
		if !known {
			number = int32(len(c.terms))
			c.numbers[term], c.terms, c.counts = number, append(c.terms, term), append(c.counts, Counts{})
		}
		numbers = append(numbers, number)
	}
	c.ofWord[word] = numbers
	return numbers
}
