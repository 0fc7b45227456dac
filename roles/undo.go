package roles

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"centaur/contract"
	"centaur/workspace"
)

// Undo reverts a task's commit with a new one, and reopens its item. The project's checks must pass without it.
func (e *Engine) Undo(ctx context.Context, id string) (Decision, error) {
	r, release, err := e.occupy(Options{})
	if err != nil {
		return Decision{}, err
	}
	defer release()
	d, err := r.read()
	if err != nil {
		return Decision{}, err
	}
	if r.author, err = r.Ready(); err != nil {
		return Decision{}, err
	}
	if r.branch, err = r.switchTo(""); err != nil {
		return Decision{}, err
	}
	if err := r.recoverLanding(); err != nil {
		return Decision{}, err
	}
	r.adopt(d.config)
	landing, err := r.revert(ctx, d.canonical(id))
	if err != nil {
		return Decision{}, err
	}
	if err := r.move(landing); err != nil {
		return Decision{}, err
	}
	decision := Decision{ID: landing.Undoes, Text: fmt.Sprintf("%s is reverted by %.8s, and open again", landing.Undoes, landing.New), Next: "centaur status"}
	if d.config.CommitPlan {
		if err := r.commitDocuments(ctx); err != nil {
			decision.Text += fmt.Sprintf("\n%s: %v", notAllCommitted, err)
		}
	}
	return decision, r.save()
}

// revert makes and checks the commit that takes a task's latest commit back, on HEAD.
func (r *run) revert(ctx context.Context, id string) (workspace.Landing, error) {
	landing := workspace.Landing{Branch: r.branch, Undoes: id}
	claims, err := r.claims("HEAD")
	if err != nil {
		return landing, err
	}
	claims = slices.DeleteFunc(claims, func(c claim) bool { return c.task != id || !r.concerns(c) })
	if len(claims) == 0 {
		return landing, fmt.Errorf("no commit on this branch lands %s\nnext: centaur status", id)
	}
	landed := claims[len(claims)-1]
	if landing.Old, err = r.tip(); err != nil {
		return landing, err
	}
	tree, err := r.treeWithout(landed)
	if err != nil {
		return landing, err
	}
	report, err := r.checkProject(ctx, landing.Old, tree, false)
	if err != nil {
		return landing, err
	}
	if !report.Passed() {
		return landing, fmt.Errorf("the project's checks fail without %s: %s\nnext: undo first what builds on it, or git revert %.8s", id, report.Summary(), landed.commit)
	}
	landing.New, err = r.repo.Commit(r.author, tree, landing.Old, fmt.Sprintf("Revert %q\n\nThis reverts commit %s.\n", landed.subject, landed.commit))
	return landing, err
}

// treeWithout returns the files of HEAD without the changes of a task's commit.
func (e *Engine) treeWithout(landed claim) (string, error) {
	after, err := e.repo.TreeOf(landed.commit)
	if err != nil {
		return "", err
	}
	before, err := e.repo.TreeOf(landed.commit + "^")
	if err != nil {
		return "", err
	}
	tree, changes, conflicts, err := e.ontoHead(after, before)
	if err != nil {
		return "", err
	}
	if conflicts != nil {
		return "", fmt.Errorf("later commits have changed %s\nnext: git revert %.8s", strings.Join(conflicts, ", "), landed.commit)
	}
	reverted := changes == nil
	if before == after { // the commit of a task that only answers is empty, so only a message can tell
		later, err := e.repo.Run("log", "--no-show-signature", "--format=%B", landed.commit+"..HEAD", "--")
		if err != nil {
			return "", err
		}
		reverted = slices.Contains(contract.Reverts(later), landed.commit)
	}
	if reverted {
		return "", fmt.Errorf("%s is reverted already\nnext: centaur status", landed.task)
	}
	return tree, nil
}
