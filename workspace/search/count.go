package search

import "strings"

// maxData is how many long numbers and hashes of one document count. More are a table of data,
// which nobody searches and which would fill most of an index.
const maxData = 100

// A Counter counts the terms of many documents, splitting and stemming each distinct word once.
// It numbers terms from 0 as it meets them. The zero Counter is ready, for one goroutine.
type Counter struct {
	words   map[string][2]int32 // a range of ofWords
	ofWords []int32             // the terms of each word, one word after another
	numbers map[string]int32
	terms   []string
	counts  []Counts // by number, for the document in hand
	met     []int32  // the numbers with counts
}

// Count calls each for every distinct term of the document, and returns the lengths of its fields.
func (c *Counter) Count(document Document, each func(term int, occurrences Counts)) (lengths Counts) {
	data := 0
	for field, text := range document {
		for word := range words(text) {
			if isData(word) {
				if data++; data > maxData {
					continue
				}
			}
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

// isData reports whether a word is a long number, or looks like a hash or base64.
func isData(word string) bool {
	if word[0] <= '9' || len(word) < 16 {
		return word[0] <= '9' && len(word) > 3
	}
	digits := 0
	for i := range len(word) {
		if word[i] <= '9' {
			digits++
		}
	}
	return digits >= 4 && !strings.Contains(word, "_")
}

// Term returns the term that has a number.
func (c *Counter) Term(number int) string { return c.terms[number] }

func (c *Counter) termsOf(word string) []int32 {
	if at, known := c.words[word]; known {
		return c.ofWords[at[0]:at[1]]
	}
	if c.words == nil {
		c.words, c.numbers = map[string][2]int32{}, map[string]int32{}
	}
	word = strings.Clone(word) // or the map would keep the whole document alive
	start := len(c.ofWords)
	for _, term := range appendTerms(make([]string, 0, 8), word) {
		number, known := c.numbers[term]
		if !known {
			number = int32(len(c.terms))
			c.numbers[term], c.terms, c.counts = number, append(c.terms, term), append(c.counts, Counts{})
		}
		c.ofWords = append(c.ofWords, number)
	}
	c.words[word] = [2]int32{int32(start), int32(len(c.ofWords))}
	return c.ofWords[start:]
}
