package lint

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"centaur/workspace/shell"
)

// checkShell finds commands that `sh -c` would refuse or misread.
func checkShell(p *pass) {
	for _, c := range p.commands {
		script, err := shell.Parse(c.text, syntax.LangPOSIX)
		if err == nil {
			p.checkWords(c, script)
		} else if errors.Is(err, shell.ErrTooLong) {
			p.errorf("shell", c.at, "%v", err)
		} else if _, bashErr := shell.Parse(c.text, syntax.LangBash); bashErr == nil {
			p.errorf("shell", c.at, "commands run in sh, and this one needs bash; run it with bash -c")
		} else {
			p.errorf("shell", c.at, "this is not a valid shell command: %s", withoutPosition(bashErr))
		}
	}
}

func withoutPosition(err error) string { return strings.TrimLeft(err.Error(), "0123456789: ") }

// checkWords finds what parses, and yet is not what was meant.
func (p *pass) checkWords(c command, script *syntax.File) {
	advice := ""
	syntax.Walk(script, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			return true
		}
		for i, word := range call.Args {
			switch literal := word.Lit(); {
			case i == 0 && literal == "$":
				p.errorf("shell", c.at, "$ is the shell's prompt, and no part of the command; remove it")
			case i == 0 && (literal == "[[" || literal == "source"):
				advice = "commands run in sh, which may lack " + literal + "; run this one with bash -c"
			case strings.IndexAny(literal, "“‘–—｜＆；") == 0 || strings.ContainsAny(literal, "\u00a0\u3000"):
				advice = "the shell does not read curly quotes, long dashes or full-width punctuation and spaces; type plain ones"
			}
		}
		return true
	})
	if advice != "" {
		p.warnf("shell", c.at, "%s", advice)
	}
}
