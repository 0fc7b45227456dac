package dashboard

import (
	"slices"
	"strings"

	"centaur/roles/review"
	"centaur/roles/status"
	"centaur/workspace/text"
)

// The most that the board shows of what needs a person: in its list, and with the evidence. Each has a page of its own too.
const maxListed, maxExplained = 50, 8

// A morning is what `centaur review` shows, as far as the board has room for it.
type morning struct {
	review.Review
	Listed    []review.Item
	Explained []ask    // the first of those
	Held      []string // the hashes of the held tasks among those listed
}

// An ask is an item with its evidence, and whether a run is there to act on the answer.
type ask struct {
	review.Item
	Live bool
}

func (s *Server) morning(now status.Reading) (m morning, err error) {
	reader, err := review.ReaderOf(s.store, now)
	if err != nil {
		return m, err
	}
	if m.Review, err = reader.Opening(); err != nil {
		return m, err
	}
	m.Listed = first(slices.Concat(m.Waiting, m.Blocked), maxListed)
	for _, item := range m.Listed {
		if item.Held {
			m.Held = append(m.Held, item.Hash)
		}
	}
	for _, item := range first(m.Listed, maxExplained) {
		if item, err = reader.Explain(item); err != nil {
			return m, err
		}
		m.Explained = append(m.Explained, ask{item, now.Live})
	}
	return m, nil
}

// Headline counts what needs a person.
func (m morning) Headline() string {
	var parts []string
	if n := len(m.Waiting); n > 0 {
		parts = append(parts, text.Count(n, "question"))
	}
	if n := len(m.Blocked); n > 0 {
		parts = append(parts, text.Count(n, "blocked task"))
	}
	return strings.Join(parts, " and ") + " for you"
}

// Unlisted counts what needs a person and is not listed.
func (m morning) Unlisted() int { return len(m.Waiting) + len(m.Blocked) - len(m.Listed) }

// askAbout returns the item that has an id, or nil.
func (s *Server) askAbout(now status.Reading, id string) (*ask, error) {
	reader, err := review.ReaderOf(s.store, now)
	if err != nil {
		return nil, err
	}
	for _, item := range reader.Items() {
		if item.ID == id {
			item, err = reader.Explain(item)
			return &ask{item, now.Live}, err
		}
	}
	return nil, nil
}

// first returns at most so many items.
func first[T any](items []T, limit int) []T { return items[:min(len(items), limit)] }
