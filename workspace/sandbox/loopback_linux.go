package sandbox

import (
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A step in a network of its own has a loopback of its own. Centaur listens there for the proxy, and at
// each address where a service of this machine listens, so that a database or a local model stays in reach.

const (
	// firstProxyPort lies above the ports that the kernel hands out, and that a test's own servers may get.
	firstProxyPort = 61080
	// serviceLookup is how soon a service that starts or stops during a step is noticed.
	serviceLookup = 250 * time.Millisecond
)

// A socketSource makes TCP sockets in a step's network.
type socketSource func(family int) (fd int, err error)

// connectLoopback starts the proxy and the forwarding in a step's network.
func (b *Box) connectLoopback(source socketSource) error {
	f := forwarder{source: source, network: b.network, listeners: map[netip.AddrPort]net.Listener{}}
	f.update()
	port := uint16(firstProxyPort)
	for f.listeners[netip.AddrPortFrom(loopback4, port)] != nil {
		port++
	}
	stop, stopped := make(chan struct{}), make(chan struct{})
	go f.follow(stop, stopped)
	b.onClose(func() {
		close(stop)
		<-stopped
	})
	listener, err := source.listen(netip.AddrPortFrom(loopback4, port))
	if err == nil {
		b.serveProxy(listener)
	}
	return err
}

var loopback4 = netip.AddrFrom4([4]byte{127, 0, 0, 1})

func (source socketSource) listen(at netip.AddrPort) (net.Listener, error) {
	family, address := unix.AF_INET6, unix.Sockaddr(&unix.SockaddrInet6{Addr: at.Addr().As16(), Port: int(at.Port())})
	if at.Addr().Is4() {
		family, address = unix.AF_INET, &unix.SockaddrInet4{Addr: at.Addr().As4(), Port: int(at.Port())}
	}
	fd, err := source(family)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "loopback")
	defer file.Close()
	if err := unix.SetsockoptInt(fd, unix.SOL_IP, unix.IP_FREEBIND, 1); err != nil { // loopback may not be up yet
		return nil, err
	}
	if err := unix.Bind(fd, address); err != nil {
		return nil, err
	}
	if err := unix.Listen(fd, unix.SOMAXCONN); err != nil {
		return nil, err
	}
	return net.FileListener(file)
}

// A forwarder passes connections from a step's loopback to the machine's. One goroutine uses it at a time.
type forwarder struct {
	source    socketSource
	network   network
	listeners map[netip.AddrPort]net.Listener
}

func (f forwarder) follow(stop <-chan struct{}, stopped chan<- struct{}) {
	defer close(stopped)
	tick := time.NewTicker(serviceLookup)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			f.update()
		case <-stop:
			for _, listener := range f.listeners {
				_ = listener.Close()
			}
			return
		}
	}
}

// update listens where the machine's services do, except where the step has a server of its own.
func (f forwarder) update() {
	services := localServices()
	for at, listener := range f.listeners {
		if !slices.Contains(services, at) {
			_ = listener.Close()
			delete(f.listeners, at)
		}
	}
	for _, at := range services {
		if f.listeners[at] != nil || !f.network.allows(at.Addr().String(), strconv.Itoa(int(at.Port()))) {
			continue
		}
		if listener, err := f.source.listen(at); err == nil {
			f.listeners[at] = listener
			go forwardAll(listener, at)
		}
	}
}

func forwardAll(listener net.Listener, to netip.AddrPort) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go forward(client.(*net.TCPConn), to)
	}
}

func forward(client *net.TCPConn, to netip.AddrPort) {
	defer client.Close()
	service, err := net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(to))
	if err != nil {
		return
	}
	defer service.Close()
	var directions sync.WaitGroup
	for _, ends := range [][2]*net.TCPConn{{client, service}, {service, client}} {
		directions.Go(func() {
			_, _ = io.Copy(ends[0], ends[1])
			_ = ends[0].CloseWrite()
		})
	}
	directions.Wait()
}

// localServices returns the loopback addresses at which something on this machine listens for TCP.
func localServices() (services []netip.AddrPort) {
	for _, at := range slices.Concat(listening(unix.AF_INET), listening(unix.AF_INET6)) {
		switch ip := at.Addr().Unmap(); {
		case ip.IsLoopback():
			services = append(services, netip.AddrPortFrom(ip, at.Port()))
		case ip.IsUnspecified() && ip.Is6():
			services = append(services, netip.AddrPortFrom(netip.IPv6Loopback(), at.Port()))
			fallthrough
		case ip.IsUnspecified():
			services = append(services, netip.AddrPortFrom(loopback4, at.Port()))
		}
	}
	return services
}

// listening asks the kernel for listening sockets, as sock_diag(7) describes. /proc/net/tcp would take milliseconds.
func listening(family byte) (addresses []netip.AddrPort) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	type request struct {
		Header           unix.NlMsghdr
		Family, Protocol uint8
		_                uint16
		States           uint32
		_                [48]byte
	}
	r := request{Family: family, Protocol: unix.IPPROTO_TCP, States: 1 << unix.BPF_TCP_LISTEN}
	r.Header = unix.NlMsghdr{Len: uint32(binary.Size(r)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST | unix.NLM_F_DUMP}
	data, _ := binary.Append(nil, binary.NativeEndian, r) // its size is fixed
	if _, err := unix.Write(fd, data); err != nil {
		return nil
	}
	buffer := make([]byte, 32<<10)
	for {
		n, err := unix.Read(fd, buffer)
		if err != nil {
			return addresses
		}
		messages, _ := syscall.ParseNetlinkMessage(buffer[:n])
		for _, m := range messages {
			const portAt, addressAt = 4, 8
			if m.Header.Type != unix.SOCK_DIAG_BY_FAMILY {
				return addresses
			}
			ip := netip.AddrFrom16([16]byte(m.Data[addressAt:]))
			if family == unix.AF_INET {
				ip = netip.AddrFrom4([4]byte(m.Data[addressAt:]))
			}
			addresses = append(addresses, netip.AddrPortFrom(ip, binary.BigEndian.Uint16(m.Data[portAt:])))
		}
	}
}
