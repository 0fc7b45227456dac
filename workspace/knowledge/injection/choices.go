package injection

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"centaur/workspace"
	"centaur/workspace/diagnostic"
	"centaur/workspace/knowledge"
	"centaur/workspace/knowledge/spec"
	"centaur/workspace/knowledge/store"
)

// A Kind says what the items of a setting name.
type Kind string

// The kinds of item.
const (
	Category Kind = "category"
	Keyword  Kind = "keyword"
	Document Kind = "document"
	SpecFile Kind = "file"
)

// Choices holds what exists of each kind, in order.
type Choices map[Kind][]string

// ChoicesAmong returns what the settings can name, given some entries and the default categories of each role.
func ChoicesAmong(entries []knowledge.Entry, roles map[string][]string, settings workspace.SpecInjection) Choices {
	found := map[Kind]map[string]bool{Category: {}, Keyword: {}, Document: {}, SpecFile: {}}
	add := func(kind Kind, items ...string) {
		for _, item := range items {
			found[kind][item] = true
		}
	}
	for _, categories := range roles {
		add(Category, categories...)
	}
	add(Category, slices.Collect(maps.Keys(settings.CategoryDocs))...)
	for i := range entries {
		switch e := &entries[i]; e.Kind {
		case knowledge.KindSpec:
			add(Category, e.Category)
			add(Keyword, e.Keywords...)
			add(SpecFile, strings.TrimPrefix(e.Path, workspace.SpecsDir+"/"))
		case knowledge.KindKnowhow:
			add(Category, e.Category)
			add(Document, knowledge.Where(e.Origin, strings.TrimPrefix(e.Path, workspace.ControlDir+"/")))
		case knowledge.KindDoc:
			add(Document, e.Path)
		}
	}
	choices := Choices{}
	for kind, items := range found {
		delete(items, "")
		choices[kind] = slices.Sorted(maps.Keys(items))
	}
	return choices
}

// Save is Configure for what a person has asked for, on any face. It also refuses a category that does not exist,
// since a role with only that would get no spec at all. roles holds the default categories of each role.
func Save(w workspace.Workspace, roles map[string][]string, changes ...Change) (warnings []string, err error) {
	config, err := w.Config()
	if err != nil {
		return nil, err
	}
	s, before := store.Open(w, config), config.SpecInjection
	known := ChoicesAmong(slices.Concat(s.Read(spec.Format), s.Read(knowledge.WholeFile(knowledge.KindKnowhow))), roles, before)[Category]
	return Configure(w, append(slices.Clip(changes), func(after *workspace.SpecInjection) error { return checkCategories(before, *after, known) })...)
}

// checkCategories looks at the categories that after is the first to name. Files may be attached to a new one, unless it looks like a typing mistake.
func checkCategories(before, after workspace.SpecInjection, known []string) error {
	accepted := knowledge.Lower(slices.Concat(known, categoriesGiven(before)))
	for _, name := range slices.Concat(categoriesGiven(after), slices.Sorted(maps.Keys(after.CategoryDocs))) {
		_, attached := after.CategoryDocs[name]
		switch near := diagnostic.Nearest(name, known); {
		case slices.Contains(accepted, strings.ToLower(name)):
		case near != "":
			return fmt.Errorf("there is no category %q; did you mean %q? To make a new one, add a spec to it first", name, near)
		case !attached:
			return fmt.Errorf("there is no category %q; use one of %s, or add a spec to it first", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// categoriesGiven returns the categories that the settings give to roles.
func categoriesGiven(settings workspace.SpecInjection) []string {
	given := slices.Clone(settings.Always.Categories)
	for _, role := range slices.Sorted(maps.Keys(settings.Mapping)) {
		given = append(given, settings.Mapping[role].Categories...)
	}
	return given
}
