package knowledge

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"centaur/workspace/text"
)

// AppendBlock adds lines to the end of src, after a blank line. An empty file gets a title first.
func AppendBlock(src, title, block string) string {
	lead := "\n\n"
	switch plain := text.LF(src); {
	case strings.TrimSpace(src) == "":
		lead = "# " + title + "\n\n"
	case strings.HasSuffix(plain, "\n\n"):
		lead = ""
	case strings.HasSuffix(plain, "\n"):
		lead = "\n"
	}
	return src + strings.ReplaceAll(lead+block+"\n", "\n", text.LineEnd(src))
}

// ReplaceLines puts whole lines in the place of those from first to last, counted from 1. With last before first, it inserts them.
func ReplaceLines(src string, first, last int, lines string) string {
	return src[:LineStart(src, first)] + strings.ReplaceAll(lines, "\n", text.LineEnd(src)) + src[LineStart(src, last+1):]
}

// LineStart returns the offset of a line, counted from 1, or the end of src.
func LineStart(src string, number int) int {
	at := len(src) - len(strings.TrimPrefix(src, "\ufeff"))
	for ; number > 1; number-- {
		end := strings.IndexAny(src[at:], "\r\n")
		if end < 0 {
			return len(src)
		}
		if at += end + 1; strings.HasPrefix(src[at-1:], "\r\n") {
			at++
		}
	}
	return at
}

// SetFields splices keys and values, given in turn, into a file's frontmatter. An empty value removes its key.
func SetFields(file, src string, pairs ...string) (string, error) {
	for rest := pairs; len(rest) >= 2; rest = rest[2:] {
		p := NewPage(file, src)
		if err := p.problems.Err(); err != nil {
			return "", err
		}
		src = p.withField(src, rest[0], text.OneLine(rest[1]))
	}
	if p := NewPage(file, src); p.problems != nil || p.Front[pairs[0]] != pairs[1] {
		return "", fmt.Errorf("cannot set %s in %s; write its frontmatter with one key on a line", pairs[0], file)
	}
	return src, nil
}

func (p *Page) withField(src, key, value string) string {
	var field string
	if value != "" {
		encoded, _ := yaml.Marshal(map[string]string{key: value}) // a map of strings always encodes
		field = string(encoded)
	}
	at := slices.IndexFunc(p.keys, func(k *yaml.Node) bool { return strings.EqualFold(k.Value, key) })
	switch {
	case at >= 0:
		first, last := p.keys[at].Line+p.opening, p.closing-1
		if at+1 < len(p.keys) {
			last = p.keys[at+1].Line + p.opening - 1
		}
		for ; last > first; last-- { // keep the comments that follow the value
			if tail := strings.TrimSpace(src[LineStart(src, last):LineStart(src, last+1)]); tail != "" && tail[0] != '#' {
				break
			}
		}
		return ReplaceLines(src, first, last, field)
	case field == "":
		return src
	case p.closing > 0:
		return ReplaceLines(src, p.closing, p.closing-1, field)
	}
	return ReplaceLines(src, 1, 0, "---\n"+field+"---\n")
}
