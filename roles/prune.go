package roles

import "centaur/roles/machine"

// DiscardTrees removes the workspace's private trees, once any work that a killed run left there is under a ref.
// It returns workspace.ErrLocked while a run is live.
func (e *Engine) DiscardTrees() error {
	if err := e.openRepo(); err != nil {
		return err
	}
	unlock, err := e.W.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	local, err := machine.Open(e.W, e.repo)
	if err != nil {
		return err
	}
	defer local.Close()
	if err := local.Recover(); err != nil {
		return err
	}
	return local.Discard()
}
