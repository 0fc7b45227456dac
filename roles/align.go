package roles

import (
	"fmt"
	"slices"
	"strings"

	"centaur/workspace"
	"centaur/workspace/plan"
)

// What a round mends before it starts any step, since people edit the files at any time.

// name gives an id to whatever lacks one.
func (o *round) name() error {
	if o.hand && o.handID == "" {
		o.handID = fmt.Sprintf("T%d", o.nextID())
	}
	if !slices.ContainsFunc(o.order(), func(item *plan.Item) bool { return item.ID == "" }) {
		return nil
	}
	var next int
	err := o.editPlan(func(p *plan.Plan) (src string) {
		src, next = p.AssignIDs(o.nextID())
		return src
	})
	if err == nil {
		err = o.note("named", func(l *workspace.Ledger) { l.NextID = max(l.NextID, next) })
	}
	return orStale(err)
}

// align brings a task's progress into line with what people have done to the files.
func (o *round) align(j job) error {
	event := workspace.Event{Task: j.id}
	var change func(*workspace.Progress)
	switch p := j.p; {
	case p.ID == "":
		return nil
	case p.Blocked != "" && !p.Marked:
		return orStale(o.markBlocked(j))
	case strings.HasPrefix(p.Blocked, plan.Rejected) && j.source == "" && j.item.Mark == plan.Blocked:
		return nil // what follows may be an agent's doing, and only a person takes a rejection back
	case p.Contract != j.hash || p.Chain != j.chainName():
		event.Kind, event.Text = "edited", "its contract has changed"
		change = func(p *workspace.Progress) { rebind(p, j.facts, j.hash, j.task.Title, j.chainName()) }
	case o.undermined(p):
		event.Kind, event.Text, change = "redone", "the work that it started upon did not pass", discard
	case p.Blocked != "" && j.item != nil && j.item.Mark == plan.Open:
		event.Kind, event.Text = "reopened", "a person has reopened it"
		change = func(p *workspace.Progress) { retry(p, j.facts, "") }
	case p.Blocked == "" && p.Verified != "" && p.Suite != j.suite():
		event.Kind, event.Text, change = "edited", "the project's rules have changed", unverify
	default:
		return nil
	}
	if err := o.reopen(j.item); err != nil {
		return err
	}
	_, err := o.update(event, change)
	return orStale(err)
}

func orStale(err error) error {
	if err != nil {
		return err
	}
	return errStale
}
