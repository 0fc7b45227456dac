package mcp

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"centaur/roles/briefing"
	"centaur/workspace/index"
	"centaur/workspace/text"
)

// maxListed is the most items that an answer lists.
const maxListed = 100

// A listing is the start of a list, and how much of it is left out.
type listing[T any] struct {
	Results []T `json:"results"`
	More    int `json:"more,omitempty"`
}

func list[T any](items []T) (string, error) {
	shown := min(len(items), maxListed)
	return text.JSON(listing[T]{append([]T{}, items[:shown]...), len(items) - shown})
}

// answer is list for the graph, which also says why there may be more.
func answer[T any](a index.Answer[T]) (string, error) {
	more := max(0, len(a.Results)-maxListed)
	a.Results = a.Results[:len(a.Results)-more]
	return text.JSON(struct {
		index.Answer[T]
		More int `json:"more,omitempty"`
	}{a, more})
}

type searchInput struct {
	Query string   `json:"query"`
	Kinds []string `json:"kinds,omitempty" jsonschema:"only files of these kinds, such as code, test, doc or spec"`
	Limit uint     `json:"limit,omitempty" jsonschema:"how many files; 10 if left out"`
}

func (s *server) search(ctx context.Context, in searchInput) (string, error) {
	if err := index.CheckKinds(in.Kinds); err != nil {
		return "", err
	}
	view, err := s.view(ctx)
	if err != nil {
		return "", err
	}
	return list(view.Search(index.Query{Text: in.Query, Kinds: in.Kinds, Limit: int(min(cmp.Or(in.Limit, 10), maxListed))}))
}

type graphInput struct {
	Name  string `json:"name"            jsonschema:"Parse, Plan.Item, plan/parse.go, parse.go:Parse or parse.go:12; for search, any words"`
	Query string `json:"query,omitempty" jsonschema:"context (the default: source, neighbours and tests), callers (calls and uses), callees, impact (what a change could affect) or search (nodes by name); results are complete only if unknown is empty"`
}

func (s *server) graph(ctx context.Context, in graphInput) (string, error) {
	if queries := []string{"context", "callers", "callees", "impact", "search"}; in.Query != "" && !slices.Contains(queries, in.Query) {
		return "", fmt.Errorf("unknown query %q; the queries are %s", in.Query, strings.Join(queries, ", "))
	}
	view, err := s.view(ctx)
	if err != nil {
		return "", err
	}
	if in.Query == "search" {
		return list(view.SearchNodes(in.Name, 20))
	}
	node, err := view.Node(s.within(in.Name)[0])
	if err != nil {
		return "", err
	}
	switch in.Query {
	case "callers":
		return answer(view.CallsTo(node))
	case "callees":
		return answer(view.CallsFrom(node))
	case "impact":
		return answer(view.ImpactOf(node, 3))
	}
	around := view.Context(node)
	more := cut(&around.Symbols) + cut(&around.In) + cut(&around.Out) + cut(&around.Tests)
	return text.JSON(struct {
		index.Context
		More int `json:"more,omitempty"`
	}{around, more})
}

// cut shortens one of an answer's several lists, and returns how many items went.
func cut[T any](items *[]T) int {
	over := max(0, len(*items)-maxListed/2)
	*items = (*items)[:len(*items)-over]
	return over
}

type specsInput struct {
	Paths []string `json:"paths,omitempty" jsonschema:"the files, folders or globs to be changed; none means any"`
	Text  string   `json:"text,omitempty"  jsonschema:"what the change is about, to find related lessons"`
	Role  string   `json:"role,omitempty"  jsonschema:"whose knowledge; worker if left out"`
}

func (s *server) specs(_ context.Context, in specsInput) (string, error) {
	selection, err := briefing.Knowledge(s.store.W, &s.store.KnowledgeCache, cmp.Or(in.Role, "worker"), briefing.Topic{Text: in.Text, Scope: s.within(in.Paths...)})
	return text.Plain(strings.Join(append([]string{cmp.Or(selection.Text(), "Nothing applies.")}, selection.Notes()...), "\n\n")), err
}

// within returns paths as the workspace spells them, since agents often give absolute ones.
func (s *server) within(paths ...string) (names []string) {
	for _, path := range paths {
		if name, inside := s.files.Within(path); inside && filepath.IsAbs(path) {
			path = name
		}
		names = append(names, path)
	}
	return names
}
