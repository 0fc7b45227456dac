package risk

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"centaur/workspace/shell"
	"centaur/workspace/text"
)

// maxNesting is how many `sh -c` and `eval` are followed into one another.
const maxNesting = 8

// maxWork is how many bytes of words are read in all, since variables and `eval` can multiply them.
const maxWork = 1 << 20

const unreadable = "cannot be read, so what it does is not known"

// unknown stands for text that only running the command would tell.
const unknown = "$?"

// A script is a shell command on its way through the parser's tree. Nothing is executed.
type script struct {
	variables map[string]string
	dir       string // where `cd` has led; "" is the workspace
	depth     int
	work      int
	facts     []fact
}

// commandFacts returns what a check's command would do beyond its own checkout.
func commandFacts(command string) []fact {
	s := script{variables: map[string]string{"HOME": "~", "PWD": ".", "TMPDIR": "/tmp"}}
	s.read(command)
	for i, f := range s.facts {
		s.facts[i].reason = fmt.Sprintf("the command `%s` %s", text.Line(command, 120), f.reason)
	}
	return s.facts
}

func (s *script) add(h harm, reason string) { s.facts = append(s.facts, fact{h, reason}) }

func (s *script) read(command string) {
	file, err := shell.Parse(command, syntax.LangBash)
	if err != nil || s.depth >= maxNesting {
		s.add(sensitive, unreadable)
		return
	}
	s.depth++
	defer func() { s.depth-- }()
	for node := range syntax.Preorder(file) {
		if s.work > maxWork {
			s.add(sensitive, unreadable)
			return
		}
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil {
				s.variables[node.Name.Value] = s.value(node.Value.Parts)
			}
		case *syntax.CallExpr:
			s.call(s.words(node), node)
		case *syntax.BinaryCmd:
			if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
				s.pipe(node)
			}
		case *syntax.Redirect:
			if node.Op == syntax.RdrOut || node.Op == syntax.AppOut || node.Op == syntax.RdrAll {
				s.write(s.value(node.Word.Parts))
			}
		}
	}
}

// call looks at one simple command, and into the text that it hands to a shell.
func (s *script) call(words []string, node syntax.Node) {
	name, args := s.unwrap(words)
	inline := slices.IndexFunc(args, func(arg string) bool { return shell.HasFlag([]string{arg}, "c") })
	switch {
	case name == "cd":
		s.dir = s.resolve(append(operands(args), "~")[0])
	case (isShell(name) || name == "eval" || name == "source" || name == ".") && s.downloads(node):
		s.add(critical, "runs code from the network")
	case name == "eval":
		s.read(strings.Join(args, " "))
	case isShell(name) && inline >= 0 && inline+1 < len(args):
		s.read(args[inline+1])
	default:
		s.program(name, args)
	}
}

func (s *script) pipe(node *syntax.BinaryCmd) {
	call, ok := node.Y.Cmd.(*syntax.CallExpr)
	if !ok {
		return
	}
	name, args := s.unwrap(s.words(call))
	runsInput := isShell(name) || oneOf(name, "python python3 node perl ruby") && len(operands(args)) == 0
	if runsInput && s.downloads(node.X) {
		s.add(critical, "runs code from the network")
	}
}

// downloads reports whether any command within a node fetches from another machine.
func (s *script) downloads(within syntax.Node) bool {
	for node := range syntax.Preorder(within) {
		if call, ok := node.(*syntax.CallExpr); ok {
			if name, args := s.unwrap(s.words(call)); oneOf(name, "curl wget") && !onlyLocal(args) {
				return true
			}
		}
	}
	return false
}

// unwrap returns the program that a command really runs, past those that only start another.
func (s *script) unwrap(words []string) (name string, args []string) {
	for len(words) > 0 {
		name, words = path.Base(words[0]), words[1:]
		if oneOf(name, "sudo doas") {
			s.add(changesOut, "runs as another user")
		} else if !oneOf(name, "env time nice nohup timeout xargs command exec setsid stdbuf npx busybox") || name == "command" && shell.HasFlag(words, "v") {
			return name, words
		}
		for len(words) > 0 && (strings.IndexAny(words[0], "-0123456789") == 0 || strings.Contains(words[0], "=")) {
			if oneOf(words[0], "-u -g -s -I") && len(words) > 1 {
				words = words[1:] // the flag's value
			}
			words = words[1:]
		}
	}
	return "", nil
}

func (s *script) words(call *syntax.CallExpr) []string {
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i] = s.value(word.Parts)
	}
	return words
}

// value returns a word without its quotes, and with the variables that the script has set.
func (s *script) value(parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		value := unknown
		switch part := part.(type) {
		case *syntax.Lit:
			value = strings.ReplaceAll(part.Value, `\`, "")
		case *syntax.SglQuoted:
			value = part.Value
		case *syntax.DblQuoted:
			value = s.value(part.Parts)
		case *syntax.ParamExp:
			if part.Param != nil && s.variables[part.Param.Value] != "" {
				value = s.variables[part.Param.Value]
			}
		case *syntax.CmdSubst:
			if len(part.Stmts) == 1 && isCall(part.Stmts[0], "mktemp") {
				value = "/tmp/new"
			}
		}
		if s.work += len(value) + 1; s.work > maxWork {
			return unknown
		}
		b.WriteString(value)
	}
	return text.Clip(b.String(), 1<<16) // a variable that is doubled again and again stays small
}

func isCall(stmt *syntax.Stmt, name string) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && call.Args[0].Lit() == name
}

func isShell(name string) bool { return oneOf(name, "sh bash zsh dash ksh") }

// oneOf reports whether word is among the space-separated options.
func oneOf(word, options string) bool { return slices.Contains(strings.Fields(options), word) }

// operands returns the arguments that are not flags.
func operands(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
}
