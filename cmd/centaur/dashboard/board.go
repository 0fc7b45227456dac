package dashboard

import (
	"net/http"

	"centaur/roles"
	"centaur/workspace"
)

// The most that the board shows of a column's cards, of questions and of events. The table has the rest.
const maxCards, maxQuestions, maxNews = 12, 8, 8

// cardBytes is how much of the end of a stream is read for a card.
const cardBytes = 32 << 10

type board struct {
	Questions []roles.Question
	Unasked   int    // questions that are not shown
	CutShort  string // why the latest run stopped early
	Columns   []column
	News      []workspace.Event
}

type column struct {
	State       roles.State
	Cards       []card
	Total, More int
}

type card struct {
	roles.Task
	Says string // the last line of its agent's output
}

func (s *Server) board(_ *http.Request, status roles.Status) (any, error) {
	asked := min(len(status.Questions), maxQuestions)
	b := board{Questions: status.Questions[:asked], Unasked: len(status.Questions) - asked}
	if !status.Live {
		b.CutShort = cutShort(status.Run)
	}
	for _, c := range status.Columns() {
		b.Columns = append(b.Columns, s.column(c.State, c.Tasks))
	}
	var err error
	b.News, err = s.engine.Recent(maxNews, func(event workspace.Event) bool {
		return roles.Newsworthy(event) && event.Evidence == nil && event.Kind != "gate" && event.Kind != "stuck"
	})
	return b, err
}

func (s *Server) column(state roles.State, tasks []roles.Task) column {
	c := column{State: state, Total: len(tasks), More: max(0, len(tasks)-maxCards)}
	for _, task := range tasks[:len(tasks)-c.More] {
		next := card{Task: task}
		for _, doing := range task.Doing {
			if lines := s.engine.Output(doing.Evidence, doing.Agent, cardBytes); len(lines) > 0 {
				next.Says = lines[len(lines)-1]
			}
		}
		c.Cards = append(c.Cards, next)
	}
	return c
}
