// Package judge judges changes that the engine did not just make: a working tree, the index,
// or the task commits of a branch. It uses the engine's own Verification.
//
// A contract, project.json and hidden tests that exist at the base are read from there,
// so that a change cannot loosen the rules by which it is judged.
package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"centaur/contract"
	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/knowledge"
	"centaur/workspace/text"
)

// A Judge judges changes to one workspace.
type Judge struct {
	Repo      *git.Repo
	Workspace workspace.Workspace
	// Runner returns what runs the checks of a change that is made on a commit.
	Runner func(parent string, config workspace.Config) contract.Runner
}

// An Outcome is what a judgement comes to.
type Outcome string

// The outcomes, from best to worst.
const (
	Pass       Outcome = "pass"
	NeedsHuman Outcome = "needs_human" // only the test guard objects
	Fail       Outcome = "fail"
)

// A Judgement is the verdict on one change.
type Judgement struct {
	Outcome  Outcome           `json:"outcome"`
	Task     string            `json:"task,omitempty"`
	Commit   string            `json:"commit,omitempty"`
	Contract string            `json:"contract,omitempty"` // where it was read; "" if there is none
	Problems text.Problems     `json:"problems,omitempty"` // in the contract
	Report   contract.Report   `json:"report"`
	Finding  *contract.Finding `json:"finding,omitempty"`
}

// A change is what one Judgement is about.
type change struct {
	parent, base, tree string // a commit, its tree, and the tree after the change
	config             workspace.Config
	source             source
	mayBeEmpty         bool
}

func (r Judge) judge(ctx context.Context, c change) (j Judgement, err error) {
	j = Judgement{Outcome: Fail, Task: c.source.task.ID, Contract: c.source.origin}
	if errors.As(c.source.problems.Err(), &j.Problems) {
		return j, nil
	}
	v := contract.Verification{
		Repo: r.Repo, Workspace: r.Workspace, Config: c.config, Task: c.source.task, Base: c.base, Tree: c.tree,
		Run: r.Runner(c.parent, c.config), Holdout: true, HoldoutAtBase: true,
	}
	if v.Task.Checks, err = r.withImposed(c); err != nil {
		return j, err
	}
	if j.Report, err = v.Verify(ctx); c.mayBeEmpty && len(j.Report.Changes) == 0 {
		j.Report.Violations = nil
	}
	if err != nil || !j.Report.Passed() {
		return j, err
	}
	if j.Finding, err = v.Guard(ctx); j.Finding != nil {
		j.Outcome = NeedsHuman
	} else if err == nil {
		j.Outcome = Pass
	}
	return j, err
}

// withImposed returns the task's checks, and those that the workspace's specs add for the changed paths.
func (r Judge) withImposed(c change) ([]workspace.Check, error) {
	changes, err := r.Repo.Diff(c.base, c.tree)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, changed := range changes {
		if name, inside := r.Repo.Within(changed.Path); inside && !workspace.IsControl(name) {
			paths = append(paths, name)
		}
	}
	imposed, err := knowledge.Checks(r.Workspace, c.config, paths)
	return slices.Concat(c.source.task.Checks, imposed), err
}

// commit resolves what a person typed for a commit.
func (r Judge) commit(revision string) (string, error) {
	id, err := r.Repo.Resolve(revision + "^{commit}")
	if errors.Is(err, git.ErrNotFound) {
		return "", fmt.Errorf("there is no commit %q here\nnext: git fetch, or check the name", revision)
	}
	return id, err
}

// forkPoint returns the commit at which tip left a revision.
func (r Judge) forkPoint(revision, tip string) (string, error) {
	id, err := r.commit(revision)
	if err != nil || id == tip {
		return id, err
	}
	if id, err = r.Repo.Run("merge-base", id, tip); err != nil {
		return "", fmt.Errorf("the change shares no history with %s; a shallow clone may lack it\nnext: git fetch --unshallow", revision)
	}
	return id, nil
}

// treeOf returns a commit's tree or, for "", the empty tree.
func (r Judge) treeOf(commit string) (string, error) {
	if commit == "" {
		return r.Repo.Run("mktree")
	}
	return r.Repo.TreeOf(commit)
}

func short(commit string) string { return commit[:min(len(commit), 10)] }

// Summary says in one line what was found.
func (j Judgement) Summary() string {
	what := j.Report.Summary()
	switch {
	case j.Problems != nil:
		what = "the contract cannot be read"
	case j.Finding != nil:
		what = j.Finding.Summary()
	}
	return strings.Join(strings.Fields(fmt.Sprint(strings.ToUpper(string(j.Outcome)), " ", short(j.Commit), " ", j.Task)), " ") + ": " + what
}

// Details returns the evidence for the Summary.
func (j Judgement) Details() string {
	details := "no contract: only the project's checks and the test guard apply\n"
	if j.Contract != "" {
		details = "contract: " + j.Contract + "\n"
	}
	switch {
	case j.Problems != nil:
		return details + j.Problems.Error() + "\n"
	case j.Finding != nil:
		return details + j.Finding.String()
	}
	return details + j.Report.Evidence()
}
