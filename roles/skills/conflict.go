package skills

import (
	"cmp"
	"slices"
)

// A Resolution says how clearly one skill beats the others that serve its topic.
type Resolution string

// The resolutions.
const (
	Auto   Resolution = "AUTO"   // the winner is used
	Hybrid Resolution = "HYBRID" // the winner is used, and a person may want to confirm it
	Manual Resolution = "MANUAL" // too close to call: all are offered until a person chooses
)

// A Conflict is a match's standing among those that serve the same topic.
type Conflict struct {
	Score      float64    `json:"score"`
	Winner     string     `json:"winner"`
	Margin     float64    `json:"margin"` // the winner's, over the next
	Resolution Resolution `json:"resolution"`
	Chosen     bool       `json:"chosen"` // a person chose the winner
}

// resolve sets the Conflict of the matches that share a topic, and puts them in the order of
// their standing, in the places that they held. choices has a person's skill for a topic.
func resolve(matches []Match, choices map[string]string) {
	places := map[string][]int{}
	for i, m := range matches {
		places[m.Topic] = append(places[m.Topic], i)
	}
	for topic, at := range places {
		if len(at) < 2 {
			continue
		}
		rivals := make([]Match, len(at))
		for i, place := range at {
			rivals[i] = matches[place]
		}
		settle(rivals, choices[topic])
		for i, place := range at {
			matches[place] = rivals[i]
		}
	}
}

// settle orders rivals by their five-dimension score. A person's choice wins whatever it scores.
func settle(rivals []Match, choice string) {
	chosen := slices.ContainsFunc(rivals, func(m Match) bool { return m.Name == choice })
	for i, m := range rivals {
		preference := 0.5
		if m.Name == choice {
			preference = 1
		} else if chosen {
			preference = 0
		}
		rivals[i].Conflict = &Conflict{Score: round(0.30*m.precision + 0.25*m.Coverage + 0.20*m.History + 0.15*preference + 0.10*m.Recency)}
	}
	standing := func(m Match) float64 {
		if m.Name == choice {
			return 2
		}
		return m.Conflict.Score
	}
	slices.SortStableFunc(rivals, func(a, b Match) int { return cmp.Compare(standing(b), standing(a)) })
	margin, resolution := round(rivals[0].Conflict.Score-rivals[1].Conflict.Score), Manual
	switch {
	case chosen || margin >= 0.30:
		resolution = Auto
	case margin >= 0.15:
		resolution = Hybrid
	}
	for _, m := range rivals {
		*m.Conflict = Conflict{m.Conflict.Score, rivals[0].Name, margin, resolution, chosen}
	}
}

// beaten reports whether another skill has clearly won the match's topic.
func (m Match) beaten() bool {
	return m.Conflict != nil && m.Conflict.Winner != m.Name && m.Conflict.Resolution != Manual
}
