package contract

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"centaur/workspace"
	"centaur/workspace/plan"
)

// An entry is a key of a contract with its value, which is text, a number or a list.
type entry struct {
	key    string
	text   string
	number int
	list   []string
}

// entries returns the keys that differ from their defaults, in the order in which they are written.
// The entry for the checks has no value, since each spelling writes them in its own way.
func (c Contract) entries() []entry {
	if c.Unit == SetExact {
		c.Unit = ""
	}
	return slices.DeleteFunc([]entry{
		{key: "id", text: c.ID}, {key: "unit", text: c.Unit}, {key: "baseline", text: c.Baseline},
		{key: "allowed_delta", list: c.Allowed}, {key: "forbidden_delta", list: c.Forbidden},
		{key: "precedence", list: c.Precedence}, {key: "checks", number: len(c.Checks)},
		{key: "rewrites_tests", list: c.RewritesTests}, {key: "max_changed_lines", number: c.MaxChangedLines}, {key: "merges", text: c.Merges},
		{key: "chain", text: c.Chain}, {key: "role", text: c.Role}, {key: "agent", text: c.Agent},
		{key: "owner", text: c.Owner}, {key: "issue", text: c.Issue},
		{key: "swarm", number: c.Swarm}, {key: "rounds", number: c.Rounds}, {key: "score", text: c.Score},
		{key: "dangerous", text: c.Dangerous},
	}, func(e entry) bool { return e.text == "" && e.number == 0 && len(e.list) == 0 })
}

// Markdown returns the task as a file: frontmatter and prose, with LF line ends.
func (t Task) Markdown() string {
	var front strings.Builder
	for _, e := range t.entries() {
		switch {
		case e.key == "checks":
			fmt.Fprintf(&front, "checks:\n  - %s\n", strings.Join(each(t.Checks, yamlCheck), "\n  - "))
		case e.list != nil:
			fmt.Fprintf(&front, "%s: [%s]\n", e.key, strings.Join(each(e.list, yamlText), ", "))
		case e.number != 0:
			fmt.Fprintf(&front, "%s: %d\n", e.key, e.number)
		default:
			fmt.Fprintf(&front, "%s: %s\n", e.key, yamlText(e.text))
		}
	}
	if front.Len() == 0 {
		front.WriteString("version: 1\n")
	}
	title := "# " + strings.Join(strings.Fields(t.Title), " ")
	return "---\n" + front.String() + "---\n" + inert(tidy(title+"\n\n"+tidy(t.Body))) + "\n"
}

// Fields returns the contract, but for its id, as the fields of a plan's item.
func (t Task) Fields() (fields []plan.Field) {
	add := func(key, value string) { fields = append(fields, plan.Field{Key: key, Value: value}) }
	for _, e := range t.entries() {
		switch {
		case e.key == "id":
		case e.key == "checks":
			for _, check := range t.Checks {
				add("check", fieldCheck(check))
			}
		case e.key == "allowed_delta":
			add("files", strings.Join(each(e.list, fieldText), ", "))
		case e.list != nil:
			add(e.key, strings.Join(each(e.list, fieldText), ", "))
		case e.number != 0:
			add(e.key, strconv.Itoa(e.number))
		default:
			add(e.key, fieldText(strings.ReplaceAll(tidy(e.text), "\n", " ")))
		}
	}
	return fields
}

func each[T any](values []T, write func(T) string) []string {
	written := make([]string, len(values))
	for i, value := range values {
		written[i] = write(value)
	}
	return written
}

// only reports whether s consists of letters, digits and the given punctuation.
func only(s, punctuation string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(punctuation, r)
	})
}

// yamlText quotes s unless it reads the same without, inside a [list] too.
func yamlText(s string) string {
	if s != "" && only(s, " ._/=+-*@$") && only(s[:1], "._/") && s == strings.TrimSpace(s) && !strings.EqualFold(s, "null") {
		return s
	}
	return strconv.Quote(s)
}

func yamlCheck(c workspace.Check) string {
	if c == (workspace.Check{Run: c.Run}) {
		return yamlText(c.Run)
	}
	return checkObject(c)
}

func checkObject(c workspace.Check) string {
	s := "{run: " + yamlText(c.Run)
	if c.Before != "" {
		s += ", before: " + yamlText(c.Before)
	}
	if c.Timeout != 0 {
		s += ", timeout: " + time.Duration(c.Timeout).String()
	}
	if c.JUnit != "" {
		s += ", junit: " + yamlText(c.JUnit)
	}
	return s + "}"
}

func fieldCheck(c workspace.Check) string {
	if c == (workspace.Check{Run: c.Run}) && !strings.ContainsAny(c.Run, "\r\n") && c.Run == strings.TrimSpace(c.Run) {
		return plan.Code(c.Run)
	}
	return plan.Code(checkObject(c))
}

func fieldText(s string) string {
	if only(s, "._/-") {
		return s
	}
	return plan.Code(s)
}
