package plan

import (
	"slices"
	"strings"

	"centaur/workspace/markdown"
	"centaur/workspace/text"
)

// Formatted returns the plan's text with the lines that an earlier text lacks written as formatters such as
// Prettier leave them: a title at the top, paths that could be read as emphasis in backticks, and a blank line
// after an item that holds one.
func (p *Plan) Formatted(earlier string) string {
	known := map[string]bool{}
	for line := range strings.SplitSeq(text.LF(earlier), "\n") {
		known[line] = true
	}
	isNew := func(at int) bool {
		line := p.src[at:]
		if end := strings.IndexAny(line, "\r\n"); end >= 0 {
			line = line[:end]
		}
		return !known[line]
	}
	var edits []splice
	if earlier == "" && strings.HasPrefix(p.src, "## Plan\n") {
		edits = append(edits, splice{span{0, 1}, ""})
	} else if earlier == "" && strings.HasPrefix(p.src, "## ") {
		edits = append(edits, insertion(0, "# Plan\n\n"))
	}
	for i, item := range p.Items {
		for _, f := range item.Fields {
			if quoted := quotedPaths(f); quoted != "" && isNew(f.lines.start) {
				edits = append(edits, splice{f.lines, strings.Replace(text.LF(p.src[f.lines.start:f.lines.end]), f.Value, quoted, 1)})
			}
		}
		if i == 0 {
			continue
		}
		previous := p.Items[i-1]
		for previous != nil && previous.Parent != item.Parent {
			previous = previous.Parent
		}
		if previous != nil && previous.end == item.head.start && previous.isLoose(p.src) && (isNew(item.head.start) || isNew(previous.head.start)) {
			edits = append(edits, insertion(item.head.start, "\n"))
		}
	}
	return p.spliced(edits)
}

// quotedPaths returns the value of a field of paths with each in backticks, or "" if that is not needed.
func quotedPaths(f Field) string {
	if !slices.Contains([]string{"files", "forbidden_delta", "rewrites_tests"}, f.Key) || strings.ContainsAny(f.Value, "`\n") {
		return ""
	}
	if markdown.Literal(f.Value) == f.Value {
		return ""
	}
	paths := f.List()
	for i, path := range paths {
		paths[i] = Code(path)
	}
	return strings.Join(paths, ", ")
}

// isLoose reports whether a blank line stands among the item's own lines.
func (item *Item) isLoose(src string) bool {
	end := item.end
	if len(item.Children) > 0 {
		end = item.Children[0].head.start
	}
	return strings.Contains(text.LF(src[item.head.start:end]), "\n\n")
}
