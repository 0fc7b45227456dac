package sandbox

import (
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A profile is the input of macOS's sandbox-exec, which Apple calls Seatbelt. seatbelt.md gives the reason for each rule.
//
// The last matching rule decides, except that a rule for one operation (file-write-unlink) beats
// any for its group (file-write*). So rules that override each other name the same operations.
type profile struct {
	lines []string
	// paths are passed beside the text as parameters, so that no file name is ever read as a rule.
	paths []string
}

// seatbeltBase is what every step may do. It leaves out Apple events, `open`, launchd's jobs and writing preferences.
const seatbeltBase = `(version 1)
(deny default)

; Processes. No sandbox can start a setuid program, and ps is one.
(allow process-fork process-exec)
(allow process-exec (with no-sandbox) (literal "/bin/ps"))
(allow signal process-info* mach-priv-task-port (target same-sandbox))
(allow ipc-posix-sem ipc-posix-shm ipc-sysv-sem ipc-sysv-shm)

; The helpers that frameworks bring run outside the sandbox, and the default does not cover them.
(deny mach-lookup (xpc-service-name-prefix ""))

; Facts about the machine. Java and V8 ask about the processor by writing.
(allow sysctl-read iokit-get-properties user-preference-read system-socket)
(allow sysctl-write (sysctl-name "kern.grade_cputype") (sysctl-name "kern.tcsm_enable"))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))

; Files. The two fcntl commands change a file that is open only for reading.
(allow file-read*)
(deny system-fcntl (fcntl-command 80 110))
(allow file-ioctl (subpath "/dev"))
(allow file-write* (subpath "/dev/fd") (literal "/dev/dtracehelper"))

; Terminals: only those that the step has made.
(allow pseudo-tty)
(allow file-write* (literal "/dev/ptmx"))
(deny file-read-data (prefix "/dev/ttys"))
(allow file-read-data file-write* (require-all (prefix "/dev/ttys") (extension "com.apple.sandbox.pty")))`

// The system's services that a step may use, without "com.apple." in front.
const (
	// Users and their folders; logs and notifications; preferences; file events and fonts; network settings.
	basicServices = `system.opendirectoryd.libinfo system.opendirectoryd.membership bsd.dirhelper
		logd system.logger system.notification_center PowerManagement.control
		cfprefsd.agent cfprefsd.daemon FSEvents fonts FontObjectsServer
		SystemConfiguration.configd SystemConfiguration.DNSConfiguration`
	certificateServices = `trustd trustd.agent ocspd TrustEvaluationAgent`
	keychainServices    = `SecurityServer securityd.xpc`
	networkServices     = `dnssd.service networkd`
)

// seatbeltProfile returns the profile that enforces the box's rules.
func (b *Box) seatbeltProfile() *profile {
	p := &profile{lines: []string{seatbeltBase}}
	p.allowServices("Services that every program may need.", basicServices)
	p.allowServices("Verifying certificates.", certificateServices)
	if b.opensKeychain() {
		p.allowServices("The keychain, since its folder is writable.", keychainServices)
	}
	p.addNetwork(b.network)
	p.addPaths(b.seatbeltPaths())
	return p
}

func (b *Box) opensKeychain() bool {
	return b.rules.at(resolve(b.folders.expand("~/Library/Keychains"))).access == writable
}

// arguments returns those of sandbox-exec, up to the program.
func (p *profile) arguments() []string {
	args := []string{"-p", strings.Join(p.lines, "\n") + "\n"}
	for i, path := range p.paths {
		args = append(args, fmt.Sprintf("-DPATH_%d=%s", i, path))
	}
	return append(args, "--")
}

func (p *profile) add(format string, args ...any) {
	p.lines = append(p.lines, fmt.Sprintf(format, args...))
}

func (p *profile) comment(text string) { p.add("\n; %s", text) }

// filter returns a filter of a kind (literal, subpath or prefix) for a path.
func (p *profile) filter(kind, path string) string {
	if !slices.Contains(p.paths, path) {
		p.paths = append(p.paths, path)
	}
	return fmt.Sprintf(`(%s (param "PATH_%d"))`, kind, slices.Index(p.paths, path))
}

func (p *profile) allowServices(comment, names string) {
	p.comment(comment)
	for name := range strings.FieldsSeq(names) {
		p.add(`(allow mach-lookup (global-name "com.apple.%s"))`, name)
	}
}

// addNetwork opens every Unix socket too. The rules for paths close some again.
func (p *profile) addNetwork(n network) {
	p.comment("Servers of the step's own.")
	p.add("(allow network-bind network-inbound)")
	if n.open() {
		p.allowServices("The whole network.", networkServices)
		p.add("(allow network-outbound)")
		return
	}
	p.comment("Only this machine, where the proxy listens too. The proxy looks up names.")
	p.add(`(allow network-outbound (remote ip "localhost:*") (remote unix-socket))`)
	p.add(`(deny network-outbound (remote unix-socket (literal "/private/var/run/mDNSResponder")))`)
	for _, address := range slices.Compact(slices.Sorted(slices.Values(n.closed))) {
		host, port, _ := net.SplitHostPort(address)
		number, _ := strconv.ParseUint(port, 10, 32)
		if host == "localhost" && number > 0 && number < 1<<16 && !n.allows(host, port) {
			p.add(`(deny network-outbound (remote ip "localhost:%d"))`, number)
		}
	}
}

// seatbeltEnvironment returns the step's variables, with those that make tools keep to the profile.
func (b *Box) seatbeltEnvironment() environment {
	env := append(slices.Clone(b.env), "TMPPREFIX="+b.temp+"/zsh") // zsh keeps here-documents in /tmp otherwise
	if b.policy.Agent {
		env = append(env, "CLANG_MODULE_CACHE_PATH="+b.temp+"/clang-modules")
	}
	if !b.network.open() {
		// Java reaches 127.0.0.1 as ::ffff:127.0.0.1, which no rule can name.
		env = env.extend("JAVA_TOOL_OPTIONS", "-Djava.net.preferIPv4Stack=true")
	}
	return env
}

// nestingError is what sandbox-exec and Chrome print inside another sandbox, up to the end of a line, which may be escaped as in JSON.
var nestingError = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:sandbox-exec: sandbox_apply(?:_container)?|sandbox initialization failed): Operation not permitted(?:\r?$|\\n)`)
})

// showsNesting reports whether a step's output shows that it tried to start a sandbox of its own on macOS.
func (b *Box) showsNesting(output string) bool {
	return b.goos == "darwin" && nestingError().MatchString(output)
}
