package snapshot

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"centaur/contract"
	"centaur/roles/milestone"
	"centaur/roles/schedule"
	"centaur/roles/state"
	"centaur/workspace/diagnostic"
	"centaur/workspace/plan"
	"centaur/workspace/textfile"
)

// A parsedPlan is the plan with what has been worked out from it so far. Snapshots of the same text share it.
type parsedPlan struct {
	plan  *plan.Plan
	order func() []*plan.Item
	item  func(*plan.Item) (written, error)
}

// written is a task as its file has it.
type written struct {
	contract contract.Task
	problems diagnostic.Problems
	hash     func() string
}

func writtenAs(task contract.Task, problems diagnostic.Problems, id string) written {
	task.ID, task.Title = id, TitleOf(task)
	return written{task, problems, sync.OnceValue(task.Hash)}
}

func parse(store *state.Store, src string) *parsedPlan {
	parsed, _ := state.Memo(store, "plan", src, func() (*parsedPlan, error) {
		p := plan.ParseFile(store.W.PlanFile(), src)
		milestone.Link(p)
		return &parsedPlan{
			plan:  p,
			order: sync.OnceValue(func() []*plan.Item { return schedule.Order(p) }),
			item: onceEach(func(item *plan.Item) (written, error) {
				task, problems := contract.FromItem(item)
				return writtenAs(task, problems, item.ID), nil
			}),
		}, nil
	})
	return parsed
}

func (s *Snapshot) setPlan(store *state.Store, src string) {
	s.parsed = parse(store, src)
	s.Plan, s.PlanText = s.parsed.plan, src
}

// WithPlan returns the snapshot as it would be with another text in the plan.
func (s *Snapshot) WithPlan(store *state.Store, src string) *Snapshot {
	other := *s
	other.setPlan(store, src)
	return &other
}

// Order returns the open leaves, longest remaining path first.
func (s *Snapshot) Order() []*plan.Item { return s.parsed.order() }

// ItemContract returns the contract that the plan gives an item.
func (s *Snapshot) ItemContract(item *plan.Item) contract.Task {
	w, _ := s.parsed.item(item)
	return w.contract
}

// EditPlan splices a change into a fresh read of the plan.
func EditPlan(store *state.Store, change func(*plan.Plan) string) error {
	return store.W.EditDocument(store.W.PlanFile(), func(src string) (string, error) { return change(parse(store, src).plan), nil })
}

// SetMarks marks items in the plan. That needs no record, since a commit of the plan takes the marks from the file.
func SetMarks(store *state.Store, mark plan.Mark, why string, ids ...string) error {
	if len(ids) == 0 {
		return nil
	}
	return textfile.Edit(store.W.Path(store.W.PlanFile()), func(src string) (string, error) { return parse(store, src).plan.SetMarks(ids, mark, why), nil })
}

// DelegatedSection is the heading of the plan under which delegated tasks stand, as items D<n>.
// So a live run finds them, a later run resumes them, and every command that takes an id takes theirs.
const DelegatedSection = "Delegated"

// IsDelegated reports whether an item is a delegated task. It may be nil.
func IsDelegated(item *plan.Item) bool { return numberedUnder(item, DelegatedSection, "D") }

// RepairSection is the heading under which the repairs for failed final checks stand, as items F<n>.
const RepairSection = "Final checks"

// IsRepair reports whether an item was added for a final check. It may be nil.
func IsRepair(item *plan.Item) bool { return numberedUnder(item, RepairSection, "F") }

// PullRequestSection returns the heading under which the work that a pull request asks for stands, and how the ids there start.
func PullRequestSection(number int) (heading, idPrefix string) {
	return fmt.Sprint("Pull request ", number), fmt.Sprintf("PR%d-", number)
}

// PullRequestOf returns the number of the pull request for which an item was added, or 0. The item may be nil.
func PullRequestOf(item *plan.Item) (number int) {
	if item != nil {
		_, _ = fmt.Sscanf(item.Section, "Pull request %d", &number) // any other heading leaves it 0
	}
	return number
}

func numberedUnder(item *plan.Item, section, letter string) bool {
	if item == nil || item.Section != section {
		return false
	}
	number, named := strings.CutPrefix(item.ID, letter)
	_, err := strconv.Atoi(number)
	return named && err == nil
}

// IsFreeID reports whether nothing has used or awaits an id. p is the plan as it is now.
func (s *Snapshot) IsFreeID(p *plan.Plan, id string) bool {
	_, claimed := s.History.Latest(id)
	return !claimed && p.Item(id) == nil && s.Tasks[id].ID == "" && !s.W.Has(s.W.TaskPath(id)) && !s.awaitsImport(id)
}

// FreeID returns the first free id that is a prefix and a number.
func (s *Snapshot) FreeID(p *plan.Plan, prefix string) string {
	for n := 1; ; n++ {
		if id := fmt.Sprint(prefix, n); s.IsFreeID(p, id) {
			return id
		}
	}
}

// Unwritten reports whether the plan is still to be made: what was delegated is no plan.
func (s *Snapshot) Unwritten() bool {
	return !slices.ContainsFunc(s.Plan.Items, func(item *plan.Item) bool { return !IsDelegated(item) })
}

// NothingLeft reports whether every item that a selection wants is done or dropped.
func (s *Snapshot) NothingLeft(sel Selection) bool {
	return !slices.ContainsFunc(s.Plan.Items, func(item *plan.Item) bool { return len(item.Children) == 0 && !item.Mark.Finished() && sel.Wants(item) })
}

// OpenLeaves returns the ids of the open leaves at or below some items.
func OpenLeaves(p *plan.Plan, ids []string) (leaves []string) {
	seen := map[*plan.Item]bool{}
	for _, id := range ids {
		item := p.Item(id)
		if item == nil {
			continue
		}
		for _, leaf := range item.Leaves() {
			if leaf.Mark == plan.Open && !seen[leaf] {
				seen[leaf], leaves = true, append(leaves, leaf.ID)
			}
		}
	}
	return leaves
}
