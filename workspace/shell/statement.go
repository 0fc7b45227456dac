package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// among reports whether word is one of a list of words with blanks between them.
func among(word, list string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(" "+list+" ", " "+word+" ")
}

// words returns the words of a simple command without their quotes, and nil for any other statement.
// An expansion stands as "$".
func words(s *syntax.Stmt) []string {
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	var all []string
	for _, word := range call.Args {
		all = append(all, unquote(word.Parts, false, func(syntax.WordPart) string { return "$" }))
	}
	return all
}

// unquote returns the text that the parts of a word stand for. expansion gives the text of each part that is not constant.
func unquote(parts []syntax.WordPart, inQuotes bool, expansion func(syntax.WordPart) string) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(part.Value); i++ {
				if part.Value[i] == '\\' && i+1 < len(part.Value) && (!inQuotes || strings.IndexByte("$`\"\\", part.Value[i+1]) >= 0) {
					i++
				}
				b.WriteByte(part.Value[i])
			}
		case *syntax.SglQuoted:
			if part.Dollar {
				b.WriteString(expansion(part))
			} else {
				b.WriteString(part.Value)
			}
		case *syntax.DblQuoted:
			b.WriteString(unquote(part.Parts, true, expansion))
		default:
			b.WriteString(expansion(part))
		}
	}
	return b.String()
}

// program returns the name of the program that a simple command runs, or "".
func program(s *syntax.Stmt) string {
	if args := words(s); len(args) > 0 {
		return path.Base(args[0])
	}
	return ""
}

// HasFlag reports whether args hold a short flag, alone or in a group such as -qx.
func HasFlag(args []string, letter string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, letter)
	})
}

// contains reports whether node, or any node in it, is a T that matches.
func contains[T syntax.Node](node syntax.Node, matches func(T) bool) bool {
	for inner := range syntax.Preorder(node) {
		if typed, ok := inner.(T); ok && matches(typed) {
			return true
		}
	}
	return false
}

// stages returns the commands of a pipeline, or else the statement alone.
func stages(s *syntax.Stmt) []*syntax.Stmt {
	if c, ok := s.Cmd.(*syntax.BinaryCmd); ok && (c.Op == syntax.Pipe || c.Op == syntax.PipeAll) {
		return append(stages(c.X), stages(c.Y)...)
	}
	return []*syntax.Stmt{s}
}

// grouped returns the statements in braces or parentheses, and nil for any other statement.
func grouped(s *syntax.Stmt) []*syntax.Stmt {
	switch c := s.Cmd.(type) {
	case *syntax.Block:
		return c.Stmts
	case *syntax.Subshell:
		return c.Stmts
	}
	return nil
}

// final returns the command that runs last when all of a statement runs.
func final(s *syntax.Stmt) *syntax.Stmt {
	if c, ok := s.Cmd.(*syntax.BinaryCmd); ok {
		return final(c.Y)
	}
	if list := grouped(s); len(list) > 0 {
		return final(list[len(list)-1])
	}
	return s
}

// endOf returns the offset past a statement's last word: before its ; or &, and before the text of a here-document.
func endOf(s *syntax.Stmt) uint {
	var end uint
	if c, ok := s.Cmd.(*syntax.BinaryCmd); ok {
		end = endOf(c.Y)
	} else if s.Cmd != nil {
		end = s.Cmd.End().Offset()
	}
	for _, redirect := range s.Redirs {
		end = max(end, redirect.Word.End().Offset())
	}
	return end
}

func isTest(s *syntax.Stmt) bool {
	_, isClause := s.Cmd.(*syntax.TestClause)
	return isClause || among(program(s), "test [ [[")
}

func isAssignment(s *syntax.Stmt) bool {
	call, ok := s.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 0
}

// isFilter reports whether a statement passes its input on, with an exit code that says nothing about it.
func isFilter(s *syntax.Stmt) bool {
	name := program(s)
	return among(name, "tee cat head tail wc sort uniq cut tr sed column nl ts less more true :") ||
		name == "awk" && !strings.Contains(strings.Join(words(s), " "), "exit")
}

// isSearch reports whether a statement prints what it finds, and exits 1 merely to say that it found nothing.
func isSearch(s *syntax.Stmt) bool {
	args := words(s)
	if len(args) > 1 && among(args[0], "git xargs") {
		args = args[max(0, slices.Index(args, "grep")):]
	}
	return len(args) > 0 && (among(path.Base(args[0]), "grep egrep fgrep zgrep rg ag pgrep which") || args[0] == "command" && HasFlag(args, "v")) && !HasFlag(args, "q")
}

// isEndless reports whether a statement writes until its reader goes away.
func isEndless(s *syntax.Stmt) bool {
	if loop, ok := s.Cmd.(*syntax.WhileClause); ok {
		return len(loop.Cond) > 0 && among(program(loop.Cond[0]), "true : sleep")
	}
	args := words(s)
	follows := HasFlag(args, "f") || HasFlag(args, "F") || slices.Contains(args, "--follow")
	return program(s) == "yes" || follows && (among(program(s), "tail journalctl") || slices.Contains(args, "logs")) ||
		slices.ContainsFunc(grouped(s), isEndless) ||
		contains(s, func(lit *syntax.Lit) bool { return among(lit.Value, "/dev/zero /dev/random /dev/urandom") })
}

// prints reports whether a statement only shows something to whoever reads the log.
func prints(s *syntax.Stmt) bool {
	writesFile := slices.ContainsFunc(s.Redirs, func(r *syntax.Redirect) bool {
		return (r.Op == syntax.RdrOut || r.Op == syntax.AppOut) && !strings.HasPrefix(r.Word.Lit(), "/dev/")
	})
	return among(program(s), "echo printf cat head tail") && !writesFile
}

func redirectsErrors(node syntax.Node) bool {
	return contains(node, func(r *syntax.Redirect) bool { return r.N != nil && r.N.Value == "2" })
}

// fails reports whether a statement ends by failing on purpose.
func fails(s *syntax.Stmt) bool {
	args := words(final(s))
	return len(args) > 0 && (args[0] == "false" || among(args[0], "exit return") && (len(args) == 1 || args[1] != "0"))
}

// isConditional reports whether `x && y` is a short way to write `if x; then y; fi`, so that x may fail.
func isConditional(c *syntax.BinaryCmd) bool {
	last := final(c.Y)
	return among(program(last), "exit return break continue false") || isAssignment(last) && !contains(last, func(*syntax.CmdSubst) bool { return true }) ||
		isTest(c.X) && among(program(last), ". source export unset rm mkdir cp")
}

// readsStatus reports whether the first thing that a statement does is to read the exit code of the one before it.
func readsStatus(s *syntax.Stmt) bool {
	var first syntax.Node = s
	switch c := s.Cmd.(type) {
	case *syntax.BinaryCmd:
		return readsStatus(c.X)
	case *syntax.IfClause:
		return len(c.Cond) > 0 && readsStatus(c.Cond[0])
	case *syntax.CaseClause:
		first = c.Word
	case *syntax.ForClause, *syntax.WhileClause, *syntax.FuncDecl:
		return false
	}
	if list := grouped(s); len(list) > 0 {
		return readsStatus(list[0])
	}
	return expands(first, "?") || expands(first, "PIPESTATUS")
}

func expands(node syntax.Node, name string) bool {
	return contains(node, func(p *syntax.ParamExp) bool { return p.Param != nil && p.Param.Value == name })
}

// inlineScript returns the word that holds the script of `sh -c SCRIPT`, wherever that stands in a command, or nil.
func inlineScript(s *syntax.Stmt) *syntax.Word {
	args := words(s)
	at := slices.IndexFunc(args, func(arg string) bool { return among(path.Base(arg), "sh bash dash") })
	if at < 0 || among(args[0], "echo printf grep") {
		return nil
	}
	for i := at + 1; i < len(args); i++ {
		isOption := strings.HasPrefix(args[i], "-") || strings.HasPrefix(args[i-1], "-") && strings.HasSuffix(args[i-1], "o")
		if isOption {
			continue
		}
		if HasFlag(args[at:i], "c") {
			return s.Cmd.(*syntax.CallExpr).Args[i]
		}
		break
	}
	return nil
}
