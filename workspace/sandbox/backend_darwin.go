package sandbox

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// Machine returns this machine's back end. It is found by trying, since sandbox-exec fails inside another sandbox.
// The trial has an empty profile: if macOS rejects the real one, steps must fail and not run unconfined.
var Machine = sync.OnceValue(func() Backend {
	if exec.Command(sandboxExec, "-p", "(version 1)(allow default)", "/usr/bin/true").Run() != nil {
		return Backend{Advice: `start Centaur outside any other sandbox, or set "sandbox": "off"`}
	}
	return Backend{Name: "sandbox-exec", start: startInSeatbelt, Enforces: "reads, writes, variables, network and sockets, but checks share /tmp and caches start empty"}
})

func startInSeatbelt(b *Box, cmd *exec.Cmd, launch Launcher) error {
	b.applyPolicy(cmd.Path)
	if err := b.serveProxyHere(); err != nil {
		return err
	}
	cmd.Args = slices.Concat([]string{sandboxExec}, b.seatbeltProfile().arguments(), []string{cmd.Path}, cmd.Args[1:])
	cmd.Path, b.env = sandboxExec, b.seatbeltEnvironment()
	return b.launchDirectly(cmd, launch)
}

// machineTemps includes the user's cache folder, where Apple's compilers write.
var machineTemps = sync.OnceValue(func() []string {
	temps := []string{"/tmp", "/var/tmp", os.TempDir()}
	for _, name := range []string{"DARWIN_USER_TEMP_DIR", "DARWIN_USER_CACHE_DIR"} {
		if dir, err := exec.Command("/usr/bin/getconf", name).Output(); err == nil {
			temps = append(temps, strings.TrimSpace(string(dir)))
		}
	}
	return temps
})
