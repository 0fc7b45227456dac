package sandbox_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"centaur/workspace/sandbox"
)

// The tests run on a machine of their own: this program again, in new user, mount and network namespaces.
// There /home is a temporary folder, and otherHost is an address of its loopback device that stands for another machine.
const (
	otherHost  = "192.0.2.7"
	testClient = "/home/bin/client"
	stageName  = "SANDBOX_TEST_STAGE"
)

func TestMain(m *testing.M) {
	if os.Args[0] != "client" {
		os.Exit(m.Run())
	}
	if err := client(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// client is the program with which a step tries the network.
func client(verb string, args []string) error {
	switch verb {
	case "get":
		response, err := (&http.Client{Timeout: time.Minute}).Get(args[0])
		if err != nil {
			return err
		}
		if body, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
			return errors.New(string(body))
		}
		return nil
	case "tunnel":
		proxy, err := net.Dial("tcp", strings.TrimPrefix(os.Getenv("HTTPS_PROXY"), "http://"))
		if err != nil {
			return err
		}
		fmt.Fprintf(proxy, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\nGET / HTTP/1.0\r\n\r\n", args[0])
		if answer, _ := io.ReadAll(io.LimitReader(proxy, 100)); strings.Count(string(answer), " 200 ") != 2 {
			return errors.New(string(answer))
		}
		return nil
	case "serve":
		listener, err := net.Listen(args[0], args[1])
		if err != nil {
			return err
		}
		go serve(listener)
		args[1] = listener.Addr().String()
	}
	connection, err := net.Dial(args[0], args[1])
	if err != nil {
		return err
	}
	fmt.Fprint(connection, "GET / HTTP/1.0\r\n\r\n")
	_, err = connection.Read(make([]byte, 1))
	return err
}

func serve(listener net.Listener) {
	_ = http.Serve(listener, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
}

// onEachMachine runs a test with each back end, as root and as another user.
func onEachMachine(t *testing.T, test func(t *testing.T)) {
	for _, backend := range []string{"namespaces", "Landlock"} {
		for _, user := range []string{"root", "user"} {
			t.Run(backend+"/"+user, func(t *testing.T) {
				switch os.Getenv(stageName) {
				case "":
					t.Parallel()
					startMachine(t)
				case "boot":
					bootMachine(t, backend, user)
				default:
					if name := sandbox.Machine().Name; name == "" {
						t.Skip("this kernel has no Landlock")
					} else if name != backend || (os.Getuid() == 0) != (user == "root") {
						t.Fatalf("the back end is %s, and the user %d", name, os.Getuid())
					}
					test(t)
				}
			})
		}
	}
}

func startMachine(t *testing.T) {
	if sandbox.Machine().Name != "namespaces" {
		t.Skip("user namespaces are forbidden here")
	}
	ids := 1
	if os.Getuid() == 0 {
		ids = 2000
	}
	rerun(t, "/proc/self/exe", []string{stageName + "=boot", "HOME=" + t.TempDir()}, &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: ids}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: ids}},
	})
}

func bootMachine(t *testing.T, backend, user string) {
	self, err := os.ReadFile("/proc/self/exe")
	must(t, err, unix.Mount(os.Getenv("HOME"), "/home", "", unix.MS_BIND, ""), os.Chmod("/home", 0o777), os.Mkdir("/home/bin", 0o777))
	must(t, os.WriteFile(testClient, self, 0o755))
	raiseLoopback(t)

	attributes, namespacesLeft := &syscall.SysProcAttr{}, "0"
	if user != "root" && os.Chown("/home", 1000, 1000) == nil {
		attributes.Credential = &syscall.Credential{Uid: 1000, Gid: 1000, NoSetGroups: true}
	} else if user != "root" { // there is only one id to be had, under another number
		ids := []syscall.SysProcIDMap{{ContainerID: 1000, Size: 1}}
		attributes, namespacesLeft = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWUSER, UidMappings: ids, GidMappings: ids}, "1"
	}
	if backend == "Landlock" {
		must(t, os.WriteFile("/proc/sys/user/max_user_namespaces", []byte(namespacesLeft), 0))
	}
	rerun(t, testClient, []string{stageName + "=run", "HOME=/home/me"}, attributes)
}

func raiseLoopback(t *testing.T) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	device, _ := unix.NewIfreq("lo")
	alias, _ := unix.NewIfreq("lo:1")
	device.SetUint16(unix.IFF_UP)
	must(t, err, unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, device), alias.SetInet4Addr(net.ParseIP(otherHost).To4()), unix.IoctlIfreq(fd, unix.SIOCSIFADDR, alias))
}

// rerun runs the current test in another process, and passes on its result.
func rerun(t *testing.T, program string, env []string, attributes *syscall.SysProcAttr) {
	cmd := exec.Command(program, "-test.v", "-test.run=^"+strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^")+"$")
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", append(env, "PATH=/home/bin:/usr/bin:/bin"), attributes
	output, err := cmd.CombinedOutput()
	switch {
	case strings.Contains(string(output), "--- SKIP: "+t.Name()+" "):
		t.Skipf("%s", output)
	case err != nil || !strings.Contains(string(output), "--- PASS: "+t.Name()+" "):
		t.Fatalf("%v\n%s", err, regexp.MustCompile(`(?m)^\s*(=== |--- PASS).*\n`).ReplaceAll(output, nil))
	}
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}
