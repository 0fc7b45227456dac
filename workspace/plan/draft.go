package plan

import (
	"slices"
	"strings"

	"centaur/workspace/markdown"
	"centaur/workspace/text"
)

// A Draft is an item that is not in the plan yet. Whatever its texts hold, they stay text.
type Draft struct {
	ID       string  `json:"id,omitempty"`
	Title    string  `json:"title"`
	Mark     Mark    `json:"mark"`
	Parent   string  `json:"parent,omitempty"`  // the Name of the item to stand under
	Section  string  `json:"section,omitempty"` // the heading to stand under, which is added if need be
	Intro    string  `json:"intro,omitempty"`   // the text under that heading, if it is added
	Context  string  `json:"context,omitempty"`
	Fields   []Field `json:"fields,omitempty"`
	Children []Draft `json:"children,omitempty"`
}

// Append adds items after the plan's last, or after the last child of their parent.
func (p *Plan) Append(drafts ...Draft) string {
	changes, top := make([]Change, len(drafts)), p.top()
	for i, d := range drafts {
		siblings := top
		if parent := p.named(d.Parent); parent != nil {
			siblings = parent.Children
		}
		if changes[i] = (Change{Op: OpAdd, Draft: &d}); len(siblings) > 0 {
			changes[i].follows = siblings[len(siblings)-1]
		}
	}
	return p.apply(changes)
}

// An adder places drafts in a plan.
type adder struct {
	*Plan
	headings map[int]string // the heading last added at each offset
	tail     int            // the offset of the latest draft at the top level
}

// add returns the edit that puts a draft under parent and after follows. Either may be nil.
func (a *adder) add(d Draft, parent, follows *Item) splice {
	switch {
	case parent != nil && follows != nil:
		return insertion(follows.end, d.render(follows.siblingPrefix()))
	case parent != nil && len(parent.Children) > 0:
		return insertion(parent.Children[0].head.start, d.render(parent.Children[0].siblingPrefix()))
	case parent != nil:
		return insertion(parent.end, d.render(parent.fieldPrefix()))
	}
	d.Section = text.OneLine(d.Section)
	edit := a.addAtTop(d, follows)
	if follows != nil && edit.start < a.tail && a.tail <= follows.section.end { // Drafts keep their order.
		edit = a.underHeading(a.tail, d)
	}
	if _, headed := a.headings[edit.start]; headed {
		a.tail = edit.start
	}
	return edit
}

func (a *adder) addAtTop(d Draft, follows *Item) splice {
	from := a.sections
	if follows != nil {
		if _, headed := a.headings[follows.end]; !headed && (d.Section == "" || d.Section == follows.Section) {
			return insertion(follows.end, d.render(follows.siblingPrefix()))
		}
		from = from[slices.Index(from, follows.section)+1:]
	}
	i := slices.IndexFunc(from, func(s *section) bool { return s.title == d.Section && s.title != "" })
	switch {
	case i >= 0 && from[i].first != nil:
		return insertion(from[i].first.head.start, d.render(from[i].first.siblingPrefix()))
	case i >= 0:
		return a.underHeading(from[i].end, d.unheaded())
	case follows != nil:
		return a.underHeading(follows.section.end, d)
	case len(a.Items) == 0:
		return a.underHeading(len(a.src), d)
	case d.Section != "" && a.Items[0].section.level > 1:
		edit := a.underHeading(a.Items[0].section.start, d)
		edit.text += "\n"
		return edit
	}
	return insertion(a.Items[0].head.start, d.render(a.Items[0].siblingPrefix()))
}

func (d Draft) unheaded() Draft {
	d.Section = ""
	return d
}

// underHeading starts a list at an offset, under the draft's heading, or goes on with the one started there.
func (a *adder) underHeading(at int, d Draft) splice {
	current, started := a.headings[at]
	if started && (d.Section == "" || d.Section == current) {
		return insertion(at, d.render("- "))
	}
	a.headings[at] = d.Section
	lead := ""
	if before := text.LF(a.src[max(0, at-4):at]); started || before != "" && !strings.HasSuffix(before, "\n\n") {
		lead = "\n"
	}
	if d.Section != "" {
		lead += "## " + d.Section
		if strings.HasSuffix(d.Section, "#") { // which Markdown may take for the heading's closing mark
			lead += " ##"
		}
		lead += "\n\n"
		if d.Intro != "" {
			lead += inert(d.Intro, "") + "\n"
		}
	}
	return insertion(at, lead+d.render("- "))
}

// render returns the draft's lines. prefix is its indentation and bullet.
func (d Draft) render(prefix string) string {
	margin := marginUnder(prefix)
	title, fields := text.OneLine(d.Title), d.Fields
	if looksLikeID(d.ID) {
		title = strings.TrimSpace(d.ID + ": " + title)
	} else if d.ID != "" {
		fields = append([]Field{{Key: "id", Value: d.ID}}, fields...)
	}
	title = inertTitle(title)
	var b strings.Builder
	b.WriteString(prefix + d.Mark.Box() + " " + title + "\n")
	b.WriteString(renderFields(fields, margin+"- "))
	b.WriteString(renderContext(d.Context, margin))
	for _, child := range d.Children {
		b.WriteString(child.render(margin + "- "))
	}
	return b.String()
}

// marginUnder returns the indentation of what stands beneath a line that starts with prefix.
func marginUnder(prefix string) string {
	bullet := trimLeft(prefix)
	return prefix[:len(prefix)-len(bullet)] + strings.Repeat(" ", len([]rune(bullet)))
}

func renderFields(fields []Field, prefix string) string {
	var b strings.Builder
	for _, f := range fields {
		f.Value = strings.TrimSpace(text.LF(f.Value))
		switch {
		case strings.Contains(f.Value, "\n"):
			fence := markdown.Fence(f.Text())
			b.WriteString(prefix + f.Key + ":\n" + indent(fence+"\n"+f.Text()+"\n"+fence, marginUnder(prefix)))
		case f.Value != "":
			b.WriteString(prefix + f.Key + ": " + f.Value + "\n")
		}
	}
	return b.String()
}

func renderContext(context, margin string) string {
	if strings.TrimSpace(context) == "" {
		return ""
	}
	lines := inert(context, margin)
	if first, _, _ := strings.Cut(lines, "\n"); newLine(first).bullet == "" {
		return "\n" + lines
	}
	return lines
}

// inert returns s indented by margin, and quoted if any of it would read as an item, a field, a check or a heading.
func inert(s, margin string) string {
	s = strings.TrimSpace(text.Plain(text.LF(s)))
	probe := "- [ ] a\n  - check: true\n\n" + indent(s, "  ") + "  - [ ] b\n" // Text may come to stand below a check, and above a child.
	if margin == "" {
		probe = "- [ ] a\n  - check: true\n\n.\n\n" + s + "\n\n- [ ] b\n"
	}
	p := Parse(probe)
	sameItems := len(p.Items) == 2 && p.Items[1].Line == strings.Count(probe, "\n")
	if !sameItems || len(p.sections) > 1 || len(p.Problems)+len(p.Questions) > 0 || p.Items[0].ID != "" || len(p.Items[0].Fields)+len(p.Items[0].whys)+len(p.Items[0].approvalLines) > 1 {
		margin += "> "
	}
	return indent(s, margin)
}

func indent(s, margin string) string {
	var b strings.Builder
	for l := range strings.SplitSeq(s, "\n") {
		b.WriteString(strings.TrimRight(margin+l, " \t") + "\n")
	}
	return b.String()
}
