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
	fence := "```"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence + "text\n" + strings.TrimSpace(s) + "\n" + fence
}
