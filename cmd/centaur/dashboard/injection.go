package dashboard

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"centaur/prompts"
	"centaur/roles/briefing"
	"centaur/roles/status"
	"centaur/workspace"
	"centaur/workspace/knowledge"
	"centaur/workspace/knowledge/injection"
)

// With more choices than maxToggles, a setting offers them as a person types, up to maxSuggested of them.
const maxToggles, maxSuggested = 12, 500

type injectionPage struct {
	Roles     []string
	Role      string
	Own       bool   // the role has a mapping of its own
	Inherited string // or else uses that of this agent

	OfRole, Shared settingGroup
	Categories     []settingGroup
	Suggested      injection.Choices
	Budget         int // as set
	NoSpecs        bool

	Text, Paths string // of the task for which the preview is
	Preview     injection.Selection
	Used, Room  int // in characters
}

// A settingGroup is the settings of a role, of a category or, with neither, of every role.
type settingGroup struct {
	Role, Category string
	Fields         []settingField
	Set            int // how many items they have
}

// A settingField offers a setting's items and its other choices. Each click changes one, so that no edit is ever unsaved.
type settingField struct {
	injection.Setting
	Toggles []toggle
	Typed   bool // it takes other items too
}

type toggle struct {
	Item string
	On   bool
}

// settingsOf returns the settings of a group. roles holds the default categories of each role.
func settingsOf(role, category string, roles map[string][]string) []injection.Setting {
	switch {
	case role != "":
		return injection.RoleSettings(role, roles[role]...)
	case category != "":
		return injection.CategorySettings(category)
	}
	return injection.SharedSettings()
}

// injection reads role, text and paths, which say what to preview.
func (s *Server) injection(r *http.Request, now status.Reading) (any, error) {
	query, config, roles := r.URL.Query(), now.Snapshot.Config, now.Snapshot.Library.Categories()
	settings := config.SpecInjection
	page := injectionPage{
		Roles: now.Snapshot.Library.RoleNames(), Role: cmp.Or(query.Get("role"), "worker"), Text: query.Get("text"), Paths: query.Get("paths"),
		Budget: settings.MaxContentLength, Room: injection.Budget(settings), Suggested: injection.Choices{},
	}
	_, page.Own = settings.Mapping[page.Role]
	if _, inherits := settings.Mapping[injection.Counterpart(page.Role)]; inherits {
		page.Inherited = injection.Counterpart(page.Role)
	}
	k, err := s.store.Wiki(config)
	if err != nil {
		return nil, err
	}
	choices := injection.ChoicesAmong(k.Entries, roles, settings)
	choices[injection.Document] = slices.DeleteFunc(choices[injection.Document], func(name string) bool { return name == now.Plan || name == workspace.TaskFile })
	group := func(role, category string) settingGroup {
		return groupOf(settingGroup{Role: role, Category: category}, settingsOf(role, category, roles), settings, choices)
	}
	page.OfRole, page.Shared, page.NoSpecs = group(page.Role, ""), group("", ""), len(choices[injection.SpecFile]) == 0
	for _, category := range choices[injection.Category] {
		page.Categories = append(page.Categories, group("", category))
	}
	for kind, items := range choices {
		page.Suggested[kind] = first(items, maxSuggested)
	}
	page.Preview, err = briefing.Knowledge(s.store.W, &s.store.KnowledgeCache, page.Role, briefing.Topic{Text: page.Text, Scope: knowledge.SplitList(page.Paths)})
	page.Used = len([]rune(page.Preview.Text()))
	return page, err
}

func groupOf(g settingGroup, all []injection.Setting, values workspace.SpecInjection, choices injection.Choices) settingGroup {
	for _, setting := range all {
		if setting.Kind == "" {
			continue
		}
		offered, inForce := choices[setting.Kind], setting.InForce(values)
		field := settingField{Setting: setting, Typed: setting.Kind == injection.Document || setting.Kind == injection.Keyword}
		if len(offered) > maxToggles && setting.Kind != injection.Category {
			offered, field.Typed = nil, true
		}
		for _, item := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(offered, inForce)))) {
			if !slices.Contains(setting.Nothing, item) {
				field.Toggles = append(field.Toggles, toggle{item, slices.Contains(inForce, item)})
			}
		}
		g.Fields, g.Set = append(g.Fields, field), g.Set+len(inForce)
	}
	return g
}

// configure changes one setting of a group: it reads add, remove, and typed, which is a list to add or the budget. With reset, it drops a role's mapping.
func (s *Server) configure(form url.Values) (string, error) {
	config, err := s.store.W.Config()
	if err != nil {
		return "", err
	}
	roles := prompts.Open(s.store.W, config).Categories()
	settings := settingsOf(form.Get("role"), form.Get("category"), roles)
	at := slices.IndexFunc(settings, func(setting injection.Setting) bool { return setting.Name == form.Get("setting") })
	typed := knowledge.SplitList(form.Get("typed"))
	var change injection.Change
	switch {
	case form.Has("reset"):
		change = injection.RemoveMapping(form.Get("role"))
	case at < 0:
		return "", errors.New("the form names no setting")
	case settings[at].Kind == "":
		change = settings[at].Replace(typed...)
	case len(typed)+len(form["add"])+len(form["remove"]) == 0:
		return "", errors.New("there is nothing to add")
	default:
		change = settings[at].Update(append(typed, form["add"]...), form["remove"])
	}
	warnings, err := injection.Save(s.store.W, roles, change)
	if err != nil {
		return "", err
	}
	return strings.Join(append([]string{"Saved in " + workspace.ConfigFile}, warnings...), "\n"), nil
}
