package dashboard

import (
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"centaur/roles/status"
	"centaur/workspace"
	"centaur/workspace/knowledge"
	"centaur/workspace/knowledge/wiki"
)

// entryBytes is how much of an entry's text is shown.
const entryBytes = 50_000

type knowledgePage struct {
	Search  string
	Found   []*knowledge.Entry
	More    int
	NoSpecs bool

	Entry         *knowledge.Entry
	Text          template.HTML
	Cut           bool
	Links         []*knowledge.Entry
	Backlinks     []wiki.Reference
	MoreBacklinks int
}

// Address returns that of an entry's page, with the same search.
func (p knowledgePage) Address(id, file string) string {
	return "knowledge?" + url.Values{"q": {p.Search}, "id": {id}, "file": {file}}.Encode()
}

// knowledge reads q, to search for, and the id and file of the entry to show.
func (s *Server) knowledge(r *http.Request, now status.Reading) (any, error) {
	query := r.URL.Query()
	page := knowledgePage{Search: strings.TrimSpace(query.Get("q")), NoSpecs: true}
	k, err := s.store.Wiki(now.Snapshot.Config)
	if err != nil {
		return nil, err
	}
	var found []*knowledge.Entry
	id, file := query.Get("id"), query.Get("file")
	for i := range k.Entries {
		e := &k.Entries[i]
		if page.NoSpecs = page.NoSpecs && e.Kind != knowledge.KindSpec; e.Kind != knowledge.KindIssue {
			found = append(found, e)
		}
		if page.Entry == nil && e.ID == id && e.Where() == file {
			page.Entry = e
		}
	}
	if page.Search != "" {
		found = k.Search(page.Search)
	}
	found = slices.DeleteFunc(found, func(e *knowledge.Entry) bool { // these have pages of their own
		return e.Origin == "" && (e.Path == now.Plan || e.Path == workspace.TaskFile)
	})
	page.Found = first(found, pageRows)
	if page.More = len(found) - len(page.Found); page.Entry == nil && len(found) > 0 {
		page.Entry = found[0]
	}
	if page.Entry != nil {
		err = page.describe(k)
	}
	return page, err
}

// describe adds the entry's text, and the links from it and to it.
func (p *knowledgePage) describe(k *wiki.Wiki) error {
	e := p.Entry
	target := func(link knowledge.Link) *knowledge.Entry {
		if link.To == knowledge.ToFile && link.Target == e.Path {
			return e
		}
		return k.Target(e, link)
	}
	p.Cut, p.Text = len(e.Text) > entryBytes, template.HTML(e.HTML(entryBytes, func(link knowledge.Link) string {
		if to := target(link); to != nil {
			return p.Address(to.ID, to.Where())
		}
		return ""
	}))
	for _, link := range e.Links() {
		if to := target(link); to != nil && to != e && len(p.Links) < pageRows && !slices.Contains(p.Links, to) {
			p.Links = append(p.Links, to)
		}
	}
	backlinks, err := k.Backlinks(e.ID)
	p.Backlinks, p.MoreBacklinks = first(backlinks, pageRows), max(0, len(backlinks)-pageRows)
	return err
}
