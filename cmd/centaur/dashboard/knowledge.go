package dashboard

import (
	"net/http"
	"slices"
	"strings"

	"centaur/roles"
	"centaur/workspace"
	"centaur/workspace/knowledge"
)

type knowledgePage struct {
	Search    string
	Found     []knowledge.Entry
	More      int
	Entry     *knowledge.Entry
	Backlinks []knowledge.Reference
}

// knowledge reads q, to search for, and the id and file of the entry to show.
func (s *Server) knowledge(r *http.Request, _ roles.Status) (any, error) {
	query := r.URL.Query()
	page := knowledgePage{Search: strings.TrimSpace(query.Get("q"))}
	wiki, err := s.wiki()
	if err != nil {
		return nil, err
	}
	found := slices.Clone(wiki.Entries)
	if page.Search != "" {
		found = wiki.Search(page.Search)
	}
	found = slices.DeleteFunc(found, func(e knowledge.Entry) bool { // these have pages of their own
		return e.Where() == workspace.PlanFile || e.Where() == workspace.TaskFile || e.Kind == knowledge.KindIssue && page.Search == ""
	})
	page.Found, page.More = found[:min(len(found), pageRows)], max(0, len(found)-pageRows)
	at := slices.IndexFunc(wiki.Entries, func(e knowledge.Entry) bool { return e.ID == query.Get("id") && e.Where() == query.Get("file") })
	if at >= 0 {
		page.Entry = &wiki.Entries[at]
	} else if len(page.Found) > 0 {
		page.Entry = &page.Found[0]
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
	return knowledge.OpenWiki(s.engine.W, config, repo, workspace.TasksDir)
}
