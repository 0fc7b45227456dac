package judge

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"centaur/workspace"
	"centaur/workspace/plan"
	"centaur/workspace/text"
)

// Range judges each task commit in a range A..B against its own task, oldest first, and gives
// each judgement to done. It returns the other commits, which it does not judge.
func (r Judge) Range(ctx context.Context, span string, done func(Judgement)) (others []string, err error) {
	from, to, isRange := strings.Cut(strings.Replace(span, "...", "..", 1), "..")
	if !isRange {
		return nil, fmt.Errorf("%q is not a range; write one such as main..HEAD", span)
	}
	tip, err := r.commit(cmp.Or(to, "HEAD"))
	if err != nil {
		return nil, err
	}
	start, err := r.commit(cmp.Or(from, "HEAD"))
	if err != nil {
		return nil, err
	}
	base, err := r.forkPoint(cmp.Or(from, "HEAD"), tip)
	if err != nil {
		return nil, err
	}
	log, err := r.Repo.Run("rev-list", "--reverse", "--topo-order", "--no-commit-header",
		"--format=%H%x00%P%x00%(trailers:key=Centaur-Task,valueonly,unfold,separator=%x20)", start+".."+tip, "--")
	for line := range strings.Lines(log) {
		f := strings.Split(strings.TrimSpace(line), "\x00")
		if len(f) != 3 || f[2] == "" {
			others = append(others, f[0])
			continue
		}
		parent, _, _ := strings.Cut(f[1], " ")
		j, err := r.taskCommit(ctx, base, parent, f[0], f[2])
		if err != nil {
			return others, err
		}
		j.Commit, j.Task = f[0], text.Line(f[2], 80)
		done(j)
	}
	return others, err
}

func (r Judge) taskCommit(ctx context.Context, base, parent, commit, id string) (_ Judgement, err error) {
	c := change{parent: parent}
	if c.source, err = r.storedTask(id, base, commit); err != nil {
		return Judgement{}, err
	}
	c.source.task.ID = id // it names the hidden tests, so the commit's own file must not choose it
	if c.config, err = r.config(base, parent, commit, onDisk); err != nil {
		return Judgement{}, err
	}
	if c.base, err = r.treeOf(parent); err != nil {
		return Judgement{}, err
	}
	if c.tree, err = r.treeOf(commit); err != nil {
		return Judgement{}, err
	}
	return r.judge(ctx, c)
}

// storedTask returns a commit's task. The base's file of that name outranks the commit's own,
// unless it is the record of an earlier task with the same id. Under "commit_plan": false, it is only on disk.
func (r Judge) storedTask(id, base, commit string) (source, error) {
	for _, where := range []string{base, commit, onDisk} {
		if !plan.ValidID(id) {
			break
		}
		s, err := r.taskFile(where, workspace.TaskPath(id))
		if err != nil || s.origin != "" && (where != base || !s.finished) {
			return s, err
		}
	}
	missing := text.Problem{File: workspace.TaskPath(text.Line(id, 80)), Line: 1, Col: 1, Rule: "contract", Message: "the commit names this task, but has no such file"}
	return source{problems: text.Problems{missing}, origin: "missing"}, nil
}
