package skills

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// A Match is a skill that fits a request. Its figures run from 0 to 1.
type Match struct {
	Skill
	Confidence float64 `json:"confidence"`
	Factors
	Topic    string    `json:"topic"`              // the part of the request that it serves most
	Conflict *Conflict `json:"conflict,omitempty"` // set if other skills serve that topic too

	precision float64
}

// Factors are what a match's confidence is made of.
type Factors struct {
	Keyword  float64 `json:"keyword"`  // the request's own words in the skill's name and description
	Semantic float64 `json:"semantic"` // the same, with related words in any language
	History  float64 `json:"history"`  // how the tasks that were given the skill ended
	Coverage float64 `json:"coverage"` // the share of the request that the skill speaks of
	Recency  float64 `json:"recency"`  // how lately it was used
}

func (f Factors) confidence() float64 {
	return round(0.25*f.Keyword + 0.25*f.Semantic + 0.25*f.History + 0.15*f.Coverage + 0.10*f.Recency)
}

func round(x float64) float64 { return math.Round(x*1000) / 1000 }

// A Result is what a request matched.
type Result struct {
	Matches []Match  // best first, and never nil
	Missing []string // the capabilities that the request names and no skill has
}

// A hit is an idea of the request that a skill speaks of.
type hit struct {
	idea
	literal, strength float64 // by the request's own words, and by any
	named             float64 // the share of the skill's name that it is
	rarity            float64
}

func (h hit) worth() float64 { return h.weight * h.rarity * h.strength }

// rank matches skills to a request. Only the text decides whether a skill fits:
// its record can reorder those that do.
func rank(skills []Skill, request string, record memory, now time.Time) Result {
	ideas := ideasOf(request)
	corpus := newCorpus(skills, ideas)
	result, hits, whole := Result{Matches: []Match{}}, make([][]hit, len(skills)), 0.0
	for _, idea := range ideas {
		var having []int
		for i := range skills {
			h := hit{idea: idea}
			h.literal, h.named = corpus.strength(i, idea.said)
			related, named := corpus.strength(i, idea.related)
			if h.strength, h.named = max(h.literal, related), max(h.named, named); h.strength > 0 {
				hits[i], having = append(hits[i], h), append(having, i)
			}
		}
		for _, i := range having {
			hits[i][len(hits[i])-1].rarity = corpus.rarity(len(having))
		}
		if having == nil && idea.weight == capabilityWeight {
			result.Missing = append(result.Missing, idea.name)
		}
		if having != nil || idea.weight != pairWeight { // a pair that no skill has is most likely no word
			whole += idea.weight
		}
	}
	for i, skill := range skills {
		if fits(hits[i], whole) {
			result.Matches = append(result.Matches, score(skill, hits[i], whole, record.Skills[skill.Name], now))
		}
	}
	slices.SortStableFunc(result.Matches, func(a, b Match) int { return cmp.Compare(b.Confidence, a.Confidence) })
	resolve(result.Matches, record.Choices)
	return result
}

// fits reports whether hits are more than chance in a request whose ideas weigh whole.
// A capability always is. Otherwise it takes two uncommon words, or the skill's whole name, that
// are a fair share of the request; or one uncommon word, if common ones bring it to most of it.
func fits(hits []hit, whole float64) bool {
	var uncommon, covered, named float64
	for _, h := range hits {
		if h.weight == capabilityWeight {
			return true
		}
		if h.weight > commonWeight {
			uncommon += h.weight
		}
		covered, named = covered+h.weight, named+h.named
	}
	if round(named) >= 1 {
		uncommon += 1 + uncommon
	}
	return uncommon >= max(2, min(whole/3, math.Sqrt(whole))) || uncommon >= 1 && len(hits) >= 3 && covered > 0.55*whole
}

func score(skill Skill, hits []hit, whole float64, outcomes outcomes, now time.Time) Match {
	var literal, related, covered float64
	for _, h := range hits {
		literal += h.weight * h.rarity * h.literal
		related += h.worth()
		covered += h.weight
	}
	lead := slices.MaxFunc(hits, func(a, b hit) int { return cmp.Compare(a.worth(), b.worth()) })
	m := Match{Skill: skill, Topic: lead.name, precision: lead.strength, Factors: Factors{
		Keyword:  round(1 - math.Exp(-literal)),
		Semantic: round(1 - math.Exp(-related)),
		History:  round(outcomes.rate()),
		Coverage: round(covered / whole),
		Recency:  round(outcomes.recency(now)),
	}}
	if lead.named > 0 {
		m.precision = 1
	}
	m.Confidence = m.confidence()
	return m
}
