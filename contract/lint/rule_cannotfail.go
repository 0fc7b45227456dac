package lint

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"centaur/workspace/shell"
)

// checkCanFail warns of a check that exits 0 whatever the work is like.
func checkCanFail(p *pass) {
	for _, c := range p.commands {
		if !c.isCheck {
			continue
		}
		// These end the shell, or change its rules, from anywhere in the command.
		if strings.Contains(c.text, "set -") || strings.Contains(strings.ReplaceAll(c.text, "exit 0", ""), "exit") {
			continue
		}
		if script, err := shell.Parse(c.text, syntax.LangPOSIX); err == nil && lastSucceeds(script.Stmts) {
			p.warnf("cannot-fail", c.at, "this check cannot fail, so it proves nothing; only the exit code of its last command counts")
		}
	}
}

func lastSucceeds(list []*syntax.Stmt) bool {
	return len(list) == 0 || succeeds(list[len(list)-1], false)
}

// succeeds reports whether a statement always exits 0. A piped one reads another's output.
func succeeds(s *syntax.Stmt, piped bool) bool {
	if s.Background || s.Negated {
		return s.Background
	}
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		if len(c.Args) == 0 {
			return false
		}
		name := c.Args[0].Lit()
		return slices.Contains([]string{"true", ":", "echo", "printf", "exit"}, name) ||
			piped && slices.Contains([]string{"tee", "cat", "head", "tail", "wc", "sort", "cut"}, name)
	case *syntax.BinaryCmd:
		switch c.Op {
		case syntax.OrStmt:
			return succeeds(c.X, false) || succeeds(c.Y, false)
		case syntax.AndStmt:
			return succeeds(c.X, false) && succeeds(c.Y, false)
		}
		return succeeds(c.Y, true)
	case *syntax.Block:
		return lastSucceeds(c.Stmts)
	case *syntax.Subshell:
		return lastSucceeds(c.Stmts)
	}
	return false
}
