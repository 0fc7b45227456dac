package proc

import (
	"bytes"
	"encoding/json"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"
)

const (
	// Masked stands in the place of a secret.
	Masked         = "[secret]"
	shortestSecret = 8 // a shorter value would be masked wherever it is an ordinary word or number
)

// Mask replaces the secret values of Centaur's environment in s.
func Mask(s string) string { return secretsIn(os.Environ()).mask(s) }

// isSecretName says whether a variable's name has a word such as KEY or TOKEN, and does not end
// in one that says where the secret is kept or what it is called.
func isSecretName(name string) bool {
	words := strings.Split(strings.ToUpper(name), "_")
	switch words[len(words)-1] {
	case "FILE", "PATH", "DIR", "SOCK", "NAME", "TYPE":
		return false
	case "PASS", "PAT", "AUTH", "PWD":
		return name != "PWD"
	}
	return !strings.HasPrefix(name, "GIT_CONFIG_KEY_") && slices.ContainsFunc(words, func(word string) bool {
		for _, ending := range []string{"KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIALS"} {
			if strings.HasSuffix(word, ending) {
				return true
			}
		}
		return false
	})
}

// secrets are the values to mask, longest first.
type secrets [][]byte

func secretsIn(env []string) (s secrets) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if isSecretName(name) {
			s = s.with(strings.TrimSpace(value))
		}
		if strings.Contains(value, "://") {
			if address, err := url.Parse(value); err == nil {
				password, _ := address.User.Password()
				_, escaped, _ := strings.Cut(address.User.String(), ":")
				s = s.with(password).with(escaped)
			}
		}
	}
	slices.SortFunc(s, func(a, b []byte) int { return len(b) - len(a) })
	return s
}

// with adds a value, and its spelling inside a JSON string, which is how agents print it.
func (s secrets) with(value string) secrets {
	if len(value) < shortestSecret {
		return s
	}
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a string always encodes
	for _, form := range [][]byte{[]byte(value), quoted.Bytes()[1 : quoted.Len()-2]} {
		if !slices.ContainsFunc(s, func(have []byte) bool { return bytes.Equal(have, form) }) {
			s = append(s, form)
		}
	}
	return s
}

func (s secrets) mask(text string) string { return string(s.replace([]byte(text))) }

func (s secrets) replace(data []byte) []byte {
	for _, secret := range s {
		if bytes.Contains(data, secret) {
			data = bytes.ReplaceAll(data, secret, []byte(Masked))
		}
	}
	return data
}

// safeLength returns how much of data can be masked without knowing what follows: the cut lies inside
// no secret, whether that is complete or only begun.
func (s secrets) safeLength(data []byte) int {
	cut := len(data)
	for i := cut - 1; i >= 0 && len(s) > 0 && i > cut-len(s[0]); i-- {
		for _, secret := range s {
			if i+len(secret) > cut && bytes.HasPrefix(secret, data[i:min(len(data), i+len(secret))]) {
				cut = i
			}
		}
	}
	// Output that is nothing but overlapping secrets must not be held without end.
	return max(cut, len(data)-maxLine)
}

// A masker masks a stream, in whatever pieces that arrives.
type masker struct {
	secrets secrets
	to      io.Writer
	held    []byte
}

func (m *masker) Write(piece []byte) (int, error) {
	m.held = append(m.held, piece...)
	return len(piece), m.release(m.secrets.safeLength(m.held))
}

func (m *masker) flush() error { return m.release(len(m.held)) }

func (m *masker) release(n int) error {
	_, err := m.to.Write(m.secrets.replace(m.held[:n]))
	m.held = append(m.held[:0], m.held[n:]...)
	return err
}
