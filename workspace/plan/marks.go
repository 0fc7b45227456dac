package plan

// WithMarksOf returns the plan's text with the marks that another version of it gives the same items.
// Items are the same if their titles are, and their ids where this plan has one.
func (p *Plan) WithMarksOf(other *Plan) string {
	byTitle := map[string][]*Item{}
	for _, item := range other.Items {
		byTitle[item.Title] = append(byTitle[item.Title], item)
	}
	var edits []splice
	for _, item := range p.Items {
		same := other.Item(item.ID)
		if titled := byTitle[item.Title]; item.ID == "" && len(titled) == 1 {
			same = titled[0]
		}
		if same == nil || same.Title != item.Title {
			continue
		}
		if mark := same.ownMark(); mark != item.ownMark() || mark == Blocked && same.Why != item.Why {
			edits = append(edits, p.boxEdits(item, mark, same.Why)...)
		}
	}
	return p.spliced(edits)
}

// ownMark returns what stands in the item's checkbox, whatever it inherits.
func (item *Item) ownMark() Mark {
	inside, _, _ := cutBox(item.head.body)
	mark, _ := markOf(inside)
	return mark
}
