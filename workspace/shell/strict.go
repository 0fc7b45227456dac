package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"centaur/workspace/text"
)

// maxScript keeps a rewritten command below the system's limit for one argument.
const maxScript = 120 << 10

// Argv returns the arguments that run a command so that it fails if any part of it does, unless
// the command itself looks at that part's exit code. A single simple command runs as it is.
//
// `set -e` would not do: it passes over `! a`, `a && b` and pipes, and it breaks `a; test $? = 1`
// and scripts that are sourced. So tests are inserted into the text, which keeps its line numbers.
func Argv(command string) []string {
	script, shell, ok := strict(command)
	if !ok {
		return []string{"sh", "-ec", command}
	}
	return []string{shell, "-c", script}
}

// strict returns the rewritten command, and the shell that can run it.
func strict(command string) (script, shell string, ok bool) {
	file, shell, err := parseAny(command)
	if err != nil {
		return "", "", false
	}
	r := rewriter{src: command, file: file, kills: kills(file)}
	r.list(file.Stmts, place{last: true})
	script = r.text()
	return script, shell, len(script) <= maxScript
}

// The functions that rewritten commands call. Each is one line.
const (
	// failFunc names a command that has just failed, and keeps its exit code.
	failFunc = `centaur_fail() { set -- "$?" "$1"; printf 'centaur: exit code %s from: %s\n' "$1" "$2" >&2; return "$1"; }; `
	// abortTrap lets a command substitution, whose exit code the shell drops, end the script. bash may
	// lose a trap while it expands words, so there the signal itself ends it.
	abortTrap = `[ -n "${BASH_VERSION-}" ] || trap 'exit 1' USR1; `
	// waitFunc is a wait that fails if any of the jobs did.
	waitFunc = `centaur_jobs=; centaur_wait() { [ $# != 0 ] || { set -- $centaur_jobs; centaur_jobs=; }; centaur_code=0; ` +
		`for centaur_job do wait "$centaur_job" || centaur_code=$?; done; return "$centaur_code"; }; `
)

// A rewriter collects the edits that make one script strict.
type rewriter struct {
	src       string
	file      *syntax.File
	kills     bool // the script ends its own background jobs, so their exit codes mean nothing
	edits     []edit
	prelude   []string
	tolerated int // how many conditionals have been seen, whose exit code must not count
}

// An edit replaces a range of the source, which is mostly empty.
type edit struct {
	start, end uint
	text       string
}

// A place says what becomes of a statement's exit code and output.
type place struct {
	last      bool // its exit code is that of the enclosing statement, which counts
	condition bool // the script looks at its exit code, so a failure is an answer
	captured  bool // the script reads its output
	searching bool // that output is judged, so a search may find nothing
	function  bool // it stands in a function, whose caller may expect a failure
}

func (r *rewriter) insert(at uint, format string, args ...any) {
	r.edits = append(r.edits, edit{at, at, fmt.Sprintf(format, args...)})
}

func (r *rewriter) need(definitions ...string) {
	for _, definition := range definitions {
		if !slices.Contains(r.prelude, definition) {
			r.prelude = append(r.prelude, definition)
		}
	}
}

// text returns the edited source. Edits at one offset keep their order.
func (r *rewriter) text() string {
	slices.SortStableFunc(r.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var b strings.Builder
	b.WriteString(strings.Join(r.prelude, ""))
	var done uint
	for _, e := range r.edits {
		b.WriteString(r.src[done:max(done, e.start)] + e.text)
		done = max(done, e.end)
	}
	return b.String() + r.src[done:]
}

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// source returns the start of a statement's text, on one line.
func source(src string, s *syntax.Stmt) string {
	return text.Line(src[s.Pos().Offset():max(s.Pos().Offset(), endOf(s))], 80)
}

// blame returns the call that reports a statement's failure.
func (r *rewriter) blame(s *syntax.Stmt) string {
	r.need(failFunc)
	// The text may land between backticks, or in a script with the placeholders of an outer one.
	return "centaur_fail " + quote(strings.NewReplacer("`", "", `\`, "", placeholder, "$").Replace(source(r.src, s)))
}

// list makes a list of statements stop at the first that fails.
func (r *rewriter) list(list []*syntax.Stmt, outer place) {
	for i, s := range list {
		at, more := outer, i+1 < len(list)
		at.last = outer.last && !more
		if more && readsStatus(list[i+1]) && (outer.captured || !prints(list[i+1])) {
			at.condition = true
		}
		if s.Background {
			r.background(s, at)
			continue
		}
		before, counted := r.tolerated, at
		counted.last = true
		r.statement(s, counted)
		if at.last || at.condition || !r.counts(s, r.tolerated > before) {
			continue
		}
		stop := "exit"
		if at.function {
			stop = "return"
		}
		r.insert(endOf(s), " || %s || %s", r.blame(s), stop)
	}
}

// counts reports whether a statement's exit code tells of a failure.
func (r *rewriter) counts(s *syntax.Stmt, hasConditional bool) bool {
	switch c := s.Cmd.(type) {
	case *syntax.FuncDecl:
		return false
	case *syntax.BinaryCmd:
		return c.Op != syntax.AndStmt || !isConditional(c)
	case *syntax.ArithmCmd:
		_, isStep := c.X.(*syntax.UnaryArithm)
		return !isStep
	case *syntax.Block, *syntax.IfClause, *syntax.ForClause, *syntax.WhileClause, *syntax.CaseClause:
		return !hasConditional // which may have left its exit code; all else in it has been tested
	}
	return program(s) != "wait" || !r.kills
}

// body rewrites the statements within a compound one. All are tested, the last too, since a loop goes on past it.
func (r *rewriter) body(list []*syntax.Stmt, at place) {
	at.last = false
	r.list(list, at)
}

func (r *rewriter) statement(s *syntax.Stmt, at place) {
	at.condition = at.condition || s.Negated
	asked := at
	asked.condition = true
	switch c := s.Cmd.(type) {
	case *syntax.BinaryCmd:
		switch {
		case c.Op == syntax.Pipe || c.Op == syntax.PipeAll:
			r.pipeline(stages(s), at)
			return
		case c.Op == syntax.AndStmt && isConditional(c):
			r.tolerated++
			r.statement(c.X, asked)
		case c.Op == syntax.OrStmt && !fails(c.Y):
			r.statement(c.X, asked)
		default:
			r.statement(c.X, at)
		}
		if fails(c.Y) { // It must get as far as its own exit code.
			at = asked
		}
		r.statement(c.Y, at)
	case *syntax.Block:
		r.body(c.Stmts, at)
	case *syntax.Subshell:
		r.list(c.Stmts, at)
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			r.list(c.Cond, asked)
			r.body(c.Then, at)
		}
	case *syntax.WhileClause:
		r.list(c.Cond, asked)
		r.body(c.Do, at)
	case *syntax.ForClause:
		r.substitutions(c.Loop, at)
		r.body(c.Do, at)
	case *syntax.CaseClause:
		for _, item := range c.Items {
			r.body(item.Stmts, at)
		}
	case *syntax.FuncDecl:
		if list := grouped(c.Body); list != nil {
			r.list(list, place{last: true, function: true})
		}
	case *syntax.TimeClause:
		if c.Stmt != nil {
			r.statement(c.Stmt, at)
		}
	case *syntax.CallExpr, *syntax.DeclClause, *syntax.TestClause:
		r.simple(s, at)
	}
}

func (r *rewriter) simple(s *syntax.Stmt, at place) {
	if program(s) == "wait" && !r.kills && len(words(s)) != 2 {
		r.need(waitFunc)
		r.insert(s.Cmd.(*syntax.CallExpr).Args[0].Pos().Offset(), "centaur_")
	}
	if at.condition {
		return
	}
	switch script := inlineScript(s); {
	case script != nil:
		r.inline(script)
	case isAssignment(s):
		r.assignments(s.Cmd.(*syntax.CallExpr).Assigns, at)
	case !isTest(s) || r.expectsNothing(s):
		r.substitutions(s.Cmd, at)
	}
}

// expectsNothing reports whether a test asks for no output, which a command that broke would give too.
func (r *rewriter) expectsNothing(s *syntax.Stmt) bool {
	parts := strings.Fields(r.src[s.Pos().Offset():endOf(s)])
	return !redirectsErrors(s.Cmd) && slices.ContainsFunc(parts, func(part string) bool { return among(part, `-z 0 "0" "" ''`) })
}

// assignments rewrites `x=$(command)`. The shell keeps the exit code of the last substitution alone.
func (r *rewriter) assignments(assigns []*syntax.Assign, at place) {
	for i, assign := range assigns {
		found := substitutionsIn(assign)
		if i < len(assigns)-1 || len(found) != 1 {
			r.substitutions(assign, at)
			continue
		}
		inner := place{last: true, captured: true, function: at.function}
		inner.searching = contains(r.file, func(s *syntax.Stmt) bool { return isTest(s) && expands(s, assign.Name.Value) })
		r.captured(found[0], inner)
	}
}

// substitutions makes the script fail if a command substitution in node does.
func (r *rewriter) substitutions(node syntax.Node, at place) {
	if at.condition || at.function {
		return
	}
	for _, sub := range substitutionsIn(node) {
		r.need(abortTrap)
		r.insert(sub.Stmts[0].Pos().Offset(), " ( ")
		r.captured(sub, place{last: true, captured: true, searching: true})
		r.insert(sub.Right.Offset(), " ) || %s || kill -USR1 $$", r.blame(sub.Stmts[len(sub.Stmts)-1]))
	}
}

// captured rewrites the commands of a substitution.
func (r *rewriter) captured(sub *syntax.CmdSubst, at place) {
	if sub.Backquotes && strings.Contains(r.src[sub.Left.Offset():sub.Right.Offset()], `\`) {
		return // The shell reads this text twice, so offsets in it are not those of the source.
	}
	r.list(sub.Stmts, at)
	if last := sub.Stmts[len(sub.Stmts)-1]; at.searching && isSearch(last) {
		r.insert(endOf(last), " || [ $? = 1 ]")
	}
}

// substitutionsIn returns the outermost command substitutions in node that run something.
func substitutionsIn(node syntax.Node) (found []*syntax.CmdSubst) {
	syntax.Walk(node, func(inner syntax.Node) bool {
		sub, ok := inner.(*syntax.CmdSubst)
		if ok && len(sub.Stmts) > 0 && sub.Stmts[0].Cmd != nil {
			found = append(found, sub)
		}
		return !ok
	})
	return found
}

// background records a job, so that a plain `wait` can tell whether it failed.
func (r *rewriter) background(s *syntax.Stmt, at place) {
	if r.kills || !contains(r.file, func(s *syntax.Stmt) bool { return program(s) == "wait" }) {
		return // $! must stay the id of the job's own process.
	}
	r.need(waitFunc)
	at.last = true
	r.statement(s, at)
	r.insert(s.Semicolon.Offset()+1, ` centaur_jobs="$centaur_jobs $!";`)
}

// kills reports whether a script ends processes, itself or in a trap.
func kills(file *syntax.File) bool {
	return contains(file, func(s *syntax.Stmt) bool {
		return among(program(s), "kill pkill killall") || program(s) == "trap" && strings.Contains(strings.Join(words(s), " "), "kill")
	})
}

// placeholder stands, with a number, for an expansion in the script of `sh -c` while that is rewritten.
const placeholder = "centaur_word_"

// inline rewrites the script of `sh -c SCRIPT`.
func (r *rewriter) inline(word *syntax.Word) {
	var expansions []string
	inner := unquote(word.Parts, false, func(part syntax.WordPart) string {
		name, typed := fmt.Sprint(placeholder, len(expansions), "_"), r.src[part.Pos().Offset():part.End().Offset()]
		if _, isQuoted := part.(*syntax.SglQuoted); !isQuoted {
			typed = `"` + typed + `"`
		}
		expansions = append(expansions, name, "'"+typed+"'")
		return name
	})
	if script, _, ok := strict(inner); ok && script != inner {
		r.edits = append(r.edits, edit{word.Pos().Offset(), word.End().Offset(), strings.NewReplacer(expansions...).Replace(quote(script))})
	}
}
