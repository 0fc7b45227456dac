package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"centaur/roles"
	"centaur/workspace"
	"centaur/workspace/text"
)

// versionHeader carries the version of the page that a browser already has.
const versionHeader = "Centaur-Version"

var templates = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{
		"line": text.Line, "clip": text.Clip, "join": strings.Join, "base": filepath.Base, "diff": diffOf,
		"brief": brief, "since": since, "took": took, "clock": clock, "percent": percent, "cost": cost, "tokens": tokens,
	}
	return template.Must(template.New("").Funcs(functions).ParseFS(assets, "templates/*.html"))
})

// A frame is what a page's template gets: what every page shows, and the Page's own data.
type frame struct {
	roles.Status
	Name, Base, Version string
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
func (f frame) Count(state roles.State) int { return f.Counts[state] }

// Total returns how many tasks there are to do or done.
func (f frame) Total() int { return len(f.Tasks) - f.Counts[roles.StateDropped] }

// An ask is a question, and whether a run is there to act on the answer.
type ask struct {
	roles.Question
	Live bool
}

func (f frame) Ask(q roles.Question) ask { return ask{q, f.Live} }

// page answers with the template of a name, filled from what load returns. If the files cannot be read,
// the page says why, and comes back by itself once they can.
func (s *Server) page(name string, load func(*http.Request, roles.Status) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		f := frame{Name: name, Base: "/" + s.token + "/", Version: s.engine.Await(r.Context(), r.Header.Get(versionHeader))}
		if r.Context().Err() != nil {
			return
		}
		if f.Status, f.Error = s.engine.Status(); f.Error == nil {
			f.Page, f.Error = load(r, f.Status)
		}
		code, shown := http.StatusOK, name
		if f.Workspace = s.engine.W.Dir; f.Error != nil {
			code, shown = http.StatusUnprocessableEntity, "error"
		}
		var html strings.Builder
		if err := templates().ExecuteTemplate(&html, shown+".html", f); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(code)
		_, _ = io.WriteString(w, text.Plain(html.String()))
	}
}

// brief writes a duration in its one or two largest units.
func brief(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm %02ds", d/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%dh %02dm", d/time.Hour, d%time.Hour/time.Minute)
}

func since(t time.Time) string { return brief(max(time.Second, time.Since(t))) }

// took returns how long a task ran or has been running, and 0 for any other.
func took(task roles.Task) time.Duration {
	if task.Started.IsZero() || task.Ended.IsZero() && task.State != roles.StateRunning {
		return 0
	}
	return cmp.Or(task.Ended, time.Now()).Sub(task.Started)
}

// clock writes a time, with its day unless that is today.
func clock(t time.Time) string {
	if t = t.Local(); t.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Format(time.TimeOnly)
	}
	return t.Format("Jan 2 15:04")
}

func percent(part, whole int) int { return 100 * part / max(1, whole) }

// cost and tokens write a usage for a narrow place: with a dash for what agents did not report.
func cost(u workspace.Usage) string { return reported(u.Priced, u.Calls, fmt.Sprintf("$%.2f", u.Cost)) }

func tokens(u workspace.Usage) string {
	switch n := u.Tokens(); {
	case n >= 1e6:
		return reported(u.Counted, u.Calls, fmt.Sprintf("%.1fM", float64(n)/1e6))
	case n >= 1e4:
		return reported(u.Counted, u.Calls, fmt.Sprintf("%dk", n/1e3))
	}
	return reported(u.Counted, u.Calls, fmt.Sprint(u.Tokens()))
}

func reported(known, calls int, figure string) string {
	switch known {
	case 0:
		return "–"
	case calls:
		return figure
	}
	return "≥ " + figure
}
