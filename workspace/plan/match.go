package plan

import "strings"

// match pairs the items of an edited plan with those of the plan that it was made from:
// by id and title, then by title, since ids get added and renumbered, then by id, since titles get reworded.
func match(base, edited *Plan) (toBase, toEdited map[*Item]*Item) {
	toBase, toEdited = map[*Item]*Item{}, map[*Item]*Item{}
	pairBy := func(key func(item *Item) string) {
		waiting := map[string][]*Item{}
		for _, item := range base.Items {
			if k := key(item); toEdited[item] == nil && k != "" {
				waiting[k] = append(waiting[k], item)
			}
		}
		for _, item := range edited.Items {
			if k := key(item); toBase[item] == nil && len(waiting[k]) > 0 {
				toBase[item], toEdited[waiting[k][0]], waiting[k] = waiting[k][0], item, waiting[k][1:]
			}
		}
	}
	pairBy(func(item *Item) string { return item.ID + "\n" + item.Title })
	pairBy(func(item *Item) string { return item.Title })
	pairBy(func(item *Item) string { return strings.ToLower(item.ID) })
	return toBase, toEdited
}
