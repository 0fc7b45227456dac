package markdown

import (
	"regexp"
	"strings"
	"sync"
)

var (
	spanOrWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("``.*?``|`[^`]*`|[^\\s`]+") })
	emphasis   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\*|(?:^|[^\pL\pN])_|_(?:$|[^\pL\pN])`) })
)

// Literal puts into backticks each word of a line that could be read as emphasis, such as __init__.py or *.js.
// A formatter would rewrite such a word, and leaves code alone.
func Literal(line string) string {
	var b strings.Builder
	done := 0
	for _, at := range spanOrWord().FindAllStringIndex(line, -1) {
		word := strings.TrimRight(line[at[0]:at[1]], ",;:")
		besideCode := strings.HasSuffix(line[:at[0]], "`") || strings.HasPrefix(line[at[1]:], "`")
		if besideCode || strings.HasPrefix(word, "`") || !emphasis().MatchString(word) {
			continue
		}
		b.WriteString(line[done:at[0]] + "`" + word + "`")
		done = at[0] + len(word)
	}
	return b.String() + line[done:]
}

// Fenced returns any text as a block of code.
func Fenced(s string) string {
	fence := Fence(s)
	return fence + "text\n" + strings.TrimSpace(s) + "\n" + fence
}

// Fence returns the shortest fence of backticks that nothing in s can close.
func Fence(s string) string { return Backticks(s, 3) }

// Backticks returns a run of least backticks, or more if s has one that long.
func Backticks(s string, least int) string {
	run := 0
	for i := range len(s) {
		if run++; s[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
