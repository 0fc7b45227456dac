package agent

import (
	"strings"
	"testing"
)

func TestCodexKeepsItsOwnSandboxWithoutOurs(t *testing.T) {
	for readOnly, want := range map[bool]string{false: "--sandbox workspace-write", true: "--sandbox read-only"} {
		l, err := launchCodex(Call{Agent: "codex", ReadOnly: readOnly})
		if args := strings.Join(l.args, " "); err != nil || !strings.HasSuffix(args, want) {
			t.Errorf("got %s, %v; want %s", args, err, want)
		}
	}
}
