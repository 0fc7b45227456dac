package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"centaur/workspace/text"
)

// A RefusalKind says what a step was refused.
type RefusalKind string

// The kinds of refusal.
const (
	RefusedRead     RefusalKind = "read"
	RefusedWrite    RefusalKind = "write"
	RefusedSocket   RefusalKind = "socket"
	RefusedHost     RefusalKind = "host"
	RefusedDirect   RefusalKind = "direct" // a connection that did not go through the proxy
	RefusedVariable RefusalKind = "variable"
	RefusedNesting  RefusalKind = "nesting" // a sandbox inside the sandbox
)

// A Refusal is something that a step tried and the sandbox did not allow.
type Refusal struct {
	Kind RefusalKind `json:"kind"`
	Name string      `json:"name"` // the path, host or variable
	Open string      `json:"open"` // the value in project.json that allows it
}

// Setting returns the line of project.json that allows it.
func (r Refusal) Setting() string {
	if r.Kind == RefusedNesting {
		return `"sandbox": "off"`
	}
	key := map[RefusalKind]string{
		RefusedRead: "readable", RefusedWrite: "writable", RefusedSocket: "writable", RefusedHost: "network", RefusedDirect: "network", RefusedVariable: "pass_env",
	}[r.Kind]
	return fmt.Sprintf("%q: [%q]", key, text.Line(r.Open, 300))
}

func (r Refusal) String() string {
	what := map[RefusalKind]string{
		RefusedRead: "hides %s", RefusedWrite: "refused a write to %s", RefusedSocket: "refused the socket %s", RefusedHost: "refused a connection to %s",
		RefusedDirect: "refused a connection to %s that did not use its proxy", RefusedVariable: "withheld the variable %s", RefusedNesting: "cannot hold %s",
	}[r.Kind]
	return fmt.Sprintf("centaur: the sandbox "+what+"; to allow it, add %s to .centaur/project.json", text.Line(r.Name, 300), r.Setting())
}

// maxRefusals is how many of one step are reported.
const maxRefusals = 8

// refusals are those of one step. They are safe for concurrent use.
type refusals struct {
	mu   sync.Mutex
	list []Refusal
}

// add leaves out a refusal that the same setting as an earlier one would allow.
func (rs *refusals) add(r Refusal) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if len(rs.list) < maxRefusals && !slices.ContainsFunc(rs.list, func(earlier Refusal) bool { return earlier.Setting() == r.Setting() }) {
		rs.list = append(rs.list, r)
	}
}

func (rs *refusals) all() []Refusal {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return slices.Clone(rs.list)
}

// The kernel does not tell Centaur which file it refused. So a step's output is searched for an error
// message with a path in it, and the rules say whether the sandbox was its cause.
var (
	fileError = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)permission denied|read-only file system|not permitted|no such file|not found|not exist|connection refused|can(?:not|'t) (?:open|find|connect|cd)|\bE(?:ACCES|ROFS|PERM|NOENT|CONNREFUSED)\b`)
	})
	pathInText = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`['"‘](/[^'"’\n\\]+)['"’]|(?:^|[\s(=\[]|://)(~?/[^\s'"’:,;()\[\]\\]+)`)
	})
	temporaryName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|\.)tmp[.-]?\w{6,}$`) })
	networkError  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)network is unreachable|ENETUNREACH|(?:getaddrinfo (?:EAI_AGAIN|ENOTFOUND)|could not (?:resolve|translate) host(?: ?name)?:?|UnknownHostException:|dial tcp: lookup) "?([\w.-]+)|temporary failure in name resolution`)
	})
)

// explain adds the refusals that a step's output shows. The causes of which there is only a hint count only if it failed.
func (b *Box) explain(output string, failed bool) {
	const mostErrors = 200
	if lower := strings.ToLower(output); !failed && !strings.Contains(lower, "denied") && !strings.Contains(lower, "read-only") && !strings.Contains(lower, "no such") && !strings.Contains(lower, "not permitted") {
		return
	}
	for _, at := range fileError().FindAllStringIndex(output, mostErrors) {
		for _, path := range pathsNear(output, at[0], at[1]) {
			b.explainPath(path, strings.ToLower(output[at[0]:at[1]]))
		}
	}
	if !failed {
		return
	}
	for _, name := range b.withheld {
		if regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\b`).MatchString(output) {
			b.refused.add(Refusal{Kind: RefusedVariable, Name: name, Open: name})
		}
	}
	if match := networkError().FindStringSubmatch(output); match != nil && !b.network.open() {
		b.refused.add(Refusal{Kind: RefusedDirect, Name: cmp.Or(match[1], "another machine"), Open: "*"})
	}
	if address := b.direct.Load(); address != nil {
		b.refused.add(Refusal{Kind: RefusedDirect, Name: *address, Open: "*"})
	}
	if b.showsNesting(output) {
		b.refused.add(Refusal{Kind: RefusedNesting, Name: "a program that starts a sandbox of its own"})
	}
}

// pathsNear returns the paths that stand close to output[from:to], on its line.
func pathsNear(output string, from, to int) (paths []string) {
	const reach = 300
	lineStart := strings.LastIndexByte(output[:from], '\n') + 1
	start, end := max(from-reach, lineStart), min(len(output), to+reach)
	near, _, whole := strings.Cut(output[start:end], "\n")
	// A word that the limit has cut in two may look like another path.
	if start > lineStart {
		near = near[max(0, strings.IndexAny(near, " \t'\"")):]
	}
	if !whole && end < len(output) {
		near = near[:strings.LastIndexAny(near, " \t'\"")+1]
	}
	for _, match := range pathInText().FindAllStringSubmatch(near, -1) {
		paths = append(paths, strings.TrimRight(match[1]+match[2], "."))
	}
	return paths
}

// explainPath adds a refusal if the rules, and not the person's own rights, cause an error about a path.
func (b *Box) explainPath(name, message string) {
	path := resolve(b.folders.expand(name))
	info, missing := os.Stat(path)
	isSocket := missing == nil && info.Mode()&os.ModeSocket != 0
	denied := slices.ContainsFunc([]string{"denied", "read-only", "permitted", "eacces", "erofs", "eperm"}, func(word string) bool { return strings.Contains(message, word) })
	switch r := b.rules.at(path); {
	case isSocket && r.access != readable && r.access != writable:
		b.refuse(RefusedSocket, path, path)
	case r.access < readable && missing == nil && !b.isShown(path, message):
		b.refuse(RefusedRead, path, path)
	case (r.access == readable || r.access == temporary) && denied && !isSocket:
		dir := filepath.Dir(path)
		for !exists(dir) {
			path, dir = dir, filepath.Dir(dir)
		}
		if missing == nil && unix.Access(path, unix.W_OK) == nil && !strings.HasPrefix(path, "/proc/") {
			b.refuse(RefusedWrite, name, path)
		} else if missing != nil && unix.Access(dir, unix.W_OK) == nil {
			if temporaryName().MatchString(filepath.Base(path)) && dir != resolve(b.folders.home) { // the next try has another name
				path = dir
			}
			b.refuse(RefusedWrite, name, path)
		}
	}
}

// isShown reports whether a path of the person's working tree had the task's file in its place, which the step then tried to change.
func (b *Box) isShown(path, message string) bool {
	return within(path, resolve(b.policy.Repository)) && (strings.Contains(message, "read-only") || message == "erofs")
}

func (b *Box) refuse(kind RefusalKind, name, open string) {
	if home := resolve(b.folders.home); inside(open, home) {
		open = "~" + open[len(home):]
	}
	b.refused.add(Refusal{Kind: kind, Name: name, Open: open})
}
