package pullrequest

import (
	"regexp"
	"slices"
	"strings"

	"centaur/roles/snapshot"
	"centaur/roles/status"
	"centaur/workspace/plan"
	"centaur/workspace/text"
)

// maxParts is how many bytes the parts may have together. GitHub refuses a body of more than 65,536 characters.
const maxParts = 60000

// report returns what the branch has gained over its base. number is that of its pull request, or 0.
func (p *Publisher) report(base string, number int) (status.Report, error) {
	report, err := status.ReadReport(p.store, "refs/remotes/"+p.remotes.Target.Name+"/"+base)
	if err != nil {
		return report, err
	}
	s, err := snapshot.Read(p.store)
	if err != nil {
		return report, err
	}
	report.Base = base
	report.Unfinished = slices.DeleteFunc(report.Unfinished, func(t status.Task) bool { return !belongs(s, report, number, t.ID) })
	return report, nil
}

// belongs reports whether an unfinished task is a part of a pull request's work: it has begun on the branch, or work
// that was asked for with it has landed there. The rest of the plan is other work, and may be private.
func belongs(s *snapshot.Snapshot, r status.Report, number int, id string) bool {
	item := s.Plan.Item(id)
	if _, begun := s.Tasks[id]; begun || item == nil {
		return true
	}
	if of := snapshot.PullRequestOf(item); of != 0 {
		return of == number
	}
	return slices.ContainsFunc(r.Tasks, func(landed status.Reported) bool {
		other := s.Plan.Item(landed.ID)
		return other != nil && snapshot.PullRequestOf(other) == 0 && requestOf(other) == requestOf(item)
	})
}

// requestOf returns the request or the issue that an item is a part of, or nil for one of the plan itself.
func requestOf(item *plan.Item) *plan.Item {
	for item.Parent != nil {
		item = item.Parent
	}
	if !item.IsRequest() {
		return nil
	}
	return item
}

// partsOf returns a report as the parts of a body. A clone has the records of its own tasks only, and may lack the plan.
// So what the body says of the others is carried over.
func partsOf(r status.Report, body string) []part {
	summary := part{"summary", `summary|description|overview|what|change|purpose`, r.Summary()}
	issues := part{"issues", `issue|ticket|related|reference|closes|fixes`, r.Issues()}
	checks := part{"checks", `test|verif|validat|\bqa\b`, r.Details()}
	if others := slices.DeleteFunc(slices.Clone(r.Tasks), func(t status.Reported) bool { return t.Recorded }); len(others) > 0 {
		body = text.LF(body)
		summary.text = withAsked(withRows(summary.text, summary.in(body), others), summary.in(body))
		issues.text = withIssues(issues.text, issues.in(body))
		checks.text = detailsOf(others, checks.in(body), maxParts-len(summary.text)-len(issues.text)-len(checks.text)) + checks.text
	}
	return []part{summary, issues, checks}
}

// withRows gives some tasks the rows that an earlier summary has for their commits.
func withRows(summary, earlier string, tasks []status.Reported) string {
	for _, t := range tasks {
		row := regexp.MustCompile(`(?m)^\| .* \| ` + t.Commit[:8] + ` \|.*$`) // not one that is marked as reverted
		if known := row.FindString(earlier); known != "" {
			summary = row.ReplaceAllLiteralString(summary, known)
		}
	}
	return summary
}

// withAsked gives a summary that does not say what was asked the section of an earlier one.
func withAsked(summary, earlier string) string {
	const heading, next = "\n## Asked for\n", "\n## Landed\n"
	_, asked, found := strings.Cut(earlier, heading)
	if !found || strings.Contains(summary, heading) {
		return summary
	}
	asked, _, _ = strings.Cut(asked, next)
	return strings.Replace(summary, next, heading+asked+next, 1)
}

// withIssues adds the lines of an earlier part about issues that this one does not name.
func withIssues(issues, earlier string) string {
	for _, found := range regexp.MustCompile(`(?m)^(?:Closes|Part of)( \S+)$`).FindAllStringSubmatch(earlier, -1) {
		if !strings.Contains(issues, found[1]+"\n") {
			issues += "\n" + found[0] + "\n"
		}
	}
	return issues
}

// detailsOf returns the sections that an earlier part has for some tasks, as far as there is room.
func detailsOf(tasks []status.Reported, earlier string, room int) (details string) {
	const heading = "\n### "
	sections := strings.Split(earlier, heading)[1:]
	for _, t := range tasks {
		at := slices.IndexFunc(sections, func(s string) bool { return strings.HasPrefix(s, status.Prose(t.ID, 200)+":") })
		if at >= 0 && len(details)+len(sections[at]) < room {
			details += heading + strings.TrimSpace(sections[at]) + "\n"
			sections = slices.Delete(sections, at, at+1) // a task that was done twice has two
		}
	}
	return details
}
