package plan

import (
	"cmp"
	"slices"
	"strings"

	"centaur/workspace/text"
)

// A splice replaces a span of the source. Its text has LF line ends.
type splice struct {
	span
	text string
}

func insertion(at int, text string) splice { return splice{span{at, at}, text} }

// spliced returns the source with edits made. Insertions at one place keep their order.
func (p *Plan) spliced(edits []splice) string {
	slices.SortStableFunc(edits, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var b strings.Builder
	done, lineEnd := 0, text.LineEnd(p.src)
	for _, edit := range edits {
		b.WriteString(p.src[done:max(done, edit.start)])
		done = max(done, edit.end)
		if so := b.String(); strings.HasSuffix(edit.text, "\n") && so != "" && !strings.ContainsAny(so[len(so)-1:], "\r\n") {
			b.WriteString(lineEnd) // The file's last line had no end.
		}
		b.WriteString(strings.ReplaceAll(edit.text, "\n", lineEnd))
	}
	return b.String() + p.src[done:]
}

// SetMark marks an item, and keeps why beneath it for as long as it is blocked.
// A parent is ticked with its last child, and reopened with any. id is its Name; an unknown one changes nothing.
func (p *Plan) SetMark(id string, m Mark, why string) string { return p.SetMarks([]string{id}, m, why) }

// SetMarks is SetMark for several items at once.
func (p *Plan) SetMarks(ids []string, m Mark, why string) string {
	marks := map[*Item]Mark{}
	for _, id := range ids {
		if item := p.named(id); item != nil {
			marks[item] = m
		}
	}
	return p.spliced(p.markEdits(marks, why))
}

func (p *Plan) markEdits(marks map[*Item]Mark, why string) []splice {
	var edits []splice
	markOf := func(item *Item) Mark {
		if m, ok := marks[item]; ok {
			return m
		}
		return item.Mark
	}
	for _, item := range slices.Backward(p.Items) {
		_, marked := marks[item]
		if !marked && slices.ContainsFunc(item.Children, func(child *Item) bool { _, ok := marks[child]; return ok }) {
			finished := !slices.ContainsFunc(item.Children, func(child *Item) bool { return !markOf(child).Finished() })
			anyDone := slices.ContainsFunc(item.Children, func(child *Item) bool { return markOf(child) == Done })
			switch {
			case finished && anyDone && item.Mark == Open:
				marks[item], marked = Done, true
			case !finished && item.Mark == Done:
				marks[item], marked = Open, true
			}
		}
		if marked {
			edits = append(edits, p.boxEdits(item, marks[item], why)...)
		}
	}
	return edits
}

func (p *Plan) boxEdits(item *Item, m Mark, why string) []splice {
	var edits []splice
	inside, _, _ := cutBox(item.head.body)
	if typed, known := markOf(inside); typed != m || !known {
		edits = append(edits, splice{item.box, m.Box()})
	}
	for _, lines := range item.whys {
		edits = append(edits, splice{span: lines})
	}
	if why = text.Line(why, 500); m == Blocked && why != "" {
		edits = append(edits, insertion(item.fieldsEnd(), item.fieldPrefix()+"why blocked: "+why+"\n"))
	}
	return edits
}

// SetFields replaces an item's fields that have the keys of these. An empty value only removes.
func (p *Plan) SetFields(id string, fields []Field) string {
	item := p.named(id)
	if item == nil {
		return p.src
	}
	var edits []splice
	for _, key := range keysOf(fields) {
		edits = append(edits, item.fieldEdits(key, fields)...)
	}
	return p.spliced(edits)
}

// keysOf returns the keys of fields, in order, each once.
func keysOf(fields []Field) []string {
	var keys []string
	for _, f := range fields {
		if !slices.Contains(keys, f.Key) {
			keys = append(keys, f.Key)
		}
	}
	return keys
}

// withKey returns the fields that have a key and a value.
func withKey(fields []Field, key string) []Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f Field) bool { return f.Key != key || f.Value == "" })
}

// fieldEdits gives the item those of fields that have a key, in place of its own. Lines that stay true stay as typed.
func (item *Item) fieldEdits(key string, fields []Field) []splice {
	old, wanted := withKey(item.Fields, key), withKey(fields, key)
	if slices.Equal(valuesOf(old, key), valuesOf(wanted, key)) {
		return nil
	}
	at := item.fieldsEnd()
	if len(old) > 0 {
		at = old[len(old)-1].lines.end
	}
	var edits []splice
	if len(old) < len(wanted) && slices.Equal(valuesOf(old, key), valuesOf(wanted[:len(old)], key)) {
		old, wanted = nil, wanted[len(old):]
	}
	for _, f := range old {
		edits = append(edits, splice{span: f.lines})
	}
	return append(edits, insertion(at, renderFields(wanted, item.fieldPrefix())))
}

// fieldsEnd returns where a new field goes.
func (item *Item) fieldsEnd() int {
	if n := len(item.Fields); n > 0 {
		return item.Fields[n-1].lines.end
	}
	return item.headEnd
}

// margin returns the indentation of what stands beneath the item.
func (item *Item) margin() string {
	if item.first != nil && item.first.indent > item.head.indent+1 {
		return item.first.margin
	}
	return item.head.margin + strings.Repeat(" ", min(4, max(2, len(item.head.bullet))))
}

// fieldPrefix returns what starts a new field or a first child, in the style of the item.
func (item *Item) fieldPrefix() string {
	for _, l := range []*line{item.first, &item.head} {
		if l != nil && l.bullet != "" && strings.ContainsAny(l.bullet[:1], "-*+") {
			return item.margin() + l.bullet[:1] + " "
		}
	}
	return item.margin() + "- "
}

// siblingPrefix returns what starts a new item beside this one.
func (item *Item) siblingPrefix() string {
	return item.head.margin + cmp.Or(strings.TrimFunc(item.head.bullet, isBlank), "-") + " "
}

// AddText adds to an item's own text. Whatever it holds, it stays text.
func (p *Plan) AddText(id, more string) string {
	item := p.named(id)
	if item == nil {
		return p.src
	}
	return p.spliced([]splice{insertion(item.textEnd(), renderContext(more, item.margin()))})
}
