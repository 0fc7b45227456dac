// Package wiki reads entries of every kind together, and follows the links between them.
package wiki

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"centaur/workspace"
	"centaur/workspace/diagnostic"
	"centaur/workspace/git"
	"centaur/workspace/glob"
	"centaur/workspace/knowledge"
	"centaur/workspace/knowledge/answer"
	"centaur/workspace/knowledge/glossary"
	"centaur/workspace/knowledge/issue"
	"centaur/workspace/knowledge/lesson"
	"centaur/workspace/knowledge/spec"
	"centaur/workspace/knowledge/store"
	"centaur/workspace/nextstep"
	"centaur/workspace/parallel"
	"centaur/workspace/search"
)

// A Wiki is every entry and Markdown document of a workspace, with the links between them.
type Wiki struct {
	Entries []knowledge.Entry

	w        workspace.Workspace
	repo     *git.Repo
	settings workspace.SpecInjection
	files    []string            // of the workspace, except those that git ignores
	problems diagnostic.Problems // of reading the entries
	byName   [3]map[string][]int // by id or path, by title or alias, and by file name: the order in which they are tried
	byFile   map[string][]int

	// These are worked out when they are first needed.
	links    func() [][]knowledge.Link // of each entry
	targeted func() [][][]int          // the entries that each of those links leads to
	searcher func() *search.Index
}

// A Reference is a link, with the entry that makes it.
type Reference struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	Target string `json:"target,omitempty"`
}

func reference(e *knowledge.Entry, link knowledge.Link) Reference {
	return Reference{e.ID, e.Title, e.Where(), link.Line, link.Target}
}

// formats are those of every kind but plain documents.
var formats = []knowledge.Format{spec.Format, knowledge.WholeFile(knowledge.KindKnowhow), glossary.Format, lesson.Format, issue.Format, answer.Format}

// Parse returns the entries of the Markdown file at a path within a workspace, whatever its kind.
func Parse(file, src string) ([]knowledge.Entry, diagnostic.Problems) {
	for _, format := range formats {
		if format.Kind == knowledge.KindOf(file) {
			return format.Parse(file, src)
		}
	}
	return knowledge.WholeFile(knowledge.KindDoc).Parse(file, src)
}

// Open reads the entries as they are now, except the documents in the folders to skip.
func Open(s *store.Store, repo *git.Repo, skip ...string) (*Wiki, error) {
	k, err := read(s, repo, skip)
	if err == nil {
		k.index()
	}
	return k, err
}

func read(s *store.Store, repo *git.Repo, skip []string) (*Wiki, error) {
	w := s.Workspace
	listing, err := repo.Run("-C", w.Dir, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")
	if err != nil {
		return nil, err
	}
	k := &Wiki{w: w, repo: repo, settings: s.Config.SpecInjection, files: strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })}
	records, _ := fs.Glob(os.DirFS(w.Dir), w.TaskPath("*")) // git ignores those that the engine wrote
	k.files = slices.Compact(slices.Sorted(slices.Values(append(k.files, records...))))
	for _, format := range formats {
		k.Entries = append(k.Entries, s.Read(format)...)
	}
	documents := slices.DeleteFunc(slices.Clone(k.files), func(name string) bool {
		return !knowledge.IsMarkdown(name) || knowledge.KindOf(name) != knowledge.KindDoc || slices.Contains(skip, path.Dir(name))
	})
	k.Entries = append(k.Entries, s.Documents(documents)...)
	k.problems = s.Problems
	return k, nil
}

func (k *Wiki) index() {
	k.byName, k.byFile = [3]map[string][]int{{}, {}, {}}, map[string][]int{}
	k.links, k.targeted, k.searcher = sync.OnceValue(k.findLinks), sync.OnceValue(k.followLinks), sync.OnceValue(k.indexWords)
	for i, e := range k.Entries {
		k.byFile[e.Where()] = append(k.byFile[e.Where()], i)
		for tier, names := range [][]string{
			{e.ID, e.Fields["id"], string(e.Kind) + "-" + e.ID, e.Where(), e.Path, strings.TrimPrefix(e.Path, workspace.ControlDir+"/")},
			e.Names(),
			{knowledge.Stem(e.Path)},
		} {
			for _, name := range names {
				key := nameKey(name)
				if known := k.byName[tier][key]; key != "" && (len(known) == 0 || known[len(known)-1] != i) {
					k.byName[tier][key] = append(known, i)
				}
			}
		}
	}
}

func nameKey(name string) string { return knowledge.Slug(strings.TrimSuffix(name, ".md")) }

// named returns the entries that answer to a name.
func (k *Wiki) named(name string) []int {
	for _, names := range k.byName {
		if found := names[nameKey(name)]; found != nil {
			return found
		}
	}
	return nil
}

func (k *Wiki) findLinks() [][]knowledge.Link {
	return slices.Collect(parallel.Map(slices.Values(k.Entries), knowledge.Entry.Links))
}

func (k *Wiki) followLinks() [][][]int {
	targeted := make([][][]int, len(k.Entries))
	for i, links := range k.links() {
		for _, link := range links {
			targeted[i] = append(targeted[i], k.targets(&k.Entries[i], link))
		}
	}
	return targeted
}

// Target returns the first entry that a link leads to, or nil.
func (k *Wiki) Target(from *knowledge.Entry, link knowledge.Link) *knowledge.Entry {
	if found := k.targets(from, link); len(found) > 0 {
		return &k.Entries[found[0]]
	}
	return nil
}

// targets returns the entries that a link leads to.
func (k *Wiki) targets(from *knowledge.Entry, link knowledge.Link) []int {
	switch link.To {
	case knowledge.ToEntry:
		return k.named(link.Target)
	case knowledge.ToFile:
		return k.byFile[knowledge.Where(from.Origin, link.Target)]
	}
	return nil
}

func (k *Wiki) indexWords() *search.Index {
	documents := make([]search.Document, len(k.Entries))
	for i := range k.Entries {
		documents[i] = k.Entries[i].SearchDocument()
	}
	return search.NewIndex(documents)
}

// Search returns the entries that hold a word of a query, one that begins with it, or another name of it, best first.
func (k *Wiki) Search(query string) (found []*knowledge.Entry) {
	var terms glossary.Glossary
	for i := range k.Entries {
		if k.Entries[i].Kind == knowledge.KindTerm {
			terms = append(terms, k.Entries[i])
		}
	}
	for _, match := range k.searcher().Rank(terms.Expand(query)) {
		found = append(found, &k.Entries[match.Index])
	}
	return found
}

// Backlinks returns the links to the entry with an id, title, alias or path, or to a file of the code.
func (k *Wiki) Backlinks(name string) ([]Reference, error) {
	name = knowledge.EntryName(name)
	wanted, file := k.named(name), glob.Clean(name)
	if inFile := k.byFile[file]; inFile != nil {
		wanted = inFile
	}
	found := []Reference{}
	for i, links := range k.links() {
		e := &k.Entries[i]
		for n, link := range links {
			toEntry := slices.ContainsFunc(k.targeted()[i][n], func(target int) bool { return target != i && slices.Contains(wanted, target) })
			if toEntry || wanted == nil && e.Origin == "" && (link.Target == name || link.To != knowledge.ToEntry && covers(link.Target, file)) {
				found = append(found, reference(e, link))
			}
		}
	}
	if len(found) == 0 && wanted == nil && !k.w.Has(file) {
		return nil, nextstep.Errorf(fmt.Sprintf("centaur search %q", name), "nothing has the id, title or path %q", name)
	}
	return found, nil
}

// covers reports whether a reference to code, which may be a glob or only the end of a path, covers a file.
func covers(code, file string) bool {
	return glob.Match(code, file) || strings.HasSuffix(file, "/"+code)
}
