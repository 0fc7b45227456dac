package prompts

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"centaur/workspace/markdown"
	"centaur/workspace/text"
)

// fence quotes s in a code block that nothing in s can close.
func fence(s string) string {
	ticks := markdown.Fence(s)
	return ticks + "\n" + strings.Trim(s, "\n") + "\n" + ticks
}

// inert makes foreign text plain and unable to pass for a result when an agent echoes it.
func inert(s string) string {
	s = strings.ReplaceAll(text.Plain(s), resultTag, "[quoted CENTAUR_RESULT]")
	// A fence grows with the longest run of backticks inside it, so a run must be bounded.
	const run = 32
	return strings.ReplaceAll(s, strings.Repeat("`", run), strings.Repeat("`", run-1)+" `")
}

// visible spells out the characters that inert would drop, since in code a judge must see them.
// Carriage returns are left to be dropped: they are line ends.
func visible(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r != '\n' && r != '\r' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&b, "<%U>", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// fairShare returns the largest limit such that the sizes, each cut to it, add up to at most total.
func fairShare(sizes []int, total int) int {
	sizes = slices.Sorted(slices.Values(sizes))
	left := max(total, 0)
	for i, size := range sizes {
		if share := left / (len(sizes) - i); size > share {
			return share
		}
		left -= size
	}
	return max(total, 0)
}
