package roles

import (
	"strings"

	"centaur/contract"
	"centaur/workspace"
)

// reconcile reads what the branch has gained since the last run began, and makes the state agree:
// a task that is there has landed, even if its events were lost, and one that was reverted is open again.
func (r *run) reconcile(since string) error {
	tip, err := r.tip()
	if err != nil || since == "" || since == tip {
		return err
	}
	out, _ := r.repo.Run("log", "-z", "--reverse", "--no-show-signature", "--format=%H %P%n%B", since+".."+tip) // since may be gone
	s, err := r.journal.State()
	if err != nil {
		return err
	}
	revertedBy := map[string]string{}
	for entry := range strings.SplitSeq(out, "\x00") {
		header, message, _ := strings.Cut(entry, "\n")
		ids := strings.Fields(header)
		if claims := contract.Claims(message); claims != nil && len(ids) == 2 {
			if c := claims[0]; c.Execution != "" && s.Tasks[c.Task].Execution == c.Execution {
				landing := workspace.Landing{Branch: r.branch, Old: ids[1], New: ids[0], Commits: []workspace.Commit{{Task: c.Task, Commit: ids[0]}}}
				if err := r.settle(landing); err != nil {
					return err
				}
			}
			continue
		}
		for _, reverted := range contract.Reverts(message) {
			revertedBy[reverted] = ids[0]
		}
	}
	for id, landed := range s.Landed {
		undone := false
		for commit := revertedBy[landed.Commit]; commit != ""; commit = revertedBy[commit] {
			undone = !undone // a revert may be reverted in turn
		}
		if !undone {
			continue
		}
		event, err := r.unland(id, "its commit was reverted")
		if err != nil {
			return err
		}
		if err := r.log(event); err != nil {
			return err
		}
	}
	return nil
}
