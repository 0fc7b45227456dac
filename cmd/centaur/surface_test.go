package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/urfave/cli/v2"
)

// A need is what a command cannot do without.
type need int

const (
	anyFolder need = iota
	aRepository
	aCommit
)

// A use is one way to call a command rightly, and one to call it wrongly. In both, _ stands for a space.
type use struct {
	command, args string
	code          int
	wrong         string
	needs         need
}

// uses are played in this order in one workspace, so a row may build on those above it.
var uses = []use{
	{"version", "", 0, "extra", anyFolder},
	{"demo", "task", 0, "nope", anyFolder},
	{"init", "", 0, "a b", anyFolder},
	{"migrate", "", 0, "a b", aRepository},
	{"doctor", "", 0, "a b", anyFolder},
	{"workspace create", "other --root ../all", 0, "../x", anyFolder},
	{"workspace list", "--root ../all", 0, "--root nope", anyFolder},
	{"workspace link", "../all/other", 0, "nope", anyFolder},
	{"workspace unlink", "other", 0, "nope", anyFolder},
	{"task lint", "", 0, "nope.md", anyFolder},
	{"task schema", "project", 0, "nope", anyFolder},
	{"verify", "", 0, "extra", aRepository},
	{"prompt", "worker", 0, "nope", aCommit},
	{"chains", "debug", 0, "nope", anyFolder},
	{"run", "", exitWaiting, "--only nope", aCommit},
	{"review", "", 0, "extra", aRepository},
	{"approve", "T1", 0, "nope", aRepository},
	{"reject", "T2 -m no", 0, "nope -m no", aRepository},
	{"retry", "T2 -m again", 0, "T9 -m again", aRepository},
	{"tell", "T2 hello", 0, "nope hello", aRepository},
	{"run", "--only T1", 0, "--jobs many", aCommit},
	{"status", "", 0, "extra", anyFolder},
	{"show", "T1", 0, "nope", aRepository},
	{"report", "", 0, "extra", aCommit},
	{"pr", "--dry-run", 0, "extra", aCommit},
	{"audit", "", 0, "--replay nope", aRepository},
	{"undo", "T1", 0, "nope", aCommit},
	{"take", "T1", 0, "nope", aRepository},
	{"delegate", "--agent manual what_is_here", exitWaiting, "--agent nope what_is_here", aCommit},
	{"delegate status", "D1", 0, "nope", anyFolder},
	{"approve", "D1", 0, "a b", aRepository},
	{"run", "--only D1", exitWaiting, "--from-role nope", aCommit},
	{"delegate tail", "D1", exitWaiting, "nope", anyFolder},
	{"reply", "D1 nothing_much", 0, "D1 --file nope", aRepository},
	{"delegate cancel", "D1", 0, "nope", aRepository},
	{"plan", "--chain quick fix_the_typo", 0, "--chain nope fix_it", aCommit},
	{"do", "--chain quick fix_the_title", exitWaiting, "--chain nope fix_it", aCommit},
	{"import", "../prd.json", 0, "nope.md", anyFolder},
	{"task new", "hotfix", 0, "../x", anyFolder},
	{"task list", "", 0, "a b", anyFolder},
	{"task switch", "hotfix", 0, "nope", anyFolder},
	{"spec add", "coding Tabs Use_tabs", 0, "../x Tabs Use_tabs", anyFolder},
	{"spec list", "", 0, "extra", anyFolder},
	{"spec lint", "", 0, "extra", anyFolder},
	{"spec injection show", "", 0, "extra", anyFolder},
	{"spec injection agent", "worker --categories coding", 0, "a b", anyFolder},
	{"spec injection category", "coding", 0, "a b", anyFolder},
	{"spec injection always", "", 0, "extra", anyFolder},
	{"spec injection filter", "", 0, "extra", anyFolder},
	{"spec injection budget", "9000", 0, "lots", anyFolder},
	{"spec injection preview", "worker", 0, "worker nope", anyFolder},
	{"domain add", "Tenant One_customer", 0, "Tenant", anyFolder},
	{"domain list", "", 0, "extra", anyFolder},
	{"issue new", "It_is_slow", 0, "a b", anyFolder},
	{"issue list", "", 0, "extra", anyFolder},
	{"issue show", "ISS-001", 0, "nope", anyFolder},
	{"issue plan", "ISS-001", 0, "nope", anyFolder},
	{"issue close", "ISS-001", 0, "nope", anyFolder},
	{"index", "", 0, "extra", aRepository},
	{"search", "parse", 0, "--kind nope parse", aRepository},
	{"kg search", "parse", 0, "--limit many parse", aRepository},
	{"kg context", "Parse", 0, "Nope", aRepository},
	{"kg callers", "Parse", 0, "Nope", aRepository},
	{"kg callees", "Parse", 0, "Nope", aRepository},
	{"kg impact", "Parse", 0, "Nope", aRepository},
	{"kg export", "", 0, "--format nope", aRepository},
	{"wiki backlinks", "Tabs", 0, "nope", aRepository},
	{"wiki health", "", 0, "extra", aRepository},
	{"skills list", "", 0, "extra", anyFolder},
	{"skills match", "deploy", 0, "--nope", anyFolder},
	{"skills choose", "deploy deploy", 0, "nope deploy", anyFolder},
	{"install", "claude", 0, "nope", anyFolder},
}

// reportsNothing names the commands that serve, or that print for another program.
var reportsNothing = []string{"completion", "serve", "view", "mcp"}

const surfaceFiles = `
-- project/PLAN.md --
- [ ] T1: One
  - files: T1.txt
  - check: true
- [ ] T2: Two
  - files: T2.txt
  - after: none
-- project/parse.go --
package parse

func Parse() {}
-- project/.agents/skills/deploy/SKILL.md --
---
name: deploy
description: Deploy the site
---
-- prd.json --
{"userStories": [{"id": "US-1", "title": "Log in", "passes": false}]}
`

// TestSurface holds every command to what they all promise.
func TestSurface(t *testing.T) {
	leaves := map[string]*cli.Command{}
	collect(leaves, "", commands())
	for name := range leaves {
		if !slices.Contains(reportsNothing, name) && !slices.ContainsFunc(uses, func(u use) bool { return u.command == name }) {
			t.Errorf("uses has no row for centaur %s", name)
		}
	}
	trials := map[string]func(*testscript.TestScript, use){
		"flags-before": func(ts *testscript.TestScript, u use) {
			reports(ts, u.code, "-w ../project "+u.command+" --json "+u.args)
		},
		"flags-after": func(ts *testscript.TestScript, u use) {
			reports(ts, u.code, u.command+" "+u.args+" --json -w ../project")
		},
		"bad-arguments": func(ts *testscript.TestScript, u use) {
			refuses(ts, "", "-w ../project "+u.command+" --json "+u.wrong)
			if usage := leaves[u.command].ArgsUsage; usage != "" && usage[0] != '[' {
				refuses(ts, "centaur "+u.command+" --help", "-w ../project "+u.command)
			}
		},
		"no-repository": func(ts *testscript.TestScript, u use) { tryWithout(ts, u, aRepository, "true") },
		"no-commit": func(ts *testscript.TestScript, u use) {
			tryWithout(ts, u, aCommit, "git init -q && cp -R ../project/.centaur ../project/PLAN.md .")
		},
	}
	scripts := t.TempDir()
	for name := range trials {
		script := fmt.Sprintf("project project '{\"human_gate_policy\": \"always\"}'\nexec forge start github\nexec git switch -c work\nmkdir ../away\ncd ../away\ntry %s\n%s", name, surfaceFiles)
		if err := os.WriteFile(filepath.Join(scripts, name+".txtar"), []byte(script), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	params := mockedServices[0].params(t, scripts)
	params.Cmds["try"] = func(ts *testscript.TestScript, _ bool, args []string) {
		for _, u := range uses {
			trials[args[0]](ts, u)
		}
	}
	testscript.Run(t, params)
}

func collect(found map[string]*cli.Command, prefix string, commands []*cli.Command) {
	for _, command := range commands {
		if command.Action != nil && !command.Hidden {
			found[prefix+command.Name] = command
		}
		collect(found, prefix+command.Name+" ", command.Subcommands)
	}
}

// split returns the arguments in a line of a use.
func split(line string) []string {
	words := strings.Fields(line)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, "_", " ")
	}
	return words
}

func callCentaur(ts *testscript.TestScript, line string) (code int, stdout, stderr string) {
	var failed *exec.ExitError
	if err := ts.Exec("centaur", split(line)...); errors.As(err, &failed) {
		code = failed.ExitCode()
	} else {
		ts.Check(err)
	}
	return code, ts.ReadFile("stdout"), ts.ReadFile("stderr")
}

// reports runs a line from an empty folder, which must stay empty.
func reports(ts *testscript.TestScript, want int, line string) {
	code, stdout, _ := callCentaur(ts, line)
	left, err := os.ReadDir(ts.MkAbs("."))
	ts.Check(err)
	if code != want || !json.Valid([]byte(stdout)) || stdout == "null\n" || len(left) > 0 {
		ts.Fatalf("centaur %s: exit %d, left %v; want exit %d, one JSON value, and no file outside the workspace", line, code, left, want)
	}
}

func refuses(ts *testscript.TestScript, next, line string) {
	if code, stdout, stderr := callCentaur(ts, line); code != exitUsage || stdout != "" || !strings.Contains(stderr, "\nnext: "+next) {
		ts.Fatalf("centaur %s: exit %d; want exit 2, nothing on stdout, and %q", line, code, "next: "+next)
	}
}

// tryWithout calls a command in a new folder that lacks something. It works there, or says what to do.
func tryWithout(ts *testscript.TestScript, u use, lacking need, prepare string) {
	dir, err := os.MkdirTemp(ts.Getenv("WORK"), "")
	ts.Check(err)
	ts.Check(ts.Chdir(dir))
	ts.Check(ts.Exec("sh", "-c", prepare))
	line := u.command + " " + u.args
	if u.needs < lacking {
		if code, stdout, stderr := callCentaur(ts, line); code != 0 && !strings.Contains(stdout+stderr, "\nnext: ") {
			ts.Fatalf("centaur %s: exit %d with no next command", line, code)
		}
		return
	}
	const plan = "cat PLAN.md 2>&1 || true"
	ts.Check(ts.Exec("sh", "-c", plan))
	before := ts.ReadFile("stdout")
	refuses(ts, "centaur init", line)
	if ts.Check(ts.Exec("sh", "-c", plan)); ts.ReadFile("stdout") != before {
		ts.Fatalf("centaur %s refused, yet changed the plan", line)
	}
}
