//go:build integration

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestClients drives Centaur through what .ci/install/clients.sh installs: a terminal, and an MCP client.
//
// Its scripts have $NODE, $NODE_MODULES, and these commands on a tmux server of their own:
//
//	terminal NAME COLUMNS ROWS   open a shell in the current folder
//	keys NAME KEY...             type there; a KEY is one of tmux's names, or else text
//	screen NAME REGEXP           wait until the screen matches, or with ! until it does not, and put it in stdout
//	tmux ARG...                  any other command
func TestClients(t *testing.T) {
	tools := os.Getenv("CENTAUR_TOOLS")
	program := filepath.Join(tools, "clients", "bin", "tmux")
	if _, err := os.Stat(program); err != nil {
		t.Fatalf("set CENTAUR_TOOLS and run .ci/install/clients.sh: %v", err)
	}
	tmux := func(ts *testscript.TestScript, args ...string) error {
		return ts.Exec(program, append([]string{"-u", "-f", os.DevNull, "-S", ts.Getenv("SOCKET")}, args...)...)
	}
	params := scriptParams(t, "../../testdata/integration/clients")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		short, err := os.MkdirTemp("", "tmux") // a socket's path may have about 100 bytes
		if err != nil {
			return err
		}
		socket := filepath.Join(short, "socket")
		env.Defer(func() {
			_ = exec.Command(program, "-S", socket, "kill-server").Run() // the script may have opened no terminal
			_ = os.RemoveAll(short)
		})
		env.Vars = append(env.Vars, "SOCKET="+socket, "LANG=C.UTF-8", "SHELL=/bin/sh",
			"NODE="+filepath.Join(tools, "agents", "bin", "node"), "NODE_MODULES="+filepath.Join(tools, "clients", "node_modules"))
		return setup(env)
	}
	params.Cmds["tmux"] = func(ts *testscript.TestScript, _ bool, args []string) { ts.Check(tmux(ts, args...)) }
	params.Cmds["terminal"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(tmux(ts, "new-session", "-d", "-s", args[0], "-x", args[1], "-y", args[2], "-c", ts.MkAbs("."), "sh"))
	}
	params.Cmds["keys"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(tmux(ts, append([]string{"send-keys", "-t"}, args...)...))
	}
	params.Cmds["screen"] = func(ts *testscript.TestScript, negated bool, args []string) {
		pattern := regexp.MustCompile("(?m)" + args[1])
		var screen []byte
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(25 * time.Millisecond) {
			var err error
			screen, err = exec.Command(program, "-u", "-S", ts.Getenv("SOCKET"), "capture-pane", "-p", "-t", args[0]).Output()
			if ts.Check(err); pattern.Match(screen) != negated {
				_, err = ts.Stdout().Write(screen)
				ts.Check(err)
				return
			}
		}
		ts.Fatalf("the screen stays at:\n%s", strings.TrimSpace(string(screen)))
	}
	testscript.Run(t, params)
}
