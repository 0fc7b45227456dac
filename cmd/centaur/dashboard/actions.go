package dashboard

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"centaur/roles/decide"
	"centaur/workspace"
	"centaur/workspace/nextstep"
	"centaur/workspace/text"
)

// An action carries out a posted form, and says in plain text what it did.
type action func(form url.Values) (string, error)

func (act action) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := r.ParseForm(); err != nil {
		http.Error(w, nextstep.Text(err), http.StatusBadRequest)
		return
	}
	said, err := act(r.PostForm)
	if err != nil {
		http.Error(w, text.Plain(strings.TrimSpace(said+"\n"+nextstep.Text(err))), http.StatusConflict)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, text.Plain(said))
}

// An answer is what a form says about a task or a question.
type answer struct{ id, hash, message string }

// decision makes the action of a decision, which is refused if what the page showed has changed since.
func (s *Server) decision(carryOut func(answer) (decide.Decision, error)) action {
	return func(form url.Values) (string, error) {
		a := answer{form.Get("id"), form.Get("hash"), messageOf(form)}
		if a.id == "" || a.hash == "" {
			return "", errors.New("a decision needs an id, and the hash of what was shown")
		}
		if err := decide.Unchanged(s.store, a.id, a.hash); err != nil {
			return "", err
		}
		decision, err := carryOut(a)
		if err != nil {
			return "", err
		}
		return decision.Text, s.follow(form)
	}
}

func messageOf(form url.Values) string { return strings.TrimSpace(text.LF(form.Get("message"))) }

// follow does what the field "then" asks for after a decision: "land" what is finished, or "run" unless a run is live.
func (s *Server) follow(form url.Values) error {
	switch form.Get("then") {
	case "land":
		return s.runs.Land()
	case "run":
		if err := s.runs.Start(); !errors.Is(err, workspace.ErrLocked) {
			return err
		}
	}
	return nil
}

func (s *Server) approve(a answer) (decide.Decision, error) {
	return decide.Approve(s.store, a.id, a.hash)
}

func (s *Server) answer(a answer) (decide.Decision, error) {
	return decide.Answer(s.store, a.id, a.hash, a.message)
}

func (s *Server) reject(a answer) (decide.Decision, error) {
	return decide.Reject(s.store, a.id, a.message)
}

func (s *Server) retry(a answer) (decide.Decision, error) {
	return decide.Retry(s.store, a.id, a.message)
}

func (s *Server) approveHeld(form url.Values) (string, error) {
	decision, err := decide.ApproveHeld(s.store, form["held"])
	if err != nil {
		return "", err
	}
	return decision.Text, s.follow(form)
}

func (s *Server) tell(form url.Values) (string, error) {
	decision, err := decide.Tell(s.store, form.Get("id"), messageOf(form), form.Has("now"))
	return decision.Text, err
}

func (s *Server) run(url.Values) (string, error) {
	if err := s.runs.Start(); err != nil {
		return "", err
	}
	return "The run has started", nil
}

func (s *Server) stop(url.Values) (string, error) {
	if err := s.runs.Stop(); err != nil {
		return "", err
	}
	return "The run is stopping; its work is kept", nil
}
