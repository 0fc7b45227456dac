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
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"centaur/contract"
	"centaur/roles/agent"
	"centaur/roles/hooks"
	"centaur/roles/machine/tools"
	"centaur/workspace"
	"centaur/workspace/checksum"
	"centaur/workspace/git"
	"centaur/workspace/proc"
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

// A Call asks an agent to play a role in a place.
type Call struct {
	Place
	Key      string   `json:"key,omitempty"` // the same when a run resumes a call that a killed run began
	Agent    string   `json:"agent"`
	Model    string   `json:"model,omitempty"`
	Role     string   `json:"role"`
	Attempt  int      `json:"attempt"`
	Prompt   string   `json:"prompt"`
	ReadOnly bool     `json:"read_only,omitempty"` // its edits are not wanted
	Scope    []string `json:"scope,omitempty"`     // the paths that it is to change; none means all
	MCP      []string `json:"mcp,omitempty"`

	Allowance agent.Allowance `json:"allowance,omitzero"`

	OnActivity func(string)          `json:"-"`
	OnUsage    func(workspace.Usage) `json:"-"` // only calls on this machine report it
}

// Called is the result of a call.
type Called struct {
	agent.Result
	Tree    string  `json:"tree"`              // the files that it left, kept under AttemptRef if they differ
	Machine string  `json:"machine,omitempty"` // where it ran, if not here
	Strays  []Stray `json:"strays,omitempty"`  // its work that is not among those files
}

// A Check runs a command in a place.
type Check struct {
	Place
	Check workspace.Check `json:"check"`
	Clean bool            `json:"clean,omitempty"` // it must find nothing that other checks have built

	Rewrites bool        `json:"rewrites,omitempty"` // it is a formatter or a hook, whose edits are wanted
	Hook     *hooks.Hook `json:"hook,omitempty"`
}

// NewCheck returns the request for a check at one stage of a verification.
func NewCheck(at Place, stage contract.Stage, check workspace.Check) Check {
	return Check{Place: at, Check: check, Clean: stage == contract.Rebuilding, Rewrites: stage.Rewrites()}
}

// AttemptRefs is the prefix of the refs that keep attempts.
const AttemptRefs = "refs/centaur/attempts/"

// AttemptRef names the commit that keeps what a call wrote. Its parent is what the call started from.
func AttemptRef(task, evidence string) string { return AttemptRefs + task + "/" + evidence }

// Local is this machine. It is safe for concurrent use, also beside other processes on the same workspace.
type Local struct {
	w    workspace.Workspace
	repo *git.Repo
	home string // holds a folder for each slot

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
		w: w, repo: repo, home: filepath.Join(trees, checksum.Of(w.Dir)[:12]),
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

// Call makes a call. If the context ends first, what the agent had written is kept all the same.
func (m *Local) Call(ctx context.Context, c Call) (Called, error) {
	if c.Config.InPlace() {
		return m.callInWorkspace(ctx, c)
	}
	called, err := m.callInTree(ctx, c)
	if errors.Is(err, errSetUpAgain) {
		return m.callInTree(ctx, c)
	}
	return called, err
}

func (m *Local) callInTree(ctx context.Context, c Call) (Called, error) {
	turn, err := m.serviceSharing.enter(ctx, c.Config)
	if err != nil {
		return Called{}, err
	}
	defer turn.leave()
	s, err := m.acquireSlot(agentSlot, c.Tree)
	if err != nil {
		return Called{}, err
	}
	var saveErr error
	defer func() {
		switch {
		case saveErr != nil: // its files are the only copy, so it stays busy for the next run to recover
		case c.ReadOnly:
			m.releaseAndSweep(s)
		default:
			m.releaseSlot(s)
		}
	}()
	if err := turn.avoidConflicts(ctx, nil); err != nil {
		return Called{}, err
	}
	local, err := m.readLocalFiles(c)
	if err != nil {
		return Called{}, err
	}
	cmd, err := m.prepareCall(ctx, s, c)
	if err == nil {
		err = m.startForCall(ctx, s, c, cmd, turn)
	}
	if err != nil {
		return Called{}, errors.Join(err, m.stopServices(s, nil))
	}
	result, err := m.runAgent(ctx, s, c, cmd, local)
	err = errors.Join(err, m.stopServices(s, c.Scope))
	called := Called{Result: result, Tree: c.Tree}
	if !c.ReadOnly {
		called.Tree, called.Strays, saveErr = m.saveWork(s, c.Place, c.Scope, modified(s.busyFile()))
	}
	return called, errors.Join(err, saveErr)
}

// runAgent runs the agent, with the local files in its tree for just that long.
func (m *Local) runAgent(ctx context.Context, s *treeSlot, c Call, cmd proc.Cmd, local []localFile) (agent.Result, error) {
	cmd = m.forAgent(cmd, c.Config)
	if cmd.Sandbox != nil && !c.Config.InPlace() {
		cmd.Sandbox.Hide = slices.Concat(cmd.Sandbox.Hide, m.hiddenTestObjects(c.Tree))
	}
	call := agent.Call{
		Agent: c.Agent, Config: m.w.Agent(c.Config, c.Agent), Model: c.Model, Role: c.Role, Task: c.Task, Attempt: c.Attempt,
		Prompt: c.Prompt, ReadOnly: c.ReadOnly, MCP: c.MCP, Proc: cmd, OnActivity: c.OnActivity, OnUsage: c.OnUsage, Allowance: c.Allowance,
		Origin: agent.Origin{Root: m.repo.Root, Prefix: m.repo.Prefix},
	}
	var result agent.Result
	err := m.placeLocalFiles(s, local, call)
	if err == nil {
		result, err = agent.Run(ctx, call)
	}
	return result, errors.Join(err, m.removePlacedFiles(s))
}

// prepareCall fills a slot for an agent. A setup that fails there is left for the agent to fix:
// in a new project there may be nothing to set up yet.
func (m *Local) prepareCall(ctx context.Context, s *treeSlot, c Call) (proc.Cmd, error) {
	cmd, err := m.prepare(s, c.Place)
	if err != nil {
		return cmd, err
	}
	if err := m.removeLeftLocalFiles(s, c.Tree); err != nil {
		return cmd, err
	}
	if _, err := m.include(s); err != nil {
		return cmd, err
	}
	if m.needsSetup(s, c.Place) {
		failed, err := m.setUp(ctx, s, c.Place, cmd)
		if err != nil {
			return cmd, err
		}
		c.reportSetup(failed)
		time.Sleep(fileClockTick) // so that no file of setup's has a time within the call
	}
	return cmd, s.markBusy(c.Place)
}

// startForCall starts the services for a call. One that fails is left for the agent to fix, like a setup command.
func (m *Local) startForCall(ctx context.Context, s *treeSlot, c Call, cmd proc.Cmd, turn *serviceTurn) error {
	if len(c.Config.Services) == 0 {
		return nil
	}
	if err := s.markBusy(Place{}); err != nil { // what they leave is no attempt
		return err
	}
	failed, err := m.startServices(ctx, s, c.Place, cmd, turn)
	if err != nil {
		return err
	}
	c.reportSetup(failed)
	time.Sleep(fileClockTick)
	return s.markBusy(c.Place)
}

func (c Call) reportSetup(failed *contract.Result) {
	if failed != nil && c.OnActivity != nil {
		c.OnActivity("setup failed: " + failed.Run)
	}
}

// KeepAttempt puts the files that a call left under its AttemptRef, unless they are those that the place had.
func KeepAttempt(repo *git.Repo, at Place, tree string) error {
	if tree == at.Tree {
		return nil
	}
	_, err := repo.Keep(AttemptRef(at.Task, at.Evidence), tree, at.Head, "Attempt "+at.Evidence)
	return err
}

func (m *Local) check(ctx context.Context, c Check) (contract.Result, error) {
	if c.Config.InPlace() {
		return m.checkInWorkspace(ctx, c)
	}
	result, err := m.checkInTree(ctx, c)
	if errors.Is(err, errSetUpAgain) {
		return m.checkInTree(ctx, c)
	}
	return result, err
}

func (m *Local) checkInTree(ctx context.Context, c Check) (contract.Result, error) {
	turn, err := m.serviceSharing.enter(ctx, c.Config)
	if err != nil {
		return contract.Result{}, err
	}
	defer turn.leave()
	s, err := m.acquireSlot(checkSlot, c.Tree)
	if err != nil {
		return contract.Result{}, err
	}
	defer m.releaseSlot(s)
	if err := turn.avoidConflicts(ctx, s.services); err != nil {
		return contract.Result{}, err
	}
	s.renewServices(ctx, c)
	cmd, failed, err := m.prepareCheck(ctx, s, c)
	if err == nil && failed == nil {
		failed, err = m.startServices(ctx, s, c.Place, cmd, turn)
	}
	if err != nil {
		return contract.Result{}, err
	}
	result, err := m.runStaged(ctx, c, s.checkout, cmd, failed)
	if err == nil {
		result, err = s.services.failIfDead(ctx, result, cmd)
	}
	if err != nil || result.Setup != "" {
		return result, err
	}
	if c.Rewrites { // the series stays unfinished, so the next check starts from a clean tree
		result.Left, err = s.checkout.Snapshot()
		return result, err
	}
	if result.Changed, err = s.checkout.Sweep(); err != nil {
		return result, err
	}
	s.series.finish(c.Check, result.Passed())
	for _, check := range s.series.ran {
		result.Series = append(result.Series, check.Run)
	}
	return result, nil
}

// runCheck runs a check, unless a setup command has failed.
func (m *Local) runCheck(ctx context.Context, c Check, cmd proc.Cmd, failed *contract.Result) (contract.Result, error) {
	if failed != nil {
		failed.Setup = failed.Run
		failed.Check, failed.Evidence = c.Check, c.Evidence
		return *failed, nil
	}
	result, err := contract.RunCheck(ctx, cmd.Dir, c.Check, m.forCheck(cmd, c.Place, c.Check.Run))
	result.Evidence = c.Evidence
	return result, err
}
