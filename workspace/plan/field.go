package plan

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"centaur/workspace/markdown"
	"centaur/workspace/text"
)

// A Field is a `key: value` line beneath an item.
type Field struct {
	Key   string `json:"key"`   // canonical: lower case, "files" for allowed_delta, "check" for checks
	Value string `json:"value"` // as typed, trimmed
	Line  int    `json:"-"`     // Line and Col are where the key stands
	Col   int    `json:"-"`

	lines  span
	indent int // of the key's line
}

// whyKey marks the engine's reason for blocking an item.
const whyKey = "why_blocked"

// ImportedKey names where on a forge an item's text is from, and how much of that it holds.
const ImportedKey = "imported"

// limitKeys are the keys whose loss would loosen a rule or change the order of work.
var limitKeys = []string{"files", "check", "after", "forbidden_delta", "allowed_delta", "checks", "max_changed_lines", "rewrites_tests", "precedence", approvalKey}

var otherKeys = []string{"id", "owner", "unit", "baseline", "version", "chain", "role", "agent", "issue", "swarm", "rounds", "score", "dangerous", "merges", ImportedKey, whyKey}

// ordinaryWords are one typo away from a key, yet start ordinary notes.
var ordinaryWords = []string{"fixes", "fills", "tiles", "miles", "filed", "alter", "rule", "roles", "scope", "store", "core", "issues", "units", "agents", "bounds", "sounds", "owners", "versions", "merge", "merged", "merger", "importer"}

// Field returns the value of one of the item's fields, or of its nearest parent's. The item may be nil.
func (item *Item) Field(key string) string {
	for ; item != nil; item = item.Parent {
		if i := slices.IndexFunc(item.Fields, func(f Field) bool { return f.Key == key }); i >= 0 {
			return item.Fields[i].Text()
		}
	}
	return ""
}

// ImportedFrom returns the URL from which the item, or a parent, was imported, or "". The item may be nil.
func (item *Item) ImportedFrom() string {
	link, _, _ := strings.Cut(item.Field(ImportedKey), " ")
	return link
}

// Text returns the value without its enclosing backticks.
func (f Field) Text() string {
	inner := strings.TrimLeft(f.Value, "`")
	ticks := f.Value[:len(f.Value)-len(inner)]
	inner, closed := strings.CutSuffix(strings.TrimRight(inner, ".。"), ticks)
	if ticks == "" || !closed || strings.Contains(inner, ticks) {
		return f.Value
	}
	return strings.TrimSpace(inner)
}

// List returns the parts of the value between commas, without backticks, quotes or enclosing brackets.
func (f Field) List() []string {
	value := f.Value
	if strings.HasPrefix(value, "[") && strings.IndexByte(value, ']') == len(value)-1 {
		value = value[1 : len(value)-1]
	}
	var parts []string
	start, braces, quoted := 0, 0, false
	cut := func(end, next int) {
		if part := strings.Trim(strings.TrimRight(strings.TrimSpace(value[start:end]), "。"), "`\"'“”‘’"); part != "" {
			parts = append(parts, part)
		}
		start = next
	}
	for i, r := range value {
		switch {
		case r == '`':
			if quoted = !quoted; !quoted && strings.HasPrefix(trimLeft(value[i+1:]), "`") {
				cut(i+1, i+1)
			}
		case r == '{':
			braces++
		case r == '}':
			braces = max(0, braces-1)
		case !quoted && braces == 0 && strings.ContainsRune(",，、;；", r):
			cut(i, i+utf8.RuneLen(r))
		}
	}
	cut(len(value), 0)
	return parts
}

// Code returns s as a code span: the value of a field whose Text is s.
func Code(s string) string {
	ticks := markdown.Backticks(s, 1)
	if len(ticks) > 1 {
		return ticks + " " + s + " " + ticks
	}
	return ticks + s + ticks
}

// cutKey splits "key: value". The key may be emphasised, in any case, with blanks or hyphens for underscores.
func cutKey(s string) (key, value string, ok bool) {
	i := strings.IndexAny(s[:min(len(s), 40)], ":：")
	if i < 0 {
		return "", "", false
	}
	_, size := utf8.DecodeRuneInString(s[i:])
	key, value = strings.TrimLeft(s[:i], "*_`"), s[i+size:]
	if emphasis := s[:i-len(key)]; !strings.HasSuffix(strings.TrimSpace(key), emphasis) {
		value = strings.TrimPrefix(value, emphasis)
	}
	words := strings.FieldsFunc(strings.ToLower(key), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("*_`-", r) })
	return canonical(strings.Join(words, "_")), withoutComment(trimLeft(value)), true
}

func canonical(key string) string {
	switch key {
	case "allowed_delta", "file", "file(s)":
		return "files"
	case "checks":
		return "check"
	}
	return key
}

// fieldOrNote reads the field or the line of text that lines start with, and returns how many lines it took.
func (r *reader) fieldOrNote(lines []line) int {
	l, item := lines[0], r.owner()
	if l.kind == hidden {
		return 1
	}
	key, value, keyed := cutKey(l.body)
	if key == questionKey && l.kind == prose && l.bullet != "" {
		if size := r.question(lines); size > 0 {
			return size
		}
	}
	isLimit := slices.Contains(limitKeys, key)
	switch {
	case l.kind != prose, strings.HasPrefix(l.body, ">"):
	case strings.HasPrefix(l.body, "\x1b") && newLine(text.Plain(l.text)).bullet != "":
		r.errorf(l.number, 1, "syntax", "this line starts with a terminal's colour code, so it is no item or field; remove the code")
	case strings.HasPrefix(l.text, "<<<<<<< "):
		r.errorf(l.number, 1, "syntax", "the plan holds a merge conflict; resolve it")
	case item == nil && isLimit && l.bullet != "":
		f := Field{Key: key, Value: value, Line: l.number, Col: l.col(l.bodyAt())}
		if r.section.strays = append(r.section.strays, f); key == "after" {
			return 1
		}
	case item == nil:
	case key == ImportedKey && !strings.Contains(value, "://"), key == "merges" && len(strings.Fields(value)) > 1: // both also start ordinary notes
	case isLimit || slices.Contains(otherKeys, key):
		return r.field(item, key, value, lines)
	case keyed:
		r.checkKey(l, key)
	default:
		if word, rest, _ := strings.Cut(l.body, " "); slices.Contains(limitKeys, word) && (strings.HasPrefix(rest, "= ") || Field{Value: rest}.Text() != rest) &&
			newPhrase(l.body).checks(plain) == nil { // which has an error of its own
			r.errorf(l.number, l.col(l.bodyAt()), "field", "a field needs a colon; write \"%s: …\"", word)
		}
	}
	r.note(l)
	return 1
}

// field reads a field with the lines that go on with it: wrapped text or, in place of a value, a list or a code block.
func (r *reader) field(item *Item, key, value string, lines []line) int {
	l, n := lines[0], 1
	if key == "check" && among(value, "| |- |+") { // YAML's mark of a block
		value = ""
	}
	var values, wraps []string // wraps go on with the last value
	refused := false           // a line that cannot go on with it
	unwrap := func() {
		if wraps != nil {
			values[len(values)-1], wraps = values[len(values)-1]+" "+strings.Join(wraps, " "), nil
		}
	}
	if value != "" {
		values = []string{value}
	} else if size := scriptSize(lines); key == "check" && size > 1 {
		values, n = []string{Code(joinText(lines[1 : 1+size]))}, 1+size
	}
	for ; n < len(lines); n++ {
		if gap := slices.IndexFunc(lines[n:], func(l line) bool { return !l.blank() }); values == nil && gap > 0 && lines[n+gap].kind == fence {
			n += gap
		}
		next := lines[n]
		if next.kind == fence && values == nil {
			if size := slices.IndexFunc(lines[n+1:], func(l line) bool { return l.kind != code }); size > 0 && lines[n+1+size].kind == fence {
				values, n = []string{Code(joinText(lines[n+1 : n+1+size]))}, n+size+2
			}
			break
		}
		listed := next.bullet != "" && value == "" && (next.indent > l.indent || l.bullet == "" && next.indent == l.indent)
		wrapped := next.bullet == "" && next.indent > l.indent
		inner, _, _ := cutKey(next.body)
		if next.kind != prose || next.blank() || next.boxed() || !listed && !wrapped || slices.Contains(limitKeys, inner) {
			break
		}
		switch {
		case listed || values == nil:
			unwrap()
			values = append(values, withoutComment(next.body))
		case key != "check" || wrapsCommand(values[len(values)-1], lines[n-1].body, next.body):
			wraps = append(wraps, next.body)
		case !refused:
			r.errorf(next.number, next.col(next.bodyAt()), "field", "this line would be joined to the command above; give it a \"- check:\" of its own, or put both in a code fence")
			refused = true
		}
	}
	unwrap()
	whole := span{l.start, lines[n-1].end}
	switch {
	case key == whyKey:
		if item.whys = append(item.whys, whole); item.Mark == Blocked {
			item.Why = strings.Join(values, " ")
		}
		return n
	case key == approvalKey:
		item.approvalLines = append(item.approvalLines, whole)
		item.approval |= approvalOf(strings.Join(values, " "))
		return n
	case values == nil:
		r.errorf(l.number, l.col(l.bodyAt()), "field", "%q has no value; give it one, or delete the line", key)
	case key != "check":
		values = []string{strings.Join(values, ", ")}
	}
	if item.fieldBytes += whole.end - whole.start; item.fieldBytes > maxFields {
		r.errorf(l.number, l.col(l.bodyAt()), "limit", "the fields of this item are larger than %d KiB; name folders or globs", maxFields>>10)
		return n
	}
	for _, value := range values {
		item.Fields = append(item.Fields, Field{Key: key, Value: value, Line: l.number, Col: l.col(l.bodyAt()), lines: whole, indent: l.indent})
	}
	return n
}

// scriptSize returns the number of lines of plain shell that are indented beneath the key that lines start with.
func scriptSize(lines []line) int {
	size := 0
	for _, l := range lines[1:] {
		key, _, _ := cutKey(l.body)
		if l.kind != prose || l.indent <= lines[0].indent || l.bullet != "" || l.blank() || l.boxed() || strings.ContainsAny(l.body[:1], "`{>") || slices.Contains(limitKeys, key) {
			break
		}
		size++
	}
	return size
}

// wrapsCommand reports whether a line surely goes on with a check's value, and is no second command that would become its arguments.
func wrapsCommand(value, above, next string) bool {
	return strings.IndexAny(value, "`{") == 0 || strings.TrimRight(above, "&|;") != above || strings.ContainsAny(next[:1], "-&|") || strings.HasPrefix(next, "./...")
}

// checkKey reports a note that was probably meant as a field, since ignoring it would loosen a rule.
func (r *reader) checkKey(l line, key string) {
	report, meant := r.errorf, typoOf(key, limitKeys)
	switch key {
	case "forbidden", "forbid", "forbidden_files":
		meant = "forbidden_delta"
	case "allowed", "allowed_files":
		meant = "files"
	case "depends", "depends_on":
		report, meant = r.warnf, "after"
	case "before", "timeout", "junit":
		if _, value, _ := cutKey(l.body); len(strings.Fields(value)) == 1 && len(values(r.owner(), "check")) > 0 {
			r.errorf(l.number, l.col(l.bodyAt()), "field", "%q is an option of a check; write \"check: {run: COMMAND, %s: %s}\"", key, key, value)
		}
	}
	if meant == "" && len(key) > 3 {
		report, meant = r.warnf, typoOf(key, otherKeys)
	}
	if meant != "" && !slices.Contains(ordinaryWords, key) {
		report(l.number, l.col(l.bodyAt()), "field", "unknown field %q; did you mean %q?", key, meant)
	}
}

// typoOf returns the key of which word is a typo, or "". It is stricter than
// diagnostic.Nearest, because any word may start a note.
func typoOf(word string, keys []string) string {
	for _, key := range keys {
		if len(word) > len(key)+2 || len(key) > len(word)+2 {
			continue
		}
		distance := levenshtein.ComputeDistance(word, key)
		swapped := slices.Equal(slices.Sorted(slices.Values([]byte(word))), slices.Sorted(slices.Values([]byte(key))))
		if distance == 1 || distance == 2 && swapped || distance <= 3 && len(key) > 12 {
			return key
		}
	}
	return ""
}

// values returns what an item's own fields say for a key: the parts of a list, or each field's text.
func values(item *Item, key string) []string { return valuesOf(item.Fields, key) }

func valuesOf(fields []Field, key string) []string {
	var all []string
	for _, f := range fields {
		switch {
		case f.Key != key:
		case slices.Contains([]string{"files", "after", "forbidden_delta", "rewrites_tests", "precedence"}, key):
			all = append(all, f.List()...)
		default:
			all = append(all, f.Text())
		}
	}
	return all
}
