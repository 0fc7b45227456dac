package skills

import (
	"slices"
	"strings"

	"centaur/workspace/search"
)

// purpose returns a description without the sentences that say what its skill is not for,
// and without its words for itself.
func purpose(description string) string {
	var b strings.Builder
	for sentence := range strings.SplitSeq(strings.ReplaceAll(description, "。", ". "), ". ") {
		lower := strings.ToLower(sentence)
		for _, denial := range []string{"do not use", "don't use", "never use", "do not trigger", "not for ", "skip when", "skip only", "不要用于", "不适用"} {
			if at := strings.Index(lower, denial); at >= 0 {
				sentence, lower = lower[:at], lower[:at]
			}
		}
		b.WriteString(strings.ReplaceAll(sentence, "his skill", "his") + ". ")
	}
	return b.String()
}

// A corpus knows how often each skill uses the terms of some ideas.
type corpus struct {
	scorer  search.Scorer
	lengths []search.Counts
	counts  map[string]map[int]search.Counts // by term, then by skill
}

func newCorpus(skills []Skill, ideas []idea) *corpus {
	c := &corpus{counts: map[string]map[int]search.Counts{}}
	for _, idea := range ideas {
		for _, term := range slices.Concat(slices.Concat(idea.said, idea.related)...) {
			c.counts[term] = map[int]search.Counts{}
		}
	}
	var counter search.Counter
	for i, skill := range skills {
		document := search.Document{
			search.Headings: skill.Name,
			search.Tags:     strings.Join(skill.keywords, ", "),
			search.Body:     purpose(skill.Description),
		}
		lengths := counter.Count(document, func(term int, occurrences search.Counts) {
			if bySkill, wanted := c.counts[counter.Term(term)]; wanted {
				bySkill[i] = occurrences
			}
		})
		c.scorer.Add(lengths)
		c.lengths = append(c.lengths, lengths)
	}
	return c
}

// strength says how much a skill is about the best of some phrases, from 0 towards 1, and what share
// of its name that phrase is. A keyword counts as a whole name.
func (c *corpus) strength(skill int, phrases [][]string) (best, named float64) {
	for _, phrase := range phrases {
		least, inName, inKeywords := 1.0, true, true
		for _, term := range phrase {
			occurrences := c.counts[term][skill]
			least = min(least, c.scorer.Strength(occurrences, c.lengths[skill]))
			inName, inKeywords = inName && occurrences[search.Headings] > 0, inKeywords && occurrences[search.Tags] > 0
		}
		if best = max(best, least); inKeywords {
			named = 1
		} else if inName {
			named = max(named, float64(len(phrase))/float64(c.lengths[skill][search.Headings]))
		}
	}
	return best, named
}

// rarity is 1 for an idea that one skill has, and falls towards 0 as more have it.
func (c *corpus) rarity(skills int) float64 { return c.scorer.Rarity(skills) / c.scorer.Rarity(1) }
