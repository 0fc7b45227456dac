package plan

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A reader gives each line of a plan to the item or section that it stands beneath.
type reader struct {
	*Plan
	open    []*Item // the items that later lines can still belong to, outermost first
	section *section
}

func (p *Plan) read(lines []line) {
	r := reader{Plan: p, section: p.sections[0]}
	for i := 0; i < len(lines); i++ {
		l := lines[i]
		switch {
		case l.kind == heading:
			r.startSection(l)
		case l.blank():
			r.note(l)
		case l.kind == prose && l.boxed() && r.startItem(l):
		default:
			if i == 0 || !continues(lines[i-1], l) {
				r.closeFrom(l.indent)
			}
			i += r.fieldOrNote(lines[i:]) - 1
			r.extend(l, lines[i])
		}
		if !l.blank() {
			r.section.end = lines[i].end
		}
	}
	for _, s := range p.sections {
		p.finishSection(s)
	}
	intros := map[*section]string{}
	for _, s := range p.sections {
		intros[s] = joinText(s.notes)
	}
	for _, item := range p.Items {
		item.Context, item.Intro = joinText(item.notes), intros[item.section]
	}
}

// continues reports whether a line belongs where the one before it does, whatever its indentation.
func continues(before, l line) bool {
	switch l.kind {
	case code, fence:
		return before.kind == code || before.kind == fence && l.kind == code
	case hidden:
		return true
	}
	return l.bullet == "" && before.kind == prose && !before.blank() && l.indent == 0 && !strings.ContainsAny(l.body[:1], "<>")
}

// closeFrom closes the items that are indented by at least so many columns.
func (r *reader) closeFrom(indent int) {
	for len(r.open) > 0 && r.open[len(r.open)-1].head.indent >= indent {
		r.open = r.open[:len(r.open)-1]
	}
}

// owner returns the innermost open item, or nil.
func (r *reader) owner() *Item {
	if len(r.open) == 0 {
		return nil
	}
	return r.open[len(r.open)-1]
}

// extend makes the lines from first to last part of every open item.
func (r *reader) extend(first, last line) {
	for _, item := range r.open {
		item.end = last.end
	}
	item := r.owner()
	switch {
	case item == nil:
	case first.start == item.headEnd && first.kind == prose && first.bullet == "" && len(item.Fields) == 0:
		item.headEnd = last.end
	case item.first == nil && first.kind != hidden:
		item.first = &first
	}
}

func (r *reader) note(l line) {
	if item := r.owner(); item != nil {
		item.notes = append(item.notes, l)
	} else {
		r.section.notes = append(r.section.notes, l)
	}
}

func (r *reader) startSection(l line) {
	s := &section{span: l.span, title: l.body, level: l.level, outer: r.section}
	for s.outer.level >= s.level {
		s.outer = s.outer.outer
	}
	if l.boxed() {
		r.warnf(l.number, 1, "checkbox", "a checkbox in a heading is no item; write it as \"- [ ] …\"")
	}
	r.open, r.section, r.sections = nil, s, append(r.sections, s)
}

// finishSection settles the section's `after`, and reports limits that would bind nothing.
func (p *Plan) finishSection(s *section) {
	for _, f := range s.strays {
		switch {
		case f.Key == "after" && (s.first == nil || f.Line < s.first.Line):
			s.after = append(s.after, f)
		case s.first != nil:
			p.errorf(f.Line, f.Col, "field", "%q belongs to no item; indent it beneath its checkbox", f.Key)
		}
	}
	if s.after == nil && s.outer != nil {
		s.after = s.outer.after
	}
}

// startItem reads a line with a checkbox, and reports whether that settles the line.
func (r *reader) startItem(l line) bool {
	inside, rest, _ := cutBox(l.body)
	mark, known := markOf(inside)
	if !known {
		r.errorf(l.number, l.col(l.bodyAt()), "checkbox", "unknown mark [%s]; write [ ] open, [x] done, [!] blocked or [~] dropped", inside)
	}
	r.closeFrom(l.indent - 1)
	title := trimLeft(rest)
	if title == "" { // Editors leave an empty checkbox at the end of a list.
		return true
	}
	if len(r.open) == maxDepth {
		r.errorf(l.number, l.col(l.bodyAt()), "limit", "items nest more than %d deep", maxDepth)
		return false
	}
	r.extend(l, l)
	end := l.bodyAt() + len(l.body)
	item := &Item{
		Title: withoutComment(title), Mark: mark, Line: l.number, Section: r.section.title, Parent: r.owner(), section: r.section,
		head: l, box: span{l.bodyAt(), end - len(rest)}, title: span{end - len(title), end}, headEnd: l.end, end: l.end,
	}
	if item.Parent != nil {
		item.Parent.Children = append(item.Parent.Children, item)
	}
	if r.section.first == nil {
		r.section.first = item
	}
	r.Items, r.open = append(r.Items, item), append(r.open, item)
	return true
}

// withoutComment drops an HTML comment from the end of a line.
func withoutComment(s string) string {
	if i := strings.LastIndex(s, "<!--"); i > 0 && strings.HasSuffix(s, "-->") {
		return strings.TrimRightFunc(s[:i], isBlank)
	}
	return s
}

// boxed reports whether the line starts with a checkbox.
func (l line) boxed() bool {
	inside, _, ok := cutBox(l.body)
	_, known := markOf(inside)
	return ok && (l.bullet != "" || known && inside != "")
}

// cutBox splits a checkbox, in any of the brackets that keyboards give, off the start of s.
// Links and references such as [1] or [P] are no checkboxes.
func cutBox(s string) (inside, rest string, ok bool) {
	opening, size := utf8.DecodeRuneInString(s)
	if !strings.ContainsRune("[［【", opening) {
		return "", "", false
	}
	end := strings.IndexAny(s[:min(len(s), 16)], "]］】")
	if end < 0 {
		return "", "", false
	}
	_, closing := utf8.DecodeRuneInString(s[end:])
	inside, rest = s[size:end], s[end+closing:]
	if strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, ":") && strings.Contains(rest, "/") || inside == "" && trimLeft(rest) == rest && rest != "" {
		return "", "", false
	}
	_, known := markOf(inside)
	sign := []rune(strings.TrimSpace(inside))
	return inside, rest, known || len(sign) == 1 && (!unicode.IsLetter(sign[0]) && !unicode.IsDigit(sign[0]) || slices.Contains([]rune("ovV"), sign[0]))
}

// markOf returns the mark that the inside of a checkbox means. An unknown one holds its item back.
func markOf(inside string) (mark Mark, known bool) {
	switch strings.TrimFunc(inside, isBlank) {
	case "":
		return Open, true
	case "x", "X", "ｘ", "Ｘ", "✓", "✔", "✔️", "√", "✅":
		return Done, true
	case "!", "！":
		return Blocked, true
	case "~", "～":
		return Dropped, true
	}
	return Blocked, false
}
