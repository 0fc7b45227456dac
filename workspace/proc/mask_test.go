package proc

import (
	"strings"
	"testing"

	"centaur/workspace/secret"
)

func TestSecretsAreMaskedEverywhere(t *testing.T) {
	const value = `hunter2"hunter2`
	t.Setenv("SOME_TOKEN", value)
	c := sh(`printf hunt; sleep 0.05; echo 'er2"hunter2'; printf '%s\n' "$1" 'hunter2\"hunter2' >&2`, value)
	c.LogDir = t.TempDir()
	var line string
	c.OnLine = func(l []byte) { line = string(l) }
	r := run(t, c)
	for _, got := range []string{r.Stdout, r.Stderr, r.Output, line, read(t, c.LogDir, "stdout"), read(t, c.LogDir, "stderr"), secret.Mask(value)} {
		if !strings.Contains(got, secret.Masked) || strings.Contains(got, "hunt") {
			t.Errorf("got %q", got)
		}
	}
	if argv := read(t, c.LogDir, "argv"); !strings.HasSuffix(argv, secret.Masked+"\n") {
		t.Errorf("argv is %q", argv)
	}
}
