package view

import (
	"fmt"
	"slices"
	"strings"

	"centaur/cmd/centaur/console"
	"centaur/roles/status"
)

// A pager is the part of some lines that is on the screen. At their end it follows new ones.
type pager struct {
	top, room, total int
	following        bool
}

// page returns a title that says how far one has read, and the lines below it that fit.
func (p *pager) page(title string, lines []string, width, height int) []string {
	p.room, p.total = max(0, height-1), len(lines)
	if p.following {
		p.top = p.total
	}
	p.top = clamp(p.top, p.total-p.room+1)
	end := min(p.total, p.top+p.room)
	if p.total > p.room {
		title = fmt.Sprintf("%d%% · %s", 100*end/p.total, title)
	}
	return append([]string{rule(title, width)}, lines[p.top:end]...)
}

func (p *pager) scroll(key string) {
	if by := step(key, p.room); by != 0 {
		p.top += by
		p.following = by > 0 && p.top >= p.total-p.room
	}
}

// A story is the page of one task: what `centaur show` prints, and then its live output.
type story struct {
	model  *model
	pager  pager
	id     string
	told   status.Story
	seq    int64 // of the status for which it was told
	text   string
	output string

	wrapped []string // text, at the width wrapAt
	wrapAt  int
}

func (s *story) load() {
	if s.text == "" || s.seq != s.model.status.Seq || !s.model.status.Live { // during a run, output alone changes far more often
		told, err := status.Show(s.model.store, s.id)
		if err != nil {
			s.model.report("", err)
			s.model.open(s.model.board)
			return
		}
		s.pager.following = s.pager.following || s.text == "" && told.Steps() != nil
		s.told, s.seq = told, s.model.status.Seq
	}
	if task, known := s.model.status.Task(s.id); known { // a check begins with no event
		s.told.Task = task
	}
	if _, now, _ := strings.Cut(console.Story(s.told), "\n"); now != s.text { // the title has a line of its own
		s.text, s.wrapAt = now, 0
	}
	s.output = s.model.liveOutput(s.told.Task, 128<<10)
}

func (s *story) draw(width, height int) []string {
	if s.wrapAt != width {
		s.wrapped, s.wrapAt = wrapDiff(s.text, width), width
	}
	lines := s.wrapped
	if s.told.Steps() != nil {
		lines = slices.Concat(lines, []string{"", rule("Live output", width)}, wrap(s.output, width, bare))
	}
	return s.pager.page(s.told.ID+" "+s.told.Title, lines, width, height)
}

func (s *story) press(key string) {
	s.pager.scroll(key)
	s.model.act(s.told.Task, key)
}

func (s *story) keys() []string {
	return slices.Concat([]string{"↓↑", "scroll"}, s.model.actionKeys(s.told.Task), []string{"esc", "back"})
}

// wrapDiff is wrap for text with sections, of which some may be patches.
func wrapDiff(s string, width int) (lines []string) {
	inPatch := false
	for line := range strings.Lines(s) {
		colour := bare
		switch title, isTitle := strings.CutPrefix(line, "== "); {
		case isTitle:
			lines, inPatch = append(lines, rule(title, width)), false
			continue
		case strings.HasPrefix(line, "diff --git "):
			colour, inPatch = bold, true
		case inPatch && line[0] == '+':
			colour = green
		case inPatch && line[0] == '-':
			colour = red
		case inPatch && line[0] == '@':
			colour = cyan
		}
		lines = append(lines, wrap(line, width, colour)...)
	}
	return lines
}
