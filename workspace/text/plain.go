// Package text makes an agent's or a user's words safe to show: [Plain], [Line] and [Clip].
package text

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

var colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*m") })

// Plain makes s safe to show: valid UTF-8 with no control character but newline and tab,
// and none that reorders text.
func Plain(s string) string {
	if strings.Contains(s, "\x1b") {
		s = colours().ReplaceAllString(s, "")
	}
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, strings.ToValidUTF8(s, "\uFFFD"))
}

var cursorMoves = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]") })

// Terminal is Plain for a program's output. Of a line that was written again and again, as by a progress bar, it keeps the last text.
func Terminal(s string) string {
	s = cursorMoves().ReplaceAllStringFunc(s, func(move string) string {
		if strings.HasSuffix(move, "G") { // to a column, which is the first in practice
			return "\r"
		}
		return ""
	})
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
	}
	return Plain(strings.Join(lines, "\n"))
}

// Line makes s one plain line of at most limit characters.
func Line(s string, limit int) string {
	s = strings.Join(strings.Fields(Plain(s)), " ")
	if utf8.RuneCountInString(s) > limit {
		return string([]rune(s)[:limit-1]) + "…"
	}
	return s
}

// Clip cuts the middle out of s so that about limit bytes remain, most of them from its end.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	head, tail := s[:limit/3], s[len(s)-limit*2/3:]
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[… %d bytes cut …]\n%s", head, len(s)-limit, tail), "")
}

// Mermaid makes s a label in a Mermaid chart: ASCII other than letters, digits and those in safe is written as entities.
func Mermaid(s, safe string) string {
	var b strings.Builder
	for _, r := range s {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(safe, r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}

// Count returns a number with its noun, as in "1 task" and "2 tasks".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// LineEnd returns the line end that src uses first, or "\n".
func LineEnd(src string) string {
	if i := strings.IndexByte(src, '\n'); i > 0 && src[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// LF returns src with every line end as "\n".
func LF(src string) string {
	return strings.ReplaceAll(strings.ReplaceAll(src, "\r\n", "\n"), "\r", "\n")
}

// Escaped returns s with a backslash before each of the special characters.
func Escaped(s, special string) string {
	var b strings.Builder
	for _, r := range s {
		if strings.ContainsRune(special, r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
