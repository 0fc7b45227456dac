package skills

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"centaur/workspace/search"
)

var (
	//go:embed related.txt
	relatedFile string
	//go:embed common.txt
	commonFile string
)

// What an idea weighs, by its kind.
const (
	capabilityWeight = 2.0
	subjectWeight    = 1.0
	pairWeight       = 0.5 // two Chinese characters, which may or may not be a word
	commonWeight     = 0.2
)

// An idea is one thing that a request speaks of.
type idea struct {
	name    string
	weight  float64
	said    [][]string // the request's own phrases for it, as terms
	related [][]string // all that related.txt has for it
}

var groups = sync.OnceValue(func() (all []idea) {
	weights := map[string]float64{"*": capabilityWeight, "=": subjectWeight, "-": commonWeight}
	for line := range strings.Lines(relatedFile) {
		mark, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if weights[mark] == 0 {
			continue
		}
		phrases := strings.Split(rest, ", ")
		group := idea{name: phrases[0], weight: weights[mark]}
		for _, phrase := range phrases {
			group.related = append(group.related, search.Terms(phrase))
		}
		all = append(all, group)
	}
	return all
})

var commonTerms = sync.OnceValue(func() []string { return search.Terms(commonFile) })

// ideasOf returns the groups that a request names, and an idea for each of its other words.
func ideasOf(request string) []idea {
	terms, others := search.Terms(request), search.Query(request)
	var ideas []idea
	for _, group := range groups() {
		for _, phrase := range group.related {
			if holds(terms, phrase) {
				group.said = append(group.said, phrase)
				others = slices.DeleteFunc(others, func(term string) bool { return slices.Contains(phrase, term) })
			}
		}
		if group.said != nil {
			ideas = append(ideas, group)
		}
	}
	for _, term := range others {
		first, size := utf8.DecodeRuneInString(term)
		weight := subjectWeight
		switch {
		case size == len(term) || unicode.IsDigit(first):
			continue
		case unicode.Is(unicode.Han, first):
			weight = pairWeight
		case slices.Contains(commonTerms(), term):
			weight = commonWeight
		}
		ideas = append(ideas, idea{name: term, weight: weight, said: [][]string{{term}}})
	}
	return ideas
}

// holds reports whether the terms of a phrase stand together in terms.
func holds(terms, phrase []string) bool {
	for i := range len(terms) - len(phrase) + 1 {
		if slices.Equal(terms[i:i+len(phrase)], phrase) {
			return true
		}
	}
	return false
}
