package view

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"centaur/prompts"
	"centaur/roles/briefing"
	"centaur/workspace"
	"centaur/workspace/knowledge"
	"centaur/workspace/knowledge/injection"
	"centaur/workspace/nextstep"
	"centaur/workspace/text"
)

// settings shows the spec-injection settings that bear on one role, and below them what that role gets.
type settings struct {
	model   *model
	pager   pager // of the preview
	role    string
	paths   []string // for which the preview is
	roles   []string
	own     map[string][]string // the categories that each role's file names
	values  workspace.SpecInjection
	choices injection.Choices
	rows    []row
	at      int

	preview injection.Selection
	broken  error // why there is no preview
}

// A row is a setting, and whose it is.
type row struct {
	owner string
	injection.Setting
}

func (s *settings) load() {
	config, err := s.model.store.W.Config()
	if s.broken = err; err == nil {
		library := prompts.Open(s.model.store.W, config)
		s.values, s.roles, s.own = config.SpecInjection, library.RoleNames(), library.Categories()
		if k, err := s.model.store.Wiki(config); err == nil { // without a repository there are only no choices to offer
			s.choices = injection.ChoicesAmong(k.Entries, s.own, s.values)
		}
		s.preview, s.broken = briefing.Knowledge(s.model.store.W, &s.model.store.KnowledgeCache, s.role, briefing.Topic{Scope: s.paths})
	}
	s.rows = nil
	add := func(owner string, all []injection.Setting) {
		for _, setting := range all {
			s.rows = append(s.rows, row{text.Line(owner, 40), setting})
		}
	}
	add(s.role, injection.RoleSettings(s.role, s.own[s.role]...))
	add("every role", injection.SharedSettings())
	for _, category := range s.preview.Categories {
		add("category "+category, injection.CategorySettings(category))
	}
	s.at = clamp(s.at, len(s.rows))
}

func (s *settings) press(key string) {
	switch way, chosen := sidestep(key), s.rows[s.at]; {
	case way != 0 && s.roles != nil:
		s.role = s.roles[(slices.Index(s.roles, s.role)+way+len(s.roles))%len(s.roles)]
		s.load()
	case key == "enter":
		shown := chosen.Text(s.values)
		s.model.ask(chosen.owner+" "+chosen.Name, "save", shown, func(typed string) {
			warnings, err := injection.Save(s.model.store.W, s.own, chosen.Edit(shown, typed))
			s.model.report(strings.Join(append([]string{"Saved in " + workspace.ConfigFile}, warnings...), "; "), err)
			s.load()
		})
		s.model.input.choices = slices.Concat(s.choices[chosen.Kind], chosen.Nothing)
	case key == "p":
		s.model.ask("Preview for the paths", "preview", strings.Join(s.paths, ", "), func(typed string) {
			s.paths = knowledge.SplitList(typed)
			s.load()
		})
	case key == "pgup" || key == "pgdown" || key == "space":
		s.pager.scroll(key)
	default:
		s.at = clamp(s.at+step(key, 0), len(s.rows))
	}
}

func (s *settings) keys() []string {
	return []string{"←→", "role", "↓↑", "move", "enter", "edit", "p", "paths", "pgup pgdn", "preview", "esc", "back"}
}

func (s *settings) draw(width, height int) []string {
	lines := []string{rule("Spec injection for the "+s.role, width)}
	room := min(len(s.rows), max(1, height/2))
	first := around(s.at, len(s.rows), room)
	for at := first; at < first+room; at++ {
		lines = append(lines, s.drawRow(at, at == first))
	}
	if s.broken != nil {
		return slices.Concat(lines, []string{""}, wrap(nextstep.Text(s.broken), width, red))
	}
	given := s.preview.Text()
	title := fmt.Sprintf("It gets %d of %d characters, from [%s]", utf8.RuneCountInString(given), injection.Budget(s.values), strings.Join(s.preview.Categories, ", "))
	if len(s.paths) > 0 {
		title += ", for " + strings.Join(s.paths, ", ")
	}
	preview := wrap(given, width, bare)
	if given == "" {
		preview = wrap(`Nothing. To add a rule: centaur spec add coding "TITLE" "TEXT"`, width, faint)
	}
	notes := wrap(strings.Join(s.preview.Notes(), "\n"), width, yellow)
	return slices.Concat(lines, []string{""}, s.pager.page(title, append(notes, preview...), width, height-len(lines)-1))
}

func (s *settings) drawRow(at int, top bool) string {
	r := s.rows[at]
	if !top && s.rows[at-1].owner == r.owner {
		r.owner = ""
	}
	name, value := pad(" "+r.Name, 12), text.Line(r.Text(s.values), 400)
	if at == s.at {
		name = inverse(pad("▸"+r.Name, 12))
	}
	if value == "" {
		value = faint("(" + r.Hint + ")")
	}
	return pad(r.owner, 19) + name + " " + value
}
