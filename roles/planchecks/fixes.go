package planchecks

import (
	"slices"

	"centaur/contract"
	"centaur/roles/cycle"
	"centaur/roles/milestone"
	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/workspace/journal"
	"centaur/workspace/markdown"
	"centaur/workspace/plan"
	"centaur/workspace/secret"
	"centaur/workspace/text"
)

// maxFixes is how many items one review adds. The rest of its findings are filed.
const maxFixes = 10

// Fixes are the items that stand for some findings.
type Fixes struct {
	IDs      []string
	Findings journal.Findings
}

// AddFixes puts an item after a milestone's review for each fault that it has confirmed, except the low ones.
// It returns nil if there is none to add, or the milestone has had its rounds.
func AddFixes(store *state.Store, s *snapshot.Snapshot, review snapshot.Task) (*Fixes, error) {
	findings := review.State.Findings
	faults := slices.DeleteFunc(findings.Open(), func(f journal.Finding) bool { return f.Severity == journal.Low }).ByPlace()
	added := slices.ContainsFunc(findings, func(f journal.Finding) bool { return f.Handled })
	if len(faults) == 0 || added || milestone.Round(s.Plan, review.Item) > milestone.MaxRounds {
		return nil, nil
	}
	limits, err := fixLimits(store, s, review)
	if err != nil {
		return nil, err
	}
	var fixes Fixes
	return &fixes, s.W.EditDocument(s.W.PlanFile(), func(src string) (string, error) {
		p, last, changes := plan.Parse(src), 0, []plan.Change(nil)
		fixes = Fixes{}
		for _, fault := range faults[:min(len(faults), maxFixes)] {
			draft := plan.Draft{
				Title: "Fix: " + text.Line(secret.Mask(fault[0].Effect), 100), Fields: append(limits.Fields(), plan.Field{Key: "after", Value: review.ID}),
				Context: "The milestone's review found this. Fix it, with a test that shows it where one can.\n\n" + markdown.Fenced(secret.Mask(fault.Markdown())),
			}
			for draft.ID == "" || isOther(p.Item(draft.ID), draft) { // a review that is retried has earlier fixes
				last++
				draft.ID = milestone.FixID(review.Item, last)
			}
			if p.Item(draft.ID) == nil { // else it was added before a kill
				changes = append(changes, plan.Change{Op: plan.OpAdd, Draft: &draft, Follows: review.ID})
			}
			fixes.IDs, fixes.Findings = append(fixes.IDs, draft.ID), append(fixes.Findings, fault...)
		}
		return milestone.Insert(src, changes)
	})
}

// isOther reports whether an item that has a draft's id is another task. It may be nil.
func isOther(item *plan.Item, draft plan.Draft) bool {
	return item != nil && (item.Mark.Finished() || item.Title != draft.Title)
}

// fixLimits returns the contract of a fix. It needs no approval, so it may change only what one of the reviewed items might.
func fixLimits(store *state.Store, s *snapshot.Snapshot, review snapshot.Task) (limits contract.Task, err error) {
	var items []*plan.Item
	for _, leaf := range s.Reviewed(review.Item) {
		task := s.ItemContract(leaf)
		if task.Unit == contract.TextExact || leaf.Mark == plan.Dropped {
			continue
		}
		if len(task.Allowed) == 0 {
			task.Allowed = []string{"**"}
		}
		items, limits.Allowed = append(items, leaf), cycle.Union(limits.Allowed, task.Allowed)
	}
	if reviewed := review.State.Review; reviewed != nil && !reviewed.Empty() {
		limits.Forbidden, err = stillForbidden(store.Repo, s, items, reviewed.Diff)
	}
	return limits, err
}
