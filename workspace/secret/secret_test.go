package secret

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
		"GOPROXY=https://a.example,https://me:" + value + "@b.example": true, "spring.datasource.password=" + value: true, "NEXT_PUBLIC_KEY=" + value: false,
		"PWD=" + value: false, "SSH_AUTH_SOCK=" + value: false, "TOKEN_FILE=" + value: false, "GIT_AUTHOR_EMAIL=" + value: false,
		"GIT_CONFIG_KEY_0=" + value: false, "MAX_TOKENS=" + value: false, "AUTH_MODE=" + value: false, "USE_TOKEN=abc": false,
	} {
		if got := Known(entry).Mask(value) != value; got != want {
			t.Errorf("%q masked: %v", entry, got)
		}
	}
}

func TestPlaceholdersAreNoSecrets(t *testing.T) {
	const code = "connect to postgres with the Password of ${DB_PASSWORD}"
	if got := Known("A_PASSWORD=postgres", "B_PASSWORD=Password", "C_PASSWORD=${DB_PASSWORD}").Mask(code); got != code {
		t.Errorf("got %q", got)
	}
}

// FuzzMasker checks that a stream is masked in the same way wherever it is cut.
func FuzzMasker(f *testing.F) {
	hidden := Known("A_KEY=abababab", "B_KEY=ababababcd", "C_KEY=cdxy\nxyxyab")
	for size := range uint8(12) {
		f.Add("xababababcdxy\nxyxyababababab abababa cdxy\\nxyxyab", size)
	}
	f.Fuzz(func(t *testing.T, stream string, size uint8) {
		var got bytes.Buffer
		m := hidden.Writer(&got)
		for piece := range slices.Chunk([]byte(stream), int(size)+1) {
			_, _ = m.Write(piece)
		}
		if err := m.Flush(); err != nil || got.String() != hidden.Mask(stream) {
			t.Errorf("got %q, want %q", got.String(), hidden.Mask(stream))
		}
	})
}

// FuzzFinder checks that a stream's secrets are found at the same lines wherever it is cut.
func FuzzFinder(f *testing.F) {
	values := []string{"abababab", "ababababcd"}
	for size := range uint8(12) {
		f.Add("x\n\nxabababab\nababababcd\nabababab", size)
	}
	f.Fuzz(func(t *testing.T, stream string, size uint8) {
		finder := Set{}.with(values).Finder()
		for piece := range slices.Chunk([]byte(stream), int(size)+1) {
			_, _ = finder.Write(piece)
		}
		for _, value := range values {
			before, _, want := strings.Cut(stream, value)
			if got := slices.Contains(finder.Found, Occurrence{value, strings.Count(before, "\n") + 1}); got != want {
				t.Errorf("found %v in %q", finder.Found, stream)
			}
		}
	})
}
