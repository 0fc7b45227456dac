package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// testPrograms are the programs that the test binary also is, by name.
var testPrograms = map[string]func(){"centaur": main}

func TestMain(m *testing.M) {
	testscript.Main(m, testPrograms)
}

// TestScripts runs every folder of scripts under testdata/script.
//
// A script starts in $WORK with an empty HOME and a PATH on which there is no agent CLI.
// $ROOT is this module. Beside the standard commands it has:
//
//	exits CODE PROGRAM ARG...   run a program, which must exit with CODE
//	project DIR [JSON]          the same as repo, for a workspace whose agent is testdata/agent.sh; JSON adds settings
//	await FILE                  wait until a file exists
//	http CODE PATH [FIELD...]   ask the dashboard; see cmdHTTP
//	repo DIR                    make DIR a repository with all its files committed, and go there
func TestScripts(t *testing.T) {
	folders, err := filepath.Glob("../../testdata/script/*")
	if err != nil || len(folders) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, scriptParams(t, folder))
		})
	}
}

const gitConfig = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"

func scriptParams(t *testing.T, folder string) testscript.Params {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	tools := toolsFolder(t)
	goCache, _ := exec.Command("go", "env", "GOCACHE").Output() // an isolated test may have no Go, and needs none
	return testscript.Params{
		Dir:                 folder,
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": cmdExits, "repo": cmdRepo, "project": cmdProject, "await": cmdAwait, "http": cmdHTTP},
		Setup: func(env *testscript.Env) error {
			own, _, _ := strings.Cut(env.Getenv("PATH"), string(os.PathListSeparator))
			home := filepath.Join(env.WorkDir, ".home")
			env.Setenv("PATH", own+string(os.PathListSeparator)+tools)
			env.Setenv("HOME", home)
			env.Setenv("ROOT", root)
			env.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			env.Setenv("GOPROXY", "off") // or a refused host would have Go asked for its registry
			if err := os.MkdirAll(home, 0o777); err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o666)
		},
	}
}

// toolsFolder links the programs that scripts may use into a folder, so that they find no others.
func toolsFolder(t testing.TB) string {
	dir := t.TempDir()
	for _, name := range strings.Fields(`awk basename bash cat cc chmod cmp cp cut date dd diff dirname env false find gcc git go grep
		head kill ln ls make mkdir mkfifo mktemp mv od printf ps pwd readlink rm sed seq setsid sh sleep sort tail tee test touch tr true uniq wc yes`) {
		if path, err := exec.LookPath(name); err == nil {
			if err := os.Symlink(path, filepath.Join(dir, name)); err != nil {
				t.Fatal(err)
			}
		}
	}
	return dir
}

func cmdExits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	var failed *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &failed) {
		got = failed.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

func cmdRepo(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.MkdirAll(ts.MkAbs(args[0]), 0o777))
	ts.Check(ts.Chdir(args[0]))
	ts.Check(ts.Exec("sh", "-c", "git init -q && git add -A && git commit -q --allow-empty -m start"))
}
