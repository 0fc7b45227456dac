package machine

import (
	"context"
	"errors"
	"slices"
	"time"

	"centaur/contract"
	"centaur/roles/agent"
	"centaur/workspace"
	"centaur/workspace/proc"
)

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
