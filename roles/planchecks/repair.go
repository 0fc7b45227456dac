package planchecks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"centaur/contract"
	"centaur/roles/history"
	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/roles/trees"
	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/glob"
	"centaur/workspace/journal"
	"centaur/workspace/markdown"
	"centaur/workspace/plan"
	"centaur/workspace/secret"
	"centaur/workspace/text"
)

// A final check that fails becomes an item of the plan, its repair. While that is unfinished the final checks do not run,
// so none is added twice. It lands only once the check and those before it pass, so each repair gets one check further.

// The most that a repair's text holds: commits, and bytes of output.
const (
	maxSuspects = 20
	maxOutput   = 4 << 10
)

// A Repair is the item that is to make a final check pass.
type Repair struct {
	command string
	draft   plan.Draft
}

// repairedCommand returns the final check that a repair is for: the last that it lists.
func repairedCommand(s *snapshot.Snapshot, item *plan.Item) string {
	for _, check := range slices.Backward(ownChecks(item)) {
		if s.Config.IsFinalCheck(check.Run) {
			return check.Run
		}
	}
	return ""
}

func quoted(command string) string { return plan.Code(text.Line(command, 80)) }

// repairFor returns the repair for the check with which a report ends. The cause may be anywhere, so its scope is any path.
func (c checker) repairFor(due []workspace.Check, report contract.Report) (*Repair, error) {
	failed := report.Results[len(report.Results)-1]
	base, since := history.PlanBase(c.runner.Store.Repo, c.s.Plan, c.s.Tip)
	forbidden, err := Forbidden(c.runner.Store.Repo, c.s, c.files)
	if err != nil {
		return nil, err
	}
	upTo := slices.IndexFunc(due, func(check workspace.Check) bool { return check.Run == failed.Run })
	task := contract.Task{Contract: contract.Contract{Allowed: []string{"**"}, Forbidden: forbidden, Checks: due[:upTo+1]}}
	after := slices.DeleteFunc(slices.Clone(c.queued), func(id string) bool { return c.s.Plan.Item(id) == nil })
	output := contract.Report{Results: []contract.Result{failed}}.Evidence()
	paragraphs := []string{
		"This check failed once the plan's work was done. Mend the cause, and leave the check as strict as it is.",
		markdown.Fenced(text.Clip(secret.Mask(output), maxOutput)), c.suspects(due, base, since),
	}
	return &Repair{failed.Run, plan.Draft{
		Title: "Make the final check " + quoted(failed.Run) + " pass", Section: snapshot.RepairSection, Context: strings.Join(paragraphs, "\n\n"),
		Fields: append(task.Fields(), plan.Field{Key: "after", Value: cmp.Or(strings.Join(after, ", "), "none")}),
	}}, nil
}

// Forbidden returns what a task that mends the plan's work may not change. files are those with all that work.
func Forbidden(repo *git.Repo, s *snapshot.Snapshot, files string) ([]string, error) {
	base, _ := history.PlanBase(repo, s.Plan, s.Tip)
	ticked := slices.DeleteFunc(slices.Clone(s.Plan.Items), func(item *plan.Item) bool { return item.Mark != plan.Done || len(item.Children) > 0 })
	return stillForbidden(repo, s, ticked, journal.Span{From: base, To: files})
}

// stillForbidden returns the patterns that one of some items forbids, and in which their work has changed nothing.
func stillForbidden(repo *git.Repo, s *snapshot.Snapshot, items []*plan.Item, work journal.Span) (patterns []string, err error) {
	changed, err := trees.Changed(repo, work.From, work.To)
	for _, item := range items {
		for _, pattern := range s.ItemContract(item).Forbidden {
			if !slices.Contains(patterns, pattern) && !slices.ContainsFunc(changed, func(name string) bool { return glob.Match(pattern, name) }) {
				patterns = append(patterns, pattern)
			}
		}
	}
	return patterns, err
}

// suspects names the commits since the final checks last passed, or else the plan's. They are too slow to be bisected.
func (c checker) suspects(due []workspace.Check, base string, since []history.Commit) string {
	passedOn := func(commit string) bool {
		code, err := trees.Code(c.runner.Store.Repo, commit)
		return err == nil && c.runner.HasPassed(c.finalKey(code, due))
	}
	var lines []string
	add := func(name, commit string) {
		if files := c.filesOf(commit); len(files) > 0 {
			lines = append(lines, text.Line(name+": "+strings.Join(files, ", "), 300))
		}
	}
	for _, id := range slices.Backward(c.queued) {
		add(id+", yet to land", c.s.Tasks[id].Snapshot)
	}
	passed := false
	for _, commit := range slices.Backward(append([]history.Commit{{ID: base}}, since...)) {
		if passed = passedOn(commit.ID); passed || commit.ID == base || len(lines) >= maxSuspects {
			break
		}
		name := fmt.Sprintf("%.8s %q", commit.ID, text.Line(commit.Subject, 60))
		if commit.Claims != nil {
			name = commit.Claims[0].Task + ", " + name
		}
		add(name, commit.ID)
	}
	list := "\n\n" + markdown.Fenced(strings.Join(lines, "\n"))
	switch {
	case lines == nil:
		return "It is not known when it last passed."
	case passed:
		return "It passed before these changes:" + list
	}
	return "It is not known when it last passed, so it may have failed before the plan began. The latest changes are:" + list
}

// filesOf returns the code that a commit changes. It has none if git no longer has it.
func (c checker) filesOf(commit string) []string {
	changed, _ := trees.Changed(c.runner.Store.Repo, commit+"^", commit)
	return changed
}

// Add appends the repair to the plan, and returns its id.
func (r Repair) Add(store *state.Store, s *snapshot.Snapshot) (id string, err error) {
	name := s.W.PlanFile()
	err = s.W.EditDocument(name, func(src string) (string, error) {
		p := plan.Parse(src)
		r.draft.ID = s.FreeID(p, "F")
		edited := plan.Parse(p.Append(r.draft)).Formatted(src)
		added := plan.Parse(edited).Item(r.draft.ID)
		if added == nil || repairedCommand(s, added) != r.command {
			return "", fmt.Errorf("the final check %s fails, and an item for it would not read back from %s; close any open code fence or comment there", quoted(r.command), name)
		}
		return edited, nil
	})
	if err != nil {
		return "", err
	}
	return r.draft.ID, store.Log(journal.Event{Kind: journal.Warning, Text: "the final check " + quoted(r.command) + " fails, so " + r.draft.ID + " is added to the plan"})
}
