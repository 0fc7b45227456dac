//go:build integration && crash

package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"centaur/roles/agent/agenttest"
	"centaur/workspace/forge/forgetest"
)

var forgeStride = flag.Int("forge-stride", 150, "crash the way to a green pull request at every `N`th point")

// TestCrashOnTheWayToGreen plays green.txtar with the real gh and glab, and kills each of its two commands: while each write
// to the forge is under way, and at the points before and after every request, write and git step.
func TestCrashOnTheWayToGreen(t *testing.T) {
	for _, s := range mockedServices {
		t.Run(s.name, func(t *testing.T) {
			if !agenttest.Isolated(t) {
				return
			}
			server := &killingServer{}
			agenttest.ServeLocalhost(t, server)
			for n, killed := 1, true; killed; n++ {
				if killed = playToGreen(t, s, server, n, 0); !killed && n < 4 {
					t.Errorf("there were only %d writes", n-1)
				}
			}
			for n, killed := *forgeStride, true; killed && !t.Failed(); n += *forgeStride {
				if killed = playToGreen(t, s, server, 0, n); !killed && n < 200 {
					t.Errorf("there were fewer than %d points", n)
				}
			}
		})
	}
}

// A killingServer serves the mock of one trial after another. It may kill the process that has sent a write,
// and then carries that write out late, when the next process has begun.
type killingServer struct {
	sync.Mutex
	dir        string
	doomed     *os.Process
	writesLeft int
}

func (k *killingServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	k.Lock()
	dir, late := k.dir, false
	if r.Method != "GET" && !strings.HasSuffix(r.URL.Path, "/graphql") && k.doomed != nil {
		k.writesLeft--
		late = k.writesLeft == 0 && k.doomed.Kill() == nil
	}
	k.Unlock()
	if late {
		time.Sleep(1500 * time.Millisecond)
	}
	forgetest.Handler(dir).ServeHTTP(w, r)
}

// playToGreen runs each command once to be killed, at its nth write or at a point, and once more. It reports whether one was killed.
func playToGreen(t *testing.T, s mockedService, server *killingServer, write, point int) (killed bool) {
	archive, err := txtar.ParseFile(forgeScripts + "/green.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	tr := newTrial(t, `{}`, files)
	dir := filepath.Join(tr.dir, "..", "forge")
	own, _, _ := strings.Cut(os.Getenv("PATH"), ":")
	tr.env = append(append(tr.env, s.environment(dir)...), withRealCLIs(t, own+":"+toolsFolder(t))...)
	server.Lock()
	server.dir, server.writesLeft = dir, write
	server.Unlock()
	twice := func(args ...string) {
		doomed := tr.command("centaur", args...)
		doomed.Env = append(doomed.Env, fmt.Sprint("CENTAUR_CRASH_AT=", point))
		server.Lock()
		tr.check(doomed.Start())
		server.doomed = doomed.Process
		server.Unlock()
		if err := doomed.Wait(); err != nil && doomed.ProcessState.ExitCode() != -1 {
			t.Errorf("write %d, point %d: centaur %v: %v", write, point, args, err)
		} else if err != nil {
			killed = true
			tr.centaur(args...)
		}
	}
	t.Logf("write %d, point %d", write, point)
	tr.sh(`forge start $SERVICE && forge issue maintainer 'Greet by name' 'The greeting should name the user.'`)
	twice("do", "https://"+forgetest.Host+s.issues+"/1", "--pr", "--yes")
	tr.sh(`forge thread maintainer greeting.txt 1 'Please end it with a full stop.'`)
	twice("pr", "--follow", "--interval", "1ms")

	tr.requireFinished(3)
	tr.centaur("audit")
	got := tr.sh(`forge show | grep -o '^pull [0-9]*\|^thread 1, me: Centaur has dealt\|has landed [0-9]* tasks'; git diff HEAD origin/centaur/issue-1; cat greeting.txt`)
	if want := "pull 7\nhas landed 3 tasks\nthread 1, me: Centaur has dealt\nHello, name."; got != want {
		t.Errorf("write %d, point %d: got\n%s\nwant\n%s", write, point, got, want)
	}
	return killed
}
