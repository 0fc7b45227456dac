package view

import (
	"fmt"
	"slices"
	"strings"

	"centaur/cmd/centaur/console"
	"centaur/roles"
)

// A pager is the part of some lines that is on the screen. At their end it follows new ones.
type pager struct {
	top, room, total int
	following        bool
}

func (p *pager) window(lines []string, height int) []string {
	p.room, p.total = max(0, height), len(lines)
	if p.following {
		p.top = p.total
	}
	p.top = clamp(p.top, p.total-p.room+1)
	return lines[p.top:min(p.total, p.top+p.room)]
}

func (p *pager) scroll(key string) {
	if by := step(key, p.room); by != 0 {
		p.top += by
		p.following = by > 0 && p.top >= p.total-p.room
	}
}

func (p *pager) scrollKeys() []string {
	if p.total <= p.room {
		return nil
	}
	return []string{"↓↑", fmt.Sprintf("scroll (%d%%)", 100*(p.top+p.room)/p.total)}
}

// A story is the page of one task: what `centaur show` prints, and then its live output.
type story struct {
	*model
	pager
	id     string
	told   roles.Story
	seq    int64 // of the status for which it was told
	text   string
	output string

	wrapped []string // text, at the width wrapAt
	wrapAt  int
}

func (s *story) load() {
	if s.text == "" || s.seq != s.status.Seq || !s.status.Live { // during a run, output alone changes far more often
		told, err := s.engine.Show(s.id)
		if err != nil {
			s.report("", err)
			s.open(s.board)
			return
		}
		s.following = s.following || s.text == "" && told.Doing != nil
		s.told, s.seq, s.text, s.wrapAt = told, s.status.Seq, console.Story(told), 0
	}
	s.output = s.liveOutput(s.told.Task, 128<<10)
}

func (s *story) draw(width, height int) []string {
	if s.wrapAt != width {
		s.wrapped, s.wrapAt = wrapDiff(s.text, width), width
	}
	lines := s.wrapped
	if s.told.Doing != nil {
		lines = slices.Concat(lines, []string{"", rule("Live output", width)}, wrap(s.output, width, bare))
	}
	return s.window(lines, height)
}

func (s *story) press(key string) {
	s.scroll(key)
	s.act(s.told.Task, key)
}

func (s *story) keys() []string {
	return slices.Concat(s.scrollKeys(), s.actionKeys(s.told.Task), []string{"esc", "back"})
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
