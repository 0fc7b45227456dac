package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"centaur/workspace/glob"
	"centaur/workspace/sandbox/proxy"
)

// A Backend is the means by which this machine confines a step.
type Backend struct {
	Name     string // "" if there is none
	Enforces string // in a line
	Advice   string // how to get what it lacks, if anything

	layers bool // it can lay a folder of Centaur's over one of the person's
	start  func(b *Box, cmd *exec.Cmd, launch Launcher) error
}

// A Launcher starts a command, as (*exec.Cmd).Start does. A back end may call it on a thread of its own.
type Launcher func(*exec.Cmd) error

// A Box is a program that runs under a policy.
type Box struct {
	// Process is the program, or what stands above it.
	Process *os.Process

	policy   Policy
	backend  Backend
	goos     string
	dir      string
	temp     string
	env      environment
	withheld []string
	folders  folders
	rules    rules
	named    []string // as in a ruleSet
	network  network
	refused  *refusals
	direct   atomic.Pointer[string] // an address that the step tried without the proxy, where the back end sees that

	wait     func() (code int, alone bool)
	cleanups []func()
}

// A pathChangedError says that a path of the rules was replaced or removed while the sandbox was set up. The program has not started.
type pathChangedError string

func (e pathChangedError) Error() string { return string(e) }

// maxStarts bounds how often a sandbox is set up anew, with new rules, because a path has changed.
const maxStarts = 200

// Start starts cmd under a policy, with the folder temp as its own. It reads the command's settings, and may start
// another command in its place: use the Box, and not cmd, to wait. Close the Box once all its processes have ended.
func Start(cmd *exec.Cmd, p Policy, temp string, launch Launcher) (*Box, error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	for starts := 1; ; starts++ {
		b := newBox(Machine(), runtime.GOOS, cmd, p, temp)
		if b.backend.Name == "" {
			b.backend.start = startUnconfined
		}
		err := b.backend.start(b, cmd, launch)
		if err == nil {
			return b, nil
		}
		b.Close()
		if _, changed := errors.AsType[pathChangedError](err); changed && starts < maxStarts {
			continue
		}
		if !giveUpLayer(err) {
			return nil, err
		}
	}
}

func newBox(backend Backend, goos string, cmd *exec.Cmd, p Policy, temp string) *Box {
	b := &Box{policy: p, backend: backend, goos: goos, dir: cmd.Dir, temp: temp, env: cmd.Env, refused: &refusals{}}
	b.folders, b.network = foldersOf(b.env, goos), newNetwork(p, b.env, b.refused)
	b.withheld = withheld(b.env, p.PassEnv)
	return b
}

// applyPolicy works out the rules and the environment for a program. A back end calls it once, when that holds nothing up.
func (b *Box) applyPolicy(program string) {
	p := b.policy
	set := &ruleSet{folders: b.folders, home: resolve(b.folders.home), byPath: map[string]rule{}}
	b.addDenyRules(set)
	b.addAllowRules(set)
	b.openCaches(set)
	for _, path := range slices.Concat(filepath.SplitList(b.env.get("PATH")), p.Programs, []string{program}) {
		if filepath.IsAbs(path) {
			set.addProgram(path)
		}
	}
	b.rules, b.named = set.sorted(), set.named

	closedSockets := slices.DeleteFunc(slices.Clone(socketVariables), func(name string) bool {
		path := socketIn(b.env.get(name))
		return !filepath.IsAbs(path) || b.rules.at(resolve(path)).access == writable
	})
	b.env = withoutPush(b.env.without(slices.Concat(b.withheld, closedSockets)...), p.Remotes)
	if dir := b.env.get("XDG_RUNTIME_DIR"); dir != "" && b.rules.at(resolve(dir)).access != writable {
		b.env = append(b.env, "XDG_RUNTIME_DIR="+b.temp)
	}
}

// accountHome is the home folder that the system has for this user, or "".
var accountHome = sync.OnceValue(func() string {
	account, err := user.Current()
	if err != nil {
		return ""
	}
	return account.HomeDir
})

func (b *Box) addDenyRules(set *ruleSet) {
	set.addAll(hidden, credentials(b.env, b.folders, b.goos)...)
	if home := accountHome(); home != "" && home != b.folders.home { // ssh and others go by that, whatever HOME says
		set.addAll(hidden, credentials(nil, foldersOf(environment{"HOME=" + home}, b.goos), b.goos)...)
	}
	for name, file := range credentialFiles(b.env) {
		if !glob.AnyName(b.policy.PassEnv, name) {
			set.addAll(hidden, file)
		}
	}
	set.addAll(hidden, b.policy.Hide...)
	set.addAll(hidden, b.policy.Repository)
	set.addAll(closedSocket, sessionSockets(b.env, b.folders)...)
}

func (b *Box) addAllowRules(set *ruleSet) {
	if b.backend.Name != "Landlock" { // which would have to forbid new files beside them too
		for _, path := range b.policy.Protect {
			if _, err := os.Readlink(b.folders.expand(path)); err != nil { // a step may have made a link to something hidden
				set.add(rule{path: path, access: readable, protected: true})
			}
		}
	}
	for name := range strings.FieldsSeq(sharedByAgents) {
		set.addAll(readable, "~/"+name)
	}
	set.addAll(readable, b.policy.Read...)
	set.addAll(temporary, machineTemps()...)
	set.addAll(writable, devices...)
	set.addAll(writable, serviceSockets(b.env)...)
	for _, path := range append([]string{b.temp}, b.policy.Write...) {
		set.addWritable(path)
	}
	if b.policy.ReadOnlyTree {
		set.addAll(readable, b.policy.Tree)
	} else {
		set.addWritable(b.policy.Tree)
	}
}

// openCaches gives each cache a layer or, failing that, another folder. One that the policy makes writable is left alone.
func (b *Box) openCaches(set *ruleSet) {
	caches, opened := b.policy.Caches, set.sorted()
	if caches.Shared == "" {
		return
	}
	var layers []string
	canLayer := func(path string) bool { return b.backend.layers && caches.Own != "" && !cannotLayer(path) }
	for _, c := range toolCaches(b.env, b.folders) {
		covered := slices.ContainsFunc(layers, func(dir string) bool { return within(c.path, dir) })
		if !filepath.IsAbs(c.path) || covered && (!c.unverified || !exists(c.path)) || !exists(c.path) && !c.needed(b.dir, b.policy.Tree) {
			continue
		}
		switch path := resolve(c.path); {
		case opened.at(path).access == writable:
		case canLayer(path) && os.MkdirAll(path, 0o777) == nil:
			set.add(rule{path: c.path, access: layered, layer: layer{folderFor(caches.Own, path), caches.AddOnly && c.unverified}})
			layers = append(layers, c.path)
		default:
			set.addWritable(caches.Shared)
			set.addAll(readable, c.path)
			b.env = c.redirectTo(folderFor(caches.Shared, path), b.env)
		}
	}
	if b.backend.layers {
		b.env = withoutHardLinks(b.env, b.folders, b.dir, b.policy.Tree)
	}
	for _, path := range b.policy.Layer {
		b.openLayer(set, path, canLayer(resolve(path)))
	}
}

// serveProxy starts the proxy on a listener that the step can reach, and points the step's tools at it.
func (b *Box) serveProxy(listener net.Listener) {
	b.onClose(proxy.Serve(listener, b.network.check))
	b.env = withProxy(b.env, listener.Addr().(*net.TCPAddr).Port)
}

// serveProxyHere is serveProxy for a step that has the machine's own loopback.
func (b *Box) serveProxyHere() error {
	if b.network.open() {
		return nil
	}
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("sandbox: %w", err)
	}
	b.serveProxy(listener)
	return nil
}

// startUnconfined does what needs no back end: it withholds variables, and has git refuse to push.
func startUnconfined(b *Box, cmd *exec.Cmd, launch Launcher) error {
	b.env = withoutPush(b.env.without(b.withheld...), b.policy.Remotes)
	b.rules, b.network.hosts = rules{{path: "/", access: writable}}, []string{"*"}
	return b.launchDirectly(cmd, launch)
}

// launchDirectly starts a command that is the step's program, or becomes it.
func (b *Box) launchDirectly(cmd *exec.Cmd, launch Launcher) error {
	cmd.Env = b.env
	if err := launch(cmd); err != nil {
		return err
	}
	b.Process, b.wait = cmd.Process, func() (int, bool) { return Wait(cmd), false }
	return nil
}

// Wait waits for a command, and returns its exit code: 128 plus the signal's number if a signal ended it.
func Wait(cmd *exec.Cmd) int {
	_ = cmd.Wait() // the status is in ProcessState
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return cmd.ProcessState.ExitCode()
}

// Wait waits for the program, and returns its exit code. Unless it was alone, its descendants may still be running.
func (b *Box) Wait() (code int, alone bool) { return b.wait() }

func (b *Box) onClose(cleanup func()) { b.cleanups = append(b.cleanups, cleanup) }

// Close stops the proxy, and keeps what is to be kept of the step's writes to caches.
func (b *Box) Close() {
	for _, cleanup := range slices.Backward(b.cleanups) {
		cleanup()
	}
}

// Refusals returns what the step was refused, as far as Centaur saw it or can tell from its command and its output.
func (b *Box) Refusals(output string, failed bool) []Refusal {
	b.explain(output, failed)
	return b.refused.all()
}

// Withheld returns the names of the variables of Centaur's environment that a step under a policy does not get.
func (p Policy) Withheld() []string { return withheld(os.Environ(), p.PassEnv) }

// Passes reports whether the policy lets a step have a variable even if that is a secret.
func (p Policy) Passes(name string) bool { return glob.AnyName(p.PassEnv, name) }

// mayWrite says what an access means where temporary folders cannot be private. Agents are kept
// out of them, so that nothing an agent leaves there reaches a check.
func (b *Box) mayWrite(a access) bool { return a == writable || a == temporary && !b.policy.Agent }
