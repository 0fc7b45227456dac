package dashboard

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"centaur/roles/status"
)

const pageRows = 100

type table struct {
	Search, Sort string
	State        status.State
	States       []status.State
	Heads        []head
	Rows         []*row
	Pages        pages
}

type row struct {
	status.Task
	Worked time.Duration
}

// A head is the title of a column. Order is its aria-sort.
type head struct{ Title, Link, Order string }

type sortKey struct {
	title   string
	compare func(a, b *row) int
}

func sortKeys() []sortKey {
	return []sortKey{
		{"ID", func(a, b *row) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) }}, // T9 before T10
		{"Title", func(a, b *row) int { return cmp.Compare(strings.ToLower(a.Title), strings.ToLower(b.Title)) }},
		{"State", func(a, b *row) int {
			return slices.Index(status.States, a.State) - slices.Index(status.States, b.State)
		}},
		{"Attempts", func(a, b *row) int { return a.Attempt - b.Attempt }},
		{"Started", func(a, b *row) int { return a.Started.Compare(b.Started) }},
		{"Time", func(a, b *row) int { return cmp.Compare(a.Worked, b.Worked) }},
		{"Tokens", func(a, b *row) int { return cmp.Compare(a.Usage.Tokens(), b.Usage.Tokens()) }},
		{"Cost", func(a, b *row) int { return cmp.Compare(a.Usage.Cost, b.Usage.Cost) }},
	}
}

// table reads q, state, from and sort, which is a column's title with a leading "-" for descending.
func (s *Server) table(r *http.Request, now status.Reading) (any, error) {
	query := r.URL.Query()
	t := table{Search: strings.TrimSpace(query.Get("q")), Sort: query.Get("sort"), State: status.State(query.Get("state")), States: status.States}
	worked, err := s.worked(now)
	for _, task := range now.Tasks {
		words := strings.ToLower(task.ID + " " + task.Title + " " + task.Section + " " + task.Owner)
		if (t.State == "" || task.State == t.State) && strings.Contains(words, strings.ToLower(t.Search)) {
			t.Rows = append(t.Rows, &row{task, worked[task.ID]})
		}
	}
	link := func(sort string) string {
		return "table?" + url.Values{"q": {t.Search}, "state": {string(t.State)}, "sort": {sort}}.Encode()
	}
	for _, key := range sortKeys() {
		h := head{key.title, link(key.title), "none"}
		switch t.Sort {
		case key.title:
			slices.SortStableFunc(t.Rows, key.compare)
			h.Link, h.Order = link("-"+key.title), "ascending"
		case "-" + key.title:
			slices.SortStableFunc(t.Rows, func(a, b *row) int { return key.compare(b, a) })
			h.Order = "descending"
		}
		t.Heads = append(t.Heads, h)
	}
	t.Rows, t.Pages = paginate(t.Rows, pageRows, "table", query)
	return t, err
}

// pages says which part of a long list is shown.
type pages struct {
	First, Last, Total int    // from 1
	Back, On           string // the addresses of the parts before and after
}

// paginate returns the part of a list that begins at the query's from.
func paginate[T any](all []T, size int, path string, query url.Values) ([]T, pages) {
	from, _ := strconv.Atoi(query.Get("from"))
	from = max(0, min(from, len(all)-1))
	link := func(from int) string {
		query.Del(versionKey)
		query.Set("from", strconv.Itoa(from))
		return path + "?" + query.Encode()
	}
	p := pages{First: from + 1, Last: min(from+size, len(all)), Total: len(all)}
	if from > 0 {
		p.Back = link(max(0, from-size))
	}
	if p.Last < p.Total {
		p.On = link(p.Last)
	}
	return all[from:p.Last], p
}
