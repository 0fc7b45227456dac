package queue

import (
	"cmp"
	"fmt"
	"strings"

	"centaur/contract"
	"centaur/roles/checks"
	"centaur/roles/commitstyle"
	"centaur/roles/history"
	"centaur/roles/snapshot"
	"centaur/workspace/forge"
	"centaur/workspace/secret"
	"centaur/workspace/text"
)

// message returns that of a task's commit. pointer names the last event before it.
func (l *Lander) message(t snapshot.Task, pointer string) string {
	message := l.draftMessage(t, pointer)
	if t.State.Message == "" {
		return message
	}
	return contract.WithTrailersOf(t.State.Message, message)
}

// Wordings returns the messages that a task's commit may have, the best first, for the commit-msg hook to judge.
// A worker's own subject is left for the worker to change. The evidence that they name is not known yet.
func (l *Lander) Wordings(t snapshot.Task) []string {
	message := l.draftMessage(t, history.Pointer(0, strings.Repeat("0", 16)))
	if t.State.Subject != "" {
		return []string{message}
	}
	return []string{message, checks.Conventional(message)}
}

func (l *Lander) draftMessage(t snapshot.Task, pointer string) string {
	done := t.State
	claim := contract.Claim{
		Task: t.ID, Execution: done.Execution, Pointer: pointer, Follows: done.Follows, Workspace: l.Store.Repo.Prefix, Plan: l.Store.W.PlanName(),
		Contract: secret.Mask(t.Written.Rules()), Granted: done.Granted,
		TestsApproved: len(done.Waived) > len(t.Contract.RewritesTests), // the rest are files to which the test guard objected
	}
	if forge.IsReference(t.Contract.Issue) {
		claim.Closes = t.Contract.Issue
	}
	subject := contract.ClosingNothing(done.Subject)
	if subject == "" {
		subject = commitstyle.FitSubject(t.Contract.Title, commitstyle.RecentSubjects(l.Store.Repo, done.Base))
	}
	paragraphs := []string{strings.TrimSpace(done.Summary)}
	if len(paragraphs[0]) < shortSummary {
		paragraphs = append(paragraphs, reason(t))
	}
	// The words are masked before they are wrapped, which could break a secret in two.
	return claim.Message(secret.Mask(subject), contract.ClosingNothing(secret.Mask(strings.Join(paragraphs, "\n\n"))))
}

// shortSummary is the length in bytes below which a summary cannot say why, as "Done." does not.
const shortSummary = 24

// reason says why a task was done, as far as the task itself does: by the first paragraph of its description, and by what it is part of.
func reason(t snapshot.Task) string {
	description, source := t.Contract.Body, "Task "+t.ID
	if link := t.Item.ImportedFrom(); link != "" { // its text is other people's
		return "This was asked for in " + link
	}
	if t.Item != nil {
		description, source = t.Item.Context, "Item "+t.ID+" of the plan"
		if t.Item.Parent != nil {
			source += fmt.Sprintf(", a part of \"%s\",", t.Item.Parent.Title)
		}
	}
	var first string
	for paragraph := range strings.SplitSeq(text.LF(description), "\n\n") {
		if paragraph = strings.TrimSpace(paragraph); first == "" && !strings.HasPrefix(paragraph, "#") && !strings.HasPrefix(paragraph, "```") {
			first = paragraph
		}
	}
	return source + " asks for this: " + text.Line(secret.Mask(cmp.Or(first, t.Contract.Title)), 600)
}
