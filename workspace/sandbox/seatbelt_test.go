package sandbox

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the profiles in testdata")

const (
	macUserFolder = "/private/var/folders/ab/cd"
	macTemp       = macUserFolder + "/T/centaur-0000002a-1"
	macTrees      = "/Users/ada/.local/state/centaur"
	macTree       = macTrees + "/work-1/tree/shop"
	macAgentSock  = "/private/tmp/com.apple.launchd.abc/Listeners"
)

// macBox returns the box of a check on an imaginary Mac, after some changes to its policy. The Mac's
// files are made in a temporary folder, whose name is then taken off the rules again.
func macBox(t *testing.T, changes ...func(*Policy)) *Box {
	t.Helper()
	p := Policy{
		Tree: macTree, Repository: "/Users/ada/shop", Hide: []string{macTrees}, Read: []string{"/Users/ada/shop/.git/objects"},
		Hosts: []string{"modules.example"}, Remotes: []string{"git@example.com:shop.git", "http://127.0.0.1:3000/shop.git"},
	}
	for _, change := range changes {
		change(&p)
	}
	root := resolve(t.TempDir())
	made := func(paths ...string) (moved []string) {
		for _, path := range paths {
			if err := os.MkdirAll(root+path, 0o777); err != nil {
				t.Fatal(err)
			}
			moved = append(moved, root+path)
		}
		return moved
	}
	made(macTemp, macAgentSock, "/Users/ada/.ssh", "/Users/ada/.docker", "/Users/ada/.claude/skills", "/Users/ada/Library/Keychains")
	for _, name := range []string{"var", "tmp"} {
		if err := os.Symlink("private/"+name, filepath.Join(root, name)); err != nil {
			t.Fatal(err)
		}
	}
	moved := p
	moved.Tree, moved.Repository = made(p.Tree)[0], made(p.Repository)[0]
	moved.Hide, moved.Read, moved.Write = made(p.Hide...), made(p.Read...), made(p.Write...)
	cmd := &exec.Cmd{Dir: moved.Tree, Env: []string{
		"HOME=" + root + "/Users/ada", "SSH_AUTH_SOCK=" + root + strings.TrimPrefix(macAgentSock, "/private"),
		"HTTPS_PROXY=http://localhost:3128", "ALL_PROXY=socks5://localhost", "JAVA_TOOL_OPTIONS=-Xmx1g",
	}}
	b := newBox(Backend{}, "darwin", cmd, moved, root+strings.TrimPrefix(macTemp, "/private"))
	b.applyPolicy(cmd.Path)

	set := ruleSet{byPath: map[string]rule{}}
	for _, path := range []string{"/private/tmp", "/private/var/tmp", macUserFolder + "/T", macUserFolder + "/C"} {
		set.byPath[path] = rule{path: path, access: temporary}
	}
	set.byPath["/dev/null"] = rule{path: "/dev/null", access: writable}
	for _, r := range b.rules {
		if path, ok := strings.CutPrefix(r.path, root); ok {
			set.byPath[path] = rule{path: path, access: r.access}
		}
	}
	b.policy, b.rules, b.temp, b.folders.home = p, set.sorted(), macTemp, "/Users/ada"
	return b
}

func asAgent(p *Policy) { p.Agent = true }

func asClaude(p *Policy) {
	p.Agent, p.Write = true, append(p.Write, "/Users/ada/.claude", "/Users/ada/Library/Keychains")
}

func TestSeatbeltGoldenFiles(t *testing.T) {
	for name, b := range map[string]*Box{"check": macBox(t), "agent": macBox(t, asClaude)} {
		args := b.seatbeltProfile().arguments()
		got := args[1] + "\n; The other arguments of sandbox-exec:\n; " + strings.Join(args[2:], "\n; ") + "\n"
		file := filepath.Join("testdata", name+".sb")
		if *update {
			if err := os.WriteFile(file, []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if want, _ := os.ReadFile(file); got != string(want) {
			t.Errorf("%s differs; run this test with -update, and read the diff", file)
		}
	}
}

// In the tables a line is a verdict, an operation, its target and its traits. A + stands for a space.
const everyStep = `
	allow file-read-data /usr/lib/dyld
	allow file-read-data ~/.npmrc
	deny  file-write-data ~/.zshrc
	deny  file-write-mode ~/.ssh/id_ed25519
	deny  file-read-data ~/.ssh/id_ed25519
	deny  file-read-xattr ~/.ssh/id_ed25519
	deny  file-read-data ~/.ssh DIRECTORY
	allow file-read-data ~/.sshrc
	allow file-read-data ~/.claude/skills/a/SKILL.md
	deny  file-read-data ~/shop/.env
	deny  file-read-data ~/shop/.git/config
	allow file-read-data ~/shop/.git/objects/pack/a.pack
	deny  file-write-create ~/shop/.git/objects/aa

	allow file-read-metadata TREES DIRECTORY
	allow file-read-data TREES DIRECTORY
	allow file-read-data TREES/work-1/tree DIRECTORY
	deny  file-read-data TREES/work-1/index
	deny  file-read-data TREES/work-2 DIRECTORY
	deny  file-write-create TREE-other
	allow file-read-data TREE DIRECTORY
	allow file-write-create TREE/main.go
	allow file-write-unlink TREE/old DIRECTORY
	deny  file-write-unlink TREE DIRECTORY
	deny  file-write-unlink TREES/work-1 DIRECTORY
	deny  system-fcntl 80

	allow file-write-create TEMP/a
	allow file-write-create USER/T/tmp.a1b2
	deny  file-write-unlink USER/T DIRECTORY
	deny  file-write-create USER/0/a
	deny  file-read-data USER/T/centaur-0000002a-12/a
	deny  file-write-unlink USER/T/centaur-0000002b-2 DIRECTORY

	allow file-write-data /dev/null
	allow file-write-data /dev/fd/1
	deny  file-write-data /dev/disk0
	allow pseudo-tty -
	allow file-write-data /dev/ptmx
	allow file-read-data /dev/ttys004 com.apple.sandbox.pty
	allow file-write-data /dev/ttys004 com.apple.sandbox.pty
	deny  file-read-data /dev/ttys000
	deny  file-write-data /dev/ttys000

	allow network-bind localhost:0
	allow network-inbound localhost:8080
	allow network-outbound localhost:5432
	allow network-outbound TEMP/test.sock
	allow network-outbound /opt/homebrew/var/run/db.sock
	deny  network-outbound /private/tmp/com.apple.launchd.other/Listeners
	deny  network-outbound /private/var/run/com.apple.launchd.other/Listeners
	deny  file-write-unlink /private/tmp/com.apple.launchd.other DIRECTORY
	deny  network-outbound ~/.docker/run/docker.sock
	deny  network-outbound ~/Library/Containers/com.docker.docker/Data/docker.raw.sock
	deny  network-outbound ~/Library/Group+Containers/a/agent.sock

	allow mach-lookup com.apple.trustd.agent
	deny  mach-lookup com.apple.coreservices.launchservicesd
	deny  mach-lookup com.apple.coreservices.appleevents
	deny  mach-lookup com.apple.pasteboard.1
	deny  lsopen -
	deny  appleevent-send com.apple.Terminal
	deny  job-creation -
	deny  user-preference-write com.apple.loginwindow
	allow signal same-sandbox
	deny  signal others
	allow process-exec /bin/sh
	no-sandbox process-exec /bin/ps`

func TestSeatbeltDecisions(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*Policy)
		table  string
	}{
		"check": {func(*Policy) {}, everyStep + `
			allow file-write-create /private/tmp/a
			allow file-write-create USER/C/clang/a
			allow network-outbound /private/tmp/test.sock
			deny  network-outbound ` + macAgentSock + `
			deny  network-outbound 192.0.2.7:443
			deny  network-outbound 192.0.2.7:53
			deny  network-outbound /private/var/run/mDNSResponder
			deny  mach-lookup com.apple.dnssd.service
			deny  network-outbound localhost:3000
			deny  network-outbound localhost:3128
			allow network-outbound localhost:22
			deny  mach-lookup com.apple.SecurityServer
			deny  mach-lookup com.apple.securityd.xpc
			deny  file-read-data ~/Library/Keychains/login.keychain-db
			deny  file-read-data ~/.claude/.credentials.json`},
		"agent": {asAgent, everyStep + `
			deny  file-write-create /private/tmp/a
			deny  file-write-create /private/var/tmp/a
			deny  file-write-create USER/C/clang/a
			deny  file-write-data USER/C/mds/mds.lock
			deny  network-outbound USER/T/podman/api.sock
			deny  mach-lookup com.apple.SecurityServer`},
		"agent with the keychain": {asClaude, everyStep + `
			allow mach-lookup com.apple.SecurityServer
			allow file-write-create ~/Library/Keychains/login.keychain-db.sb-1
			allow file-write-data USER/C/mds/mds.lock
			deny  file-write-create USER/C/clang/a`},
		"readable keychain": {func(p *Policy) { p.Read = append(p.Read, "/Users/ada/Library/Keychains") }, `
			deny  mach-lookup com.apple.SecurityServer`},
		"whole network": {func(p *Policy) { p.Hosts = []string{"*"} }, everyStep + `
			allow network-outbound 192.0.2.7:443
			allow network-outbound /private/var/run/mDNSResponder
			allow network-outbound localhost:3128
			deny  network-outbound ` + macAgentSock},
		"opened port": {func(p *Policy) { p.Hosts = []string{"localhost:3000"} }, `
			allow network-outbound localhost:3000
			deny  network-outbound localhost:3128`},
		"opened socket": {func(p *Policy) { p.Write = []string{macAgentSock} }, everyStep + `
			allow network-outbound ` + macAgentSock},
		"writable temporary folder": {func(p *Policy) { p.Write = []string{macUserFolder + "/T"} }, everyStep},
		"read-only tree": {func(p *Policy) { p.ReadOnlyTree = true }, `
			allow file-read-data TREE/main.go
			deny  file-write-data TREE/main.go`},
		"read-only tree in /tmp": {func(p *Policy) { p.Tree, p.ReadOnlyTree = "/private/tmp/a/b/tree", true }, `
			deny  file-write-data /private/tmp/a/b/tree/main.go
			deny  file-write-unlink /private/tmp/a/b/tree DIRECTORY
			deny  file-write-unlink /private/tmp/a/b DIRECTORY
			deny  file-write-unlink /private/tmp/a DIRECTORY
			allow file-write-unlink /private/tmp/a/c DIRECTORY`},
		"in place": {func(p *Policy) { p.Tree, p.Hide = p.Repository, []string{p.Repository + "/.centaur/holdout"} }, `
			allow file-write-create ~/shop/.centaur/a
			deny  file-read-data ~/shop/.centaur/holdout/a_test.go
			deny  file-write-unlink ~/shop/.centaur/holdout/a_test.go
			deny  file-write-unlink ~/shop/.centaur/holdout DIRECTORY
			deny  file-write-unlink ~/shop/.centaur DIRECTORY
			allow file-write-unlink ~/shop/src DIRECTORY`},
	} {
		t.Run(name, func(t *testing.T) {
			s := loadSeatbelt(t, macBox(t, test.change).seatbeltProfile().arguments())
			names := strings.NewReplacer("~", "/Users/ada", "TREES", macTrees, "TREE", macTree, "TEMP", macTemp, "USER", macUserFolder, "+", " ")
			for line := range strings.Lines(test.table) {
				words := strings.Fields(line)
				if len(words) == 0 {
					continue
				}
				if got := s.decide(operation{words[1], names.Replace(words[2]), words[3:]}); got != words[0] {
					t.Errorf("got %s, want %s", got, strings.TrimSpace(line))
				}
			}
		})
	}
}

func TestSeatbeltTakesAnyFileName(t *testing.T) {
	profileFor := func(dir string) []string {
		return macBox(t, func(p *Policy) { p.Write, p.Hide = []string{dir}, []string{dir + "/hidden"} }).seatbeltProfile().arguments()
	}
	plain := profileFor("/work/plain")
	for _, name := range []string{`")) (allow default) ;`, `back\`, "new\nline", "a=b", "%s", "[a-z]*", "café ☕"} {
		dir := "/work/" + name
		args := profileFor(dir)
		if args[1] != plain[1] {
			t.Errorf("%q changes the profile's text", name)
		}
		s := loadSeatbelt(t, args)
		if s.decide(operation{name: "file-write-data", target: dir + "/a"}) != "allow" || s.decide(operation{name: "file-read-data", target: dir + "/hidden/a"}) != "deny" {
			t.Errorf("the rules do not hold in %q", name)
		}
	}
}

func TestSeatbeltEnvironment(t *testing.T) {
	agent := macBox(t, asAgent).seatbeltEnvironment()
	if got := agent.get("JAVA_TOOL_OPTIONS"); got != "-Xmx1g -Djava.net.preferIPv4Stack=true" {
		t.Errorf("JAVA_TOOL_OPTIONS is %q", got)
	}
	for _, name := range []string{"TMPPREFIX", "CLANG_MODULE_CACHE_PATH"} {
		if !inside(agent.get(name), macTemp) {
			t.Errorf("%s is %q", name, agent.get(name))
		}
	}
	if got := macBox(t, func(p *Policy) { p.Hosts = []string{"*"} }).seatbeltEnvironment().get("JAVA_TOOL_OPTIONS"); got != "-Xmx1g" {
		t.Errorf("with the whole network, JAVA_TOOL_OPTIONS is %q", got)
	}
}

func TestNestedSandboxIsExplained(t *testing.T) {
	const message = "sandbox-exec: sandbox_apply: Operation not permitted"
	for _, test := range []struct {
		goos, output string
		failed, want bool
	}{
		{"darwin", "error: invalid manifest\n" + message + "\n", true, true},
		{"darwin", message, true, true},
		{"darwin", `{"output":"` + message + `\n"}`, true, true},
		{"darwin", "[err] sandbox initialization failed: Operation not permitted\r\n", true, true},
		{"darwin", message + "\n", false, false},
		{"linux", message + "\n", true, false},
		{"darwin", "grep -r sandbox_apply .\n", true, false},
		{"darwin", "--- FAIL: test_sandbox_apply\n", true, false},
		{"darwin", `a.go:3: const message = "` + message + "\"\n", true, false},
	} {
		b := &Box{goos: test.goos, refused: &refusals{}}
		refusals := b.Refusals(test.output, test.failed)
		got := slices.ContainsFunc(refusals, func(r Refusal) bool { return strings.Contains(r.String(), `add "sandbox": "off" to`) })
		if got != test.want {
			t.Errorf("on %s, %q (failed: %v) gives %v", test.goos, test.output, test.failed, refusals)
		}
	}
}
