// Package forgetest is a mock of GitHub and GitLab, for tests. It has two real bare repositories: acme/shop, and its fork me/shop.
//
// All that it knows is in the folder $FORGE, so any process may serve it. [Handler] does that for the real gh and glab,
// [Client] stands in for those, and [Act] is the program with which a test plays people and faults.
// Its CI has one job, which runs the script $FORGE/ci in a pushed commit's files. Of its people, me and maintainer have write access.
package forgetest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

// Host is where the mock is, and Token is the login of me.
const (
	Host  = "localhost"
	Token = "dummy-forge-token-4f1c9a7e2b"
)

const firstPull = 7 // its number

var (
	projects = []string{"acme/shop", "me/shop"} // whose ids are 1 and 2
	people   = []string{"me", "maintainer", "stranger"}
)

func mayWrite(person string) bool { return person == "me" || person == "maintainer" }

type post struct {
	ID           int
	Author, Body string
}

type issue struct {
	Title, Label string
	Confidential bool
	Posts        []post // the first is the description
}

type thread struct {
	File     string
	Line     int
	Resolved bool
	Posts    []post
}

type pull struct {
	Title, Body, Project, Branch, Base string
	State                              string // open, merged or closed
	Draft                              bool
	Head                               string // as it was last seen open
	Threads                            []*thread
}

type job struct {
	Commit, Log string
	Passed      bool
}

// A fault is the reply to the next request that has some text in its method and path.
type fault struct{ Match, Kind string }

// A world is what the mock knows.
type world struct {
	dir      string
	Service  string // github or gitlab
	Issues   []*issue
	Pulls    []*pull
	Jobs     []job
	Faults   []fault
	PageSize int // which overrides what a request asks for
	LastID   int
}

// An Exchange is a request with its reply. $FORGE/exchanges has a line for each.
type Exchange struct {
	Service, Method, Path, Request string
	Status                         int
	Reply                          string
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// change calls edit on the world in a folder, while no other process does.
func change(dir string, edit func(*world)) {
	lock := flock.New(filepath.Join(dir, "lock"))
	check(lock.Lock())
	defer lock.Close()
	w, file := &world{dir: dir}, filepath.Join(dir, "world.json")
	if data, err := os.ReadFile(file); err == nil {
		check(json.Unmarshal(data, w))
	}
	edit(w)
	check(os.WriteFile(file, must(json.Marshal(w)), 0o666))
}

func (w *world) post(author, body string) post {
	w.LastID++
	return post{1000 + w.LastID, author, body}
}

// git runs in a project's repository, which also sees the objects of the other.
func (w *world) git(project string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"--git-dir", filepath.Join(w.dir, project+".git")}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_ALTERNATE_OBJECT_DIRECTORIES="+filepath.Join(w.dir, "acme/shop.git/objects")+":"+filepath.Join(w.dir, "me/shop.git/objects"))
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}

func (w *world) head(p *pull) string {
	if p.State == "open" {
		p.Head, _ = w.git(p.Project, "rev-parse", "--verify", "--quiet", "refs/heads/"+p.Branch)
	}
	return p.Head
}

func (w *world) conflicts(p *pull) bool {
	_, err := w.git(projects[0], "merge-tree", "--write-tree", p.Base, w.head(p))
	return err != nil
}

func (w *world) numberOf(p *pull) int { return firstPull + slices.Index(w.Pulls, p) }

// open adds a pull request, or says why not.
func (w *world) open(p *pull) (refusal string) {
	if p.State = "open"; w.head(p) == "" {
		return "the branch does not exist"
	}
	if slices.ContainsFunc(w.Pulls, func(o *pull) bool { return o.State == "open" && o.Project == p.Project && o.Branch == p.Branch }) {
		return "one is open for this branch already"
	}
	w.Pulls = append(w.Pulls, p)
	return ""
}

// job returns the id of CI's job on a commit, and runs it if need be. It returns 0 if there is no CI.
func (w *world) job(commit string) (int, job) {
	script := filepath.Join(w.dir, "ci")
	if _, err := os.Stat(script); err != nil {
		return 0, job{}
	}
	if at := slices.IndexFunc(w.Jobs, func(j job) bool { return j.Commit == commit }); at >= 0 {
		return at + 1, w.Jobs[at]
	}
	files := must(os.MkdirTemp(w.dir, "job"))
	defer os.RemoveAll(files)
	must(w.git(projects[0], "--work-tree", files, "restore", "--source", commit, "--worktree", "--overlay", "--", ":/"))
	cmd := exec.Command("sh", script)
	cmd.Dir = files
	log, err := cmd.CombinedOutput()
	w.Jobs = append(w.Jobs, job{commit, string(log), err == nil})
	return w.job(commit)
}

// A call is a request that is being answered.
type call struct {
	*world
	*http.Request
	out  http.ResponseWriter
	body []byte
}

// quote returns a value as JSON.
func quote[T any](value T) string { return string(must(json.Marshal(value))) }

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func (c call) reply(status int, format string, args ...any) {
	c.out.Header().Set("Content-Type", "application/json; charset=utf-8")
	c.out.WriteHeader(status)
	fmt.Fprintf(c.out, format, args...)
}

func (c call) notFound() { c.reply(404, `{"message": "Not Found"}`) }

func (c call) number(name string) int {
	n, _ := strconv.Atoi(c.PathValue(name))
	return n
}

func (c call) issue() *issue { return c.Issues[c.number("issue")-1] }
func (c call) pull() *pull   { return c.Pulls[c.number("pull")-firstPull] }

// page returns the requested page of a list, as a JSON array.
func (c call) page(items []string) string {
	number, _ := strconv.Atoi(c.FormValue("page"))
	size, _ := strconv.Atoi(c.FormValue("per_page"))
	items, more := c.part(items, (number-1)*c.limit(size), size)
	if more {
		next := c.URL.Query()
		next.Set("page", strconv.Itoa(number+1))
		c.out.Header().Set("Link", fmt.Sprintf(`<https://%s%s?%s>; rel="next"`, Host, c.URL.EscapedPath(), next.Encode()))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (w *world) limit(asked int) int {
	if w.PageSize > 0 {
		return w.PageSize
	}
	return asked
}

func (w *world) part(items []string, from, size int) (part []string, more bool) {
	to := from + w.limit(size)
	return items[min(from, len(items)):min(to, len(items))], to < len(items)
}

// A route is a pattern of net/http, and what answers it.
type route struct {
	pattern string
	answer  func(call)
}

// Handler serves the mock in a folder, at the paths of a company's own server.
func Handler(dir string) http.Handler {
	return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, recorded := must(io.ReadAll(r.Body)), httptest.NewRecorder()
		r.Body = io.NopCloser(bytes.NewReader(body))
		change(dir, func(w *world) {
			w.serve(call{w, r, recorded, body})
			log := must(os.OpenFile(filepath.Join(dir, "exchanges"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666))
			defer log.Close()
			check(json.NewEncoder(log).Encode(Exchange{w.Service, r.Method, r.URL.RequestURI(), string(body), recorded.Code, recorded.Body.String()}))
		})
		for name, values := range recorded.Header() {
			out.Header()[name] = values
		}
		out.WriteHeader(recorded.Code)
		must(recorded.Body.WriteTo(out))
	})
}

func (w *world) serve(c call) {
	if !strings.HasSuffix(c.Header.Get("Authorization")+c.Header.Get("Private-Token"), Token) && !strings.HasPrefix(c.URL.Path, "/logs/") {
		c.reply(401, `{"message": "Bad credentials"}`)
		return
	}
	kind := ""
	if at := slices.IndexFunc(w.Faults, func(f fault) bool { return strings.Contains(c.Method+" "+c.URL.Path, f.Match) }); at >= 0 {
		kind = w.Faults[at].Kind
		w.Faults = slices.Delete(w.Faults, at, at+1)
	}
	switch kind {
	case "limit":
		c.out.Header().Set("Retry-After", "0")
		c.reply(map[string]int{"github": 403, "gitlab": 429}[w.Service], `{"message": "You have exceeded a secondary rate limit."}`)
		return
	case "empty":
		return
	case "down", "lost": // a lost reply is to a request that was carried out
		c.reply(502, `{"message": "Server Error"}`)
		if c.out = httptest.NewRecorder(); kind == "down" {
			return
		}
	}
	mux := http.NewServeMux()
	for _, r := range map[string][]route{"github": gitHubRoutes, "gitlab": gitLabRoutes}[w.Service] {
		mux.HandleFunc(r.pattern, func(_ http.ResponseWriter, matched *http.Request) {
			if c.Request = matched; c.number("issue") > len(w.Issues) || c.number("pull") >= firstPull+len(w.Pulls) {
				c.notFound()
			} else {
				r.answer(c)
			}
		})
	}
	mux.HandleFunc("/", func(http.ResponseWriter, *http.Request) { c.notFound() })
	mux.ServeHTTP(c.out, c.Request)
}
