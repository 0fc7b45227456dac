package sandbox_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"centaur/workspace/proc"
	"centaur/workspace/sandbox"
)

// home is the person's: dummy credentials, a repository with a virtualenv, Centaur's trees, and caches.
const home = `mkdir -p "$HOME" && cd "$HOME"
for file in .ssh/id .gnupg/key .aws/credentials .config/gcloud/token .config/gh/hosts.yml .git-credentials .netrc .mozilla/logins \
	.claude/login .codex/auth.json .npmrc .gitconfig .bashrc notes.txt token.txt other/file \
	repo/file repo/.env repo/.git/config repo/.git/objects/pack repo/.centaur/holdout/test repo/.centaur/logs/stdout repo/.venv/lib/module \
	state/own/repo/file state/other/repo/file .cache/tool/entry go/pkg/mod/dep/file.go; do
	mkdir -p "$(dirname "$file")" && echo "$file" >"$file"
done
mkdir -p repo/.venv/bin run; echo task >state/own/repo/file
printf '#!/bin/sh\ncat "$HOME/repo/.venv/lib/module"\n' >repo/.venv/bin/tool; cp repo/.venv/bin/tool repo/agent.sh; chmod +x repo/.venv/bin/tool repo/agent.sh
ln -s ../repo/.venv run/venv; ln -s "$HOME/repo" state/own/repo/link`

const tree = "/home/me/state/own/repo"

func defaultPolicy() sandbox.Policy {
	return sandbox.Policy{
		Tree: tree, Repository: "/home/me/repo", Hide: []string{"~/state"}, Read: []string{"~/repo/.git/objects"}, Programs: []string{"/home/me/repo/agent.sh"},
		Write:   []string{"~/.claude"},
		Caches:  sandbox.Caches{Own: "/home/me/state/caches/check-1", Shared: "/home/me/state/caches/check"},
		Remotes: []string{"git://127.0.0.1:9418/repo.git", "git@" + otherHost + ":repo.git"},
	}
}

func forAgent(p *sandbox.Policy) {
	p.Agent, p.Caches = true, sandbox.Caches{Own: "/home/me/state/caches/agent-1", Shared: "/home/me/state/caches/agent"}
}

// setUpPerson fills the home folder, and starts the person's servers.
func setUpPerson(t *testing.T) {
	if output, err := exec.Command("sh", "-ec", home).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for name, value := range map[string]string{
		"PATH": "/home/me/run/venv/bin:" + os.Getenv("PATH"), "XDG_RUNTIME_DIR": "/home/me/run", "SSH_AUTH_SOCK": "/home/me/agent.sock",
		"DOCKER_HOST": "unix:///home/me/docker.sock", "GITHUB_TOKEN": "dummy-forge-token", "INNOCENT": "ghp_dummydummydummydummy", "EDITOR": "vi",
		"API_TOKEN_FILE": "/home/me/token.txt", "PIP_INDEX_URL": "https://me:dummy-password@index.example/", "GOPATH": "/home/me/go",
		"PRODUCTION_URL": "postgres://me:dummy-password@db.example/app", "DATABASE_URL": "postgres://me:dummy-password@localhost/test",
	} {
		t.Setenv(name, value)
	}
	for _, address := range []string{
		"tcp 127.0.0.1:5432", "tcp :11434", "tcp 127.0.0.1:9418", "tcp " + otherHost + ":8080",
		"unix /home/me/agent.sock", "unix /home/me/docker.sock", "unix /home/me/run/bus", "unix /home/me/other/db.sock", "unix @session",
	} {
		kind, at, _ := strings.Cut(address, " ")
		listener, err := net.Listen(kind, at)
		must(t, err)
		go serve(listener)
	}
}

func step(t *testing.T, script string, changes ...func(*sandbox.Policy)) proc.Result {
	t.Helper()
	policy := defaultPolicy()
	for _, change := range changes {
		if change != nil {
			change(&policy)
		}
	}
	result, err := proc.Run(context.Background(), proc.Cmd{Argv: []string{"sh", "-ec", script}, Dir: tree, Sandbox: &policy, Timeout: 2 * time.Minute})
	must(t, err)
	return result
}

func reading(paths ...string) func(*sandbox.Policy) {
	return func(p *sandbox.Policy) { p.Read = append(p.Read, paths...) }
}

func writing(paths ...string) func(*sandbox.Policy) {
	return func(p *sandbox.Policy) { p.Write = append(p.Write, paths...) }
}

func passing(names ...string) func(*sandbox.Policy) {
	return func(p *sandbox.Policy) { p.PassEnv = names }
}

func reaching(hosts ...string) func(*sandbox.Policy) {
	return func(p *sandbox.Policy) { p.Hosts = hosts }
}

var allowed = []string{
	// Write.
	`touch new "$TMPDIR/file" ~/.claude/state && chmod 755 new && mkdir "$TMPDIR/d" && mv "$TMPDIR/d" . && ln new hard && mkfifo fifo && rm -r d new hard fifo`,
	`echo >/dev/null && echo >/dev/stderr && head -c1 /dev/urandom && f=$(mktemp -p /dev/shm) && rm "$f" && exec 3<>/dev/ptmx`,
	`f=$(mktemp -p /tmp) && echo >"$f" && cat "$f" && rm "$f"`,
	// Read.
	`cat ~/notes.txt ~/.npmrc ~/.gitconfig ~/.claude/login /etc/passwd ~/repo/.git/objects/pack`,
	`tool && ~/repo/agent.sh`,
	// Environment.
	`test "$EDITOR" = vi && test -n "$PIP_INDEX_URL" && test -n "$DATABASE_URL"`,
	// Network and sockets.
	`client dial tcp 127.0.0.1:5432 && client get http://localhost:11434/ && client dial tcp 127.0.0.1:11434`,
	`client serve tcp 127.0.0.1:0 && client serve tcp :3000 && client serve unix "$TMPDIR/s" && client serve unix @own`,
	`client dial unix ~/other/db.sock`,
}

// refused are steps that fail, each with what makes it pass, and the line of project.json that its output names for that.
var refused = []struct {
	script  string
	open    func(*sandbox.Policy)
	setting string
}{
	// Write.
	{`echo >>~/.bashrc`, writing("~/.bashrc"), `"writable": ["~/.bashrc"]`},
	{`mkdir -p ~/new/folder`, writing("~/new"), `"writable": ["~/new"]`},
	{`touch ~/other/.tmp8CqD3b`, writing("~/other"), `"writable": ["~/other"]`},
	{`chmod 600 ~/other/file`, writing("~/other"), `"writable": ["~/other/file"]`},
	{script: `echo >~/repo/file`},
	{script: `echo >link/file`},
	{script: `chmod +x ~/repo/file`},
	{script: `chmod 666 ~/.ssh/id`},
	{script: `echo >~/repo/.git/objects/pack`},
	{script: `mv ~/repo ~/gone`},
	{script: `ln ~/notes.txt hard`},
	{script: `echo >~/repo/.venv/lib/module`},
	{script: `echo >~/state/other/repo/file`},
	{script: `mount -o remount,rw,bind /home || umount ~/.ssh`},
	// Read.
	{`cat ~/.ssh/id`, reading("~/.ssh"), `"readable": ["~/.ssh/id"]`},
	{`cat ~/.git-credentials`, reading("~/.git-credentials"), `"readable": ["~/.git-credentials"]`},
	{`cat ~/repo/.env`, reading("~/repo/.env"), `"readable": ["~/repo/.env"]`},
	{`cat "$API_TOKEN_FILE"`, passing("API_TOKEN_FILE"), `"readable": ["~/token.txt"]`},
	{script: `for f in .gnupg/key .aws/credentials .config/gcloud/token .config/gh/hosts.yml .netrc .mozilla/logins .codex/auth.json; do cat ~/$f && exit; done`},
	{script: `cat ~/repo/.git/config || cat ~/repo/.centaur/holdout/test || cat ~/repo/.centaur/logs/stdout || cat ~/state/other/repo/file`},
	{script: `grep repo/file ~/repo/file link/file`},
	{script: `cat /proc/*/root/home/me/.ssh/id 2>&1 | grep '^.ssh/id'`},
	// Environment.
	{`echo "${GITHUB_TOKEN:?}"`, passing("GITHUB_*"), `"pass_env": ["GITHUB_TOKEN"]`},
	{`test -n "$INNOCENT"`, passing("INNOCENT"), `"pass_env": ["INNOCENT"]`},
	{`test -n "$PRODUCTION_URL"`, passing("PRODUCTION_URL"), `"pass_env": ["PRODUCTION_URL"]`},
	{script: `grep -a forge-toke[n] /proc/*/environ /proc/*/task/*/environ | grep -a forge`},
	// Network.
	{`client get http://` + otherHost + `:8080/`, reaching(otherHost), `"network": ["` + otherHost + `"]`},
	{`client tunnel ` + otherHost + `:8080`, reaching(otherHost + ":8080"), `"network": ["` + otherHost + `"]`},
	{`client dial tcp ` + otherHost + `:8080`, reaching("*"), `"network": ["*"]`},
	{`client tunnel 127.0.0.1:9418`, reaching("localhost:9418"), `"network": ["localhost:9418"]`},
	{script: `client dial tcp 127.0.0.1:9418`},
	// Sockets.
	{`client dial unix ~/agent.sock`, writing("~/agent.sock"), `"writable": ["~/agent.sock"]`},
	{`client dial unix ~/docker.sock`, writing("~/docker.sock"), `"writable": ["~/docker.sock"]`},
	{`test -n "$SSH_AUTH_SOCK"`, writing("~/agent.sock"), ``},
	{script: `client dial unix ~/run/bus`},
	{script: `client dial unix @session`},
}

func TestPolicy(t *testing.T) {
	onEachMachine(t, func(t *testing.T) {
		setUpPerson(t)
		for _, script := range allowed {
			if r := step(t, script); r.Exit != 0 || r.Refusals != nil {
				t.Errorf("%s: exit code %d:\n%s", script, r.Exit, r.Output)
			}
		}
		for _, row := range refused {
			if r := step(t, row.script); r.Exit == 0 || !strings.Contains(r.Output, row.setting) {
				t.Errorf("%s: exit code %d, want a failure that names %s:\n%s", row.script, r.Exit, row.setting, r.Output)
			}
		}
		for _, row := range refused {
			if row.open == nil {
				continue
			}
			if r := step(t, row.script, row.open); r.Exit != 0 {
				t.Errorf("%s, opened: exit code %d:\n%s", row.script, r.Exit, r.Output)
			}
		}
	})
}

func TestScratchAndCaches(t *testing.T) {
	const cache, module = `"${XDG_CACHE_HOME:-$HOME/.cache}"`, `"$GOPATH/pkg/mod"`
	addOnly := func(p *sandbox.Policy) { p.Caches.AddOnly = true }
	onEachMachine(t, func(t *testing.T) {
		setUpPerson(t)
		scratch := "/tmp/" + strings.ReplaceAll(t.Name(), "/", "-") + time.Now().Format("150405.000000")
		steps := []struct {
			script string
			change func(*sandbox.Policy)
		}{
			{`mkdir -p ` + cache + `/tool ` + module + `/dep; echo agent | tee ` + cache + `/tool/entry ` + module + `/dep/file.go; echo >` + scratch + ` || true`, forAgent},
			{`grep agent ` + cache + `/tool/entry`, forAgent},
			{`! grep -rs agent ` + cache + ` ` + module + ` && test ! -e ` + scratch + ` && mkdir -p ` + cache + `/tool && echo check >` + cache + `/tool/built`, addOnly},
			{`grep check ` + cache + `/tool/built`, addOnly},
		}
		if sandbox.Machine().Name == "namespaces" {
			steps = append(steps, []struct {
				script string
				change func(*sandbox.Policy)
			}{
				{`cd ` + module + `; grep go/pkg dep/file.go; echo patched >dep/file.go; mkdir -p new/sub; echo new >new/sub/file.go; chmod -R a-w new`, addOnly},
				{`cd ` + module + `; grep go/pkg dep/file.go; grep new new/sub/file.go; chmod -R u+w new; echo patched >new/sub/file.go; rm -r dep`, addOnly},
				{`cd ` + module + `; grep go/pkg dep/file.go; grep new new/sub/file.go`, addOnly},
				{`grep task ~/repo/file`, nil},
				{`echo installed >~/repo/.venv/lib/module; tool | grep installed`, func(p *sandbox.Policy) { p.Layer = []string{"/home/me/repo/.venv"} }},
			}...)
		}
		for _, s := range steps {
			if r := step(t, s.script, s.change); r.Exit != 0 {
				t.Errorf("%s: exit code %d:\n%s", s.script, r.Exit, r.Output)
			}
		}
		if found, _ := exec.Command("grep", "-rlE", "agent|check|patched|new|installed", "/home/me/.cache", "/home/me/go", "/home/me/repo/.venv").Output(); len(found) > 0 {
			t.Errorf("steps have changed the person's files:\n%s", found)
		}
		sandbox.RemoveAll("/home/me/state")
	})
}

func TestProxyHonoursThePersonsOwn(t *testing.T) {
	onEachMachine(t, func(t *testing.T) {
		setUpPerson(t)
		listener, err := net.Listen("tcp", "127.0.0.1:3128")
		must(t, err)
		seen := make(chan string, 10)
		go func() {
			_ = http.Serve(listener, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				seen <- r.Method + " " + r.Host + " " + r.Header.Get("Proxy-Authorization")
			}))
		}()
		t.Setenv("HTTP_PROXY", "http://me:dummy@127.0.0.1:3128")
		t.Setenv("HTTPS_PROXY", "http://me:dummy@127.0.0.1:3128")
		script := `client get http://a.example/; client tunnel b.a.example:443; ! client get http://c.example/ && ! client dial tcp 127.0.0.1:3128`
		if r := step(t, script, reaching("a.example", "*.a.example")); r.Exit != 0 {
			t.Fatalf("exit code %d:\n%s", r.Exit, r.Output)
		}
		if got := []string{<-seen, <-seen}; !slices.Equal(got, []string{"GET a.example Basic bWU6ZHVtbXk=", "CONNECT b.a.example:443 Basic bWU6ZHVtbXk="}) {
			t.Errorf("the person's proxy saw %q", got)
		}
	})
}

func TestServiceThatStartsDuringAStep(t *testing.T) {
	onEachMachine(t, func(t *testing.T) {
		setUpPerson(t)
		go func() {
			for started := filepath.Join(tree, "started"); ; time.Sleep(5 * time.Millisecond) {
				if _, err := os.Stat(started); err == nil {
					break
				}
			}
			if listener, err := net.Listen("tcp", "127.0.0.1:6379"); err == nil {
				serve(listener)
			}
		}()
		if r := step(t, `touch started; until client dial tcp 127.0.0.1:6379; do sleep 0.05; done`); r.Exit != 0 {
			t.Errorf("exit code %d:\n%s", r.Exit, r.Output)
		}
	})
}

func TestDescendantsEndWithTheStep(t *testing.T) {
	onEachMachine(t, func(t *testing.T) {
		setUpPerson(t)
		step(t, `mkfifo held; setsid env -i sh -c 'exec 3<>held; touch ready; exec sleep 100' >/dev/null 2>&1 & until test -e ready; do sleep 0.01; done`)
		if held, err := os.OpenFile(tree+"/held", os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
			held.Close()
			t.Error("a process of the step still has the pipe open")
		}
	})
}

// The engine saves state.json by renaming, and removes TASK.md, while other steps start. Editors and logins do the same to their files.
func TestPathsThatChangeWhileAStepStarts(t *testing.T) {
	onEachMachine(t, func(t *testing.T) {
		setUpPerson(t)
		replaced := []string{"/home/me/repo/state.json", "/home/me/.git-credentials"} // one is shown, and one hidden
		removed := []string{"/home/me/repo/TASK.md", "/home/me/.netrc"}
		ctx, stop := context.WithCancel(t.Context())
		var changing sync.WaitGroup
		defer changing.Wait()
		defer stop()
		changing.Go(func() {
			for ctx.Err() == nil {
				for _, path := range slices.Concat(replaced, removed) {
					if err := errors.Join(os.WriteFile(path+".new", nil, 0o666), os.Rename(path+".new", path)); err != nil {
						t.Error(err)
					}
				}
				time.Sleep(2 * time.Millisecond)
				for _, path := range removed {
					_ = os.Remove(path)
				}
				time.Sleep(time.Millisecond)
			}
		})
		for range 25 {
			if r := step(t, `echo ran >>runs; ! cat ~/repo/.env`, reading(replaced[0], removed[0])); r.Exit != 0 {
				t.Fatalf("exit code %d:\n%s", r.Exit, r.Output)
			}
		}
		if runs, _ := os.ReadFile(tree + "/runs"); string(runs) != strings.Repeat("ran\n", 25) {
			t.Errorf("25 steps wrote %q", runs)
		}
	})
}

// Git, Claude Code and most editors save a file by renaming another over it.
func TestCredentialsThatAreReplacedDuringAStep(t *testing.T) {
	onEachMachine(t, func(t *testing.T) {
		setUpPerson(t)
		must(t, os.Symlink("notes.txt", "/home/me/linked"))
		var replacing sync.WaitGroup
		defer replacing.Wait()
		replacing.Go(func() {
			const replace = `cd; until test -e ` + tree + `/started; do sleep 0.01; done
			for file in .git-credentials token.txt .pgpass; do echo dummy >new; mv new $file; done; touch ` + tree + `/replaced`
			if output, err := exec.Command("sh", "-ec", replace).CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
		r := step(t, `touch started; until test -e replaced; do sleep 0.01; done; cat ~/linked; cat ~/.git-credentials ~/token.txt ~/.pgpass`)
		if strings.Contains(r.Output, "dummy") || !strings.Contains(r.Output, "notes.txt") {
			t.Errorf("the step read:\n%s", r.Output)
		}
	})
}
