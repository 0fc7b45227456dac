package secret

import (
	"bytes"
	"slices"
)

// An Occurrence is the first place of a secret in a text.
type Occurrence struct {
	Value string
	Line  int // from 1
}

// A Finder looks for secrets in what is written to it, in whatever pieces that arrives.
type Finder struct {
	Found []Occurrence

	secrets Set
	tail    []byte // in which a secret may have begun
	lines   int    // before the tail
}

// Finder returns a Finder of the set's secrets.
func (s Set) Finder() *Finder { return &Finder{secrets: s} }

func (f *Finder) Write(piece []byte) (int, error) {
	if len(f.secrets) == 0 {
		return len(piece), nil
	}
	f.tail = append(f.tail, piece...)
	for _, secret := range f.secrets {
		at := bytes.Index(f.tail, secret)
		if at >= 0 && !slices.ContainsFunc(f.Found, func(o Occurrence) bool { return o.Value == string(secret) }) {
			f.Found = append(f.Found, Occurrence{string(secret), f.lines + bytes.Count(f.tail[:at], []byte("\n")) + 1})
		}
	}
	done := max(0, len(f.tail)-len(f.secrets[0]))
	f.lines += bytes.Count(f.tail[:done], []byte("\n"))
	f.tail = append(f.tail[:0], f.tail[done:]...)
	return len(piece), nil
}
