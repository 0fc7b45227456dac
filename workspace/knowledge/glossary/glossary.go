// Package glossary reads and adds a project's terms, and widens searches with their aliases.
package glossary

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"centaur/workspace"
	"centaur/workspace/diagnostic"
	"centaur/workspace/knowledge"
	"centaur/workspace/knowledge/store"
	"centaur/workspace/search"
	"centaur/workspace/text"
)

// Format reads the glossary's file.
var Format = knowledge.Format{Kind: knowledge.KindTerm, Entries: parse}

// parse returns an entry for each second-level heading. Items such as `- aliases: a, b` under it are its fields.
func parse(p *knowledge.Page) []knowledge.Entry {
	var entries []knowledge.Entry
	for rest := p.Lines; len(rest) > 0; {
		level, name := rest[0].Heading()
		length := 1
		for ; length < len(rest); length++ {
			if next, _ := rest[length].Heading(); next == 1 || next == 2 {
				break
			}
		}
		if level == 2 && name != "" {
			entries = append(entries, parseTerm(p, name, slices.Clone(rest[:length])))
		}
		rest = rest[length:]
	}
	if at := slices.IndexFunc(p.Lines, listsSomething); entries == nil && at >= 0 {
		p.Errorf(p.Lines[at].Number, "glossary", "no term is read from this; write each as a heading `## Name` with its definition below")
	}
	return entries
}

// listsSomething reports whether the line is an item, a table's row or a heading below the second level.
func listsSomething(l knowledge.Line) bool {
	level, _ := l.Heading()
	_, item := knowledge.CutBullet(l.Text)
	return l.Role == knowledge.Prose && (level > 2 || item || strings.HasPrefix(l.Text, "|"))
}

func parseTerm(p *knowledge.Page, name string, lines []knowledge.Line) knowledge.Entry {
	f, last := knowledge.Fields{}, knowledge.TrimBlank(lines)
	end := last[len(last)-1].Number
	for i, l := range lines {
		item, _ := knowledge.CutBullet(strings.TrimSpace(l.Text))
		key, value, found := strings.Cut(strings.Replace(item, "：", ":", 1), ":")
		if key = strings.ToLower(strings.Trim(key, "* ")); key == "alias" {
			key = "aliases"
		}
		if found && l.Role == knowledge.Prose && slices.Contains([]string{"aliases", "keywords", "related", "paths", "tier", "status"}, key) {
			f[key], lines[i].Text = strings.TrimSpace(strings.TrimPrefix(value, "** ")), ""
		}
	}
	e := p.Entry(knowledge.KindTerm, f, lines)
	e.ID, e.EndLine = knowledge.Slug(name), end
	return e
}

// A Glossary is the terms of a workspace and of its links.
type Glossary []knowledge.Entry

// Read returns the terms, retired ones too. It fails only if the workspace's own glossary cannot be read.
func Read(s *store.Store) (Glossary, error) {
	terms := s.Read(Format)
	if at := slices.IndexFunc(s.Problems, func(p diagnostic.Problem) bool { return p.File == knowledge.GlossaryFile && p.Rule != "glossary" }); at >= 0 {
		s.Problems[at].Warning = false
	}
	return terms, s.Problems.Err()
}

// Expand returns query followed by the other names of each term that it uses, so that a search for one name finds all.
func (g Glossary) Expand(query string) string {
	words := []string{query}
	for _, term := range g.UsedIn(query) {
		words = append(words, term.Names()...)
	}
	return strings.Join(words, " ")
}

// UsedIn returns the terms that a text calls by one of their names.
func (g Glossary) UsedIn(passage string) []*knowledge.Entry {
	if len(g) == 0 {
		return nil
	}
	words, folded := search.TermSet(passage), strings.ToLower(passage)
	var used []*knowledge.Entry
	for i := range g {
		if slices.ContainsFunc(g[i].Names(), func(name string) bool {
			if strings.ContainsAny(name, "+#") { // C++ and C# are not C
				return strings.Contains(folded, strings.ToLower(name))
			}
			parts := search.Terms(name)
			return len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool { return !words[part] })
		}) {
			used = append(used, &g[i])
		}
	}
	return used
}

// A Term is a word to add to the glossary.
type Term struct {
	Name, Definition           string
	Aliases, Keywords, Related []string
	Core                       bool // it goes into every prompt, and not only those that use it
	Deprecated                 bool
}

// ErrRefused marks the errors of Add that are about the term, not about the file.
var ErrRefused = errors.New("cannot add the term")

// Add appends a term to the glossary, unless one of its names is taken.
func Add(w workspace.Workspace, t Term) (added knowledge.Entry, err error) {
	t.Name = text.OneLine(t.Name)
	if knowledge.Slug(t.Name) == "" || strings.TrimSpace(t.Definition) == "" {
		return added, fmt.Errorf("%w %q: it needs a name and a definition", ErrRefused, t.Name)
	}
	err = store.Edit(w, knowledge.GlossaryFile, func(src string) (string, error) {
		known, _ := Format.Parse(knowledge.GlossaryFile, src)
		for _, name := range append([]string{t.Name}, t.Aliases...) {
			for _, e := range known {
				if slices.ContainsFunc(e.Names(), func(taken string) bool { return knowledge.Slug(taken) == knowledge.Slug(name) }) {
					return "", fmt.Errorf("%w %q: %q already names %q; edit %s:%d", ErrRefused, t.Name, name, e.Title, knowledge.GlossaryFile, e.Line)
				}
			}
		}
		edited := knowledge.AppendBlock(src, "Glossary", t.markdown())
		now, _ := Format.Parse(knowledge.GlossaryFile, edited)
		if len(now) != len(known)+1 || now[len(known)].Text == "" {
			return "", fmt.Errorf("%w %q: it would not read back; reword its definition, or close the open code fence in %s", ErrRefused, t.Name, knowledge.GlossaryFile)
		}
		added = now[len(known)]
		return edited, nil
	})
	return added, err
}

func (t Term) markdown() string {
	lines := []string{"## " + t.Name}
	field := func(key string, values ...string) {
		if len(values) > 0 {
			lines = append(lines, "- "+key+": "+strings.Join(strings.Fields(strings.Join(values, ", ")), " "))
		}
	}
	field("aliases", t.Aliases...)
	field("keywords", t.Keywords...)
	field("related", t.Related...)
	if t.Core {
		field("tier", "core")
	}
	if t.Deprecated {
		field("status", "deprecated")
	}
	return strings.Join(append(lines, "", strings.Join(strings.Fields(t.Definition), " ")), "\n")
}
