package prompts

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"centaur/workspace/markdown"
)

// A section is a `##` heading and the text up to the next. The text above the first has no title.
type section struct {
	title, text string
	file        string
	line        int
}

type sections []section

// splitSections reads the LF body of a file, which starts at the given line of it.
func splitSections(file, body string, line int) sections {
	lines := strings.Split(body, "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " \t")
	}
	body = strings.Join(lines, "\n")
	all, from := sections{{file: file, line: line}}, 0
	counted := 0
	document := markdown.Blocks([]byte(body))
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		heading, ok := node.(*ast.Heading)
		if !ok || heading.Level != 2 || heading.Lines().Len() == 0 {
			continue
		}
		title := heading.Lines().At(0)
		start := strings.LastIndexByte(body[:title.Start], '\n') + 1
		if !strings.Contains(body[start:title.Start], "#") {
			continue // text above a rule of dashes
		}
		all[len(all)-1].text = strings.TrimSpace(body[from:start])
		line, counted = line+strings.Count(body[counted:start], "\n"), start
		all = append(all, section{title: body[title.Start:title.Stop], file: file, line: line})
		rest, _, _ := strings.Cut(body[title.Stop:], "\n")
		from = title.Stop + len(rest)
	}
	all[len(all)-1].text = strings.TrimSpace(body[from:])
	return all
}

func (ss sections) index(title string) int {
	return slices.IndexFunc(ss, func(s section) bool { return strings.EqualFold(s.title, title) })
}

// text returns the text under a title, or "".
func (ss sections) text(title string) string {
	if i := ss.index(title); i >= 0 {
		return ss[i].text
	}
	return ""
}

// patched returns ss with each section of patch put in the place of its namesake, or else at the end.
// A title that ends in "(append)" or "(prepend)" adds to its namesake, as does the untitled text.
func (ss sections) patched(patch sections) sections {
	ss = slices.Clone(ss)
	for _, s := range patch {
		var after, before bool
		s.title, after = cutMode(s.title, "(append)")
		s.title, before = cutMode(s.title, "(prepend)")
		switch i := ss.index(s.title); {
		case i < 0:
			ss = append(ss, s)
		case after || s.title == "":
			ss[i].text = paragraphs(ss[i].text, s.text)
		case before:
			ss[i].text = paragraphs(s.text, ss[i].text)
		default:
			ss[i] = s
		}
	}
	return ss
}

func cutMode(title, mode string) (string, bool) {
	if at := len(title) - len(mode); at >= 0 && strings.EqualFold(title[at:], mode) {
		return strings.TrimSpace(title[:at]), true
	}
	return title, false
}

// String returns the sections as Markdown, leaving out the empty ones.
func (ss sections) String() string {
	var parts []string
	for _, s := range ss {
		if s.title != "" && s.text != "" {
			parts = append(parts, "## "+s.title)
		}
		parts = append(parts, s.text)
	}
	return paragraphs(parts...)
}

// paragraphs joins the parts that are not empty with blank lines.
func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), "\n\n")
}
