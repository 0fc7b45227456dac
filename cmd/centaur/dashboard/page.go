package dashboard

import (
	"html/template"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync"

	"centaur/roles/status"
	"centaur/workspace/nextstep"
	"centaur/workspace/text"
)

// versionKey, in a query, carries the version of the page that a browser already has.
// A browser makes one request for an address at a time, so the one that waits must not have the page's own.
const versionKey = "known"

var templates = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{
		"line": text.Line, "clip": text.Clip, "join": strings.Join, "base": filepath.Base, "diff": diffOf,
		"brief": brief, "since": since, "count": text.Count, "names": names, "first": first[string], "trim": strings.TrimPrefix,
		"clock": clock, "percent": percent, "cost": cost, "tokens": tokens,
	}
	return template.Must(template.New("").Funcs(functions).ParseFS(assets, "templates/*.html"))
})

// A frame is what a page's template gets: what every page shows, and the Page's own data.
type frame struct {
	status.Status
	Name, Base, Version string
	Ours                bool // the live run was started from these pages
	Page                any
	Error               error
}

type tab struct{ Name, Path, Title string }

func (frame) Tabs() []tab {
	return []tab{
		{"board", "./", "Board"}, {"timeline", "timeline", "Timeline"}, {"graph", "graph", "Graph"}, {"table", "table", "Table"},
		{"issues", "issues", "Issues"}, {"knowledge", "knowledge", "Knowledge"}, {"injection", "injection", "Injection"},
	}
}

// Count returns how many tasks are in a state.
func (f frame) Count(state status.State) int { return f.Counts[state] }

// Total returns how many tasks there are to do or done.
func (f frame) Total() int { return len(f.Tasks) - f.Counts[status.StateDropped] }

// page answers with the template of a name, filled from what load returns. If the files cannot be read,
// the page says why, and comes back by itself once they can.
func (s *Server) page(name string, load func(*http.Request, status.Reading) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		now, err := status.Await(r.Context(), s.store, r.URL.Query().Get(versionKey))
		if r.Context().Err() != nil {
			return
		}
		f := frame{Status: now.Status, Name: name, Base: "/" + s.token + "/", Version: now.Version, Ours: s.runs.Live(), Error: err}
		if err == nil {
			f.Page, f.Error = load(r, now)
		}
		code, shown := http.StatusOK, name
		if f.Workspace = s.store.W.Dir; f.Error != nil {
			code, shown = http.StatusUnprocessableEntity, "error"
		}
		var html strings.Builder
		if err := templates().ExecuteTemplate(&html, shown+".html", f); err != nil {
			http.Error(w, nextstep.Text(err), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(code)
		_, _ = io.WriteString(w, text.Plain(html.String()))
	}
}
