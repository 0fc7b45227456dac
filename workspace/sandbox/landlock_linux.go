package sandbox

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"centaur/workspace/sandbox/nsinit"
)

// The versions of Landlock that brought what is used here.
const (
	abiRename   = 2 // before it no file can move between folders, which breaks ordinary builds
	abiTruncate = 3
	abiScopes   = 6
)

const (
	readRights  = landlock.AccessFSReadFile
	fileRights  = landlock.AccessFSReadFile | landlock.AccessFSWriteFile | landlock.AccessFSTruncate // all that a rule on a file can give
	writeRights = landlock.AccessFSWriteFile | landlock.AccessFSTruncate | landlock.AccessFSRemoveDir | landlock.AccessFSRemoveFile | landlock.AccessFSMakeDir |
		landlock.AccessFSMakeReg | landlock.AccessFSMakeSock | landlock.AccessFSMakeFifo | landlock.AccessFSMakeSym | landlock.AccessFSRefer
	deviceRights = landlock.AccessFSMakeChar | landlock.AccessFSMakeBlock // granted nowhere
)

var landlockABI = sync.OnceValue(func() int {
	version, _ := landlock.LandlockGetABIVersion() // -1 without Landlock
	return version
})

func landlockBackend() Backend {
	switch {
	case landlockABI() < abiRename:
		return Backend{}
	case !canSupervise():
		return Backend{Name: "Landlock", start: startInLandlock, Enforces: "reads, writes and variables, but not sockets, file modes, or connections that avoid the proxy"}
	}
	return Backend{Name: "Landlock", start: startInLandlock, Enforces: "reads, writes, variables, network and sockets, but checks share /tmp and caches start empty"}
}

// startInLandlock restricts one thread and starts the program from it. The child inherits the
// restriction and the rest of Centaur does not.
func startInLandlock(b *Box, cmd *exec.Cmd, launch Launcher) error {
	b.applyPolicy(cmd.Path)
	if err := b.serveProxyHere(); err != nil {
		return err
	}
	ruleset, err := b.landlockRuleset()
	if err != nil {
		return fmt.Errorf("sandbox: %w", err)
	}
	defer unix.Close(ruleset)
	supervised := canSupervise()
	return onSpareThread(func() error {
		err := nsinit.DropPrivileges()
		if err == nil {
			err = landlock.LandlockRestrictSelf(ruleset, 0)
		}
		if err == nil && supervised {
			err = b.supervise()
		}
		if err != nil {
			return fmt.Errorf("sandbox: %w", err)
		}
		return b.launchDirectly(cmd, launch)
	})
}

// onSpareThread runs f on a thread that ends with it.
func onSpareThread(f func() error) error {
	done := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() { // Go never ends the main thread, so occupy it and take another
			defer runtime.UnlockOSThread()
			done <- onSpareThread(f)
			return
		}
		done <- f()
	}()
	return <-done
}

func (b *Box) landlockRuleset() (fd int, err error) {
	attributes := landlock.RulesetAttr{HandledAccessFS: readRights | writeRights | deviceRights}
	if landlockABI() < abiTruncate {
		attributes.HandledAccessFS &^= landlock.AccessFSTruncate
	}
	if landlockABI() >= abiScopes {
		attributes.Scoped = landlock.ScopeSignal | landlock.ScopeAbstractUnixSocket
	}
	if fd, err = landlock.LandlockCreateRuleset(&attributes, 0); err != nil {
		return -1, err
	}
	files := slices.DeleteFunc(slices.Clone(b.rules), func(r rule) bool { return r.access == closedSocket }) // the supervisor closes those
	whole := []string{resolve(b.policy.Tree)}
	grant{fd, readRights, files, whole, func(a access) bool { return a != hidden }}.everywhere()
	grant{fd, writeRights & attributes.HandledAccessFS, files, whole, b.mayWrite}.everywhere()
	for _, path := range []string{"/dev/ptmx", "/dev/pts", "/dev/shm"} { // no program can do without shared memory
		addLandlockRule(fd, path, writeRights&attributes.HandledAccessFS)
	}
	return fd, nil
}

// A grant gives some rights wherever the rules allow them.
type grant struct {
	ruleset int
	rights  uint64
	rules   rules
	whole   []string // folders that are no use unless they are granted as a whole
	allows  func(access) bool
}

func (g grant) everywhere() {
	if g.allows(readable) {
		g.below("/")
	}
	for _, r := range g.rules {
		if g.allows(r.access) && !g.allows(g.rules.at(filepath.Dir(r.path)).access) {
			g.below(r.path)
		}
	}
}

// below grants a path. Landlock cannot close part of an opened folder, so a folder with
// a closed path inside is not opened itself: its other entries are.
func (g grant) below(path string) {
	if slices.Contains(g.whole, path) || !slices.ContainsFunc(g.rules, func(r rule) bool { return inside(r.path, path) && !g.allows(r.access) }) {
		addLandlockRule(g.ruleset, path, g.rights)
		return
	}
	for _, name := range NamesIn(path) {
		if entry := filepath.Join(path, name); g.allows(g.rules.at(entry).access) {
			g.below(entry)
		}
	}
}

// addLandlockRule follows no link, since a step may have planted it. A path that cannot be added stays closed.
func addLandlockRule(ruleset int, path string, rights uint64) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	if landlock.LandlockAddPathBeneathRule(ruleset, &landlock.PathBeneathAttr{AllowedAccess: rights, ParentFd: fd}, 0) != nil {
		_ = landlock.LandlockAddPathBeneathRule(ruleset, &landlock.PathBeneathAttr{AllowedAccess: rights & fileRights, ParentFd: fd}, 0) // it is no folder
	}
}
