package proc

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// The versions of Landlock that brought what is used here.
const (
	abiRename   = 2 // before it no file can move between folders, which breaks ordinary builds
	abiTruncate = 3
	abiSignal   = 6
)

const (
	fileRights   = landlock.AccessFSWriteFile | landlock.AccessFSTruncate
	folderRights = fileRights | landlock.AccessFSRemoveDir | landlock.AccessFSRemoveFile | landlock.AccessFSMakeDir |
		landlock.AccessFSMakeReg | landlock.AccessFSMakeSock | landlock.AccessFSMakeFifo | landlock.AccessFSMakeSym | landlock.AccessFSRefer
	deviceRights = landlock.AccessFSMakeChar | landlock.AccessFSMakeBlock // granted nowhere
)

var abi = sync.OnceValue(func() int {
	version, _ := landlock.LandlockGetABIVersion() // -1 without Landlock
	return version
})

// Confinement names this system's sandbox, and says whether it can be used.
func Confinement() (name string, ok bool) { return "Landlock", abi() >= abiRename }

func sharedTemps() []string { return []string{"/tmp", "/var/tmp", "/dev/shm"} }

// startConfined restricts one thread and starts the program from it. The child inherits the
// restriction and the rest of Centaur does not.
func startConfined(cmd *exec.Cmd, m mark, p policy) error {
	rules, err := newRuleset(p)
	if err != nil {
		return fmt.Errorf("sandbox: %w", err)
	}
	defer unix.Close(rules.fd)
	return onSpareThread(func() error {
		if err := errors.Join(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), landlock.LandlockRestrictSelf(rules.fd, 0)); err != nil {
			return fmt.Errorf("sandbox: %w", err)
		}
		return startMarked(cmd, m)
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

// A ruleset is a Landlock ruleset: all writing is denied, except beneath what has been added.
type ruleset struct {
	fd      int
	handled uint64
}

func newRuleset(p policy) (ruleset, error) {
	attr := landlock.RulesetAttr{HandledAccessFS: folderRights | deviceRights}
	if abi() < abiTruncate {
		attr.HandledAccessFS &^= landlock.AccessFSTruncate
	}
	if abi() >= abiSignal {
		attr.Scoped = landlock.ScopeSignal
	}
	fd, err := landlock.LandlockCreateRuleset(&attr, 0)
	if err != nil {
		return ruleset{}, err
	}
	r := ruleset{fd, attr.HandledAccessFS}
	for _, path := range p.open {
		r.open(path, p)
	}
	return r, nil
}

// open opens a path. Landlock has no way to close part of an opened folder, so a folder with a closed
// path inside is not opened itself: its other entries are.
func (r ruleset) open(path string, p policy) {
	closed := p.closedIn(path)
	if len(closed) == 0 {
		r.add(path)
		return
	}
	for _, name := range newestIn(path) {
		if entry := filepath.Join(path, name); !slices.Contains(closed, entry) {
			r.open(entry, p)
		}
	}
}

// staleNames has, for each crowded folder, the set of entries that newestIn has left out.
var staleNames sync.Map

// newestIn lists a folder, or the latest changed entries of a crowded one. Each entry costs a rule,
// and what has long lain in /tmp is no step's business. Their ages are looked up only once.
func newestIn(dir string) []string {
	const keep = 128
	known, _ := staleNames.LoadOrStore(dir, map[string]bool{})
	stale := known.(map[string]bool)
	names := slices.DeleteFunc(namesIn(dir), func(name string) bool { return stale[name] })
	if len(names) <= 2*keep {
		return names
	}
	changed := map[string]int64{}
	for _, name := range names {
		var stat unix.Stat_t
		_ = unix.Lstat(filepath.Join(dir, name), &stat) // one that has gone comes last
		changed[name] = stat.Ctim.Nano()
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(changed[b], changed[a]) })
	stale = maps.Clone(stale)
	for _, name := range names[keep:] {
		stale[name] = true
	}
	staleNames.Store(dir, stale)
	return names[:keep]
}

// add follows no link, since a step may have planted it. A path that cannot be added stays closed.
func (r ruleset) add(path string) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	for _, rights := range []uint64{folderRights, fileRights} { // a file refuses the rights of a folder
		if landlock.LandlockAddPathBeneathRule(r.fd, &landlock.PathBeneathAttr{AllowedAccess: rights & r.handled, ParentFd: fd}, 0) == nil {
			return
		}
	}
}
