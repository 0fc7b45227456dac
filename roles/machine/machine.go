// Package machine carries out calls and checks in private trees.
//
// A call is a function of a git tree and a prompt, and a check of a git tree and a command, so
// neither knows anything of a task's phases. To run checks for a contract.Verification:
//
//	m, err := machine.Open(w, repo)
//	defer m.Close()
//	run := func(ctx context.Context, stage contract.Stage, tree string, check workspace.Check) (contract.Result, error) {
//		return m.Check(ctx, machine.NewCheck(machine.Place{Head: baseCommit, Tree: tree, Config: config}, stage, check))
//	}
package machine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"centaur/contract"
	"centaur/roles/machine/tools"
	"centaur/workspace"
	"centaur/workspace/checksum"
	"centaur/workspace/git"
	"centaur/workspace/sandbox"
)

// A Machine carries out calls and checks: [Local] on this computer, or the workers of a remote run.
type Machine interface {
	Call(context.Context, Call) (Called, error)
	Check(context.Context, Check) (contract.Result, error)
}

// A Place says on what files a step runs, and under which rules.
type Place struct {
	Task     string           `json:"task"`
	Evidence string           `json:"evidence"` // names its folder of logs; "" keeps none
	Branch   string           `json:"branch"`
	Head     string           `json:"head"` // the commit that git shows the files against
	Tree     string           `json:"tree"`
	NoTags   bool             `json:"no_tags,omitempty"`   // no ref may lead to earlier commits
	Refs     string           `json:"refs,omitempty"`      // on another machine, the person's refs, from git.RefsWithin
	PlanBase string           `json:"plan_base,omitempty"` // the person's own commit; by default the last below Head that Centaur has not made
	Config   workspace.Config `json:"config"`

	OnSetup func(command string) `json:"-"` // is told of each setup command as it starts
}

// Local is this machine. It is safe for concurrent use, also beside other processes on the same workspace.
type Local struct {
	w      workspace.Workspace
	repo   *git.Repo
	home   string // holds a folder for each slot
	opened time.Time

	included      func() ([]string, error)
	localFiles    func() ([]string, error)
	ensureHome    func() error
	trust         func() *tools.Trust
	userSettings  func() userSettings
	learnSecrets  func() error
	pathVariables func() []string
	editables     sync.Map // []tools.Editable, by the programs that were looked at
	hosts         learnedHosts

	jobs           jobNumbers
	peers          sync.Map // *sandbox.Peers, the services of each slot, by its folder
	serviceSharing serviceSharing

	mu           sync.Mutex
	slots        []*treeSlot
	awaitOrphans func()     // set by Recover, until Close
	workspaceMu  sync.Mutex // held by the one step that runs in the workspace itself
}

// Trees returns the folder under which all private trees lie. Deleting it while nothing runs loses nothing.
func Trees() (string, error) {
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("no folder for the agents' trees: %w; set HOME or XDG_STATE_HOME", err)
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "centaur", "trees"), nil
}

// Open returns the machine for a workspace. It makes trees only as they are needed.
func Open(w workspace.Workspace, repo *git.Repo) (*Local, error) {
	trees, err := Trees()
	if err != nil {
		return nil, err
	}
	m := &Local{
		w: w, repo: repo, opened: time.Now(), home: filepath.Join(trees, checksum.Of(w.Dir)[:12]),
		included: sync.OnceValues(func() ([]string, error) { return includedFiles(repo) }),
	}
	m.localFiles = sync.OnceValues(m.findLocalFiles)
	m.ensureHome = sync.OnceValue(m.makeHome)
	m.trust = sync.OnceValue(m.readTrust)
	m.userSettings = sync.OnceValue(m.readUserSettings)
	m.pathVariables = sync.OnceValue(m.findPathVariables)
	m.learnSecrets = sync.OnceValue(m.readSecrets)
	m.hosts.file = filepath.Join(m.home, "hosts")
	m.jobs.home, m.jobs.bySlot = m.home, map[string]int{}
	m.serviceSharing.turns = semaphore.NewWeighted(allTurns)
	return m, nil
}

// Close stops the services, and frees the trees for other processes. They stay on disk, to be used again.
func (m *Local) Close() {
	m.hosts.close()
	m.mu.Lock()
	defer m.mu.Unlock()
	var closing sync.WaitGroup
	for _, s := range m.slots {
		closing.Go(func() {
			s.waitForBackground()
			_ = m.stopServices(s, nil) // the next run removes their files
			_ = s.lock.Close()
		})
	}
	closing.Wait()
	m.jobs.close()
	if m.awaitOrphans != nil {
		m.packAfterLongRun()
		m.awaitOrphans()
		m.awaitOrphans = nil
	}
}

// Discard closes the machine and removes its trees.
func (m *Local) Discard() error {
	m.Close()
	return sandbox.RemoveAll(m.home)
}
