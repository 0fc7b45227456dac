package shell

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// exitCodes holds commands by the exit code that they deserve.
var exitCodes = map[int][]string{
	0: {
		"true\ntrue", "# a note\ntrue # another\n\ntrue;", "cd /\ntest $PWD = /", "x=1\ntest $x = 1", "test \\\n -n x\ntrue",
		"yes | head -1", "yes | tr y n | head -1", "seq 300000 | grep -q 1", "seq 300000 | head -1 | grep -qx 1",
		"awk 'BEGIN { while (1) print \"a long line of text\" }' | head -1",
		"(trap '' PIPE; seq 300000) | head -1", "while :; do echo y; sleep 0.01; done | head -1",
		"x=$(tr -dc a </dev/urandom | head -c 2); test $x = aa", "yes | (read x; test $x = y) | tee log",
		"echo a >f; ! grep -r x . | grep -v y", "! echo a | grep -q b\ntrue", "! false | cat",
		"false; test $? -eq 1", "(exit 3)\ncode=$?\ntest $code = 3", "false\nif [ $? = 0 ]; then exit 1; fi", "false; case $? in 1) ;; *) exit 1;; esac",
		"false | true; test $? = 1", `test "$(false; echo $?)" = 1`, "(false; echo $?) | grep -qx 1",
		"false || true\ntrue", "false && exit 1\ntrue", "for x in a b; do test $x = c && exit 1; done; true", "[ -f .env ] && . ./.env\ntrue",
		"false && { echo no; exit 1; }; true", "for i in 1 2; do test $i = 2 && break; done", "if false; then false; fi; true",
		"if (echo a; false) | grep -q a; then true; else false; fi", "{ false || true; } | cat",
		"echo a >f; grep b f | wc -l | grep -q 0", `echo a >f; test -z "$(grep b f)"`, `echo a >f; n=$(grep -c b f); test "$n" = 0`,
		"echo a >f; test $(grep b f | wc -l) -eq 0", `test -z "$(ls none 2>/dev/null)"`, `test "$(echo a; false)" = a`,
		"(echo Usage: x >&2; exit 2) 2>&1 | grep -qi usage",
		"cat <<E | grep -q a\na\nE\ncat <<E >f\nb\nE\ngrep -q b f", "x=$(cat <<E\na\nE\n)\necho $(cat <<E\nb\nE\n)", "<<E cat | cat\na\nE",
		"echo a |\n  # note\n  grep -q a", "echo `echo a | cat` `echo \\`echo b\\``; true", "echo $( (echo a) ) $(case a in a) echo b;; esac)",
		"echo 'false; true' >lib; . ./lib; true", "f() { false; }; if f; then exit 1; fi; ! f", "exec 8>f 9>g; echo a | cat >&8; grep -q a f",
		"set -eu; true & true & wait; echo a | grep -q a", "sleep 9 & kill $!; wait $!; true", "sleep 9 & p=$!; kill $p; wait",
		`x="it's"; sh -c "echo \"$x\" | grep -q s; test \$0 = sh"`, `sh -c 'echo "$1" | grep -qx "a b"' _ 'a b'`, "! sh -c 'false; false'",
		"echo 名字 | grep -q 名; echo 字", "echo a | cat >f; grep -q a f", `test "$(echo a | cat)" = a`, "IFS=,; echo a | cat",
	},
	1: {
		"false\ntrue", "false; true", "false | cat", "false | tee log\ntrue", "true | false | cat", "! true\ntrue", "! echo a | grep -q a; true",
		"false && true\ntrue", "true && false && true; true", "test -f none && echo ok\ntrue", "for x in a b; do test $x = b; done",
		"printf 'a\\nb\\n' | while read x; do test $x = b; done", "(false; true)", "{ false; true; } >log", "{ false; true; } | cat",
		"if true; then false; true; fi", "case a in a) false; true;; esac", "f() { false; true; }; f; true",
		"x=$(false); true", "x=$(false | cat)", "x=$(false; echo a)", "x=$(false) y=$(true)", "export x=$(false)", "echo $(false)", "echo `false`; true",
		`test -z "$(false)"`, "test $(false | wc -l) = 0", "for x in $(false); do true; done", `(echo "$(false)")`,
		"false; echo $?", "false\ntrue || exit $?", "false; exit 0", "set +e; false; true", "set -e; false | cat",
		"false | cat && true", "false | cat || exit 1", "if false | tee log; then true; else exit 1; fi", "echo a >f; grep b f | tee log",
		"(echo PASS; seq 300000; false) | grep -q PASS", "(echo 0 errors; false) 2>&1 | grep -q '0 error'", "false | head -1",
		"false & wait", "false & true & wait; true", "false & a=$!; true & wait $a $!", "false | cat & wait",
		"sh -c 'false | cat'", "env X=1 sh -ec 'false | cat'", `x=false; sh -c "$x; true"`, `sh -c "sh -c 'false; true'"`,
		"cat <<E >f\na\nE\nfalse\ntrue", "grep -q b <<E\na\nE\ntrue", "false # why\ntrue",
	},
	3: {"(exit 3); exit 4", "(exit 3) | cat", "(exit 2) | (exit 3) | cat", "false || { false; exit 3; }", "yes | (exit 3)"},
}

func run(t *testing.T, argv []string) (code int, output string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.WaitDelay = t.TempDir(), time.Second
	out, err := cmd.CombinedOutput()
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		t.Fatalf("%q: %v", argv, err)
	}
	if strings.Contains(cmd.ProcessState.String(), "user defined signal 1") {
		return 1, string(out)
	}
	return cmd.ProcessState.ExitCode(), string(out)
}

func TestAnyFailureCounts(t *testing.T) {
	shells := [][]string{{"sh"}}
	if _, err := exec.LookPath("bash"); err == nil {
		shells = append(shells, []string{"bash", "--posix"}) // the sh of macOS and Fedora
	}
	for want, commands := range exitCodes {
		for _, command := range commands {
			argv := Argv(command)
			for _, shell := range shells {
				if got, output := run(t, slices.Concat(shell, argv[1:])); got != want {
					t.Errorf("%s: %q exits %d, want %d\n%s\n%.500s", shell[0], command, got, want, argv[2], output)
				}
			}
		}
	}
}

func TestBash(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("there is no bash")
	}
	for command, want := range map[string]int{
		"false &>/dev/null": 1, "bash -c '[[ a = b ]]; true'": 1, "bash -o pipefail -c 'false; true'": 1, "bash -c 'false |& cat'": 1,
		"bash -c 'i=0; ((i++)); diff <(echo a) <(echo a) | cat'": 0, "bash -c 'false | cat; test ${PIPESTATUS[0]} = 1'": 0,
		"bash -c 'set -euo pipefail; seq 300000 | head -1'": 0, "bash -c 'echo a >&2 |& cat; (echo b >&2) |& grep -q b'": 0,
	} {
		if got, output := run(t, Argv(command)); got != want {
			t.Errorf("%q exits %d, want %d\n%s", command, got, want, output)
		}
	}
}

func TestOutput(t *testing.T) {
	for command, want := range map[string]string{
		"echo a | tr a b; echo c":    "b\nc\n",
		"echo a\ntest a = b\necho c": "a\ncentaur: exit code 1 from: test a = b\n",
		"test 'a' = b | tee log":     "centaur: exit code 1 from: test 'a' = b\n",
	} {
		if _, got := run(t, Argv(command)); got != want {
			t.Errorf("%q prints %q, want %q", command, got, want)
		}
	}
	for _, command := range []string{"go test ./...", "cd a && make || exit 2"} {
		if got := Argv(command); !slices.Equal(got, []string{"sh", "-c", command}) {
			t.Errorf("%q runs as %q", command, got)
		}
	}
}

func TestHiddenFailures(t *testing.T) {
	for command, hides := range map[string]bool{
		"t || true": true, "t || :\nu": true, "t && echo ok || echo no": true, "t >log || { echo no; cat log; }": true, "t || exit 0": true,
		"test -f a || exit 0": true, "(t || true) | tee log": true, "bash -c 't || true'": true, "for x in a; do t || echo $x >&2; done": true,
		"if t; then echo ok; else echo no; fi": true, "t &": true, "t & u": true, "t & u & wait $!": true, "t & sleep 1; echo ok": true,
		`find . -exec sh -n {} \;`: true, `find . -execdir t {} ';'`: true,

		"t || exit 1": false, "t || { cat log; false; }": false, "t || test $? -eq 1": false, "t || code=1; exit $code": false,
		"rm x || true; t": false, "docker rm db || true\nt": false, `test -z "$(t || true)"`: false, "(t || true) | grep -q a": false,
		"test -d web || exit 0\nt": false, "if t; then echo no; exit 1; fi": false, "t || echo x >>failed; test ! -e failed": false,
		"t & u & wait": false, "t & wait $!": false, "serve & t; kill $!": false, "serve & sleep 1; t": false, "t | tee log; u": false,
		`find . -exec t {} +`: false, `find . -exec rm {} \; ; t`: false, `test -z "$(find . -exec t {} \;)"`: false, `find . -exec t {} \; | grep -q a`: false,
	} {
		if got := HiddenFailures(command); (got != nil) != hides {
			t.Errorf("%q: %q", command, got)
		}
	}
}

// A command that parses still does when it is rewritten, and has as many lines.
func FuzzArgv(f *testing.F) {
	for _, commands := range exitCodes {
		for _, command := range commands {
			f.Add(command)
		}
	}
	f.Fuzz(func(t *testing.T, command string) {
		HiddenFailures(command)
		CannotFail(command)
		Argv(command)
		script, _, ok := strict(command)
		if !ok || len(script) > maxCommand || strings.ContainsAny(command, "\\\r\x00") {
			return
		}
		if _, _, err := parseAny(script); err != nil || strings.Count(script, "\n") != strings.Count(command, "\n") {
			t.Errorf("%q became %q: %v", command, script, err)
		}
	})
}
