// Package dashboard is the web face of a workspace.
//
// Each page is a function from the files to the data of one template, and each button posts a form to
// a function that the CLI calls too. No request depends on an earlier one. A page stays current by
// asking for itself again, with the version that it has; the answer comes when there is a newer one.
package dashboard

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"centaur/cmd/centaur/background"
	"centaur/roles"
	"centaur/roles/state"
	"centaur/workspace/nextstep"
)

//go:embed templates static
var assets embed.FS

// A Server is the dashboard of one workspace.
type Server struct {
	// URL is the address to open. Its path is the token, so that no other server on this machine
	// is ever sent it, as a cookie would be.
	URL string

	store    *state.Store
	runs     *background.Runs
	token    string
	listener net.Listener
	routes   *http.ServeMux
}

// Listen opens a port on loopback; 0 means any. The runs that people start from the pages get the options.
func Listen(ctx context.Context, store *state.Store, port int, options roles.Options) (*Server, error) {
	if err := store.RepoErr; err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, nextstep.Wrap(err, "centaur serve --port 0, which takes a free port")
	}
	s := &Server{store: store, runs: background.New(ctx, store, options), token: strings.ToLower(rand.Text()), listener: listener}
	s.URL, s.routes = fmt.Sprintf("http://%s/%s/", listener.Addr(), s.token), s.newRoutes()
	return s, nil
}

// lastLook is the time that the open pages get to learn how the last run has ended.
const lastLook = 200 * time.Millisecond

// Serve answers requests until the context has ended, and its runs have stopped.
func (s *Server) Serve() error {
	server := &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second}
	go func() {
		s.readAhead()
		s.runs.Wait()
		time.Sleep(lastLook)
		_ = server.Close()
	}()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// readAhead fills the store's caches while the person opens a browser. The pages report what cannot be read.
func (s *Server) readAhead() {
	_, _ = s.store.RunLog.Runs(s.store.W, "")
	if config, err := s.store.W.Config(); err == nil {
		if k, err := s.store.Wiki(config); err == nil {
			k.Search("")
		}
	}
}

func (s *Server) newRoutes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", s.page("board", s.board))
	mux.Handle("GET /timeline", s.page("timeline", s.timeline))
	mux.Handle("GET /graph", s.page("graph", graphOf))
	mux.Handle("GET /table", s.page("table", s.table))
	mux.Handle("GET /task/{id}", s.page("task", s.task))
	mux.Handle("GET /issues", s.page("issues", s.issues))
	mux.Handle("GET /knowledge", s.page("knowledge", s.knowledge))
	mux.Handle("GET /injection", s.page("injection", s.injection))
	mux.HandleFunc("GET /evidence/{id}/{file}", s.evidenceFile)
	mux.Handle("GET /static/{file}", http.FileServerFS(assets))

	mux.Handle("POST /approve", s.decision(s.approve))
	mux.Handle("POST /approve-held", action(s.approveHeld))
	mux.Handle("POST /answer", s.decision(s.answer))
	mux.Handle("POST /reject", s.decision(s.reject))
	mux.Handle("POST /retry", s.decision(s.retry))
	mux.Handle("POST /tell", action(s.tell))
	mux.Handle("POST /run", action(s.run))
	mux.Handle("POST /stop", action(s.stop))
	mux.Handle("POST /issues", action(s.fileIssue))
	mux.Handle("POST /dispatch", action(s.dispatch))
	mux.Handle("POST /injection", action(s.configure))
	return mux
}

// policy lets a page load nothing but its own script and styles, and be framed by nobody.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'self'; frame-ancestors 'none'"

// ServeHTTP refuses what does not come from the dashboard's own pages, and routes the rest.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("Cache-Control", "no-store")
	token, _, slash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	origin := r.Header.Get("Origin")
	switch {
	case !slices.Contains([]string{"127.0.0.1", "localhost"}, (&url.URL{Host: r.Host}).Hostname()): // any port, for a tunnel's sake
		http.Error(w, "The dashboard answers only as 127.0.0.1 or localhost.", http.StatusForbidden)
	case origin != "" && origin != "http://"+r.Host:
		http.Error(w, "The dashboard answers only its own pages.", http.StatusForbidden)
	case subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
		http.Error(w, "Open the whole address that `centaur serve` printed. It holds a token, which is new at each start.", http.StatusForbidden)
	case !slash:
		http.Redirect(w, r, "/"+s.token+"/", http.StatusFound)
	default:
		http.StripPrefix("/"+s.token, s.routes).ServeHTTP(w, r)
	}
}
