package status

import (
	"regexp"
	"strings"
	"sync"

	"centaur/workspace/secret"
	"centaur/workspace/text"
)

// Foreign text in the Markdown that the engine writes.

// inert returns a line that Markdown shows as it is, in a table too.
func inert(s string) string { return inertUpTo(s, 160) }

func inertUpTo(s string, limit int) string {
	return strings.NewReplacer("://", `\://`, "www.", `www\.`).Replace(text.Escaped(text.Line(secret.Mask(s), limit), "\\`*_[]<>|&~$@"))
}

var references = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)@|#|\bGH-`) })

// Prose is inert for a forge, which finds mentions and "fixes #1" even in escaped Markdown.
func Prose(s string, limit int) string { return Unlinked(inertUpTo(s, limit)) }

// Unlinked parts mentions and references to issues with an unseen word joiner.
func Unlinked(s string) string { return references().ReplaceAllString(s, "$0\u2060") }
