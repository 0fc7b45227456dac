package proc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// usable is found by trying, since sandbox-exec fails inside another sandbox.
var usable = sync.OnceValue(func() bool {
	return exec.Command(sandboxExec, "-p", "(version 1)(allow default)", "/usr/bin/true").Run() == nil
})

// Confinement names this system's sandbox, and says whether it can be used.
func Confinement() (name string, ok bool) { return "sandbox-exec", usable() }

// sharedTemps includes the user's cache folder beside $TMPDIR, where Apple's compilers write.
func sharedTemps() []string {
	temps := []string{"/tmp", "/var/tmp"}
	if temp := filepath.Clean(os.TempDir()); filepath.Base(temp) == "T" {
		temps = append(temps, filepath.Join(filepath.Dir(temp), "C"))
	}
	return temps
}

// startConfined starts the program through sandbox-exec. Paths go in as parameters, so they need no quoting.
func startConfined(cmd *exec.Cmd, m mark, p policy) error {
	args := []string{sandboxExec}
	subpath := func(path string) string {
		name := fmt.Sprint("P", len(args))
		args = append(args, "-D", name+"="+path)
		return fmt.Sprintf("(subpath (param %q))", name)
	}
	var profile strings.Builder
	profile.WriteString(`(version 1)(allow default)(deny file-write*)(allow file-write* (regex #"^/dev/(ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))`)
	for _, open := range p.open {
		profile.WriteString("(allow file-write* (require-all " + subpath(open))
		for _, closed := range p.closedIn(open) {
			profile.WriteString(" (require-not " + subpath(closed) + ")")
		}
		profile.WriteString("))")
	}
	cmd.Args = append(append(args, "-p", profile.String(), cmd.Path), cmd.Args[1:]...)
	cmd.Path = sandboxExec
	return startMarked(cmd, m)
}
