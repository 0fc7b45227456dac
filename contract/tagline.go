package contract

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"centaur/workspace/schema"
)

// tag opens the line that spells a contract as JSON.
const tag = "[CENTAUR_TASK_CONTRACT]"

// bulletEnd returns the offset in a line past its indentation, bullets, numbers and quote marks.
func bulletEnd(line string) int {
	return len(line) - len(strings.TrimLeft(line, " \t\u00a0\u3000>-*+•0123456789.)"))
}

// findTag returns where the tag stands in a line that states a contract, or -1 in a line of prose,
// which may mention the tag. A contract is wrapped when quotes or a substitution enclose it.
func findTag(line string) (at int, wrapped bool) {
	at = strings.Index(line, tag)
	if at < 0 {
		return -1, false
	}
	before, payload := line[min(at, bulletEnd(line)):at], strings.TrimLeft(line[at+len(tag):], " \t:：*`")
	hasJSON := strings.HasPrefix(payload, "{") || strings.HasPrefix(payload, "[") || strings.HasPrefix(payload, "｛")
	switch {
	case before == "" && (hasJSON || payload == ""):
		return at, false
	case hasJSON && (strings.Trim(before, "`'\"“‘") == "" || strings.HasPrefix(before, "$(")):
		return at, true
	}
	return -1, false
}

// readTagLines takes the contract from a tag line, and that line out of the prose.
// A fenced one is an example, unless the file has no other contract.
func (r *reading) readTagLines() {
	tagged := slices.DeleteFunc(slices.Clone(r.lines), func(l line) bool { at, _ := findTag(l.text); return at < 0 })
	if r.task.stated || slices.ContainsFunc(tagged, func(l line) bool { return !l.fenced }) {
		tagged = slices.DeleteFunc(tagged, func(l line) bool { return l.fenced })
	}
	for _, l := range tagged {
		switch at, wrapped := findTag(l.text); {
		case wrapped:
			r.report(l, bulletEnd(l.text), "this contract is wrapped in quotes, backticks or $( ); write the line bare, or put an example in a code fence")
		case r.task.stated:
			r.report(l, at, "this is a second contract, and a file has one; remove one of them")
		default:
			r.readPayload(l, at)
		}
		r.task.stated = true
	}
}

func (r *reading) readPayload(l line, at int) {
	doc, end, problems := schema.JSONAt(r.file, r.src, l.offset+at+len(tag))
	r.task.source, r.problems = doc, append(r.problems, problems...)
	if problems != nil {
		return
	}
	for _, needed := range [][2]string{{"version", `1`}, {"unit", `"set_exact"`}} {
		if doc.Root.Kind == yaml.MappingNode && !doc.Has(needed[0]) {
			r.report(l, at, fmt.Sprintf("a %s line must state its %s; add %q: %s", tag, needed[0], needed[0], needed[1]))
		}
	}
	if rest, _, _ := strings.Cut(r.src[end:], "\n"); strings.TrimSpace(rest) != "" {
		r.report(l, at, "there is more text after this contract's JSON; check its brackets, or move the text to a line of its own")
	}
	r.lines = slices.DeleteFunc(r.lines, func(other line) bool { return other.offset >= l.offset && other.offset < end })
}
