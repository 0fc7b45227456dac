package planchecks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"centaur/roles/checks"
	"centaur/roles/cycle"
	"centaur/roles/history"
	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/workspace/checksum"
	"centaur/workspace/journal"
	"centaur/workspace/plan"
	"centaur/workspace/text"
)

// maxTraced is how many failing checks a question traces to their commits and shows in full.
const maxTraced = 10

// A cause says since when a check of the plan fails.
type cause struct {
	words  string
	repair *plan.Item // the task to reopen
}

// trace bisects the commits that follow a check's own for the one that broke it.
func (c checker) trace(ctx context.Context, f failure) (cause, error) {
	found := cause{words: "fails on the branch", repair: f.failed.landed[len(f.failed.landed)-1]}
	if f.since == "" {
		return found, nil
	}
	later, err := c.runner.Store.Repo.Run("rev-list", "--reverse", "--topo-order", "--ancestry-path", f.since+".."+c.s.Tip)
	if err != nil {
		return found, err
	}
	commits := append([]string{f.since}, strings.Fields(later)...)
	then, err := c.repeat(ctx, f, f.since)
	if err != nil || !then.Passed() {
		found.words = "fails on the branch, and also on the files as they were when the work landed"
		return found, err
	}
	if len(commits) == 1 { // it has now passed on the very files on which it failed
		found.words = "is flaky: it failed twice, and then passed"
		return found, nil
	}
	bad, err := c.firstToFail(ctx, f, commits, 1)
	if err != nil {
		return found, err
	}
	return c.blame(commits[bad], found.repair)
}

// firstToFail returns the index, from low on, of the first of some commits on which a check fails. It fails on the last.
func (c checker) firstToFail(ctx context.Context, f failure, commits []string, low int) (int, error) {
	return checks.Bisect(low, len(commits)-1, func(i int) (bool, error) {
		report, err := c.repeat(ctx, f, commits[i])
		return !report.Passed(), err
	})
}

// blame names a commit by its task, which is then the one to reopen if it is an item of the plan.
func (c checker) blame(id string, repair *plan.Item) (cause, error) {
	commit, err := history.ReadCommit(c.runner.Store.Repo, id)
	if commit.Claims == nil {
		return cause{fmt.Sprintf("was broken by the commit %.8s, %q", id, text.Line(commit.Subject, 60)), repair}, err
	}
	task := commit.Claims[0].Task
	if item := c.s.Plan.Item(task); item != nil && len(item.Children) == 0 && item.Mark == plan.Done {
		repair = item
	}
	return cause{fmt.Sprintf("was broken by %s (%.8s)", task, id), repair}, nil
}

// ask puts one question about all the failures, unless just that is open already.
func (c checker) ask(ctx context.Context, failures []failure, key string) error {
	question := journal.Question{Kind: journal.AskPlanChecks, Checks: commandsOf(failures), Paths: []string{failures[0].failed.file}}
	question.Hash = checksum.Of(append([]string{key}, question.Checks...)...)
	if c.s.Questions[journal.PlanChecksID].Hash == question.Hash {
		return nil
	}
	var details, repairs []string
	for _, f := range failures[:min(len(failures), maxTraced)] {
		found, err := c.trace(ctx, f)
		if err != nil {
			return err
		}
		var names []string
		for _, item := range f.failed.items {
			names = append(names, item.Name())
		}
		line := fmt.Sprintf("the check %s of %s %s", quoted(f.failed.check.Run), text.Line(strings.Join(names, ", "), 80), found.words)
		if question.Summary == "" {
			question.Summary = line
		}
		if len(failures) > 1 {
			details = append(details, line+":")
		}
		details = append(details, text.Clip(strings.TrimSpace(f.report.Evidence()), cycle.MaxText/min(len(failures), 4)))
		repairs = cycle.Union(repairs, []string{found.repair.ID})
		question.Items = cycle.Union(question.Items, append(names, found.repair.ID))
	}
	if len(failures) > 1 {
		question.Summary += fmt.Sprintf("; %d checks fail in all", len(failures))
	}
	for _, f := range failures[min(len(failures), maxTraced):] {
		first := f.failed.items[0].Name()
		details = append(details, fmt.Sprintf("the check %s of %s fails too", quoted(f.failed.check.Run), first))
		question.Items = cycle.Union(question.Items, []string{first})
	}
	question.Detail, question.Rescues = text.Clip(strings.Join(details, "\n"), 4*cycle.MaxText), strings.Join(repairs, " ")
	return c.runner.Store.Log(state.Asking(journal.PlanChecksID, question))
}

// withdraw takes the open question back if it concerns the run, or the checks that have passed are all of its own.
func (c checker) withdraw(sel snapshot.Selection, passed []*planCheck) error {
	q, asked := c.s.Questions[journal.PlanChecksID]
	unseen := func(command string) bool {
		return !slices.ContainsFunc(passed, func(one *planCheck) bool { return one.check.Run == command })
	}
	if !asked || !c.concernsRun(sel) && slices.ContainsFunc(q.Checks, unseen) {
		return nil
	}
	return c.runner.Store.Log(journal.Event{Kind: journal.Withdrawn, Task: journal.PlanChecksID, Text: "the checks of the landed items pass", Ends: true})
}
