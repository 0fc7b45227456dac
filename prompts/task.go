package prompts

import (
	"fmt"
	"slices"
	"strings"

	"centaur/contract"
	"centaur/workspace"
)

// taskBlocks say what is wanted, and within which limits.
func taskBlocks(in Input) []block {
	task := in.Task
	if task.Title == "" && strings.TrimSpace(task.Body) == "" {
		return quoted("The project's commands", "what the engine runs", say("project checks"), projectText(in))
	}
	return slices.Concat(
		quoted("Background", "what the plan says around the task", backgroundLead, backgroundText(in)),
		quoted("Task "+task.ID, "what is wanted", "", taskText(task)),
		quoted("Contract", "what the engine enforces", "", contractText(in)),
		quoted("Recent commit subjects", "the repository's style", "", strings.Join(in.Subjects, "\n")),
	)
}

// taskText returns a task's title and body, or the body alone if the title is only its start.
func taskText(task contract.Task) string {
	body := strings.TrimSpace(task.Body)
	if strings.HasPrefix(body, strings.TrimSuffix(task.Title, "…")) {
		return body
	}
	return paragraphs(task.Title, body)
}

const backgroundLead = "The task below is one part of this. Constraints stated here hold for it. " +
	"Work asked for here and not in the task is left to other tasks: it is neither to be done now, nor a fault if missing."

func backgroundText(in Input) string {
	if in.Background == "" || len(in.OtherParts) == 0 {
		return in.Background
	}
	return in.Background + "\n\nIts other parts:\n" + strings.Join(in.OtherParts, "\n")
}

// contractText spells a contract out, so that a role need not know its keys.
func contractText(in Input) string {
	task := in.Task
	var b strings.Builder
	line := func(label string, values ...string) {
		if joined := strings.Join(values, ", "); joined != "" {
			fmt.Fprintf(&b, "%s: %s\n", label, joined)
		}
	}
	switch {
	case task.Unit == contract.TextExact:
		line("Scope", "none; no file may change, except a plan or notes that your rules let you edit")
	case len(task.Allowed) == 0:
		line("Scope", "any path")
	default:
		line("Scope, the only paths that may change", slices.Concat(task.Allowed, in.AlwaysAllowed)...)
	}
	line("Must not change", task.Forbidden...)
	for _, allowed := range task.Allowed {
		if slices.ContainsFunc(task.Forbidden, func(forbidden string) bool { return task.Excepts(allowed, forbidden) }) {
			line("May change all the same", allowed)
		}
	}
	if task.Unit == contract.SetPlus {
		line("Deleting a file", "not allowed")
	}
	if task.Unit == contract.SetOrNone {
		line("Changing nothing", "allowed if that is right; the worker then gives the reason in its summary and its notes")
	}
	if task.Merges != "" {
		line("Already merged into the files, so that the diff holds only the resolution", "the commit "+task.Merges)
	}
	if task.MaxChangedLines > 0 {
		line("Most lines added and removed, together", fmt.Sprint(task.MaxChangedLines))
	}
	line("Existing tests whose expectations may change", task.RewritesTests...)
	line("Baseline", task.Baseline)
	for _, check := range task.Checks {
		if check.Before == "fail" {
			line("Check that must pass, and must fail when only the tests are changed", check.Run)
		} else {
			line("Check that must pass"+excused(check), check.Run)
		}
	}
	b.WriteString(projectText(in))
	line("Command that scores the result, higher being better", task.Score)
	return b.String()
}

// excused says which failures do not count in a check, since an agent would try to mend them or give up.
func excused(check workspace.Check) string {
	if check.JUnit == "" {
		return ""
	}
	return ", except for tests that failed before the change"
}

// projectText lists the commands that the engine runs for every task that changes code.
func projectText(in Input) string {
	formatter, checker, setup := "Formatter that the engine runs first", "Project check that must pass", "Setup, already run here, that must also pass on the clean copy"
	if in.OnlyAnswers {
		formatter, checker, setup = "Formatter for tasks that change code", "Project check for tasks that change code, and not for this one", "Setup, already run here"
	}
	var b strings.Builder
	for _, command := range in.Format {
		fmt.Fprintf(&b, "%s: %s\n", formatter, command)
	}
	for _, check := range in.ProjectChecks {
		fmt.Fprintf(&b, "%s%s: %s\n", checker, excused(check), check.Run)
	}
	for _, command := range in.Setup {
		fmt.Fprintf(&b, "%s: %s\n", setup, command)
	}
	return b.String()
}
