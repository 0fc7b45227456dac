package proc

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"centaur/workspace/sandbox"
)

func sh(script string, args ...string) Cmd {
	return Cmd{Argv: append([]string{"sh", "-c", script, "sh"}, args...)}
}

func run(t testing.TB, c Cmd) Result {
	t.Helper()
	result, err := Run(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestRunKeepsOutputAndExit(t *testing.T) {
	c := sh(`cat; printf 'bad \377\n' >&2; exit 3`)
	c.Stdin, c.LogDir = "one\r\ntwo", filepath.Join(t.TempDir(), "log")
	var lines []string
	c.OnLine = func(line []byte) { lines = append(lines, string(line)) }
	r := run(t, c)
	if r.Exit != 3 || r.Stdout != c.Stdin || r.Stderr != "bad \uFFFD\n" || len(r.Output) != len(r.Stdout+r.Stderr) {
		t.Errorf("got %+v", r)
	}
	if !slices.Equal(lines, []string{"one", "two"}) {
		t.Errorf("lines %q", lines)
	}
	if read(t, c.LogDir, "stdout") != c.Stdin || read(t, c.LogDir, "stderr") != "bad \377\n" || !strings.HasPrefix(read(t, c.LogDir, "argv"), "sh\n-c\n") {
		t.Error("the logs differ from the run")
	}
}

func TestRunEndings(t *testing.T) {
	const short = 200 * time.Millisecond
	for name, c := range map[string]struct {
		script        string
		timeout, idle time.Duration
		failed        bool
		timedOut      bool
	}{
		"ignores its input":        {script: "true"},
		"dies by a signal":         {script: "kill -9 $$", failed: true},
		"hangs":                    {script: "sleep 300", timeout: short, failed: true, timedOut: true},
		"exits 0 when told to end": {script: "trap 'exit 0' TERM; sleep 300", timeout: short, failed: true, timedOut: true},
		"goes silent":              {script: "echo hello; sleep 300", idle: short, failed: true, timedOut: true},
		"is slow but not silent":   {script: "for i in $(seq 25); do echo >&2; sleep 0.1; done", idle: 2 * time.Second},
		"leaves its pipes held":    {script: "sleep 300 <&0 &"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := sh(c.script)
			cmd.Stdin, cmd.Timeout, cmd.Idle = strings.Repeat("x", 1<<20), c.timeout, c.idle
			if r := run(t, cmd); (r.Exit != 0) != c.failed || r.TimedOut != c.timedOut || r.Idled != (c.timedOut && c.idle > 0) {
				t.Errorf("got %+v", r)
			}
		})
	}
}

func TestCancelSendsTermThenKill(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	c := sh("trap 'echo term' TERM; echo ready; while :; do sleep 1; done")
	c.OnLine = func([]byte) { cancel() }
	if r, err := Run(ctx, c); !errors.Is(err, context.Canceled) || r.Stdout != "ready\nterm\n" || r.Exit != 137 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestFailureToStart(t *testing.T) {
	for _, c := range []Cmd{{}, {Argv: []string{"no-such-program"}, Sandbox: &sandbox.Policy{}}, {Argv: []string{"true"}, Dir: "/no/such/folder"}} {
		if _, err := Run(t.Context(), c); err == nil {
			t.Errorf("%+v started", c)
		}
	}
}

func TestEnvironment(t *testing.T) {
	for _, name := range []string{"GIT_DIR", "GIT_INDEX_FILE", "NPM_TOKEN"} {
		t.Setenv(name, "x")
	}
	c := Cmd{Argv: []string{"env"}, Dir: t.TempDir(), Env: []string{"EXTRA=x"}}
	env := strings.Split(run(t, c).Stdout, "\n")
	for entry, want := range map[string]bool{"PWD=" + c.Dir: true, "EXTRA=x": true, "NPM_TOKEN=x": true, "GIT_DIR=x": false, "GIT_INDEX_FILE=x": false} {
		if slices.Contains(env, entry) != want {
			t.Errorf("has %s: %v", entry, !want)
		}
	}
}

func TestTempIsRemoved(t *testing.T) {
	r := run(t, sh(`mkdir -p "$TMPDIR/a/b" && chmod 500 "$TMPDIR/a" && printf %s "$TMPDIR"`))
	if _, err := os.Stat(r.Stdout); r.Exit != 0 || !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestLogCanBeFollowed(t *testing.T) {
	c := sh(`yes | head -c 6000000; echo now; sleep 300`)
	c.LogDir = t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	var seen []byte
	c.OnLine = func(line []byte) {
		if string(line) == "now" {
			seen, _ = os.ReadFile(filepath.Join(c.LogDir, "stdout"))
			cancel()
		}
	}
	if _, err := Run(ctx, c); !errors.Is(err, context.Canceled) || !strings.HasSuffix(string(seen), "y\nnow\n") {
		t.Errorf("while it ran, the log of %d bytes did not end with the latest line: %v", len(seen), err)
	}
}

func TestFloodKeepsMemoryFlat(t *testing.T) {
	t.Setenv("SOME_TOKEN", "hunter2hunter2")
	for name, flood := range map[string]string{"lines": "yes 'a line of ordinary output, of some length'", "one line": "cat /dev/zero", "invalid UTF-8": "yes \"$(printf '\\377%.0s' $(seq 99))\""} {
		c := sh("echo first; " + flood + " | head -c 200000000; echo; echo last")
		c.LogDir = t.TempDir()
		var last string
		c.OnLine = func(line []byte) {
			if len(line) == len("last") {
				last = string(line)
			}
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		r := run(t, c)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 60<<20 || last != "last" {
			t.Errorf("%s: allocated %d bytes in all; last line %q", name, allocated, last)
		}
		for _, kept := range []string{r.Stdout, r.Output, read(t, c.LogDir, "stdout")} {
			if !strings.HasPrefix(kept, "first\n") || !strings.HasSuffix(kept, "\nlast\n") || strings.Count(kept, "bytes cut") != 1 || len(kept) > 5*logKeep {
				t.Errorf("%s: %d bytes kept, not as head, gap and tail", name, len(kept))
			}
		}
	}
}
