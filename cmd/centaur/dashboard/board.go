package dashboard

import (
	"net/http"
	"time"

	"centaur/roles/evidence"
	"centaur/roles/status"
	"centaur/workspace/journal"
)

// The most that the board shows of a column's cards, and of events. The table has the rest.
const maxCards, maxNews = 12, 8

// cardBytes is how much of the end of a step's output is read for a card.
const cardBytes = 32 << 10

type board struct {
	Morning morning
	Columns []column
	News    []journal.Event
}

type column struct {
	State       status.State
	Cards       []card
	Total, More int
}

type card struct {
	status.Task
	Says   string // the last line that its running step has printed
	Worked time.Duration
}

func (s *Server) board(_ *http.Request, now status.Reading) (any, error) {
	var b board
	worked, err := s.worked(now)
	if err != nil {
		return nil, err
	}
	if b.Morning, err = s.morning(now); err != nil {
		return nil, err
	}
	for _, c := range now.Columns() {
		b.Columns = append(b.Columns, s.column(c, worked))
	}
	b.News, err = status.Recent(s.store, maxNews, func(event journal.Event) bool {
		return journal.Newsworthy(event) && event.Evidence == nil && event.Kind != journal.Gated && event.Kind != journal.Stuck
	})
	return b, err
}

func (s *Server) column(of status.Column, worked map[string]time.Duration) column {
	c := column{State: of.State, Total: len(of.Tasks), More: max(0, len(of.Tasks)-maxCards)}
	for _, task := range first(of.Tasks, maxCards) {
		next := card{Task: task, Worked: worked[task.ID]}
		for _, step := range task.Steps() {
			if lines := evidence.Output(s.store.W, step.Evidence, step.Agent, cardBytes); len(lines) > 0 {
				next.Says = lines[len(lines)-1]
			}
		}
		c.Cards = append(c.Cards, next)
	}
	return c
}

// worked returns how long each task's calls and checks have taken.
func (s *Server) worked(now status.Reading) (map[string]time.Duration, error) {
	runs, err := s.store.RunLog.Runs(s.store.W, now.Branch)
	return now.Worked(runs), err
}
