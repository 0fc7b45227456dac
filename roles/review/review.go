// Package review gathers what a person needs after a run that they did not watch: what has landed and what it cost,
// and for each thing that waits or is blocked, the evidence to decide on. Every face shows the same [Review].
//
// Nothing here changes a task; package decide carries out the answers. Secrets are masked in all text,
// which is not yet plain.
package review

import (
	"slices"
	"time"

	"centaur/roles/cycle"
	"centaur/roles/state"
	"centaur/roles/status"
	"centaur/workspace"
	"centaur/workspace/diagnostic"
	"centaur/workspace/secret"
)

// A Review is what the latest runs have left on the branch that is checked out.
type Review struct {
	Branch string `json:"branch"`
	Live   bool   `json:"live"` // a run is going on

	Since  time.Time       `json:"since,omitzero"` // when the first of those runs began
	Landed []status.Task   `json:"landed"`         // since then, in that order
	Usage  workspace.Usage `json:"usage"`          // since then

	Waiting []Item   `json:"waiting"` // in the order in which to answer them
	Blocked []Item   `json:"blocked"`
	Queued  []string `json:"queued"` // finished tasks that ask nothing, and have not landed
	Open    int      `json:"open"`   // how many tasks are yet to be worked, or are being worked

	Assumptions []status.Assumption `json:"assumptions,omitempty"`
	Problems    diagnostic.Problems `json:"problems,omitempty"` // of the plan

	Landable bool   `json:"landable"` // a run would get somewhere without calling an agent
	Next     string `json:"next"`     // the command to type
}

// Read returns the review of the workspace as it is now.
func Read(store *state.Store) (Review, error) {
	reader, err := NewReader(store)
	if err != nil {
		return Review{}, err
	}
	r, err := reader.Opening()
	if err != nil {
		return Review{}, err
	}
	for _, items := range [][]Item{r.Waiting, r.Blocked} {
		for i := range items {
			if items[i], err = reader.Explain(items[i]); err != nil {
				return Review{}, err
			}
		}
	}
	if r.Landable, err = reader.Landable(); err != nil {
		return Review{}, err
	}
	if len(r.Waiting) > 0 {
		r.Next = r.Waiting[0].Next
		return r, nil
	}
	r.Next, err = reader.Next()
	return r, err
}

// Opening returns the review without what takes time to gather: the evidence of its items, Landable and Next.
func (r *Reader) Opening() (Review, error) {
	now, secrets := r.status, secret.Known()
	review := Review{
		Branch: now.Branch, Live: now.Live, Problems: now.Problems, Open: now.Counts[status.StateOpen] + now.Counts[status.StateRunning],
		Landed: []status.Task{}, Waiting: []Item{}, Blocked: []Item{}, Queued: []string{},
	}
	runs, err := r.store.RunLog.Runs(r.store.W, now.Branch)
	if err != nil {
		return Review{}, err
	}
	review.Since, review.Usage = latestRuns(runs)
	for _, assumed := range now.Assumptions {
		assumed.Question, assumed.Answer = secrets.Mask(assumed.Question), secrets.Mask(assumed.Answer)
		review.Assumptions = append(review.Assumptions, assumed)
	}
	for _, item := range r.Items() {
		if item.Blocked {
			review.Blocked = append(review.Blocked, item)
		} else {
			review.Waiting = append(review.Waiting, item)
		}
	}
	for _, task := range now.Tasks {
		switch {
		case task.State == status.StateQueued && cycle.Proven(r.snapshot.Tasks[task.ID]):
			review.Queued = append(review.Queued, task.ID)
		case task.State == status.StateQueued:
			review.Open++
		case task.Checked && !review.Since.IsZero() && !task.Ended.Before(review.Since):
			task.Title, task.Warning = secrets.Mask(task.Title), secrets.Mask(task.Warning)
			review.Landed = append(review.Landed, task)
		}
	}
	slices.SortStableFunc(review.Landed, func(a, b status.Task) int { return a.Ended.Compare(b.Ended) })
	return review, nil
}
