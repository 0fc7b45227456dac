package machine

import (
	"context"
	"errors"

	"centaur/contract"
	"centaur/roles/hooks"
	"centaur/workspace"
	"centaur/workspace/proc"
)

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

// Check runs a check in a tree that no agent has touched. If setup fails there, so does the check.
//
// A check that fails after it was refused a host may never have run on the plan's base here, as in CI or
// on a remote worker. It then runs there once and, if a host was learned from that, again on its own files.
func (m *Local) Check(ctx context.Context, c Check) (contract.Result, error) {
	refused := m.hosts.refused.Load()
	result, err := m.check(ctx, c)
	if err != nil || result.Passed() || m.hosts.refused.Load() == refused {
		return result, err
	}
	base := m.planBase(c.Place)
	if base == "" || m.hasCodeOf(c.Tree, base) {
		return result, nil
	}
	onBase := c
	if !isProjectCommand(c.Config, c.Check.Run) {
		onBase.Check = workspace.Check{Run: "true"} // so that only setup runs
	}
	onBase.Head, onBase.Evidence = base, ""
	onBase.Tree, err = m.repo.TreeOf(onBase.Head)
	if err != nil { // a remote worker may lack the base
		return result, nil
	}
	if _, tried := m.hosts.tried.LoadOrStore(onBase.Check.Run, nil); tried {
		return result, nil
	}
	known := len(m.hosts.all())
	if _, err := m.check(ctx, onBase); err != nil || len(m.hosts.all()) == known {
		return result, err
	}
	return m.check(ctx, c)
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
