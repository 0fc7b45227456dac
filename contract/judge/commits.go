package judge

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"centaur/contract"
	"centaur/workspace"
	"centaur/workspace/diagnostic"
	"centaur/workspace/git"
	"centaur/workspace/glob"
	"centaur/workspace/plan"
	"centaur/workspace/text"
)

// A commit is one of a range.
type commit struct {
	id, parent, message string
	merges              bool
}

// A rangeJudge judges the commits of one range, oldest first, and remembers what its tip must answer for.
type rangeJudge struct {
	Judge
	start, base, tip string // the range is start..tip, and tip left start at base

	planFiles []string // PLAN.md as "", the plan that a person has named, and those that the commits name
	landed    []landedTask
	rewritten []git.Change // tests as a task left them whose contract at the base let it rewrite them
	objected  []git.Change // tests as a commit left them to which the guard has objected
	unnamed   source       // the base's hand-written task with no id, until a commit claims it
}

// A landedTask is the contract by which a commit was judged.
type landedTask struct {
	commit, plan string
	source       source
}

// Range judges each task commit in a range A..B against its task, oldest first, and then the range as a whole
// at its tip. It gives each judgement to done, and returns the commits that claim no task.
func (r Judge) Range(ctx context.Context, span string, done func(Judgement)) (others []string, err error) {
	g, err := r.openRange(span)
	if err != nil {
		return nil, err
	}
	commits, err := g.log(g.start + ".." + g.tip)
	if err != nil {
		return nil, err
	}
	for _, c := range commits {
		claims := slices.DeleteFunc(contract.Claims(c.message), func(claim contract.Claim) bool {
			return claim.Contract != "" && claim.Workspace != r.Repo.Prefix || c.merges && claim.Merges() // the tip answers for a merge
		})
		if len(claims) == 0 {
			others = append(others, c.id)
			g.landed = slices.DeleteFunc(g.landed, func(l landedTask) bool { return slices.Contains(contract.Reverts(c.message), l.commit) })
		}
		for _, claim := range claims {
			j, err := g.taskCommit(ctx, c, claim, claims)
			if err != nil {
				return others, err
			}
			j.Commit, j.Task = c.id, text.Line(claim.Task, 80)
			done(j)
		}
	}
	j, err := g.judgeTip(ctx, len(others) == len(commits))
	if err != nil {
		return others, err
	}
	j.Commit, j.Tip = g.tip, true
	done(j)
	return others, nil
}

func (r Judge) openRange(span string) (g *rangeJudge, err error) {
	from, to, isRange := strings.Cut(strings.Replace(span, "...", "..", 1), "..")
	if !isRange {
		return nil, fmt.Errorf("%q is not a range; write one such as main..HEAD", span)
	}
	r.plans = map[string]*plan.Plan{}
	g = &rangeJudge{Judge: r, planFiles: slices.Compact([]string{"", r.Workspace.Plan})}
	if g.tip, err = r.commit(cmp.Or(to, "HEAD")); err != nil {
		return nil, err
	}
	if g.start, err = r.commit(cmp.Or(from, "HEAD")); err != nil {
		return nil, err
	}
	if g.base, err = r.forkPoint(cmp.Or(from, "HEAD"), g.tip); err != nil {
		return nil, err
	}
	g.planBase = g.base
	written, err := r.taskFile(g.base, workspace.TaskFile)
	if written.task.ID == "" && !written.stamped {
		g.unnamed = written
	}
	return g, err
}

// log returns the commits that git log selects, oldest first.
func (g *rangeJudge) log(selection ...string) ([]commit, error) {
	args := []string{"log", "-z", "--reverse", "--topo-order", "--no-show-signature", "--encoding=UTF-8", "--format=%H %P%n%B"}
	log, err := g.Repo.Run(slices.Concat(args, selection, []string{"--"})...)
	var commits []commit
	for entry := range strings.SplitSeq(log, "\x00") {
		header, message, _ := strings.Cut(entry, "\n")
		if ids := append(strings.Fields(header), ""); len(ids) > 1 {
			commits = append(commits, commit{ids[0], ids[1], message, len(ids) > 3})
		}
	}
	return commits, err
}

// taskCommit judges a commit against its first parent, by one of the tasks that it claims.
func (g *rangeJudge) taskCommit(ctx context.Context, at commit, claim contract.Claim, all []contract.Claim) (Judgement, error) {
	// A commit from before the base was merged into the branch cannot meet rules and tests that came with that merge.
	rules, err := g.Repo.Run("merge-base", g.base, at.id)
	if err != nil {
		rules = g.base // it has a history of its own
	}
	c := change{parent: at.parent, specs: []string{rules}, granted: claim.Granted, testsApproved: claim.TestsApproved}
	if err := g.findContract(&c, at, claim); err != nil {
		return Judgement{}, err
	}
	if err := g.asFollowUp(&c, at, claim); err != nil {
		return Judgement{}, err
	}
	own := c.source
	for _, other := range all {
		if other.Task == claim.Task && other.Execution == claim.Execution {
			continue
		}
		var beside change
		if err := g.findContract(&beside, at, other); err != nil {
			return Judgement{}, err
		}
		c.source.task.Contract = squashed(c.source.task.Contract, beside.source.task.Contract)
		c.granted, c.testsApproved = slices.Concat(c.granted, other.Granted), c.testsApproved || other.TestsApproved
	}
	g.usePlan(claim)
	if c.config, err = g.config(rules, g.base, at.parent, at.id, onDisk); err != nil {
		return Judgement{}, err
	}
	if c.base, err = g.treeOf(at.parent); err != nil {
		return Judgement{}, err
	}
	if c.base, err = g.withHiddenTestsOf(g.base, c.base); err != nil {
		return Judgement{}, err
	}
	if c.tree, err = g.treeOf(at.id); err != nil {
		return Judgement{}, err
	}
	if c.baseline, err = g.treeWith(rules, slices.Concat(g.rewritten, g.objected)); err != nil {
		return Judgement{}, err
	}
	j, err := g.judge(ctx, c)
	if err == nil && j.Outcome != Fail {
		g.remember(at, own, j)
	}
	return j, err
}

// squashed widens a contract for a commit that also holds another task's work: it may do what either task may.
func squashed(c, other contract.Contract) contract.Contract {
	if other.Unit == contract.TextExact {
		return c
	}
	if c.Unit == contract.TextExact {
		other.ID, other.Checks = c.ID, c.Checks
		return other
	}
	if c.Unit != other.Unit {
		c.Unit = contract.SetExact
	}
	if len(c.Allowed) > 0 && len(other.Allowed) > 0 {
		c.Allowed = slices.Concat(c.Allowed, other.Allowed)
	} else {
		c.Allowed = nil
	}
	if c.MaxChangedLines > 0 && other.MaxChangedLines > 0 {
		c.MaxChangedLines += other.MaxChangedLines
	} else {
		c.MaxChangedLines = 0
	}
	c.Forbidden = slices.DeleteFunc(slices.Clone(c.Forbidden), func(pattern string) bool { return !slices.Contains(other.Forbidden, pattern) })
	c.RewritesTests = slices.Concat(c.RewritesTests, other.RewritesTests)
	return c
}

// remember notes a task that has landed, and the tests that it changed with leave or against the guard's objection.
func (g *rangeJudge) remember(at commit, s source, j Judgement) {
	g.landed = append(g.landed, landedTask{at.id, g.Workspace.Plan, s})
	for _, changed := range j.Report.Changes {
		name, _ := g.Repo.Within(changed.Path)
		switch covered := glob.Any(s.task.RewritesTests, name); {
		case covered && s.atBase:
			g.rewritten = append(g.rewritten, changed)
			g.objected = slices.DeleteFunc(g.objected, func(c git.Change) bool { return c.Path == changed.Path })
		case covered, j.Finding != nil && slices.Contains(j.Finding.Files, name):
			g.objected = append(g.objected, changed) // the tip answers for it, and no later task
		}
	}
}

// usePlan has contracts and hidden tests looked up in the plan that a claim names.
func (g *rangeJudge) usePlan(claim contract.Claim) {
	if g.Workspace.Plan = ""; filepath.IsLocal(claim.Plan) && workspace.IsPlanName(claim.Plan) && path.Clean(claim.Plan) != workspace.PlanFile {
		g.Workspace.Plan = path.Clean(claim.Plan)
	}
	if !slices.Contains(g.planFiles, g.Workspace.Plan) {
		g.planFiles = append(g.planFiles, g.Workspace.Plan)
	}
}

// findContract gives a change the base's contract for the claimed task or, if the base has none, the commit's own.
func (g *rangeJudge) findContract(c *change, at commit, claim contract.Claim) error {
	g.usePlan(claim)
	own, err := g.ownContract(at, claim)
	if err != nil {
		return err
	}
	bound, err := g.bindingFor(claim.Task)
	if err != nil {
		return err
	}
	if bound.origin == "" {
		c.source = own
		c.source.task.ID = claim.Task // it names the hidden tests, so the commit's own file must not choose it
		c.notes = append(c.notes, "the base has no contract for this task, so it is judged by its own")
		return nil
	}
	if own.finished && claim.Contract == "" && bound.task.Whole() { // such a record holds the granted paths among its own
		c.granted = slices.DeleteFunc(slices.Clone(own.task.Allowed), func(name string) bool { return slices.Contains(bound.task.Allowed, name) })
	}
	c.source = tightened(bound, own.task)
	if claim.Contract != "" && own.task.Rules() != bound.task.Rules() {
		c.notes = append(c.notes, "the commit states another contract than the base; it can only add to the base's")
	}
	return nil
}

// bindingFor is binding, and also finds a task that had no id at the base and was given one in the run.
func (g *rangeJudge) bindingFor(id string) (source, error) {
	s, err := g.binding(g.base, id)
	if err != nil || s.origin != "" || !plan.ValidID(id) {
		return s, err
	}
	before, err := g.plan(g.base)
	if err != nil {
		return source{}, err
	}
	after, err := g.plan(g.tip)
	if err != nil {
		return source{}, err
	}
	named := after.Item(id)
	at := slices.IndexFunc(before.Items, func(item *plan.Item) bool {
		return named != nil && item.ID == "" && !item.Mark.Finished() && counterpart(after, item) == named
	})
	if at >= 0 {
		s = itemSource(before, before.Items[at], g.base)
	} else if named == nil && g.Workspace.Plan == "" {
		s, g.unnamed = g.unnamed, source{}
	}
	s.task.ID, s.atBase = id, true
	return s, nil
}

// ownContract returns the contract that a commit brings: in its message or, as earlier releases wrote it, in the
// task's file. Under "commit_plan": false, that file is only on disk.
func (g *rangeJudge) ownContract(at commit, claim contract.Claim) (source, error) {
	if claim.Contract != "" && plan.ValidID(claim.Task) {
		task, problems := claim.ParseContract()
		return source{task: task, problems: problems, origin: "the message of " + short(at.id)}, nil
	}
	for _, where := range []string{at.id, onDisk} {
		if !plan.ValidID(claim.Task) {
			break
		}
		s, err := g.taskFile(where, g.Workspace.TaskPath(claim.Task))
		if err != nil || s.origin != "" {
			return s, err
		}
	}
	missing := diagnostic.Problem{
		File: g.Workspace.TaskPath(text.Line(claim.Task, 80)), Line: 1, Col: 1, Rule: "contract",
		Message: "the commit names this task, but has no such file and no contract in its message",
	}
	return source{problems: diagnostic.Problems{missing}, origin: "missing"}, nil
}

// judgeTip judges all that the range has changed, by whichever commit. With noTasks, the base's TASK.md is its contract.
func (g *rangeJudge) judgeTip(ctx context.Context, noTasks bool) (_ Judgement, err error) {
	c := change{parent: g.base, specs: []string{g.base, g.tip}, mayBeEmpty: true, alwaysChecked: true}
	if c.base, err = g.treeOf(g.base); err != nil {
		return Judgement{}, err
	}
	if c.tree, err = g.treeOf(g.tip); err != nil {
		return Judgement{}, err
	}
	if c.config, err = g.config(g.base, g.start, g.tip, onDisk); err != nil {
		return Judgement{}, err
	}
	if c.baseline, err = g.treeWith(g.base, g.rewritten); err != nil {
		return Judgement{}, err
	}
	if noTasks {
		written, err := g.taskFile(g.base, workspace.TaskFile)
		if err != nil {
			return Judgement{}, err
		}
		if !written.stamped {
			c.source = written
		}
	}
	c.unscoped = c.source.origin == ""
	if c.ticked, err = g.tickedWithoutCommit(c.tree); err != nil {
		return Judgement{}, err
	}
	for _, l := range g.landed {
		c.landed = append(c.landed, l.source)
		if !l.source.atBase && len(l.source.task.RewritesTests) > 0 {
			c.notes = append(c.notes, text.Line(l.source.task.ID, 80)+" may rewrite tests only by its own contract, which the base does not hold")
		}
	}
	for _, rewritten := range g.rewritten {
		if now, _ := g.Repo.Lookup(c.tree, rewritten.Path); now == rewritten.New {
			name, _ := g.Repo.Within(rewritten.Path)
			c.source.task.RewritesTests = append(c.source.task.RewritesTests, name)
		}
	}
	return g.judgeBranch(ctx, c, g.start)
}

// tickedWithoutCommit returns the base's contracts for the items, of any of the range's plans, that a tree has done and no commit lands.
func (g *rangeJudge) tickedWithoutCommit(tree string) (sources []source, err error) {
	judge := g.Judge
	for _, judge.Workspace.Plan = range g.planFiles {
		ticked, err := judge.ticked(g.base, tree)
		if err != nil {
			return nil, err
		}
		sources = append(sources, slices.DeleteFunc(ticked, func(s source) bool {
			return slices.ContainsFunc(g.landed, func(l landedTask) bool {
				return l.plan == judge.Workspace.Plan && strings.EqualFold(s.task.ID, l.source.task.ID)
			})
		})...)
	}
	return sources, nil
}

// treeWith returns a commit's tree with some changes.
func (r Judge) treeWith(commit string, changes []git.Change) (string, error) {
	tree, err := r.treeOf(commit)
	if err != nil {
		return "", err
	}
	return r.Repo.Edit(tree, changes)
}
