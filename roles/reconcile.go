package roles

import (
	"cmp"
	"regexp"
	"strings"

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
	trailers := regexp.MustCompile(`(?m)^` + TaskTrailer + `: (\S+)\n` + EvidenceTrailer + `: (\w+)`)
	reverts := regexp.MustCompile(`(?m)^This reverts commit ([0-9a-f]{40,64})`)
	revertedBy := map[string]string{}
	for entry := range strings.SplitSeq(out, "\x00") {
		header, message, _ := strings.Cut(entry, "\n")
		ids := strings.Fields(header)
		if task := trailers.FindStringSubmatch(message); task != nil && len(ids) == 2 {
			if s.Tasks[task[1]].Execution == task[2] {
				err = cmp.Or(err, r.settle(workspace.Landing{Branch: r.branch, Old: ids[1], New: ids[0], Commits: []workspace.Commit{{Task: task[1], Commit: ids[0]}}}))
			}
			continue
		}
		for _, reverted := range reverts.FindAllStringSubmatch(message, -1) {
			revertedBy[reverted[1]] = ids[0]
		}
	}
	for id, landed := range s.Landed {
		undone := false
		for commit := revertedBy[landed.Commit]; commit != ""; commit = revertedBy[commit] {
			undone = !undone // a revert may be reverted in turn
		}
		if undone && err == nil {
			event, unlandErr := r.unland(id, "its commit was reverted")
			err = cmp.Or(unlandErr, r.log(event))
		}
	}
	return err
}
