package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"centaur/workspace/checksum"
	"centaur/workspace/diagnostic"
	"centaur/workspace/text"
)

// An Op is a kind of change.
type Op string

// The kinds of change.
const (
	OpAdd     Op = "add"
	OpRemove  Op = "remove"
	OpMark    Op = "mark"
	OpTitle   Op = "title"
	OpContext Op = "context"
	OpField   Op = "field"
)

// A Change is one change to one item or field.
type Change struct {
	Op   Op     `json:"op"`
	Item string `json:"item"`           // its Name
	Key  string `json:"key,omitempty"`  // of a field
	From string `json:"from,omitempty"` // what the item said, for a person to read
	To   string `json:"to,omitempty"`   // the new title or context

	Mark    Mark    `json:"mark,omitempty"`
	Fields  []Field `json:"fields,omitempty"` // none: the field is removed
	Draft   *Draft  `json:"draft,omitempty"`
	Follows string  `json:"follows,omitempty"` // the item that the draft goes after
	follows *Item   // the same, where it is at hand

	Seen string `json:"seen,omitempty"` // a digest of the item, or of the draft's parent, when the change was proposed
}

func (c Change) String() string {
	switch c.Op {
	case OpAdd:
		where := ""
		if c.Draft.Parent != "" {
			where = " under " + c.Draft.Parent
		}
		return "add" + where + ":\n" + strings.TrimRight(c.Draft.render("  - "), "\n")
	case OpRemove:
		return fmt.Sprintf("%s: delete the item %q", c.Item, c.From)
	case OpMark:
		return fmt.Sprintf("%s: mark it %s (it is %s)", c.Item, c.Mark, c.From)
	case OpField:
		return fmt.Sprintf("%s: %s: %s → %s", c.Item, c.Key, orUnset(c.From), orUnset(describe(c.Fields, c.Key)))
	}
	return fmt.Sprintf("%s: %s: %q → %q", c.Item, c.Op, c.From, c.To)
}

func describe(fields []Field, key string) string { return strings.Join(valuesOf(fields, key), ", ") }

func orUnset(s string) string {
	if s == "" {
		return "(not set)"
	}
	return s
}

// digest identifies what an item and its children say, whatever their marks and layout.
func digest(item *Item) string {
	if item == nil {
		return ""
	}
	parts := []string{item.Title, item.Context}
	for _, key := range slices.Sorted(slices.Values(keysOf(item.Fields))) {
		parts = append(append(parts, key), values(item, key)...)
	}
	for _, child := range item.Children {
		parts = append(parts, digest(child))
	}
	return checksum.Of(parts...)
}

// named returns the item with a Name, or nil.
func (p *Plan) named(name string) *Item {
	if item := p.Item(name); item != nil || name == "" {
		return item
	}
	if i := slices.IndexFunc(p.Items, func(item *Item) bool { return item.Name() == name }); i >= 0 {
		return p.Items[i]
	}
	return nil
}

// subject returns the name of the item that must stay as it is for the change to make sense.
func (c Change) subject() string {
	if c.Op == OpAdd {
		return c.Draft.Parent
	}
	return c.Item
}

// Apply makes approved changes. It fails if an item has changed since they were proposed,
// or if they would leave the plan with an error.
func Apply(src string, changes []Change) (string, error) {
	p := Parse(src)
	for _, c := range changes {
		item := p.named(c.subject())
		if digest(item) != c.Seen || c.Op == OpMark && item.Mark.String() != c.From && item.Mark != Blocked {
			return "", fmt.Errorf("%s has changed since this was proposed; reject the proposal, or make the change in the plan", c.subject())
		}
	}
	edited := p.apply(changes)
	if problems := newErrors(p, Parse(edited)); problems != nil {
		return "", fmt.Errorf("the proposal no longer fits the plan:\n%w", problems)
	}
	return edited, nil
}

// newErrors returns the errors of after, if it has more than before.
func newErrors(before, after *Plan) diagnostic.Problems {
	errorsOf := func(p *Plan) diagnostic.Problems {
		return slices.DeleteFunc(slices.Clone(p.Problems), func(p diagnostic.Problem) bool { return p.Warning })
	}
	if errs := errorsOf(after); len(errs) > len(errorsOf(before)) {
		return errs
	}
	return nil
}

func (p *Plan) apply(changes []Change) string {
	var edits []splice
	marks := map[*Item]Mark{}
	for _, c := range changes {
		switch item := p.named(c.Item); c.Op {
		case OpRemove:
			edits = append(edits, splice{span: span{item.head.start, item.end}})
		case OpMark:
			marks[item] = c.Mark
		case OpTitle:
			edits = append(edits, item.titleEdit(c.To))
		case OpField:
			edits = append(edits, item.fieldEdits(c.Key, c.Fields)...)
		}
	}
	edits = append(edits, p.markEdits(marks, "")...)
	// Where insertions meet, fields come first, then context, then children before siblings.
	for _, c := range changes {
		if c.Op == OpContext {
			edits = append(edits, p.named(c.Item).contextEdits(c.To)...)
		}
	}
	adds := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Op != OpAdd })
	slices.SortStableFunc(adds, func(a, b Change) int { return depth(p.named(b.Draft.Parent)) - depth(p.named(a.Draft.Parent)) })
	a := adder{Plan: p, headings: map[int]string{}}
	for _, c := range adds {
		edits = append(edits, a.add(*c.Draft, p.named(c.Draft.Parent), cmp.Or(c.follows, p.named(c.Follows))))
	}
	return p.spliced(edits)
}

func depth(item *Item) int {
	if item == nil {
		return 0
	}
	return 1 + depth(item.Parent)
}

func (item *Item) titleEdit(title string) splice {
	if title = text.OneLine(title); item.labelled {
		title = item.ID + ": " + title
	}
	return splice{span{item.box.end, item.title.end}, " " + inertTitle(title)}
}

// contextEdits replaces the item's own text, or adds to it if that is all that changes.
func (item *Item) contextEdits(context string) []splice {
	var edits []splice
	added, grows := strings.CutPrefix(context, item.Context+"\n")
	for _, l := range item.notes {
		if !l.blank() && !grows {
			edits = append(edits, splice{span: l.span})
		}
	}
	if grows {
		context = added
	}
	return append(edits, insertion(item.textEnd(), renderContext(context, item.margin())))
}
