package sandbox

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"centaur/workspace/sandbox/nsinit"
)

// Landlock knows ports but not hosts, and does not govern modes and owners. So a seccomp filter has the kernel ask
// Centaur about those system calls, as seccomp_unotify(2) describes. That stops a careless program. One that
// changes a call's arguments while Centaur looks at them, or forbids the look, gets through.

// A pathCall says which arguments of a system call name its file. -1 means that it has no such argument.
type pathCall struct{ fd, path int }

// modeCalls are the system calls that change a file's mode or owner.
func modeCalls() map[int32]pathCall {
	calls := map[int32]pathCall{
		unix.SYS_FCHMOD: {0, -1}, unix.SYS_FCHOWN: {0, -1}, unix.SYS_FCHMODAT: {0, 1}, unix.SYS_FCHMODAT2: {0, 1}, unix.SYS_FCHOWNAT: {0, 1},
	}
	if runtime.GOARCH == "amd64" {
		const chmod, chown = 90, 92 // arm64 has neither
		calls[chmod], calls[chown] = pathCall{-1, 0}, pathCall{-1, 0}
	}
	return calls
}

// canSupervise is false inside another sandbox that supervises calls, since there can be only one.
var canSupervise = sync.OnceValue(func() bool {
	return onSpareThread(func() error {
		if err := nsinit.DropPrivileges(); err != nil {
			return err
		}
		listener, err := installFilter()
		if err != nil {
			return err
		}
		return listener.Close()
	}) == nil
})

// installFilter puts the filter on the calling thread, and returns the file from which its questions are read.
func installFilter() (*os.File, error) {
	architecture, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return nil, errors.ErrUnsupported
	}
	const load, jumpIfEqual, answer = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
	const numberAt, architectureAt = 0, 4
	calls := append(slices.Collect(maps.Keys(modeCalls())), unix.SYS_CONNECT)
	program := []unix.SockFilter{{Code: load, K: architectureAt}, {Code: jumpIfEqual, K: architecture, Jf: uint8(len(calls) + 1)}, {Code: load, K: numberAt}}
	for i, call := range calls {
		program = append(program, unix.SockFilter{Code: jumpIfEqual, K: uint32(call), Jt: uint8(len(calls) - i)})
	}
	program = append(program, unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_ALLOW}, unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_USER_NOTIF})
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]})))
	if errno != 0 {
		return nil, errno
	}
	if err := unix.SetNonblock(int(fd), true); err != nil {
		return nil, err
	}
	return os.NewFile(fd, "seccomp"), nil
}

// A question is the kernel's struct seccomp_notif, and a reply its seccomp_notif_resp.
type (
	question struct {
		id     uint64
		pid, _ uint32
		call   int32
		_      uint32
		_      uint64
		args   [6]uint64
	}
	reply struct {
		id    uint64
		_     int64
		errno int32
		flags uint32
	}
)

// supervise installs the filter on the calling thread, and answers its questions until the box is closed.
func (b *Box) supervise() error {
	listener, err := installFilter()
	if err != nil {
		return err
	}
	b.onClose(func() { _ = listener.Close() })
	connection, err := listener.SyscallConn()
	if err != nil {
		return err
	}
	go func() {
		_ = connection.Read(func(fd uintptr) (done bool) {
			for b.answerOne(fd) {
			}
			return false
		})
	}()
	return nil
}

// answerOne answers a question, and reports whether there was one.
func (b *Box) answerOne(fd uintptr) bool {
	waiting := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
	if _, err := unix.Poll(waiting, 0); waiting[0].Revents&unix.POLLIN == 0 {
		return errors.Is(err, unix.EINTR)
	}
	var q question
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&q))); errno != 0 {
		return true // its process has just been interrupted
	}
	r := reply{id: q.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	if q.call == unix.SYS_CONNECT && !b.mayConnect(q) || q.call != unix.SYS_CONNECT && !b.mayChangeMode(q) {
		r = reply{id: q.id, errno: -int32(unix.EACCES)}
	}
	for {
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&r))); errno != unix.EINTR {
			return true
		}
	}
}

func (b *Box) mayConnect(q question) bool {
	const portAt, ip4At, ip6At, pathAt = 2, 4, 8, 2
	address := q.read(q.args[1], min(int(uint32(q.args[2])), unix.SizeofSockaddrAny))
	if len(address) <= pathAt {
		return true
	}
	var ip netip.Addr
	switch family := binary.NativeEndian.Uint16(address); {
	case family == unix.AF_UNIX && address[pathAt] != 0:
		path := q.locate(unix.AT_FDCWD, unix.ByteSliceToString(address[pathAt:]))
		if path != "" && b.rules.at(path).access < readable {
			b.refuse(RefusedSocket, path, path)
			return false
		}
		return true
	case family == unix.AF_INET && len(address) >= ip4At+4:
		ip = netip.AddrFrom4([4]byte(address[ip4At:]))
	case family == unix.AF_INET6 && len(address) >= ip6At+16:
		ip = netip.AddrFrom16([16]byte(address[ip6At:])).Unmap()
	default:
		return true
	}
	host, port := ip.String(), strconv.Itoa(int(binary.BigEndian.Uint16(address[portAt:])))
	if b.network.allows(host, port) {
		return true
	}
	if isLoopback(host) {
		b.refused.add(Refusal{Kind: RefusedHost, Name: "localhost:" + port, Open: "localhost:" + port})
	} else if port != "53" { // the step's own message names the host that it looked up
		b.direct.Store(new(netip.AddrPortFrom(ip, binary.BigEndian.Uint16(address[portAt:])).String()))
	}
	return false
}

func (b *Box) mayChangeMode(q question) bool {
	call, fd, name := modeCalls()[q.call], unix.AT_FDCWD, ""
	if call.fd >= 0 {
		fd = int(int32(q.args[call.fd]))
	}
	if call.path >= 0 {
		name = unix.ByteSliceToString(q.read(q.args[call.path], unix.PathMax))
	}
	flags := map[int32]uint64{unix.SYS_FCHOWNAT: q.args[4], unix.SYS_FCHMODAT2: q.args[3]}[q.call]
	if name == "" && fd == unix.AT_FDCWD || flags&unix.AT_SYMLINK_NOFOLLOW != 0 && q.isLink(fd, name) {
		return true
	}
	path := q.locate(fd, name)
	if !filepath.IsAbs(path) || b.mayWrite(b.rules.at(path).access) || inside(path, "/dev/shm") || inside(path, "/dev/pts") || strings.HasPrefix(path, "/memfd:") {
		return true
	}
	b.refuse(RefusedWrite, path, path)
	return false
}

// read returns as much of the asking process's memory as can be read.
func (q question) read(address uint64, size int) []byte {
	memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", q.pid))
	if err != nil {
		return nil
	}
	defer memory.Close()
	data := make([]byte, size)
	n, _ := memory.ReadAt(data, int64(address))
	return data[:n]
}

// reach returns a path by which Centaur gets to what the asking process names.
func (q question) reach(fd int, name string) string {
	process := fmt.Sprint("/proc/", q.pid)
	switch rest, own := strings.CutPrefix(name, "/proc/self/"); {
	case own:
		return process + "/" + rest
	case filepath.IsAbs(name):
		return name
	case fd == unix.AT_FDCWD:
		return process + "/cwd/" + name
	}
	return strings.TrimSuffix(fmt.Sprintf("%s/fd/%d/%s", process, fd, name), "/")
}

func (q question) isLink(fd int, name string) bool {
	_, err := os.Readlink(q.reach(fd, name))
	return name != "" && err == nil
}

// locate returns the path, without links, of what the asking process names, or "" if there is no such file.
func (q question) locate(fd int, name string) string {
	opened, err := unix.Open(q.reach(fd, name), unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(opened)
	path, _ := os.Readlink(fmt.Sprint("/proc/self/fd/", opened))
	return path
}
