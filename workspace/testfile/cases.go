package testfile

import (
	"go/build/constraint"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A File is what a source file holds of tests. It is read by lines and indentation, not parsed.
type File struct {
	Cases   []Case
	Markers []string // what may keep all of its cases from running
	Focus   []string // what keeps all but some cases from running
	Rest    []string // the lines outside any case, without comments and blank lines, and with their indentation
}

// A Case is one test, or a group of them.
type Case struct {
	Name    string
	Group   bool     // it holds other cases, whose lines are not in its Body
	Body    []string // its lines but the one that names it, without comments and blank lines
	Markers []string // what may keep it from running, or from counting: its own, and those of its groups
}

// HasSyntax reports whether Read knows how tests are written in a file's language.
func HasSyntax(name string) bool {
	_, extension := split(name)
	return syntaxes()[extension] != nil
}

// Read finds the tests in the source of a file.
func Read(name, source string) File {
	source = strings.ReplaceAll(strings.TrimPrefix(source, "\ufeff"), "\r\n", "\n")
	_, extension := split(name)
	s := syntaxes()[extension]
	if s == nil {
		return File{Rest: nonBlank(strings.Split(source, "\n"))}
	}
	r := reader{syntax: s}
	r.lines, r.code = s.strip(source)
	r.owner = make([]int, len(r.lines))
	f := File{Cases: r.cases(), Focus: find(s.focus, strings.Join(r.code, "\n"))}
	f.Rest = nonBlank(r.ownedBy(0, r.lines, 0, len(r.lines)))
	f.Markers = find(s.skipAll, strings.Join(r.ownedBy(0, r.code, 0, len(r.code)), "\n"))
	if s.found != nil && !s.found.MatchString(name) {
		f.Markers = append(f.Markers, "a file name that runners do not look for")
	}
	if dir := path.Dir(name); dir != "." && strings.Contains("/"+dir, "/.") {
		f.Markers = append(f.Markers, "a hidden folder")
	}
	if extension == ".go" {
		f.Markers = append(f.Markers, goMarkers(name, source)...)
		if main := goMain().FindStringSubmatch(source); main != nil && !usesRunner(strings.Join(r.code, "\n"), main[1]) {
			f.Focus = append(f.Focus, "a TestMain that runs no test")
		}
	}
	return f
}

// strip returns the lines of source without comments, and the same lines without the text of strings too.
func (s *syntax) strip(source string) (lines, code []string) {
	var withStrings, without strings.Builder
	last := 0
	for _, at := range s.comment.FindAllStringIndex(source, -1) {
		match := source[at[0]:at[1]]
		breaks := strings.Repeat("\n", strings.Count(match, "\n"))
		withStrings.WriteString(source[last:at[0]])
		without.WriteString(source[last:at[0]])
		if strings.ContainsAny(match[:1], "\"'`") {
			withStrings.WriteString(match)
			without.WriteString(match[:1] + match[:1] + breaks)
		} else {
			withStrings.WriteString(breaks)
			without.WriteString(breaks)
		}
		last = at[1]
	}
	return strings.Split(withStrings.String()+source[last:], "\n"), strings.Split(without.String()+source[last:], "\n")
}

// A reader divides the lines of one file among its cases.
type reader struct {
	*syntax
	lines, code []string
	owner       []int // for each line, the number of the innermost case that holds it, from 1
}

// A span is the lines of a case, from its first annotation to its end.
type span struct {
	name               string
	start, header, end int
	parent             int // the number of the case that holds it, or 0
}

func (r *reader) cases() []Case {
	var spans []span
	for i := range r.lines {
		name, start := r.caseAt(i)
		if name == "" {
			continue
		}
		s := span{name: name, start: start, header: i, end: r.end(i), parent: r.owner[i]}
		spans = append(spans, s)
		for line := s.start; line < s.end; line++ {
			r.owner[line] = len(spans)
		}
	}
	cases, helpers := make([]Case, len(spans)), r.skippingHelpers()
	for i, s := range spans {
		c := Case{Name: s.name}
		c.Body = nonBlank(slices.Concat(r.lines[s.start:s.header], r.ownedBy(i+1, r.lines, s.header+1, s.end)))
		code := strings.Join(r.ownedBy(i+1, r.code, s.start, s.end), "\n")
		c.Markers = append(find(r.skip, code), find(helpers, code)...)
		if s.parent == 0 && r.needsClass && indent(r.code[s.header]) > 0 {
			c.Markers = append(c.Markers, "a class that runners do not look for")
		}
		if r.functions {
			c.Markers = append(c.Markers, r.misplaced(spans, i)...)
		}
		if s.end == s.header+1 { // it is all on the line that names it
			c.Body = append(c.Body, strings.Replace(r.lines[s.header], s.name, "", 1))
		}
		if returnsAtOnce().MatchString(strings.Join(r.code[s.header:s.end], "\n") + "\n") {
			c.Markers = append(c.Markers, "return")
		}
		if s.parent > 0 {
			cases[s.parent-1].Group = true
			c.Markers = append(c.Markers, cases[s.parent-1].Markers...)
		}
		cases[i] = c
	}
	return cases
}

// misplaced returns why a runner would not find the case of spans[i], in a language whose cases are functions.
func (r *reader) misplaced(spans []span, i int) []string {
	s := spans[i]
	if s.parent > 0 && !strings.HasPrefix(strings.TrimSpace(r.code[spans[s.parent-1].header]), "class ") {
		return []string{"its place inside another test"}
	}
	margin := indent(r.code[s.header])
	if (s.parent > 0 || margin == 0) && slices.ContainsFunc(spans[i+1:], func(later span) bool {
		return later.name == s.name && later.parent == s.parent && indent(r.code[later.header]) == margin
	}) {
		return []string{"a later test of the same name"}
	}
	return nil
}

// skippingHelpers returns what matches the names of the file's other functions that can skip a test, or nil.
func (r *reader) skippingHelpers() *regexp.Regexp {
	var names []string
	for i, line := range r.code {
		if r.owner[i] != 0 || r.skip == nil {
			continue
		}
		if name := Defines(line); name != "" && r.skip.MatchString(strings.Join(r.ownedBy(0, r.code, i, r.end(i)), "\n")) {
			names = append(names, `\b`+name+`\b`)
		}
	}
	if names == nil {
		return nil
	}
	return anyOf(names...)
}

// Defines returns the name of the function or type whose definition a line starts, or "".
func Defines(line string) string {
	if groups := definition().FindStringSubmatch(line); groups != nil {
		return groups[1]
	}
	return ""
}

// caseAt returns the name of the case that a line starts, if any, and the line of its first annotation.
func (r *reader) caseAt(i int) (name string, start int) {
	if !strings.ContainsAny(r.code[i], "( \t") { // blank, or inside a string
		return "", 0
	}
	if r.header != nil {
		line := r.lines[i]
		if strings.HasSuffix(line, "(") && i+1 < len(r.lines) { // a formatter has put the name below
			line += strings.TrimSpace(r.lines[i+1])
		}
		if groups := r.header.FindStringSubmatch(line); groups != nil && !goMain().MatchString(line) {
			return strings.Join(groups[1:], ""), r.annotations(i)
		}
	}
	if r.marked == nil {
		return "", 0
	}
	groups := function().FindStringSubmatch(annotation().ReplaceAllString(r.code[i], ""))
	if groups == nil {
		return "", 0
	}
	start = r.annotations(i)
	if !r.marked.MatchString(strings.Join(r.code[start:i+1], "\n")) {
		return "", 0
	}
	return groups[1], start
}

// annotations returns the first of the annotations above a line, or else the line itself.
func (r *reader) annotations(header int) int {
	margin, start := indent(r.code[header]), header
	for i := header - 1; i >= 0 && r.owner[i] == r.owner[header]; i-- {
		line := strings.TrimSpace(r.code[i])
		switch {
		case line == "" || indent(r.code[i]) > margin || line[0] == ')' || line[0] == ']': // an annotation of several lines, perhaps
		case indent(r.code[i]) == margin && annotation().MatchString(line) && !strings.HasPrefix(line, "@test ") && !strings.HasSuffix(line, "}"):
			start = i
		default:
			return start
		}
	}
	return start
}

// end returns the line after the last of the block that starts at header.
func (r *reader) end(header int) int {
	margin, end := indent(r.code[header]), header+1
	for i := header + 1; i < len(r.code); i++ {
		line := strings.TrimSpace(r.code[i])
		switch {
		case line == "":
			continue
		case indent(r.code[i]) > margin, strings.ContainsAny(line[:1], "{)],") && indent(r.code[i]) == margin:
		case indent(r.code[i]) == margin && (line[0] == '}' || line == "end"):
			return i + 1
		case strings.ContainsAny(line[:1], "})],+.") && margin == 0, r.code[i] != r.lines[i] && r.code[i-1] == "" && r.lines[i-1] != "": // what follows a long string
		default:
			return end
		}
		end = i + 1
	}
	return end
}

func (r *reader) ownedBy(owner int, lines []string, start, end int) (owned []string) {
	for i := start; i < end; i++ {
		if r.owner[i] == owner {
			owned = append(owned, lines[i])
		}
	}
	return owned
}

// goMarkers returns the reasons for which the go command may leave a file out.
func goMarkers(name, source string) (markers []string) {
	head, _, _ := strings.Cut(source, "\npackage ")
	for line := range strings.Lines(head) {
		expression, err := constraint.Parse(strings.TrimSpace(line))
		if err != nil {
			continue
		}
		for term := range strings.SplitSeq(expression.String(), " && ") {
			markers = append(markers, "//go:build "+term)
		}
		break
	}
	if groups := goPlatform().FindStringSubmatch(name); groups != nil {
		markers = append(markers, "//go:build "+groups[1])
	}
	for part := range strings.SplitSeq(path.Clean(name), "/") {
		if part == "testdata" || part == "vendor" || part[0] == '_' || part[0] == '.' {
			return append(markers, "a path that go ignores")
		}
	}
	return markers
}

// usesRunner reports whether Go code calls Run on the parameter of TestMain, or passes it on.
func usesRunner(code, parameter string) bool {
	return parameter != "" && regexp.MustCompile(`\b`+parameter+`\.Run\b|[( ]`+parameter+`[,)]`).MatchString(code)
}

func find(pattern *regexp.Regexp, code string) (found []string) {
	if pattern == nil {
		return nil
	}
	for _, match := range pattern.FindAllString(code, -1) {
		first, _, _ := strings.Cut(strings.TrimSpace(match), "\n")
		found = append(found, strings.Trim(first, "(),. "))
	}
	return found
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func nonBlank(lines []string) (kept []string) {
	for _, line := range lines {
		if line = strings.TrimRight(line, " \t"); line != "" {
			kept = append(kept, line)
		}
	}
	return kept
}
