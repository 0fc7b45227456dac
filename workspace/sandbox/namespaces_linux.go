package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"centaur/workspace/sandbox/nsinit"
)

func namespacesBackend() Backend {
	return Backend{
		Name: "namespaces", layers: true, start: startInNamespaces,
		Enforces: "reads, writes, variables, network and sockets, with private temporary folders and layered caches",
	}
}

// tryNamespaces sets up a step with nothing in it. On some systems a user namespace can be made, and nothing mounted in it.
func tryNamespaces() error {
	first, err := startFirstProcess(&exec.Cmd{}, false, (*exec.Cmd).Start)
	if err != nil {
		return err
	}
	err = first.run(nsinit.Spec{})
	first.close()
	return err
}

// lastUsers holds, for each folder of layers, the first process that last had them mounted.
var lastUsers sync.Map

func startInNamespaces(b *Box, cmd *exec.Cmd, launch Launcher) error {
	b.onClose(func() {
		for _, r := range b.rules {
			if r.layer.addOnly {
				r.layer.keepAdditions(r.path)
			}
		}
	})
	first, err := startFirstProcess(cmd, !b.network.open(), launch)
	if err != nil {
		return fmt.Errorf("sandbox: %w", err)
	}
	b.onClose(first.close)
	b.applyPolicy(cmd.Path) // while the first process starts up
	mounts := b.mounts()
	if !b.network.open() {
		if err := b.connectLoopback(first.socket); err != nil {
			return fmt.Errorf("sandbox: %w", err)
		}
	}
	if own := b.policy.Caches.Own; own != "" && !b.policy.Caches.Borrowed {
		if earlier, ok := lastUsers.Swap(own, first); ok {
			earlier.(*firstProcess).exit() // a layer cannot be mounted twice
		}
	}
	b.Process, b.wait = first.cmd.Process, first.wait
	env := (&exec.Cmd{Env: b.env}).Environ() // which keeps only the last value of each
	return first.run(nsinit.Spec{Mounts: mounts, OwnNetwork: !b.network.open(), Path: cmd.Path, Dir: resolve(absolute(cmd.Dir)), Args: cmd.Args, Env: env})
}

func absolute(dir string) string {
	dir, _ = filepath.Abs(dir) // without a current folder, the start fails with the cause
	return dir
}

// mounts returns the rules as the first process takes them.
func (b *Box) mounts() (mounts []nsinit.Mount) {
	for _, r := range b.rules {
		m := nsinit.Mount{Kind: nsinit.Hidden, Path: r.path, Source: r.path}
		switch {
		case r.access == readable && b.rules.at(filepath.Dir(r.path)).access == temporary && !b.isEmptied(filepath.Dir(r.path)):
			continue
		case r.access == readable:
			m.Kind = nsinit.ReadOnly
		case r.access == writable:
			m.Kind = nsinit.Writable
		case r.access == temporary && b.isEmptied(r.path):
			m.Kind = nsinit.Scratch
		case r.access == temporary:
			m.Kind, m.Lower = nsinit.Overlay, []string{r.path}
		case r.access == layered && b.policy.Caches.Borrowed:
			m.Kind, m.Lower = nsinit.Overlay, []string{r.layer.kept(), r.path}
		case r.access == layered && r.layer.addOnly:
			m.Kind, m.Lower, m.Upper, m.Work = nsinit.Overlay, []string{r.layer.kept(), r.path}, r.layer.pending(), r.layer.work()
			if len(NamesIn(m.Upper)) > 0 { // a killed step has left them
				_ = RemoveAll(m.Upper)
			}
		case r.access == layered:
			m.Kind, m.Lower, m.Upper, m.Work = nsinit.Overlay, []string{r.path}, r.layer.kept(), r.layer.work()
		case r.access < readable && b.isEmptied(filepath.Dir(r.path)):
			continue
		}
		mounts = append(mounts, m)
	}
	mounts = append(mounts, b.pins()...)
	slices.SortStableFunc(mounts, func(a, b nsinit.Mount) int { return strings.Compare(a.Path, b.Path) })
	for _, path := range b.named {
		for _, link := range linksOn(path) {
			if target, err := os.Readlink(link); err == nil && b.isEmptied(filepath.Dir(link)) {
				mounts = append(mounts, nsinit.Mount{Kind: nsinit.Link, Path: link, Source: target})
			}
		}
	}
	return append(mounts, b.treeView(mounts)...)
}

// pins returns a mount for each readable folder that holds a hidden file. The kernel removes a mount over a file when
// the file is replaced, which is how most tools save credentials, so the step must not see that folder itself.
// /etc is left as it is: a long step needs its current resolv.conf.
func (b *Box) pins() (mounts []nsinit.Mount) {
	hiddenIn, holdsFile := map[string][]string{}, map[string]bool{}
	for _, r := range b.rules {
		if dir := filepath.Dir(r.path); r.access == hidden && b.rules.at(dir).access == readable && dir != "/" && dir != "/etc" {
			hiddenIn[dir] = append(hiddenIn[dir], filepath.Base(r.path))
			info, err := os.Stat(r.path)
			holdsFile[dir] = holdsFile[dir] || err != nil || !info.IsDir()
		}
	}
	for dir, names := range hiddenIn {
		if holdsFile[dir] {
			mounts = append(mounts, nsinit.Mount{Kind: nsinit.Pinned, Path: dir, Omit: names})
		}
	}
	return mounts
}

// isEmptied reports whether a folder holds, for the step, only what is mounted into it.
func (b *Box) isEmptied(dir string) bool {
	r := b.rules.at(dir)
	return r.access < readable || r.access == temporary && (r.path == "/dev/shm" || cannotLayer(r.path))
}

// viewName is where, inside the hidden repository, the step's tree is mounted read-only.
const viewName = ".centaur-tree"

// treeView shows the step's tree where the person's is, so that what names the repository by its path gets the task's files.
// It is made of links, since the tree itself has no place for what stays readable of the repository, such as a virtualenv.
func (b *Box) treeView(others []nsinit.Mount) []nsinit.Mount {
	root := resolve(b.policy.Repository)
	if b.policy.Repository == "" || b.policy.Tree == "" || b.rules.at(root).access != hidden {
		return nil
	}
	view := filepath.Join(root, viewName)
	mounts := []nsinit.Mount{{Kind: nsinit.ReadOnly, Path: view, Source: b.policy.Tree}}
	others = slices.DeleteFunc(slices.Clone(others), func(m nsinit.Mount) bool { return !inside(m.Path, root) })
	var link func(dir string)
	link = func(dir string) {
		for _, name := range NamesIn(filepath.Join(b.policy.Tree, dir)) {
			path := filepath.Join(root, dir, name)
			switch {
			case name == viewName || slices.ContainsFunc(others, func(m nsinit.Mount) bool { return m.Path == path }):
			case slices.ContainsFunc(others, func(m nsinit.Mount) bool { return inside(m.Path, path) }):
				link(filepath.Join(dir, name))
			default:
				mounts = append(mounts, nsinit.Mount{Kind: nsinit.Link, Path: path, Source: filepath.Join(view, dir, name)})
			}
		}
	}
	link(".")
	return mounts
}

// A firstProcess is Centaur's end of package nsinit.
type firstProcess struct {
	cmd     *exec.Cmd
	control *os.File
	replies *gob.Decoder
	exit    func() int

	mu      sync.Mutex // of one request for a socket
	sockets *os.File
}

// startFirstProcess starts this program again in new namespaces, with the streams of a command.
func startFirstProcess(step *exec.Cmd, ownNetwork bool, launch Launcher) (*firstProcess, error) {
	control, theirControl, err := socketPair(unix.SOCK_STREAM)
	if err != nil {
		return nil, err
	}
	defer theirControl.Close()
	sockets, theirSockets, err := socketPair(unix.SOCK_SEQPACKET)
	if err != nil {
		return nil, errors.Join(err, control.Close())
	}
	defer theirSockets.Close()
	attributes := namespaceAttributes()
	if ownNetwork {
		attributes.Cloneflags |= unix.CLONE_NEWNET
	}
	cmd := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{nsinit.Name}, Env: []string{"GOMAXPROCS=2", "GOGC=off"}, SysProcAttr: &attributes,
		Stdin: step.Stdin, Stdout: step.Stdout, Stderr: step.Stderr, ExtraFiles: []*os.File{theirControl, theirSockets},
	}
	if err := launch(cmd); err != nil {
		return nil, errors.Join(err, control.Close(), sockets.Close())
	}
	return &firstProcess{cmd: cmd, control: control, sockets: sockets, replies: gob.NewDecoder(control), exit: sync.OnceValue(func() int { return Wait(cmd) })}, nil
}

func socketPair(kind int) (ours, theirs *os.File, err error) {
	fds, err := unix.Socketpair(unix.AF_UNIX, kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(fds[0]), "sandbox"), os.NewFile(uintptr(fds[1]), "sandbox"), nil
}

// namespaceAttributes keep the person's own ids. Root keeps all ids, so as to go on owning and changing others' files.
var namespaceAttributes = sync.OnceValue(func() syscall.SysProcAttr {
	attributes := syscall.SysProcAttr{
		Setsid:      true,
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}},
	}
	if os.Geteuid() != 0 {
		attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_DAC_OVERRIDE, unix.CAP_DAC_READ_SEARCH, unix.CAP_FOWNER, unix.CAP_CHOWN}
		return attributes
	}
	setgroups, _ := os.ReadFile("/proc/self/setgroups")
	attributes.UidMappings, attributes.GidMappings = allIDs("uid_map"), allIDs("gid_map")
	attributes.GidMappingsEnableSetgroups = strings.HasPrefix(string(setgroups), "allow")
	return attributes
})

func allIDs(file string) (ids []syscall.SysProcIDMap) {
	data, _ := os.ReadFile("/proc/self/" + file)
	for line := range strings.Lines(string(data)) {
		var first, outside, size int
		if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
			ids = append(ids, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return ids
}

// run has the first process carry out a spec, and returns once its program has started.
func (p *firstProcess) run(spec nsinit.Spec) error {
	var started nsinit.Started
	if err := gob.NewEncoder(p.control).Encode(spec); err != nil {
		return fmt.Errorf("sandbox: %w", err)
	}
	switch err := p.replies.Decode(&started); {
	case err != nil:
		return fmt.Errorf("sandbox: its first process exited with code %d", p.exit())
	case started.FailedOverlay != "":
		return layerError{started.FailedOverlay, errors.New(started.Error)}
	case started.PathChanged:
		return pathChangedError(started.Error)
	case started.Error != "":
		return errors.New(started.Error)
	}
	return nil
}

// wait returns the end of the program, or that of the first process if that was killed.
func (p *firstProcess) wait() (code int, alone bool) {
	var exited nsinit.Exited
	if p.replies.Decode(&exited) != nil {
		return p.exit(), true
	}
	return exited.Code, exited.Alone
}

// socket returns a new socket of the step's network.
func (p *firstProcess) socket(family int) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	request, rights := []byte{byte(family)}, make([]byte, unix.CmsgSpace(4))
	if _, err := p.sockets.Write(request); err != nil {
		return -1, err
	}
	_, size, _, _, err := unix.Recvmsg(int(p.sockets.Fd()), request, rights, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return -1, err
	}
	if messages, _ := unix.ParseSocketControlMessage(rights[:size]); len(messages) == 1 {
		if fds, _ := unix.ParseUnixRights(&messages[0]); len(fds) == 1 {
			return fds[0], nil
		}
	}
	return -1, errors.New("its network has no socket to give")
}

// close ends the first process. The kernel takes a moment to remove its mounts, for which nothing waits here.
func (p *firstProcess) close() {
	_ = p.cmd.Process.Kill()
	go p.exit()
	_ = p.control.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.sockets.Close()
}
