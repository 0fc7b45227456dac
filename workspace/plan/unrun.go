package plan

import (
	"fmt"
	"slices"
	"strings"

	"centaur/workspace/diagnostic"
	"centaur/workspace/shell"
	"centaur/workspace/text"
)

// UnrunRule is the lint rule for what looks like a check, and stands where none is read.
const UnrunRule = "unrun-check"

// notACheck ends a line that only looks like a check. It serves in a title, which cannot be quoted.
const notACheck = "<!-- not a check -->"

// A Lookalike is a command that a text presents as a check.
type Lookalike struct {
	Line, Col int
	Command   string
}

// Among reports whether the command is one of these checks, or a line of one, so that it does run.
func (l Lookalike) Among(checks []string) bool {
	return slices.ContainsFunc(checks, func(check string) bool {
		return slices.ContainsFunc(strings.Split(check, "\n"), func(line string) bool {
			return strings.TrimSpace(line) == l.Command || strings.HasPrefix(line, "{run: "+l.Command+",")
		})
	})
}

// Lookalikes returns what looks like a check in the Markdown of a task, whose first heading is its title.
func Lookalikes(src string) []Lookalike {
	lines := (&Plan{src: src}).lines()
	if i := slices.IndexFunc(lines, func(l line) bool { return !l.blank() }); i >= 0 && lines[i].kind == heading && lines[i].level == 1 {
		lines[i].kind = prose
		return append(inTitle(lines[i], lines[i].body), scan(lines[i+1:], plain)...)
	}
	return scan(lines, plain)
}

// A lead is a line that says what the lines beneath it are.
type lead struct {
	line
	setting setting
}

// covers reports whether a later line still stands beneath a lead.
func (d lead) covers(l line, follows bool) bool {
	switch {
	case d.kind == heading:
		return l.kind != heading || l.level > d.level
	case l.kind == heading:
		return false
	case d.kind == checkField:
		return l.indent > d.indent || follows && (l.kind != prose || Field{Value: l.body}.Text() != l.body)
	}
	return l.indent > d.indent || follows && l.bullet == "" || d.bullet == "" && l.indent == d.indent && (l.bullet != "" || l.kind != prose)
}

// scan returns the lookalikes in some lines, given what they stand beneath.
func scan(lines []line, outermost setting) (found []Lookalike) {
	var leads []lead
	var previous line
	for i := 0; i < len(lines); i++ {
		l := lines[i]
		if l.blank() && l.kind != heading || l.kind == hidden || strings.HasPrefix(l.body, ">") {
			continue
		}
		for len(leads) > 0 && !leads[len(leads)-1].covers(l, leads[len(leads)-1].number == previous.number) {
			leads = leads[:len(leads)-1]
		}
		in := outermost
		if len(leads) > 0 {
			in = leads[len(leads)-1].setting
		}
		if l.kind == fence || l.kind == code {
			size := blockSize(lines[i:])
			found = append(found, inBlock(lines[i:i+size], in)...)
			i, previous = i+size-1, l
			continue
		}
		body := l.body
		if l.boxed() {
			_, body, _ = cutBox(body)
		}
		p := newPhrase(withoutComment(body))
		if l.kind == prose && !strings.HasSuffix(body, notACheck) {
			found = append(found, l.lookalikes(p.checks(in))...)
		}
		if said, leading := p.lead(l, in); leading {
			leads = append(leads, lead{l, said})
		}
		previous = l
	}
	return found
}

// lead reports whether a line says what the lines beneath it are, and what it says.
func (p phrase) lead(l line, in setting) (said setting, leading bool) {
	if len(p.tokens) == 0 {
		return in, false
	}
	last := len(p.tokens) - 1
	clause := 0
	for i, t := range p.tokens[:last] {
		if p.separates(t) {
			clause = i + 1
		}
	}
	announces := l.kind == heading || p.tokens[last].is(":")
	startsAsCheck := len(p.tokens) <= 6 && p.tokens[0].namesCheck()
	switch {
	case p.isLabel(), announces && (in == checking || startsAsCheck || p.from(clause).isLabel()):
		return checking, true
	case announces && slices.ContainsFunc(p.tokens, func(t token) bool { return t.kind == wordToken && among(t.text, "pass passes succeed verify") }):
		return checking, true
	}
	return other, announces
}

// blockSize returns the number of lines in the code block that lines start with.
func blockSize(lines []line) int {
	n := 1
	for n < len(lines) && lines[n].kind == code {
		n++
	}
	if lines[0].kind == fence && n < len(lines) && lines[n].kind == fence {
		n++
	}
	return n
}

// inBlock returns the lookalikes in a code block.
func inBlock(block []line, in setting) (found []Lookalike) {
	language := ""
	if block[0].kind == fence {
		language = strings.ToLower(strings.Trim(block[0].body, "`~ "))
	}
	isShell := among(language, "sh bash shell zsh console shell-session")
	least := shell.Judging
	switch {
	case in == other, !isShell && language != "" && language != "text":
		return nil
	case in == checking && isShell:
		least = shell.Possible
	case in == checking:
		least = shell.Likely
	}
	hasPrompts := slices.ContainsFunc(block, func(l line) bool { return strings.HasPrefix(l.body, "$ ") })
	for _, l := range block {
		command, prompted := strings.CutPrefix(l.body, "$ ")
		if !isFence(command) && prompted == hasPrompts && shell.Recognize(command) >= least {
			found = append(found, l.lookalikes([]string{command})...)
		}
	}
	return found
}

// inTitle returns the lookalikes in a title. One such as "Make `go test` pass" says what to do, so a check there needs a key or a clause of its own.
func inTitle(l line, title string) []Lookalike {
	if !strings.ContainsAny(title, "`:：") || strings.HasSuffix(l.body, notACheck) {
		return nil
	}
	p := newPhrase(title)
	commands := p.laterChecks()
	if colon := slices.IndexFunc(p.tokens, func(t token) bool { return t.is(":") }); commands == nil && colon > 0 && (phrase{p.src, p.tokens[:colon]}).isLabel() {
		commands = p.presented(other, true)
	}
	if n := len(p.tokens); commands == nil && n > 2 && p.tokens[n-1].kind == codeToken && p.tokens[n-2].is("-–—→>|") && shell.Recognize(p.tokens[n-1].text) == shell.Judging {
		commands = []string{p.tokens[n-1].text}
	}
	return l.lookalikes(commands)
}

func (l line) lookalikes(commands []string) (found []Lookalike) {
	for _, command := range commands {
		found = append(found, Lookalike{l.number, l.col(l.bodyAt()), command})
	}
	return found
}

// reportUnrun reports what looks like a check, and would not run, wherever there is work left to do.
func (p *Plan) reportUnrun() {
	active := map[*section]bool{}
	for _, item := range p.Items {
		if slices.ContainsFunc(item.Leaves(), unfinished) {
			active[item.section] = true
			p.reportUnrunIn(item)
		}
	}
	for _, s := range p.sections {
		var found []Lookalike
		switch {
		case len(active) > 0 && s.first == nil && NamesCheck(s.title) && !s.beneathFinished():
			found = scan(s.notes, checking)
		case active[s], len(active) > 0 && s.first == nil && slices.ContainsFunc(s.strays, func(f Field) bool { return f.Key == "check" }):
			found = scan(s.notes, other)
		}
		for _, l := range found {
			isStray := s.first != nil && slices.ContainsFunc(s.strays, func(f Field) bool { return f.Line == l.Line })
			if !isStray && !slices.ContainsFunc(p.Items, func(item *Item) bool { return l.Among(values(item, "check")) }) {
				p.errorf(l.Line, l.Col, UnrunRule, "this looks like a check, but belongs to no item; write %s beneath one, add it to the checks in project.json, or start a note with >", l.field())
			}
		}
	}
}

// beneathFinished reports whether a section is part of one whose items are all finished.
func (s *section) beneathFinished() bool {
	return s.outer != nil && s.outer.first != nil && !slices.ContainsFunc(s.outer.first.Leaves(), unfinished)
}

func (p *Plan) reportUnrunIn(item *Item) {
	var checks []string
	for level := item; level != nil; level = level.Parent {
		checks = append(checks, values(level, "check")...)
	}
	report := func(found []Lookalike, advice string) {
		reported := 0
		for _, l := range found {
			if !l.Among(checks) && l.Line != reported {
				p.errorf(l.Line, l.Col, UnrunRule, "this looks like a check, but would not run; write %s on a line of its own%s", l.field(), advice)
				reported = l.Line
			}
		}
	}
	report(inTitle(item.head, item.Title), ", or end the title with "+notACheck)
	if !strings.HasSuffix(item.head.body, notACheck) {
		p.reportSharedLine(item.Line, item.head.col(item.title.start), item.Title)
	}
	lines := slices.Clone(item.notes)
	for _, f := range item.Fields {
		if f.Key == "check" { // What follows it, or stands beneath it, is meant as more of it.
			lines = append(lines, line{kind: checkField, number: f.Line, indent: f.indent, body: "check:"})
		} else if found := inValue(f); found != nil {
			report(found, "")
			continue
		}
		if f.Key != "baseline" && f.Key != "score" {
			p.reportSharedLine(f.Line, f.Col, f.Value)
		}
	}
	if len(item.notes) > 0 {
		slices.SortStableFunc(lines, func(a, b line) int { return a.number - b.number })
		report(scan(lines, plain), ", or start a note with >")
	}
}

// inValue returns the lookalikes that share a line with another field.
func inValue(f Field) (found []Lookalike) {
	if !strings.ContainsAny(f.Value, " :：") || f.Key == "score" {
		return nil
	}
	p := newPhrase(f.Value)
	commands := p.laterChecks()
	for _, t := range p.tokens {
		if commands == nil && f.Key != "baseline" && t.kind == codeToken && strings.Contains(t.text, " ") && shell.Recognize(t.text) >= shell.Known && !strings.HasPrefix(t.text, "./") {
			commands = []string{t.text}
		}
	}
	for _, command := range commands {
		found = append(found, Lookalike{f.Line, f.Col, command})
	}
	return found
}

// reportSharedLine reports a limit that follows something else on its line, where it would bind nothing.
func (p *Plan) reportSharedLine(line, col int, s string) {
	if !strings.ContainsAny(s, ":：") || strings.HasPrefix(s, "{") {
		return
	}
	phrase, quoted := newPhrase(s), false
	for i, t := range phrase.tokens {
		if t.is(`"'`) {
			quoted = !quoted
		}
		if i == 0 || quoted || t.kind != wordToken || !phrase.separates(phrase.tokens[i-1]) && phrase.tokens[i-1].kind != codeToken {
			continue
		}
		key, _, _ := cutKey(phrase.src[t.at:])
		isReported := slices.ContainsFunc(p.Problems, func(problem diagnostic.Problem) bool { return problem.Line == line })
		if slices.Contains(limitKeys, key) && !isReported {
			p.errorf(line, col, "field", "%q is not read in the middle of a line; write \"- %s: …\" on a line of its own", key, key)
		}
	}
}

// field returns the field that would make the command a check.
func (l Lookalike) field() string {
	return fmt.Sprintf(`"- check: %s"`, Code(text.Line(l.Command, 80)))
}

// inertTitle returns a title that stays text, whatever it says.
func inertTitle(title string) string {
	title = text.OneLine(title)
	if strings.ContainsAny(title, "`:：") && slices.ContainsFunc(Parse("- [ ] "+title).Problems, func(p diagnostic.Problem) bool { return p.Rule == UnrunRule || p.Rule == "field" }) {
		return title + " " + notACheck
	}
	return title
}
