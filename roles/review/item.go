package review

import (
	"cmp"
	"slices"
	"strings"

	"centaur/roles/status"
	"centaur/workspace"
	"centaur/workspace/journal"
	"centaur/workspace/secret"
)

// An Item is a question or a blocked task.
type Item struct {
	ID      string               `json:"id"`              // to answer it by
	Title   string               `json:"title,omitempty"` // of its task, if it has one
	Kind    journal.QuestionKind `json:"kind,omitempty"`  // of a question
	Held    bool                 `json:"held,omitempty"`  // its work is finished, and lacks only a yes
	Blocked bool                 `json:"blocked,omitempty"`
	Summary string               `json:"summary"`        // why it waits or is blocked, in a line
	Hash    string               `json:"hash"`           // pass it to decide.Approve, to approve only what was shown
	File    string               `json:"file,omitempty"` // where its contract can be edited
	Next    string               `json:"next"`

	Recommended string `json:"recommended,omitempty"` // the answer that a yes gives to a question of the supervisor's

	// Reader.Explain fills these in.
	Reasons  []Reason          `json:"reasons,omitempty"` // of a question
	Worker   string            `json:"worker,omitempty"`  // what its worker said of the work
	Verdicts []journal.Verdict `json:"verdicts,omitempty"`
	Failure  string            `json:"failure,omitempty"` // the evidence against a blocked task's last attempt
	Changed  []string          `json:"changed,omitempty"` // the paths of its whole diff
	Attempt  int               `json:"attempt,omitempty"`
	Usage    workspace.Usage   `json:"usage,omitzero"`
	Behind   Behind            `json:"behind"`

	question status.Question
}

// A Reason is one thing that a yes accepts.
type Reason struct {
	Kind    journal.QuestionKind `json:"kind"`
	Summary string               `json:"summary"`
	Detail  string               `json:"detail,omitempty"` // for the guard: the failure, and then the changes to the tests
	Diff    string               `json:"diff,omitempty"`   // the part of the task's diff that the reason is about, unless an earlier reason shows it
}

// Items returns the questions and then the blocked tasks, without their evidence.
func (r *Reader) Items() (items []Item) {
	titles := map[string]string{}
	for _, task := range r.status.Tasks {
		titles[task.ID] = task.Title
	}
	for _, q := range r.status.Questions {
		items = append(items, Item{
			ID: q.ID, Title: secret.Mask(titles[q.ID]), Kind: q.Kind, Held: q.Held, Summary: secret.Mask(q.Summary),
			Hash: q.Hash, File: q.File, Next: q.Next, Recommended: secret.Mask(q.Recommended), question: q,
		})
	}
	for _, task := range r.status.Tasks {
		if task.State != status.StateBlocked {
			continue
		}
		item := Item{
			ID: task.ID, Title: secret.Mask(task.Title), Blocked: true, Summary: secret.Mask(cmp.Or(task.Why, "the plan marks it as blocked")),
			Hash: task.Hash(), Next: "centaur retry " + task.ID + ` -m "what to do"`,
		}
		if task.ID == "" {
			item.Next = "reopen it in the plan"
		}
		items = append(items, item)
	}
	return items
}

// Explain returns one of the reader's items with its evidence.
func (r *Reader) Explain(item Item) (Item, error) {
	t := r.snapshot.Tasks[item.ID]
	item.Worker, item.Attempt, item.Usage = secret.Mask(t.Summary), t.Attempt, t.Usage
	for _, verdict := range t.Verdicts {
		verdict.Reason = secret.Mask(verdict.Reason)
		item.Verdicts = append(item.Verdicts, verdict)
	}
	if item.Blocked && t.Failure != nil && !t.Rejected {
		item.Failure = secret.Mask(cmp.Or(t.Failure.Evidence, t.Failure.Summary))
	}
	item.Changed = r.changedPaths(t)
	var err error
	if item.Reasons, err = r.reasons(item, t); err != nil {
		return item, err
	}
	item.Behind, err = r.behind(item)
	return item, err
}

func (r *Reader) reasons(item Item, t journal.Task) (reasons []Reason, err error) {
	if item.Blocked {
		return nil, nil
	}
	if !item.Held {
		return []Reason{{Kind: item.Kind, Summary: item.Summary, Detail: secret.Mask(item.question.Detail)}}, nil
	}
	for _, stored := range item.question.Stored.Reasons {
		reason := Reason{Kind: stored.Kind, Summary: secret.Mask(stored.Summary)}
		if !slices.Contains([]journal.QuestionKind{journal.AskNeeds, journal.AskVerdict}, stored.Kind) { // theirs is in Worker and Verdicts
			reason.Detail = secret.Mask(stored.Detail)
		}
		if reason.Diff, err = r.diffFor(stored.Kind, t); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(reasons, func(earlier Reason) bool {
			return strings.Contains(earlier.Detail+earlier.Diff, strings.TrimSpace(reason.Diff))
		}) {
			reason.Diff = ""
		}
		reasons = append(reasons, reason)
	}
	return reasons, nil
}
