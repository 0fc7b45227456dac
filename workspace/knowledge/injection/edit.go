package injection

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"centaur/workspace"
	"centaur/workspace/knowledge"
)

// A Setting is one of the injection settings, as a list of items. No items means the default.
// The command line, the dashboard and the terminal view all edit through it.
type Setting struct {
	Name, Hint string
	Kind       Kind // of its items; none for a number
	Items      func(workspace.SpecInjection) []string
	Default    []string // the items that are in force while it has none
	Nothing    []string // the items that mean an empty list, where that differs from the default

	set    func(*workspace.SpecInjection, []string) error
	single bool // it has at most one item
}

// InForce returns the setting's items, or else its default.
func (s Setting) InForce(settings workspace.SpecInjection) []string {
	if items := s.Items(settings); len(items) > 0 {
		return items
	}
	return s.Default
}

// Text returns the items in force as a form shows them.
func (s Setting) Text(settings workspace.SpecInjection) string {
	return strings.Join(s.InForce(settings), ", ")
}

// Replace returns the change that gives the setting these items and no others.
func (s Setting) Replace(items ...string) Change {
	return func(settings *workspace.SpecInjection) error {
		if slices.Equal(s.Items(*settings), items) {
			return nil
		}
		return s.set(settings, append([]string(nil), items...))
	}
}

// Update returns the change that adds some items, removes others, and keeps the rest.
func (s Setting) Update(added, removed []string) Change {
	return func(settings *workspace.SpecInjection) error {
		items := without(slices.Concat(without(s.InForce(*settings), s.Nothing), added), removed)
		switch {
		case len(items) == len(s.Default) && without(items, s.Default) == nil:
			items = nil
		case items == nil:
			items = s.Nothing
		}
		return s.Replace(items...)(settings)
	}
}

// Edit returns the change that a person made by turning the text that a form showed into the text that they typed.
// Items that the form did not show are kept.
func (s Setting) Edit(shown, typed string) Change {
	before, after := knowledge.SplitList(shown), knowledge.SplitList(typed)
	return func(settings *workspace.SpecInjection) error {
		switch {
		case slices.Equal(before, after):
			return nil
		case s.single || slices.Equal(before, s.InForce(*settings)):
			return s.Replace(after...)(settings)
		}
		return s.Update(without(after, before), without(before, after))(settings)
	}
}

// without returns the items that are not unwanted, each once.
func without(items, unwanted []string) (kept []string) {
	for _, item := range items {
		if !slices.Contains(unwanted, item) && !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// noCategories stands for a role's empty list of categories, since no items means its own.
const noCategories = "none"

// RoleSettings returns the settings of one role, whose file names some categories.
// The first change to a role that inherits a mapping starts from a copy of that.
func RoleSettings(role string, own ...string) []Setting {
	of := func(name string, kind Kind, hint string, field func(*workspace.RoleSpecs) *[]string) Setting {
		return Setting{
			Name: name, Kind: kind, Hint: hint,
			Items: func(s workspace.SpecInjection) []string { return *field(new(mappingFor(s, role))) },
			set: func(s *workspace.SpecInjection, items []string) error {
				mapping := mappingFor(*s, role)
				*field(&mapping) = items
				s.Mapping[role] = mapping
				return nil
			},
		}
	}
	categories := allowNone(of("categories", Category, "the kinds of spec that it gets", func(r *workspace.RoleSpecs) *[]string { return &r.Categories }))
	categories.Default = own
	return []Setting{
		categories,
		of("include", Keyword, "only specs with one of these keywords", func(r *workspace.RoleSpecs) *[]string { return &r.IncludeKeywords }),
		of("exclude", Keyword, "no specs with one of these keywords", func(r *workspace.RoleSpecs) *[]string { return &r.ExcludeKeywords }),
		of("extras", Document, "documents that it gets as well", func(r *workspace.RoleSpecs) *[]string { return &r.Extras }),
	}
}

// RemoveMapping returns the change that takes a role back to its defaults, or to the mapping that it inherits.
func RemoveMapping(role string) Change {
	return func(s *workspace.SpecInjection) error {
		delete(s.Mapping, role)
		return nil
	}
}

// allowNone makes a setting show and accept noCategories for a list that is empty but not nil.
func allowNone(list Setting) Setting {
	setting := list
	setting.Nothing = []string{noCategories}
	setting.Items = func(s workspace.SpecInjection) []string {
		if items := list.Items(s); items == nil || len(items) > 0 {
			return items
		}
		return []string{noCategories}
	}
	setting.set = func(s *workspace.SpecInjection, items []string) error {
		switch {
		case !slices.Contains(items, noCategories):
			return list.set(s, items)
		case len(items) > 1:
			return fmt.Errorf("the categories would be %s; give either %q or categories", strings.Join(items, ", "), noCategories)
		}
		return list.set(s, []string{})
	}
	return setting
}

// CategorySettings returns the settings of one category.
func CategorySettings(category string) []Setting {
	of := func(name string, kind Kind, hint string, field func(*workspace.CategoryDocs) *[]string) Setting {
		return Setting{
			Name: name, Kind: kind, Hint: hint,
			Items: func(s workspace.SpecInjection) []string { return *field(new(s.CategoryDocs[category])) },
			set: func(s *workspace.SpecInjection, items []string) error {
				attached := s.CategoryDocs[category]
				*field(&attached) = items
				s.CategoryDocs[category] = attached
				return nil
			},
		}
	}
	return []Setting{
		of("spec-files", SpecFile, "more files of "+workspace.SpecsDir, func(d *workspace.CategoryDocs) *[]string { return &d.SpecFiles }),
		of("docs", Document, "documents that come with it", func(d *workspace.CategoryDocs) *[]string { return &d.Docs }),
	}
}

// SharedSettings returns the settings that hold for every role.
func SharedSettings() []Setting {
	return slices.Concat(AlwaysSettings(), FilterSettings(), []Setting{BudgetSetting()})
}

// AlwaysDocs returns the setting of the documents that every role gets.
func AlwaysDocs() Setting {
	return listSetting("docs", Document, "always these documents", func(s *workspace.SpecInjection) *[]string { return &s.Always.Docs })
}

// AlwaysSettings returns the settings of what every role gets.
func AlwaysSettings() []Setting {
	return []Setting{
		AlwaysDocs(),
		listSetting("keywords", Keyword, "always the specs with one of these keywords", func(s *workspace.SpecInjection) *[]string { return &s.Always.Keywords }),
		listSetting("categories", Category, "always everything in these categories", func(s *workspace.SpecInjection) *[]string { return &s.Always.Categories }),
	}
}

// FilterSettings returns the keyword filters of every role.
func FilterSettings() []Setting {
	return []Setting{
		listSetting("include", Keyword, "only specs with one of these keywords", func(s *workspace.SpecInjection) *[]string { return &s.KeywordFilters.Include }),
		listSetting("exclude", Keyword, "no specs with one of these keywords", func(s *workspace.SpecInjection) *[]string { return &s.KeywordFilters.Exclude }),
	}
}

// BudgetSetting returns the setting of how many characters of knowledge a prompt may hold.
func BudgetSetting() Setting {
	return Setting{
		Name: "budget", Hint: strconv.Itoa(defaultBudget) + " characters", single: true,
		Items: func(s workspace.SpecInjection) []string {
			if s.MaxContentLength == 0 {
				return nil
			}
			return []string{strconv.Itoa(s.MaxContentLength)}
		},
		set: func(s *workspace.SpecInjection, items []string) error {
			if len(items) == 0 {
				items = []string{"0"}
			}
			characters, err := strconv.ParseUint(strings.Join(items, ","), 10, 31)
			if err != nil {
				return errors.New("the budget is a number of characters, such as 12000")
			}
			s.MaxContentLength = int(characters)
			return nil
		},
	}
}

func listSetting(name string, kind Kind, hint string, field func(*workspace.SpecInjection) *[]string) Setting {
	return Setting{
		Name: name, Kind: kind, Hint: hint,
		Items: func(s workspace.SpecInjection) []string { return *field(&s) },
		set: func(s *workspace.SpecInjection, items []string) error {
			*field(s) = items
			return nil
		},
	}
}
