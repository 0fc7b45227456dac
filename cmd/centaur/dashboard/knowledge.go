package dashboard

import (
	"net/http"
	"slices"
	"strings"

	"centaur/roles"
	"centaur/workspace"
	"centaur/workspace/index"
	"centaur/workspace/knowledge"
)

const maxHits = 30

type knowledgePage struct {
	Search    string
	Found     []found
	More      int
	Entry     *knowledge.Entry
	Backlinks []knowledge.Reference
}

type found struct {
	knowledge.Entry
	Snippet string
}

// knowledge reads q, to search for, and the id and file of the entry to show.
func (s *Server) knowledge(r *http.Request, _ roles.Status) (any, error) {
	query := r.URL.Query()
	page := knowledgePage{Search: strings.TrimSpace(query.Get("q"))}
	wiki, err := s.wiki()
	if err != nil {
		return nil, err
	}
	if page.Search == "" {
		page.Found, page.More = browse(wiki)
	} else if page.Found, err = s.search(r, wiki, page.Search); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(wiki.Entries, func(e knowledge.Entry) bool { return e.ID == query.Get("id") && e.Where() == query.Get("file") })
	if at >= 0 {
		page.Entry = &wiki.Entries[at]
	} else if len(page.Found) > 0 {
		page.Entry = &page.Found[0].Entry
	} else {
		return page, nil
	}
	page.Backlinks, err = wiki.Backlinks(page.Entry.ID)
	return page, err
}

func (s *Server) wiki() (*knowledge.Wiki, error) {
	config, err := s.engine.W.Config()
	if err != nil {
		return nil, err
	}
	repo, err := s.engine.Repo()
	if err != nil {
		return nil, err
	}
	return knowledge.OpenWiki(s.engine.W, config, repo)
}

// browse lists the first entries, but for those that have a page of their own.
func browse(wiki *knowledge.Wiki) (list []found, more int) {
	for _, e := range wiki.Entries {
		switch {
		case e.Kind == knowledge.KindIssue, e.Path == workspace.PlanFile, e.Path == workspace.TaskFile, strings.HasPrefix(e.Path, workspace.TasksDir+"/"):
		case len(list) == pageRows:
			more++
		default:
			list = append(list, found{e, e.Text})
		}
	}
	return list, more
}

// search returns the entries in which the index finds its best lines. It finds no code.
func (s *Server) search(r *http.Request, wiki *knowledge.Wiki, words string) (list []found, err error) {
	view, err := s.index.Fresh(r.Context())
	if err != nil {
		return nil, err
	}
	kinds := slices.DeleteFunc(index.Kinds(), func(kind string) bool {
		return kind == index.KindCode || kind == index.KindTest || kind == index.KindOther
	})
	for _, hit := range view.Search(index.Query{Text: words, Kinds: kinds, Limit: maxHits}) {
		var around *knowledge.Entry
		for i, e := range wiki.Entries {
			if e.Where() == hit.Path && (around == nil || e.Line <= hit.Line) {
				around = &wiki.Entries[i]
			}
		}
		if around != nil {
			list = append(list, found{*around, hit.Snippet})
		}
	}
	return list, nil
}
