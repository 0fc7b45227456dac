// Package state opens what holds a workspace's state: its files, its events and its repository.
//
// Every face opens a [Store], and hands it to the package that does the job: status, decide, audit and so on.
package state

import (
	"cmp"
	"errors"
	"sync"

	"centaur/roles/history"
	"centaur/roles/machine"
	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/index"
	"centaur/workspace/journal"
	"centaur/workspace/knowledge/store"
	"centaur/workspace/knowledge/wiki"
	"centaur/workspace/nextstep"
)

// A Store is an open workspace. It keeps only what it can read again, so it works beside
// a live run and may stay open. It is safe for concurrent use.
type Store struct {
	W       workspace.Workspace
	Journal *journal.Journal
	Repo    *git.Repo    // nil if RepoErr is not
	RepoErr error        // why there is no repository
	Index   *index.Index // with Repo

	KnowledgeCache store.Cache
	RunLog         journal.RunLog

	// A run sets these before it starts a step.
	RunBranch string              // the branch whose tasks it works on, whatever is checked out later
	Watch     func(journal.Event) // gets each event that is recorded, from any goroutine

	// LearnSecrets must be called before anything that an agent wrote is shown.
	LearnSecrets func() error

	memos sync.Map // an *lru.Cache for each kind

	wikis wiki.Cache

	mu      sync.Mutex // of history
	history *history.Branch
}

// Open opens a workspace, and writes nothing. Close it when done.
func Open(w workspace.Workspace) (*Store, error) {
	events, err := journal.Open(w)
	if err != nil {
		return nil, err
	}
	s := &Store{W: w, Journal: events, Watch: func(journal.Event) {}}
	if s.Repo, s.RepoErr = OpenRepo(w); s.RepoErr == nil {
		s.Index = index.Open(w, s.Repo)
	}
	s.LearnSecrets = sync.OnceValue(s.readSecrets)
	return s, nil
}

// Close ends the git processes.
func (s *Store) Close() {
	if s.Repo != nil {
		s.Repo.Close()
	}
}

func (s *Store) readSecrets() error {
	m, err := machine.Open(s.W, s.Repo)
	if err != nil {
		return err
	}
	defer m.Close()
	return m.LearnSecrets()
}

// Branch returns the branch whose tasks are meant: a run's own, or the one that is checked out, or else the latest run's.
func (s *Store) Branch(now *journal.State) string {
	if s.RunBranch != "" || s.Repo == nil {
		return cmp.Or(s.RunBranch, now.Run.Branch, "HEAD")
	}
	return cmp.Or(s.Repo.Branch(), now.Run.Branch, "HEAD")
}

// History returns what the history of a commit says of tasks.
func (s *Store) History(tip string) (*history.Branch, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	read, err := history.Read(s.Repo, tip, s.history)
	if err == nil {
		s.history = read
	}
	return read, err
}

// Wiki returns the workspace's entries and documents as they are now, without the files of its tasks. It must not be changed.
func (s *Store) Wiki(config workspace.Config) (*wiki.Wiki, error) {
	if s.RepoErr != nil {
		return nil, s.RepoErr
	}
	return s.wikis.Open(s.KnowledgeCache.Open(s.W, config), s.Repo, s.W.TasksDir())
}

// ErrNoCommit says that the repository is empty.
var ErrNoCommit = nextstep.Errorf("centaur init", "the repository has no commit yet")

// Ready says what keeps commits from being made in the repository, or returns their author.
func (s *Store) Ready() (git.Author, error) {
	if s.RepoErr != nil {
		return git.Author{}, s.RepoErr
	}
	if err := s.Repo.Busy(); err != nil {
		return git.Author{}, err
	}
	if _, err := s.Repo.Resolve("HEAD"); errors.Is(err, git.ErrNotFound) {
		return git.Author{}, ErrNoCommit
	} else if err != nil {
		return git.Author{}, err
	}
	if err := s.checkSpelling(); err != nil {
		return git.Author{}, err
	}
	return s.Repo.Author()
}

// CheckedOut returns the branch that is checked out, and fails if none is.
func (s *Store) CheckedOut() (string, error) {
	if branch := s.Repo.Branch(); branch != "" {
		return branch, nil
	}
	return "", nextstep.Errorf("centaur run --branch NAME", "HEAD is detached, so there is no branch to land on")
}
