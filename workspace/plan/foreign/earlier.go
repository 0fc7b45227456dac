package foreign

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"centaur/workspace/checksum"
	"centaur/workspace/plan"
	"centaur/workspace/text"
)

var (
	pointerLine = pattern("(?m)^\\s*[-*+] from: `+ ?(.+?):\\d+ ?`+(?:, list `+ ?(.+?) ?`+)?.*?(?:<!-- ([0-9a-f]{6}) -->)?$")
	// sectionOrigin is how items without a pointer of their own, as earlier releases wrote them, name their file.
	sectionOrigin = pattern("^(?:> )?From `+ ?(.+?) ?`+\\.")
)

// pointer returns the value of the line that says where a task came from.
// It ends in a checksum of the title, by which the task is known after a person has reworded its item.
func (s *source) pointer(t *task) string {
	pointer := plan.Code(fmt.Sprintf("%s:%d", s.file, t.line))
	if s.list != "" {
		pointer += ", list " + plan.Code(text.OneLine(s.list))
	}
	for _, remark := range t.remarks {
		pointer += ", " + remark
	}
	return pointer + " <!-- " + t.sum + " -->"
}

func titleSum(title string) string { return checksum.Of(titleKey(title))[:6] }

// A candidate is an item that an earlier import may have made.
type candidate struct {
	item *plan.Item
	sum  string // of the title that it had then
}

// candidates groups a plan's items by where they came from. The file is "" for those that do not say.
func candidates(p *plan.Plan) (origins []origin, items map[origin][]candidate) {
	items = map[origin][]candidate{}
	for _, item := range p.Items {
		var from origin
		c := candidate{item: item}
		if m := pointerLine().FindStringSubmatch(item.Context); m != nil {
			from, c.sum = origin{m[1], m[2]}, m[3]
		} else if m := sectionOrigin().FindStringSubmatch(item.Intro); m != nil {
			from.file = m[1]
		} else if list, ok := strings.CutPrefix(item.Section, taskMaster+": "); ok {
			from.list = list
		}
		if c.sum == "" {
			c.sum = titleSum(item.Title)
		}
		if items[from] == nil {
			origins = append(origins, from)
		}
		items[from] = append(items[from], c)
	}
	return origins, items
}

// importedIn returns the items that earlier imports made of the source's tasks. Those are the items that point to the
// file, or to where it lay before it was moved or copied, unless the file now holds another plan.
func (s *source) importedIn(p *plan.Plan, exists func(file string) bool) map[*task]*plan.Item {
	tasks := s.all()
	isSection := map[string]bool{}
	for _, t := range s.tasks {
		isSection[text.OneLine(t.section.title)] = true
	}
	origins, items := candidates(p)
	var pool []candidate
	for _, from := range origins {
		group := items[from]
		switch {
		case from.list != text.OneLine(s.list) && from != origin{}:
		case from.file == s.file:
			pool = append(pool, group...)
		case from.file == "": // Titles alone are no proof here, if the tasks have ids.
			if group = withSameID(group, tasks); isMost(pair(tasks, group), tasks, group) {
				pool = append(pool, group...)
			}
		case len(pair(tasks, group)) == min(len(tasks), len(group)) && (!exists(from.file) || isSection[group[0].item.Section]):
			pool = append(pool, group...)
		}
	}
	found := pair(tasks, pool)
	if !isMost(found, tasks, pool) {
		return nil
	}
	pairReworded(tasks, pool, found)
	return found
}

// isMost reports whether the pairs that were found are most of those that tasks and items could make.
func isMost(found map[*task]*plan.Item, tasks []*task, group []candidate) bool {
	pairs := 0
	for t, item := range found {
		if pairs++; len(t.steps) > 1 && slices.ContainsFunc(t.steps, func(step string) bool { return titleKey(step) == titleKey(item.Title) }) {
			pairs += len(t.steps) - 1
		}
	}
	return 2*pairs > min(len(tasks), len(group))
}

// withSameID keeps the items that have a task's id, with or without a prefix, or the title of a task that has none.
func withSameID(group []candidate, tasks []*task) []candidate {
	known := map[string]bool{}
	for _, t := range tasks {
		known[cmp.Or(t.id, t.sum)] = true
	}
	return slices.DeleteFunc(slices.Clone(group), func(c candidate) bool {
		return !known[c.sum] && !slices.ContainsFunc(unprefixed(c.item.ID), func(id string) bool { return known[id] })
	})
}

// unprefixed returns an id, and what is left of it after each prefix that it may have.
func unprefixed(id string) (ids []string) {
	for id != "" {
		ids = append(ids, id)
		_, id, _ = strings.Cut(id, "-")
	}
	return ids
}

// pair finds tasks by their titles. Where several have one title, those with the same id go together.
func pair(tasks []*task, group []candidate) map[*task]*plan.Item {
	waiting, found, taken := map[string][]*plan.Item{}, map[*task]*plan.Item{}, map[*plan.Item]bool{}
	for _, c := range group {
		for _, id := range append(unprefixed(c.item.ID), "") {
			waiting[c.sum+id] = append(waiting[c.sum+id], c.item)
		}
	}
	take := func(key string) (item *plan.Item) {
		for item == nil && len(waiting[key]) > 0 {
			if first := waiting[key][0]; !taken[first] {
				item, taken[first] = first, true
			}
			waiting[key] = waiting[key][1:]
		}
		return item
	}
	byID := func(t *task) *plan.Item {
		if t.id == "" {
			return nil
		}
		return take(t.sum + t.id)
	}
	byTitle := func(t *task) *plan.Item { return take(t.sum) }
	bySteps := func(t *task) (first *plan.Item) { // The steps of a task may have been imported as items.
		lacking := 0
		for _, step := range t.steps {
			if item := take(titleSum(step)); item == nil {
				lacking++
			} else if first == nil {
				first = item
			}
		}
		if 2*lacking >= len(t.steps) {
			return nil
		}
		return first
	}
	for _, find := range []func(*task) *plan.Item{byID, byTitle, bySteps} {
		for _, t := range tasks {
			if found[t] == nil {
				if item := find(t); item != nil {
					found[t] = item
				}
			}
		}
	}
	return found
}

// pairReworded finds the other tasks by their ids, if one title extends the other or the item has no checksum to say otherwise.
func pairReworded(tasks []*task, pool []candidate, found map[*task]*plan.Item) {
	taken, byID := map[*plan.Item]bool{}, map[string]*plan.Item{}
	for _, item := range found {
		taken[item] = true
	}
	for _, c := range pool {
		for _, id := range unprefixed(c.item.ID) {
			if !taken[c.item] && byID[id] == nil {
				byID[id] = c.item
			}
		}
	}
	for _, t := range tasks {
		item := byID[t.id]
		if found[t] != nil || item == nil || taken[item] {
			continue
		}
		if a, b := titleKey(t.title), titleKey(item.Title); strings.Contains(a, b) || strings.Contains(b, a) || !pointerLine().MatchString(item.Context) {
			found[t], taken[item] = item, true
		}
	}
}
