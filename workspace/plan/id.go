package plan

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ValidID reports whether an id is safe as a file name and in a git ref: up to 64 letters, digits,
// dots, hyphens and underscores, the first a letter or digit.
func ValidID(id string) bool {
	first, _ := utf8.DecodeRuneInString(id)
	return isAlphanumeric(first) && utf8.RuneCountInString(id) <= 64 && len(id) <= 200 && strings.TrimLeftFunc(id, isIDRune) == "" &&
		!strings.Contains(id, "..") && !strings.HasSuffix(id, ".") && !strings.HasSuffix(id, ".lock")
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isIDRune(r rune) bool { return isAlphanumeric(r) || r == '.' || r == '-' || r == '_' }

// looksLikeID tells T1, US-001, 1.2, 2a and bd-a3f from the words that start titles, such as Fix, i18n, utf8 or v2.go.
func looksLikeID(word string) bool {
	digit := strings.IndexFunc(word, unicode.IsDigit)
	if digit < 0 || !ValidID(word) {
		return false
	}
	first, _ := utf8.DecodeRuneInString(word)
	suffix := len(word) - len(strings.TrimRightFunc(word, unicode.IsLetter))
	switch {
	case strings.ContainsAny(word[:digit], "-_"):
		return true
	case unicode.IsLower(first):
		return digit == 1 && suffix == 0
	}
	return suffix <= 1 && word != "E2E" && word != "P2P" && word != "2D" && word != "3D"
}

// cutLabel splits off the word that starts a title, if a colon follows it or it has the engine's own form, T and a number.
func cutLabel(title string) (label, rest string) {
	opened := strings.TrimLeft(title, "*`[")
	rest = strings.TrimLeftFunc(opened, isIDRune)
	label = strings.TrimSuffix(opened[:len(opened)-len(rest)], ".")
	closers := strings.ReplaceAll(title[:len(title)-len(opened)], "[", "]")
	rest, closed := strings.CutPrefix(rest, closers)
	_, engines := number(label)
	switch after := trimLeft(rest); {
	case strings.HasPrefix(after, "："):
		rest = after[len("："):]
	case strings.HasPrefix(after, ":") && strings.IndexAny(after[1:], "0123456789/:") != 0:
		rest = after[1:]
	case engines && (after != rest || rest == ""):
		rest = strings.TrimLeft(after, "-–—")
	default:
		return "", title
	}
	if !closed {
		rest = strings.Replace(rest, closers, "", 1)
	}
	return label, trimLeft(rest)
}

// number returns n for an id of the form T<n>.
func number(id string) (int, bool) {
	digits, ok := strings.CutPrefix(id, "T")
	n, err := strconv.ParseUint(digits, 10, 30)
	return int(n), ok && err == nil
}

// identify finds each item's id: its `id` field, or the label of its title if that looks like
// an id or some `after` names it.
func (p *Plan) identify() {
	named := map[string]bool{}
	for _, item := range p.Items {
		for _, name := range afterNames(values(item, "after")) {
			named[strings.ToLower(name)] = true
		}
	}
	for _, item := range p.Items {
		label, rest := cutLabel(item.Title)
		if i := slices.IndexFunc(item.Fields, func(f Field) bool { return f.Key == "id" }); i >= 0 {
			if f := item.Fields[i]; ValidID(f.Text()) {
				item.ID = f.Text()
			} else {
				p.errorf(f.Line, f.Col, "id", "%q cannot be an id; use up to 64 letters, digits, dots, hyphens and underscores", f.Text())
			}
			item.Fields = slices.DeleteFunc(item.Fields, func(f Field) bool { return f.Key == "id" })
		} else if looksLikeID(label) || named[strings.ToLower(label)] && ValidID(label) {
			item.ID = label
		}
		if item.ID == "" {
			continue
		}
		if item.ID == label {
			item.Title, item.labelled = rest, true
		}
		if first := p.Item(item.ID); first != nil {
			p.errorf(item.Line, item.head.col(item.title.start), "duplicate-id", "the id %s is already used on line %d; change or remove one", item.ID, first.Line)
			continue
		}
		p.byName[strings.ToLower(item.ID)] = item
	}
}

// AssignIDs gives every open item without an id the next T<n>, from next on, that the plan does not hold.
// It returns the new text and the number to start from the next time.
func (p *Plan) AssignIDs(next int) (src string, after int) {
	var edits []splice
	next = max(next, 1)
	for _, item := range p.Items {
		if item.ID != "" || item.Mark != Open {
			continue
		}
		for p.Item("T"+strconv.Itoa(next)) != nil {
			next++
		}
		label := "T" + strconv.Itoa(next) + ": "
		if item.title.start == item.box.end {
			label = " " + label
		}
		edits = append(edits, splice{span{item.title.start, item.title.start}, label})
		next++
	}
	return p.spliced(edits), next
}
