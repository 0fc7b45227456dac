package dashboard

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"centaur/prompts"
	"centaur/roles"
	"centaur/workspace"
	"centaur/workspace/knowledge"
)

type injection struct {
	workspace.SpecInjection
	Roles       []string
	Role        prompts.Role
	Own         workspace.RoleSpecs // the settings of that role
	Text, Paths string              // of the task for which the preview is
	Preview     knowledge.Selection
	Used, Room  int // in characters
}

// A setting is an input of a form, for a list.
type setting struct {
	Name, Label string
	Value       []string
	Hint        string
}

func (injection) Setting(name, label string, value []string, hint string) setting {
	return setting{name, label, value, hint}
}

// injection reads role, text and paths, which say what to preview.
func (s *Server) injection(r *http.Request, _ roles.Status) (any, error) {
	query := r.URL.Query()
	config, err := s.engine.W.Config()
	if err != nil {
		return nil, err
	}
	library, name := prompts.Open(s.engine.W, config), cmp.Or(query.Get("role"), "worker")
	page := injection{
		SpecInjection: config.SpecInjection, Roles: library.RoleNames(), Own: config.SpecInjection.Mapping[name],
		Text: query.Get("text"), Paths: query.Get("paths"), Room: knowledge.Budget(config.SpecInjection),
	}
	if page.Role, err = library.Role(name); err != nil {
		return nil, err
	}
	page.Preview, err = knowledge.Select(s.engine.W, config, knowledge.Query{Role: name, Categories: page.Role.Knowledge, Text: page.Text, Paths: knowledge.SplitList(page.Paths)})
	page.Used = len([]rune(page.Preview.Text()))
	return page, err
}

// configure saves one form of the page: that of a role, of a category, or of every role.
func (s *Server) configure(form url.Values) (string, error) {
	list := func(key string) []string { return knowledge.SplitList(form.Get(key)) }
	role, category := form.Get("role"), strings.TrimSpace(form.Get("category"))
	budget, err := strconv.ParseUint(cmp.Or(form.Get("budget"), "0"), 10, 31)
	switch {
	case err != nil:
		return "", errors.New("the budget is a number of characters, such as 12000")
	case role == "" && category == "" && !form.Has("budget"):
		return "", errors.New("the form names no role and no category")
	}
	warnings, err := knowledge.Configure(s.engine.W, func(settings *workspace.SpecInjection) {
		switch {
		case role != "":
			settings.Mapping[role] = workspace.RoleSpecs{Categories: categories(list("categories")), IncludeKeywords: list("include"), ExcludeKeywords: list("exclude"), Extras: list("extras")}
		case category != "":
			settings.CategoryDocs[category] = workspace.CategoryDocs{SpecFiles: list("specs"), Docs: list("docs")}
		default:
			settings.Always = workspace.Always{Docs: list("docs"), Keywords: list("keywords"), Categories: list("categories")}
			settings.KeywordFilters = workspace.KeywordFilters{Include: list("include"), Exclude: list("exclude")}
			settings.MaxContentLength = int(budget)
		}
	})
	if err != nil {
		return "", err
	}
	return strings.Join(append([]string{"Saved in " + workspace.ConfigFile}, warnings...), "\n"), nil
}

// noCategories stands for a role's empty list of categories, since a blank input means its own.
const noCategories = "none"

func categories(typed []string) []string {
	switch {
	case len(typed) == 0:
		return nil
	case len(typed) == 1 && typed[0] == noCategories:
		return []string{}
	}
	return typed
}

// Categories returns the role's categories as they are typed.
func (page injection) Categories() []string {
	if page.Own.Categories != nil && len(page.Own.Categories) == 0 {
		return []string{noCategories}
	}
	return page.Own.Categories
}
