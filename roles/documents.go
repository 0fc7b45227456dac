package roles

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"centaur/contract"
	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/text"
)

const (
	planSubject = contract.PlanSubject + "\n"
	planMessage = planSubject + "\nThe plan's marks, and what Centaur has written in the plan and the notes.\n"

	notAllCommitted = "the plan and the notes are not all committed"
)

// commitDocuments commits the engine's own changes to the control files, in a commit of their own so that
// task commits revert cleanly. If the project's checks fail on that, it commits the largest part that passes.
func (r *run) commitDocuments(ctx context.Context) error {
	if err := r.repo.Busy(); err != nil {
		return err
	}
	if err := r.recoverLanding(); err != nil {
		return err
	}
	if r.repo.Branch() != r.branch {
		return fmt.Errorf("%s is no longer checked out", r.branch)
	}
	tip, err := r.tip()
	if err != nil {
		return err
	}
	edits := r.W.Edits()
	all, err := r.ownChanges(tip, edits)
	if err != nil {
		return err
	}
	committed, refusal, err := r.commitFirstPassing(ctx, tip, all, edits)
	if err != nil {
		return err
	}
	refused := git.Paths(slices.DeleteFunc(all, func(c git.Change) bool { return slices.Contains(committed, c) }))
	if err := r.forgetEdits(edits, refused); err != nil {
		return err
	}
	if len(refused) > 0 {
		return fmt.Errorf("the changes to %s have not passed the project's checks: %s", text.Line(strings.Join(refused, ", "), 300), refusal)
	}
	return nil
}

// forgetEdits drops recorded edits, except those of the paths that are still to be committed.
func (e *Engine) forgetEdits(edits map[string][]workspace.Edit, except []string) error {
	for name, recorded := range edits {
		if slices.Contains(except, e.repo.Prefix+name) {
			continue
		}
		if err := e.W.ForgetEdits(name, recorded); err != nil {
			return err
		}
	}
	return nil
}

// commitFirstPassing tries all the changes, then only the plan's, then only its marks.
// It returns those that it has committed, and how the checks failed on all.
func (r *run) commitFirstPassing(ctx context.Context, tip string, all []git.Change, edits map[string][]workspace.Edit) (committed []git.Change, refusal string, err error) {
	changes := all
	for _, fewer := range []map[string][]workspace.Edit{edits, {workspace.PlanFile: edits[workspace.PlanFile]}, nil} {
		if refusal != "" {
			refused := changes
			if changes, err = r.ownChanges(tip, fewer); err != nil {
				return nil, "", err
			}
			if slices.Equal(changes, refused) {
				continue
			}
		}
		if len(changes) == 0 {
			break
		}
		tree, err := r.repo.Edit(tip, changes)
		if err != nil {
			return nil, "", err
		}
		report, err := r.checkProject(ctx, tip, tree, r.onlyTicks(changes))
		if err != nil && ctx.Err() != nil { // ticks alone may still need no check
			refusal = "the run was interrupted before they were checked; the next run commits them"
			continue
		}
		if err != nil {
			return nil, "", err
		}
		if report.Passed() {
			return changes, refusal, r.landDocuments(tip, tree, changes)
		}
		if refusal == "" {
			refusal = report.Summary() + "; format or mend those files, and commit them"
		}
	}
	return nil, refusal, nil
}

func (r *run) landDocuments(tip, tree string, changes []git.Change) error {
	staged, err := r.stagedPaths(git.Paths(changes))
	if err != nil {
		return err
	}
	if now, _ := r.tip(); now != tip || len(staged) > 0 {
		return errors.New("you committed or staged a change while it was being checked")
	}
	commit, err := r.repo.Commit(r.author, tree, tip, planMessage)
	if err != nil {
		return err
	}
	return r.move(workspace.Landing{Branch: r.branch, Old: tip, New: commit})
}

// onlyTicks reports whether some changes do no more than turn [ ] into [x] in the plan, or back.
func (r *run) onlyTicks(changes []git.Change) bool {
	if len(changes) != 1 || changes[0].Path != r.repo.Prefix+workspace.PlanFile {
		return false
	}
	before, err := r.repo.Read(changes[0].Old.ID)
	if err != nil {
		return false
	}
	after, err := r.repo.Read(changes[0].New.ID)
	unticked := func(src []byte) string { return strings.ReplaceAll(string(src), "[x]", "[ ]") }
	return err == nil && unticked(before) == unticked(after)
}

// checkProject runs the project's checks on a tree that is to be committed on head and is no task's work.
// With onlyTicks, a check that has passed on the same code stands, unless its command names the plan.
func (r *run) checkProject(ctx context.Context, head, tree string, onlyTicks bool) (contract.Report, error) {
	d, err := r.read()
	if err != nil {
		return contract.Report{}, err
	}
	if len(d.config.Checks) == 0 || r.hasNoCode(tree) {
		return contract.Report{}, nil
	}
	j := job{desk: d, id: planID}
	cached := r.runner(j, head)
	v := contract.Verification{Repo: r.repo, Workspace: r.W, Config: d.config, Base: tree}
	v.Run = func(ctx context.Context, stage contract.Stage, tree string, check workspace.Check) (contract.Result, error) {
		if stage == contract.OnBase {
			stage = contract.OnTree
		}
		if onlyTicks && !strings.Contains(check.Run, workspace.PlanFile) {
			return cached(ctx, stage, tree, check)
		}
		return r.runCheck(ctx, j, stage, head, tree, check, "")
	}
	return v.CheckBase(ctx)
}
