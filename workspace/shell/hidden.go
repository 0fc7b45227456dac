package shell

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// HiddenFailures says where a command throws a failure away in so many words, and how to write it instead.
// [Argv] leaves these alone, since only their author knows whether they are meant.
func HiddenFailures(command string) []string {
	file, _, err := parseAny(command)
	if err != nil {
		return nil
	}
	var found []string
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst: // Its output is what counts.
			return false
		case *syntax.Stmt:
			found = append(found, hiddenBy(command, node)...)
			all := stages(node)
			return len(all) == 1 || isFilter(all[len(all)-1])
		}
		return true
	})
	if job := forgottenJob(file); job != nil {
		found = append(found, fmt.Sprintf("%q runs in the background, where its failure is lost; remove the &, or end with `wait` or, for a server, `kill $!`", source(command, job)))
	}
	return found
}

// hiddenBy returns the failures that one statement hides, apart from those of the statements in it.
func hiddenBy(src string, s *syntax.Stmt) []string {
	// It is no failure to leave early, where a test says that the rest does not apply.
	skipsRest := func(condition *syntax.Stmt) bool {
		return (isTest(condition) || among(program(condition), "command which type")) && strings.Trim(src[endOf(s):], "; \t\n)}") != "" &&
			contains(s, func(inner *syntax.Stmt) bool { return among(program(inner), "exit return") })
	}
	switch c := s.Cmd.(type) {
	case *syntax.BinaryCmd:
		if c.Op == syntax.OrStmt && succeeds(c.Y) && !isCleanup(c.X) && !skipsRest(c.X) {
			return []string{fmt.Sprintf("%q hides a failure of %q; remove it, or name the exit code that is fine: `|| test $? -eq 1`", "|| "+source(src, c.Y), source(src, c.X))}
		}
	case *syntax.IfClause:
		if len(c.Cond) > 0 && branchesSucceed(c) && !isCleanup(c.Cond[0]) && !skipsRest(c.Cond[0]) {
			return []string{fmt.Sprintf("this `if` passes whether or not %q does; add `exit 1` to the branch that is a failure", source(src, c.Cond[0]))}
		}
	}
	if name := execsOnEach(s); name != "" {
		return []string{fmt.Sprintf("find passes whether or not %q does; end with `-print0 | xargs -0 -n1 %s` in place of -exec", name, name)}
	}
	if script := inlineScript(s); script != nil {
		return HiddenFailures(unquote(script.Parts, false, func(syntax.WordPart) string { return "$x" }))
	}
	return nil
}

// execsOnEach returns the program that a statement such as `find . -exec sh -n {} \;` runs, unless it only prints or tidies up.
func execsOnEach(s *syntax.Stmt) string {
	args := words(s)
	at := slices.IndexFunc(args, func(arg string) bool { return among(arg, "-exec -execdir") })
	if program(s) != "find" || at < 1 || at+2 >= len(args) || args[len(args)-1] != ";" ||
		among(args[at+1], tidyingPrograms+" echo ls cat") {
		return ""
	}
	return args[at+1]
}

// tidyingPrograms prepare or tidy up, and judge nothing.
const tidyingPrograms = "rm rmdir mkdir touch chmod cp mv ln kill pkill killall wait unset ulimit dropdb . source"

// isCleanup reports whether a statement prepares or tidies up, and judges nothing.
func isCleanup(s *syntax.Stmt) bool {
	args := words(s)
	return among(program(s), tidyingPrograms) ||
		len(args) > 1 && among(args[0], "docker podman docker-compose git make") &&
			slices.ContainsFunc(args[1:min(3, len(args))], func(arg string) bool { return among(arg, "rm stop kill down fetch clean") })
}

// CannotFail reports whether a command exits 0 whatever the work is like.
func CannotFail(command string) bool {
	file, _, err := parseAny(command)
	mayFail := func(s *syntax.Stmt) bool { return among(program(s), "cat head tail") && len(words(s)) > 1 }
	return err == nil && allSucceed(file.Stmts) && !contains(file, mayFail) && len(substitutionsIn(file)) == 0
}

func allSucceed(list []*syntax.Stmt) bool {
	return !slices.ContainsFunc(list, func(s *syntax.Stmt) bool { return !succeeds(s) })
}

func branchesSucceed(c *syntax.IfClause) bool {
	return c == nil || allSucceed(c.Then) && branchesSucceed(c.Else)
}

// succeeds reports whether a statement does nothing but print, and exit 0.
func succeeds(s *syntax.Stmt) bool {
	if s.Negated {
		return false
	}
	if c, ok := s.Cmd.(*syntax.BinaryCmd); ok {
		if c.Op == syntax.OrStmt {
			return succeeds(c.X) || succeeds(c.Y)
		}
		return succeeds(c.X) && (succeeds(c.Y) || c.Op == syntax.Pipe && isFilter(c.Y))
	}
	if list := grouped(s); list != nil {
		return allSucceed(list)
	}
	args := words(s)
	return prints(s) || among(program(s), "true :") || len(args) == 2 && among(args[0], "exit return") && args[1] == "0"
}

// forgottenJob returns a background job that the script neither waits for, nor ends, nor uses as a server.
func forgottenJob(file *syntax.File) *syntax.Stmt {
	var jobs []*syntax.Stmt
	ids, awaited, used := 0, false, false
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.ParamExp:
			if expands(node, "!") {
				ids++
			}
		case *syntax.Stmt:
			switch name := program(node); {
			case node.Background && name != "sleep":
				jobs, awaited, used = append(jobs, node), false, false
			case name == "wait" && len(words(node)) == 1:
				return nil
			case among(name, "curl wget nc wait-on"):
				used = true
			case name == "sleep":
				awaited = true
			case awaited && name != "" && !succeeds(node):
				used = true
			}
		}
	}
	waits := contains(file, func(s *syntax.Stmt) bool { return program(s) == "wait" })
	if len(jobs) == 0 || used || kills(file) || waits && ids >= len(jobs) {
		return nil
	}
	return jobs[0]
}
