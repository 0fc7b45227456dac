package console

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"centaur/roles/status"
	"centaur/workspace"
	"centaur/workspace/journal"
	"centaur/workspace/text"
)

// Remark says the one thing about a task that its state does not, if there is one.
func Remark(task status.Task) string {
	switch {
	case task.State == status.StateDone && !task.Checked:
		return "not checked"
	case task.State == status.StateDone && task.Commit == "":
		return cmp.Or(text.Line(task.Warning, 160), status.NoCommit)
	case task.Warning != "":
		return fmt.Sprintf("%s; %.8s", text.Line(task.Warning, 160), task.Commit)
	case task.Commit != "":
		return fmt.Sprintf("%.8s", task.Commit)
	case task.Steps() != nil:
		step := task.Steps()[0]
		return strings.TrimSuffix(fmt.Sprintf("%s for %s, attempt %d", step.Role, time.Since(step.Since).Round(time.Second), task.Attempt), ", attempt 0")
	case task.State != status.StateWaiting:
		return text.Line(task.Why, 160)
	}
	return ""
}

// Aside is the Remark in brackets, to end a line.
func Aside(task status.Task) string {
	if remark := Remark(task); remark != "" {
		return " (" + remark + ")"
	}
	return ""
}

// Story tells all that is known of a task, in sections. Agents' text in it is not yet plain.
func Story(s status.Story) string {
	w := &strings.Builder{}
	fmt.Fprintf(w, "%s: %s\n%s%s", s.ID, s.Title, s.State, Aside(s.Task))
	if s.Execution != "" {
		fmt.Fprintf(w, "; execution %s, attempt %d; %s", s.Execution, s.Attempt, s.Usage)
	}
	fmt.Fprintln(w)
	section := func(title string, lines ...string) {
		if body := strings.TrimSpace(strings.Join(lines, "\n")); body != "" {
			fmt.Fprintf(w, "\n== %s\n%s\n", title, body)
		}
	}
	section("Contract", s.Contract)
	var history, attempts []string
	for _, e := range s.Events {
		if journal.Newsworthy(e) {
			history = append(history, fmt.Sprintf("%s %-9s %s", e.Time.Local().Format(time.TimeOnly), e.Kind, text.Line(e.Text, 200)))
		}
		if e.Evidence != nil {
			history = append(history, fmt.Sprintf("%18s %s/%s", "", workspace.LogsDir, e.Evidence.ID))
		}
	}
	section("History", history...)
	for i, attempt := range s.Attempts {
		attempts = append(attempts, fmt.Sprintf("%d. %s", i+1, attempt.Ref))
	}
	section("Attempts", attempts...)
	for _, handoff := range s.Account.Handoffs {
		if start, _, _ := strings.Cut(handoff.Text, "\n[… "); !strings.Contains(s.Answer, start) { // the state's copy may be cut
			section("Notes from the "+handoff.Role, handoff.Text)
		}
	}
	if section("Answer", s.Answer); s.Answer == "" {
		section("Findings", s.Account.Findings.Lines()...)
	}
	section("Messages", s.Messages...)
	section("The last failure", s.Failure)
	section("Diff", s.Diff)
	if s.Question != nil {
		section("Question", s.Question.String(), "next: "+s.Question.Next)
	}
	return w.String()
}
