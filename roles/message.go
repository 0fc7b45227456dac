package roles

import (
	"cmp"
	"strings"

	"centaur/contract"
	"centaur/workspace/secret"
)

// message returns that of a task's commit. pointer names the last event before it.
func (r *run) message(l layer, pointer string) string {
	approved := len(l.p.Waived) > len(l.task.RewritesTests) // the rest are files to which the test guard objected
	claim := contract.Claim{
		Task: l.id, Execution: l.p.Execution, Pointer: pointer, Workspace: r.repo.Prefix,
		Contract: l.writtenTask().Rules(), Granted: l.p.Granted, TestsApproved: approved,
	}
	paragraphs := []string{cmp.Or(strings.TrimSpace(l.p.Summary), l.id+": "+l.task.Title)}
	if l.before == l.after { // it changes no file, so what the roles said is its work
		for _, handoff := range l.p.Handoffs {
			paragraphs = append(paragraphs, "Notes from the "+handoff.Role+":", handoff.Text)
		}
	}
	// The words are masked before they are wrapped, which could break a secret in two.
	subject, body := secret.Mask(cmp.Or(l.p.Subject, l.task.Title)), secret.Mask(strings.Join(paragraphs, "\n\n"))
	claim.Contract = secret.Mask(claim.Contract)
	return claim.Message(subject, body)
}

// writtenTask returns the task without the paths that a person has granted.
func (j job) writtenTask() contract.Task {
	if j.source == "" {
		return j.readItem(j.item).task
	}
	task, _ := contract.Parse(j.file, j.source)
	return task
}
