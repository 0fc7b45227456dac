package secret

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"centaur/workspace/text"
)

const (
	// Masked stands in the place of a secret.
	Masked = "[secret]"
	// shortest is the least length of a secret. A shorter value would be masked wherever it is an ordinary word or number.
	shortest = 8
	// maxHeld bounds what a Writer holds back, should a stream be nothing but overlapping secrets.
	maxHeld = 4 << 20
)

// placeholders are the values that development settings use where a secret would stand. They are ordinary words in code.
var placeholders = strings.Fields(`password postgres changeme change-me change_me localhost development production disabled required optional
	undefined username database minioadmin rabbitmq keychain mysecret secretkey 12345678`)

// A Set is some secrets, longest first. It is never changed.
type Set [][]byte

// with returns the set with more values, and their spellings inside a JSON string, which is how agents print them.
func (s Set) with(values []string) Set {
	for _, value := range values {
		if len(value) < shortest || slices.Contains(placeholders, strings.ToLower(value)) || strings.HasPrefix(value, "${") || strings.Contains(Masked, value) {
			continue
		}
		quoted, _ := text.JSON(value) // a string always encodes
		for _, form := range [][]byte{[]byte(value), []byte(quoted[1 : len(quoted)-1])} {
			at, found := slices.BinarySearchFunc(s, form, longestFirst)
			if !found {
				s = slices.Insert(slices.Clip(s), at, form)
			}
		}
	}
	return s
}

func longestFirst(a, b []byte) int {
	if len(a) != len(b) {
		return len(b) - len(a)
	}
	return bytes.Compare(a, b)
}

// Mask replaces the secrets in text.
func (s Set) Mask(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, string(secret), Masked)
	}
	return text
}

func (s Set) replace(data []byte) []byte {
	for _, secret := range s {
		if bytes.Contains(data, secret) {
			data = bytes.ReplaceAll(data, secret, []byte(Masked))
		}
	}
	return data
}

// safeLength returns how much of data can be masked without knowing what follows: the cut lies inside
// no secret, whether that is complete or only begun.
func (s Set) safeLength(data []byte) int {
	cut := len(data)
	for i := cut - 1; i >= 0 && len(s) > 0 && i > cut-len(s[0]); i-- {
		for _, secret := range s {
			if i+len(secret) > cut && bytes.HasPrefix(secret, data[i:min(len(data), i+len(secret))]) {
				cut = i
			}
		}
	}
	return max(cut, len(data)-maxHeld)
}

// A Writer masks a stream, in whatever pieces that arrives.
type Writer struct {
	secrets Set
	to      io.Writer
	held    []byte
}

// Writer returns a Writer that writes to another. Flush it at the end.
func (s Set) Writer(to io.Writer) *Writer { return &Writer{secrets: s, to: to} }

func (w *Writer) Write(piece []byte) (int, error) {
	w.held = append(w.held, piece...)
	return len(piece), w.release(w.secrets.safeLength(w.held))
}

// Flush writes what was held back because a secret might have followed.
func (w *Writer) Flush() error { return w.release(len(w.held)) }

func (w *Writer) release(n int) error {
	_, err := w.to.Write(w.secrets.replace(w.held[:n]))
	w.held = append(w.held[:0], w.held[n:]...)
	return err
}
