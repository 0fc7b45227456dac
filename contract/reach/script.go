package reach

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"centaur/workspace/testfile"
)

// A Script is a file of the project that a command starts.
type Script struct {
	Path string
	Text string

	Direct    bool // the command itself starts it
	Decides   bool // its exit code is the verdict: no script starts it, and nothing reads its output
	RunsTests bool // it leads to a test or a checking tool
}

var (
	shells       = []string{"sh", "bash", "dash", "zsh", "ksh", ".", "source"}
	interpreters = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(python[\d.]*|node|tsx|ts-node|zx|ruby|perl|php|lua|Rscript|julia|pwsh)$`)
	})
)

// program records a command that no recipe stands behind, and follows it if it starts a script.
func (w *walker) program(words []string, at place) {
	c := Command{Dir: at.dir, Words: words, Ignored: at.ignored}
	tool := path.Base(words[0])
	isShell := slices.Contains(shells, tool)
	inline := slices.IndexFunc(words, func(word string) bool { return isFlag(word) && strings.HasSuffix(word, "c") && word[1] != '-' })
	var started []string
	switch {
	case isShell && inline > 0 && inline+1 < len(words):
		w.shell(words[inline+1], at.deeper())
		return
	case c.checker() != "":
	case isShell || interpreters().MatchString(tool):
		_, args := option(words[1:], "-o", "-r", "--require", "--import", "-W")
		started = operands(args)
	case tool == "go" && len(words) > 2 && words[1] == "run":
		started = operands(words[2:])
	case strings.Contains(words[0], "/"):
		started = words
	}
	for i, word := range started {
		name := resolve(at.dir, word)
		text, exists := w.files(name)
		isTest := testfile.Is(name) && (exists || strings.Contains(name, "*"))
		if i > 0 && !isTest { // an argument; only a loop over tests starts several
			continue
		}
		if text != "" {
			w.script(name, text, isShell || hasShellLine(name, text), at)
		}
		c.started = append(c.started, name)
		if isTest || slices.ContainsFunc(w.Scripts, func(s Script) bool { return s.Path == name && !s.RunsTests && s.SurelyChecks() }) {
			c.tests = append(c.tests, name)
		}
	}
	w.Commands = append(w.Commands, c)
}

func hasShellLine(name, text string) bool {
	first, _, _ := strings.Cut(text, "\n")
	if strings.HasPrefix(first, "#!") {
		return strings.Contains(first, "sh")
	}
	return slices.Contains([]string{"", ".sh", ".bash"}, path.Ext(name))
}

func (w *walker) script(name, text string, isShell bool, at place) {
	if !w.enter(at, name) {
		return
	}
	s := Script{Path: name, Text: text, Direct: at.depth == 0, Decides: at.script == "" && !at.consumed}
	if isShell {
		before := len(w.Commands)
		inner := at.deeper()
		inner.script = name
		w.shell(strings.ReplaceAll(text, "\r\n", "\n"), inner)
		s.RunsTests = slices.ContainsFunc(w.Commands[before:], Command.Checks)
	}
	w.Scripts = append(w.Scripts, s)
}

// Patterns for what a script's path and text say of its purpose.
var (
	checkName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(^|[/_.-])(run|self)?(tests?|checks?|verify|lint|ci|smoke|qa)([/_.-]|$)`)
	})
	// endsInAssertion matches a script whose last command compares, or that has an assert at its top level.
	endsInAssertion = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)(?:^|\| *)(?:! )?(?:(?:grep -\w*q|test |\[\[? )[^\n&|;]*(?:\|\| *exit.*)?|(?:diff|cmp) [^\n]*)\s*\z|^assert[ .(]`)
	})
	// canObject matches code that compares, fails on purpose, or starts other programs.
	canObject = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\s*(?:! )?(?:grep|test|\[\[?|diff|cmp) |\| *(?:grep|diff|cmp) |\bassert|(?i:exit)[ (]+[1-9]|\b(?:subprocess|child_process|os/exec|unittest|pytest)\b`)
	})
)

// HasCheckName reports whether the script's path says that it checks.
func (s Script) HasCheckName() bool { return checkName().MatchString(s.Path) }

// SurelyChecks reports whether the script judges the work, as against being a program that a check tries out.
func (s Script) SurelyChecks() bool {
	return s.HasCheckName() || s.RunsTests || s.Decides && endsInAssertion().MatchString(s.Text)
}

// MayCheck reports whether the script gives the verdict, and has the means to object.
func (s Script) MayCheck() bool { return s.Decides && canObject().MatchString(s.Text) }
