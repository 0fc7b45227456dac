//go:build integration && linux

// Package agenttest lets tests drive the real agent CLIs with no model, key or network.
//
//	if !agenttest.Isolated(t) {
//		return
//	}
//	agenttest.Serve(t, func(r agenttest.Request) agenttest.Reply { … })
//
// The CLIs are those that .ci/install/agents.sh put in $CENTAUR_TOOLS.
package agenttest

import (
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"centaur/workspace/sandbox"
)

// CLIs are the agents that are installed.
var CLIs = []string{"claude", "codex", "gemini", "qwen", "opencode"}

const (
	insideVariable = "AGENTTEST_ISOLATED"
	landlock       = "Landlock"
	// otherHost is an address of the isolated loopback device that stands for another machine.
	otherHost = "192.0.2.7"
)

// OnEachBackend runs a test in isolation for each CLI, under each back end of the sandbox.
func OnEachBackend(t *testing.T, test func(t *testing.T, name string)) {
	for _, backend := range []string{"namespaces", landlock} {
		for _, name := range CLIs {
			t.Run(backend+"/"+name, func(t *testing.T) {
				if !Isolated(t) {
					return
				}
				if got := sandbox.Machine().Name; got != backend {
					t.Fatalf("the back end is %q", got)
				}
				test(t, name)
			})
		}
	}
}

// forbidNamespaces changes a limit that belongs to the test's own user namespace.
func forbidNamespaces(t *testing.T) {
	check(t, os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0))
}

// Isolated runs the calling test again in a process that has only a loopback network, a cleared
// environment and an empty HOME. It returns true there. In the first process it returns false
// once the second has finished, and has passed on its result. Isolated tests run in parallel.
// Under a subtest named Landlock, user namespaces are forbidden there, so that the sandbox falls back on that.
func Isolated(t *testing.T) bool {
	t.Helper()
	if os.Getenv(insideVariable) == t.Name() {
		raiseLoopback(t)
		if strings.Contains(t.Name()+"/", "/"+landlock+"/") {
			forbidNamespaces(t)
		}
		return true
	}
	t.Parallel()
	var pattern []string
	for part := range strings.SplitSeq(t.Name(), "/") {
		pattern = append(pattern, "^"+regexp.QuoteMeta(part)+"$")
	}
	self, err := os.Executable()
	check(t, err)
	cmd := exec.Command(self, "-test.v", "-test.run="+strings.Join(pattern, "/"))
	flag.Visit(func(f *flag.Flag) {
		if f.Name == "test.timeout" || !strings.HasPrefix(f.Name, "test.") {
			cmd.Args = append(cmd.Args, "-"+f.Name+"="+f.Value.String())
		}
	})
	cmd.Env = environment(t)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := cmd.CombinedOutput()
	t.Logf("%s", output)
	if err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()+" ") {
		t.Errorf("the isolated run did not pass: %v", err)
	}
	return false
}

func environment(t *testing.T) []string {
	tools := os.Getenv("CENTAUR_TOOLS")
	bin := filepath.Join(tools, "agents", "bin")
	for _, name := range CLIs {
		if _, err := os.Stat(filepath.Join(bin, name)); err != nil {
			t.Fatalf("%v; set CENTAUR_TOOLS and run .ci/install/agents.sh", err)
		}
	}
	// A HOME under /tmp would be open in the sandbox, and would hide a folder that a CLI needs.
	home, err := os.MkdirTemp(tools, "home-")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(home) })
	return []string{
		insideVariable + "=" + t.Name(), "HOME=" + home, "PATH=" + bin + ":/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

func raiseLoopback(t *testing.T) {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	check(t, err)
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	check(t, err)
	request.SetUint16(unix.IFF_UP)
	check(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
	alias, err := unix.NewIfreq("lo:1")
	check(t, err)
	check(t, alias.SetInet4Addr(net.ParseIP(otherHost).To4()))
	check(t, unix.IoctlIfreq(socket, unix.SIOCSIFADDR, alias))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
