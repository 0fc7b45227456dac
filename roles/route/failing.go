package route

import (
	"cmp"
	"slices"
	"strings"

	"centaur/contract"
	"centaur/workspace"
	"centaur/workspace/git"
)

// failingChecks returns the project's checks that kept a task from starting in the last run,
// unless code has been committed since.
func failingChecks(w workspace.Workspace, config workspace.Config) ([]string, error) {
	journal, err := w.Journal()
	if err != nil {
		return nil, err
	}
	state, err := journal.State()
	if err != nil {
		return nil, err
	}
	var failing []string
	for _, check := range config.Checks {
		for _, p := range state.Tasks {
			if q := p.Question; q != nil && q.Kind == workspace.AskObstacle && showsFailure(q.Detail, check) {
				failing = append(failing, check.Run)
				break
			}
		}
	}
	if failing == nil || codeChangedSince(w, state.Run.Tip) {
		return nil, nil
	}
	return failing, nil
}

// showsFailure reports whether a report's evidence has a line for a check, other than that of a pass.
func showsFailure(evidence string, check workspace.Check) bool {
	passed := contract.Result{Check: check}.String()
	command := passed[:strings.LastIndexByte(passed, '`')+1]
	return strings.Contains("\n"+evidence, "\n"+command) && !strings.Contains("\n"+evidence, "\n"+passed)
}

// codeChangedSince errs towards true.
func codeChangedSince(w workspace.Workspace, commit string) bool {
	repo, err := git.Open(w.Dir)
	if err != nil {
		return true
	}
	defer repo.Close()
	before, err1 := repo.TreeOf(commit)
	now, err2 := repo.TreeOf("HEAD")
	changes, err3 := repo.Diff(before, now)
	return cmp.Or(err1, err2, err3) != nil || slices.ContainsFunc(changes, func(c git.Change) bool {
		path, _ := repo.Within(c.Path)
		return !workspace.IsControl(path)
	})
}
