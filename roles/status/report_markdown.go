package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"centaur/workspace/plan"
	"centaur/workspace/secret"
	"centaur/workspace/text"
)

// GitHub refuses a body of more than 65,536 characters. These keep a report well below that.
const (
	reportRows  = 100
	reportBytes = 55000
	maxAsked    = 20
)

// Markdown returns the report as the body of a pull request.
func (r Report) Markdown() string {
	return r.Summary() + r.Issues() + r.Details()
}

// Summary is the first part of the report: what was asked, what has landed and what has not.
func (r Report) Summary() string {
	var b board
	b.out.WriteString(r.headline())
	for i, asked := range r.Asked[:min(len(r.Asked), maxAsked)] {
		if i == 0 {
			b.out.WriteString("\n## Asked for\n\n")
		}
		fmt.Fprintf(&b.out, "- %s\n", strings.TrimSuffix(Prose(asked.ID+": "+asked.Title, 200)+". "+Prose(asked.Text, 600), ". "))
	}
	var landed, unfinished [][]string
	for _, task := range r.Tasks[:min(len(r.Tasks), reportRows)] {
		landed = append(landed, task.row())
	}
	b.table("Landed", "Task | Commit | Attempts | Checks | Review | Cost", landed, len(r.Tasks))
	for _, task := range r.Unfinished[:min(len(r.Unfinished), boardRows)] {
		unfinished = append(unfinished, []string{Prose(strings.TrimPrefix(task.ID+": "+task.Title, ": "), 80), string(task.State), Prose(task.Why, 200)})
	}
	b.table("Not finished", "Task | State | Why", unfinished, len(r.Unfinished))
	return b.out.String()
}

// Issues is the part that has a forge close the issues whose work is all on the branch.
func (r Report) Issues() string {
	var b strings.Builder
	for _, asked := range r.Asked[:min(len(r.Asked), reportRows)] {
		switch {
		case asked.Issue != "" && asked.Done:
			fmt.Fprintf(&b, "\nCloses %s\n", asked.Issue)
		case asked.Issue != "":
			fmt.Fprintf(&b, "\nPart of %s\n", asked.Issue)
		}
	}
	return b.String()
}

// Details is the last part: each task's checks and verdicts, as far as there is room.
func (r Report) Details() string {
	var b strings.Builder
	room := reportBytes - len(r.Summary()) - len(r.Issues())
	for _, task := range r.Tasks {
		details := task.details()
		if b.Len()+len(details) > room {
			fmt.Fprintf(&b, "\nThere is no room for the details from %s on: `centaur show` has them.\n", Prose(task.ID, 64))
			break
		}
		b.WriteString(details)
	}
	return b.String()
}

func (r Report) headline() string {
	line := fmt.Sprintf("Centaur has landed %s on %s", text.Count(len(r.Tasks), "task"), Prose(cmp.Or(r.Branch, "HEAD"), 100))
	if r.Base != "" {
		line += " since " + Prose(r.Base, 100)
	}
	line += ": " + inert(r.Usage.String())
	if r.Planning.Calls > 0 {
		line += fmt.Sprintf(", with %s for planning", text.Count(r.Planning.Calls, "call"))
	}
	if slices.ContainsFunc(r.Tasks, func(t Reported) bool { return !t.Recorded }) {
		line += ", not counting the work of other clones"
	}
	var unchecked []string
	for _, task := range r.Tasks {
		if task.Recorded && len(task.Account.Checks) == 0 {
			unchecked = append(unchecked, task.ID)
		}
	}
	if len(unchecked) > 0 {
		line += fmt.Sprintf(".\n\n%s had no check: %s", text.Count(len(unchecked), "task"), Prose(strings.Join(unchecked, ", "), 500))
	}
	for _, task := range r.Warnings[:min(len(r.Warnings), boardRows)] {
		line += fmt.Sprintf(".\n\n**%s**: %s", Prose(task.ID, 64), Prose(task.Warning, 200))
	}
	if r.Base != "" && r.OtherCommits > 0 {
		line += fmt.Sprintf(".\n\nNot checked by Centaur: %s", text.Count(r.OtherCommits, "other commit"))
	}
	return line + ".\n"
}

func (t Reported) row() []string {
	name, commit := Prose(t.ID+": "+t.Title, 80), fmt.Sprintf("%.8s", t.Commit)
	if t.Reverted {
		commit += ", **reverted**"
	}
	if t.Altered {
		commit += ", **changed since it was checked**"
	}
	if !t.Recorded {
		return []string{name, commit, "", "no record here", "", "unknown"}
	}
	checks, review := "**no check**", "none"
	if n := len(t.Account.Checks); n > 0 {
		checks = fmt.Sprintf("%d passed", n)
	}
	if len(t.Account.Flaky) > 0 {
		checks += ", **flaky**"
	}
	for _, v := range t.Account.Verdicts {
		if review == "none" || v.Verdict != "pass" {
			review = Prose(v.Verdict, 20)
		}
	}
	if len(t.Waived) > 0 {
		review += ", **a person decided**"
	}
	return []string{name, commit, fmt.Sprint(t.Attempts), checks, review, inert(t.Usage.CostText())}
}

// details puts every text of an agent after a label, where no line of it can open a block.
func (t Reported) details() string {
	if !t.Recorded {
		return ""
	}
	var b strings.Builder
	fmt.Fprintf(&b, "\n### %s\n\n", Prose(t.ID+": "+t.Title, 200))
	list := func(label string, lines ...string) {
		for _, line := range lines {
			if line != "" {
				fmt.Fprintf(&b, "- %s: %s\n", label, Prose(line, 1000))
			}
		}
	}
	list("Summary", t.Account.Summary)
	for _, line := range t.Account.Checks {
		if end := strings.LastIndex(line, "` "); end > 0 && line[0] == '`' {
			fmt.Fprintf(&b, "- Check: %s %s\n", plan.Code(text.Line(secret.Mask(line[1:end]), 200)), Prose(line[end+2:], 300))
		} else {
			list("Check", line)
		}
	}
	list("Flaky", t.Account.Flaky...)
	for _, v := range t.Account.Verdicts {
		list("Verdict of the "+Prose(v.Role, 64), strings.TrimSuffix(v.Verdict+": "+v.Reason, ": "))
	}
	list("Approved by a person", t.Waived...)
	list("Finding", t.Account.Findings.Lines()...)
	list("Used", t.Usage.String())
	return b.String()
}
