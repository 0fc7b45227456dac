package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Sandbox lets a step read anything, and write only to temporary folders, tool caches and Write.
// Paths are absolute or start with "~/".
type Sandbox struct {
	// Write names more folders, which are made if they are missing, and existing files.
	Write []string
	// Protect stays closed even when it lies inside an opened folder, except for a Write inside it.
	// On Linux no entry can then be added to, or removed from, the folders that lead down to it.
	Protect []string
}

// devices are what ordinary programs open for writing under /dev.
var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts"}

// A policy is a sandbox worked out for one step. Its paths have no links in them.
type policy struct{ open, closed []string }

// start starts the step's program, confined where that is asked for and possible.
func (c Cmd) start(cmd *exec.Cmd, m mark, temp string) error {
	if !c.Confined() {
		return startMarked(cmd, m)
	}
	return startConfined(cmd, m, c.policy(temp))
}

// Confined says whether the step will run in a sandbox.
func (c Cmd) Confined() bool {
	_, ok := Confinement()
	return ok && c.Sandbox != nil
}

func (c Cmd) policy(temp string) (p policy) {
	for _, path := range c.Sandbox.Protect {
		p.closed = append(p.closed, resolve(c.expand(path)))
	}
	for _, path := range slices.Concat(devices, sharedTemps(), []string{os.TempDir()}) {
		p.openUnlessClosed(resolve(path))
	}
	for _, cache := range c.caches() {
		_, missing := os.Lstat(cache.path)
		if missing == nil {
			p.openUnlessClosed(resolve(cache.path))
		} else if installed(cache.tool) && p.openUnlessClosed(resolve(cache.path)) {
			cache.create()
		}
	}
	for _, path := range append([]string{temp}, c.Sandbox.Write...) {
		if path = c.expand(path); filepath.IsAbs(path) {
			_ = os.MkdirAll(path, 0o777) // it may be a file; and what cannot be made cannot be written either
			p.open = append(p.open, resolve(path))
		}
	}
	slices.Sort(p.open)
	p.open = slices.Compact(p.open)
	return p
}

func (p *policy) openUnlessClosed(path string) bool {
	if slices.ContainsFunc(p.closed, func(closed string) bool { return path == closed || inside(path, closed) }) {
		return false
	}
	p.open = append(p.open, path)
	return true
}

// closedIn returns the closed paths that lie inside dir.
func (p policy) closedIn(dir string) (closed []string) {
	for _, path := range p.closed {
		if inside(path, dir) {
			closed = append(closed, path)
		}
	}
	return closed
}

// inside says whether path lies strictly below dir.
func inside(path, dir string) bool {
	return len(path) > len(dir) && strings.HasPrefix(path, dir) && (dir == "/" || path[len(dir)] == '/')
}

func (c Cmd) expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(c.Getenv("HOME"), rest)
	}
	return path
}

// resolve follows the links in as much of a path as exists.
func resolve(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// DeniedWrite is the line added to the output of a confined step that failed as if a write was denied.
const DeniedWrite = `centaur: the sandbox may have denied a write; to open a folder, add it to "writable" in .centaur/project.json`

func (c Cmd) explainDenial(r *Result) {
	const notExecutable = 126
	if r.Exit == 0 || r.Exit == notExecutable || !c.Confined() {
		return
	}
	output := strings.ToLower(r.Output)
	for _, sign := range []string{"permission denied", "eacces", "operation not permitted", "eperm:", "read-only file system"} {
		if strings.Contains(output, sign) {
			r.Stderr = strings.TrimPrefix(strings.TrimSuffix(r.Stderr, "\n")+"\n", "\n") + DeniedWrite + "\n"
			r.Output = strings.TrimSuffix(r.Output, "\n") + "\n" + DeniedWrite + "\n"
			return
		}
	}
}
