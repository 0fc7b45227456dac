package proc

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func TestWhatIsSecret(t *testing.T) {
	const value = "abcdefgh12"
	for entry, want := range map[string]bool{
		"OPENAI_API_KEY=" + value: true, "github_token=" + value: true, "PGPASSWORD=" + value: true, "AWS_SECRET_ACCESS_KEY=" + value: true,
		"DB_PASS=" + value + "\n": true, "DATABASE_URL=postgres://me:" + value + "@db/app": true,
		"PWD=" + value: false, "SSH_AUTH_SOCK=" + value: false, "TOKEN_FILE=" + value: false, "GIT_AUTHOR_EMAIL=" + value: false,
		"GIT_CONFIG_KEY_0=" + value: false, "MAX_TOKENS=" + value: false, "AUTH_MODE=" + value: false, "USE_TOKEN=abc": false,
	} {
		if got := secretsIn([]string{entry}).mask(value) != value; got != want {
			t.Errorf("%q masked: %v", entry, got)
		}
	}
}

func TestSecretsAreMaskedEverywhere(t *testing.T) {
	const secret = `hunter2"hunter2`
	t.Setenv("SOME_TOKEN", secret)
	c := sh(`printf hunt; sleep 0.05; echo 'er2"hunter2'; printf '%s\n' "$1" 'hunter2\"hunter2' >&2`, secret)
	c.LogDir = t.TempDir()
	var line string
	c.OnLine = func(l []byte) { line = string(l) }
	r := run(t, c)
	for _, got := range []string{r.Stdout, r.Stderr, r.Output, line, read(t, c.LogDir, "stdout"), read(t, c.LogDir, "stderr"), Mask(secret)} {
		if !strings.Contains(got, Masked) || strings.Contains(got, "hunt") {
			t.Errorf("got %q", got)
		}
	}
	if argv := read(t, c.LogDir, "argv"); !strings.HasSuffix(argv, Masked+"\n") {
		t.Errorf("argv is %q", argv)
	}
}

// FuzzMasker checks that a stream is masked in the same way wherever it is cut.
func FuzzMasker(f *testing.F) {
	hidden := secretsIn([]string{"A_KEY=abababab", "B_KEY=ababababcd", "C_KEY=cdxy\nxyxyab"})
	for size := range uint8(12) {
		f.Add("xababababcdxy\nxyxyababababab abababa cdxy\\nxyxyab", size)
	}
	f.Fuzz(func(t *testing.T, stream string, size uint8) {
		var got bytes.Buffer
		m := masker{secrets: hidden, to: &got}
		for piece := range slices.Chunk([]byte(stream), int(size)+1) {
			_, _ = m.Write(piece)
		}
		if err := m.flush(); err != nil || got.String() != hidden.mask(stream) {
			t.Errorf("got %q, want %q", got.String(), hidden.mask(stream))
		}
	})
}
