package plan

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"

	"centaur/workspace/markdown"
)

// The limits, far above any real plan.
const (
	maxDepth   = 16        // items within items
	maxMarkers = 400       // columns of indentation and bullets that start a line
	maxFields  = 256 << 10 // bytes, of one item
	maxBullets = 500_000   // items, fields, other entries of lists, and marks of quotation
	maxEdges   = 2_000_000 // dependencies between leaves
)

// A span is a range of bytes in the source.
type span struct{ start, end int }

type kind byte

const (
	prose      kind = iota
	heading         // the first line of one
	fence           // opens or closes a code block
	code            // code or quotation: text that is never an item or a field
	hidden          // a comment, a rule, or the rest of a heading
	checkField      // stands for a check among an item's notes
)

// A line spans its line end too.
type line struct {
	span
	number int
	text   string // without the line end
	kind   kind
	level  int    // of a heading
	indent int    // in columns
	margin string // the indentation as typed
	bullet string // with the blanks that follow it
	body   string // what follows the bullet, trimmed
}

func (l line) blank() bool { return l.bullet == "" && l.body == "" }

// bodyAt returns the offset of the body in the source.
func (l line) bodyAt() int { return l.start + len(l.margin) + len(l.bullet) }

// col returns the column of an offset in the source.
func (l line) col(offset int) int { return utf8.RuneCountInString(l.text[:offset-l.start]) + 1 }

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }

func trimLeft(s string) string { return strings.TrimLeftFunc(s, isBlank) }

func newLine(text string) line {
	rest := trimLeft(text)
	l := line{text: text, margin: text[:len(text)-len(rest)]}
	for _, r := range l.margin {
		switch r {
		case '\t':
			l.indent += 4 - l.indent%4
		case '\u3000':
			l.indent += 2
		case '\ufeff', '\u200b':
		default:
			l.indent++
		}
	}
	l.bullet = bulletOf(rest)
	l.body = strings.TrimRightFunc(rest[len(l.bullet):], isBlank)
	return l
}

// bulletOf returns the list marker that s starts with. Before a checkbox it needs no blank.
func bulletOf(s string) string {
	rest, markers := strings.TrimLeft(s, "0123456789"), "-*+•·–—－＊"
	if len(rest) < len(s) {
		markers = ".)、．）"
	}
	r, size := utf8.DecodeRuneInString(rest)
	if !strings.ContainsRune(markers, r) {
		return ""
	}
	body := trimLeft(rest[size:])
	if _, _, boxed := cutBox(body); len(body) == len(rest)-size && !boxed {
		return ""
	}
	return s[:len(s)-len(body)]
}

// lines splits the source at LF, CRLF or CR, and has goldmark classify the lines.
func (p *Plan) lines() []line {
	source := []byte(p.src)
	count := max(strings.Count(p.src, "\n"), strings.Count(p.src, "\r"))
	lines, bullets := make([]line, 0, count+1), 0
	for start := 0; start < len(p.src); {
		stop, end := len(p.src), len(p.src)
		if i := strings.IndexAny(p.src[start:], "\r\n"); i >= 0 {
			stop, end = start+i, start+i+1
			if strings.HasPrefix(p.src[stop:], "\r\n") {
				end++
			}
			source[end-1] = '\n'
		}
		l := newLine(p.src[start:stop])
		l.span, l.number = span{start, end}, len(lines)+1
		columns, opened := nesting(l.text)
		if columns > maxMarkers {
			p.errorf(l.number, 1, "limit", "the line starts with more than %d columns of indentation and bullets", maxMarkers)
			return nil
		}
		if bullets += max(opened, min(1, len(l.bullet))); bullets > maxBullets {
			p.errorf(l.number, 1, "limit", "the plan has more than %d items, fields and other bullets", maxBullets)
			return nil
		}
		lines, start = append(lines, l), end
	}
	document := markdown.Blocks(source)
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && node.Type() == ast.TypeBlock {
			p.classify(node, lines)
		}
		return ast.WalkContinue, nil
	})
	return lines
}

// nesting bounds the depth and the number of the blocks that a line can open, on which goldmark's cost depends.
func nesting(text string) (columns, opened int) {
	markers := text[:len(text)-len(strings.TrimLeft(text, " \t>-*+.)0123456789"))]
	markers = strings.TrimRight(markers, " \t")
	quotes := strings.Count(markers, ">")
	for range strings.FieldsSeq(strings.ReplaceAll(markers, ">", " ")) {
		opened++
	}
	return strings.Count(markers, " ") + quotes + 4*strings.Count(markers, "\t"), opened + quotes
}

// classify sets the kind of the lines of one block.
func (p *Plan) classify(node ast.Node, lines []line) {
	at := func(offset int) int {
		return min(len(lines)-1, sort.Search(len(lines), func(i int) bool { return lines[i].end > offset }))
	}
	extent := func() (first, last int) {
		first = at(node.Pos())
		if n := node.Lines().Len(); n > 0 {
			return min(first, at(node.Lines().At(0).Start)), at(node.Lines().At(n - 1).Start)
		}
		return first, first
	}
	set := func(first, last int, k kind) {
		for i := first; i <= last; i++ {
			lines[i].kind = k
		}
	}
	atTop := node.Parent() != nil && node.Parent().Kind() == ast.KindDocument
	switch node := node.(type) {
	case *ast.Heading:
		if first, last := extent(); atTop && !lines[first].boxed() {
			if !strings.HasPrefix(lines[first].body, "#") {
				set(last+1, min(last+1, len(lines)-1), hidden)
			}
			lines[first].kind, lines[first].level, lines[first].body = heading, node.Level, ""
			if node.Lines().Len() > 0 {
				title := node.Lines().At(0)
				lines[first].body = strings.TrimSpace(p.src[title.Start:title.Stop])
			}
		}
	case *ast.ThematicBreak:
		lines[at(node.Pos())].kind = hidden
	case *ast.FencedCodeBlock:
		first, last := extent()
		set(first, last, code)
		lines[first].kind = fence
		if last+1 < len(lines) && isFence(lines[last+1].body) {
			lines[last+1].kind = fence
		} else if atTop {
			p.errorf(first+1, 1, "syntax", "this code fence is never closed, so it hides the rest of the plan")
		}
	case *ast.CodeBlock: // A list that is merely indented too far is still a list.
		if first, last := extent(); lines[first].bullet == "" && !lines[first].boxed() && (atTop || isFence(lines[first].body)) {
			set(first, last, code)
		}
	case *ast.HTMLBlock:
		if first, last := extent(); node.HTMLBlockType == ast.HTMLBlockType2 {
			if node.HasClosure() {
				last = at(node.ClosureLine.Start)
			}
			set(first, last, hidden)
			if !strings.Contains(lines[last].text, "-->") {
				p.errorf(first+1, 1, "syntax", "this comment is never closed; end it with -->")
			}
		}
	}
}

func isFence(s string) bool { return strings.HasPrefix(s, "```") || strings.HasPrefix(s, "~~~") }

// joinText returns lines as one text, without their common indentation.
func joinText(lines []line) string {
	margin := maxMarkers
	for _, l := range lines {
		if !l.blank() {
			margin = min(margin, l.indent)
		}
	}
	var b strings.Builder
	for i, l := range lines {
		if !l.blank() {
			b.WriteString(strings.Repeat(" ", l.indent-margin))
			b.WriteString(strings.TrimFunc(l.text, isBlank))
		}
		if !l.blank() || l.kind == code || i > 0 && !lines[i-1].blank() {
			b.WriteByte('\n')
		}
	}
	return strings.Trim(b.String(), "\n")
}
