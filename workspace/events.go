package workspace

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
)

// A line of events.jsonl ends with the SHA-256 of all that stands before that field,
// which includes the hash of the line before.
func closing(hash string) string { return `,"hash":"` + hash + "\"}\n" }

func digest(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}

// seal sets the event's hash and returns its line.
func (e *Event) seal() ([]byte, error) {
	e.Hash = ""
	line, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	body := line[:len(line)-1]
	e.Hash = digest(body)
	return append(body, closing(e.Hash)...), nil
}

// A Line is one whole line of events.jsonl, with its newline.
type Line []byte

// Event decodes the line, and reports whether it is as it was written.
func (l Line) Event() (e Event, intact bool) {
	if json.Unmarshal(l, &e) != nil {
		return Event{}, false
	}
	body, closed := bytes.CutSuffix(l, []byte(closing(e.Hash)))
	return e, closed && digest(body) == e.Hash
}

// About reports, without decoding the line, whether it may be an event of the task.
func (l Line) About(task string) bool {
	return bytes.Contains(l[:min(len(l), 256)], []byte(`"task":"`+task+`"`))
}

// Lines yields the whole lines of events.jsonl from an offset on. A torn last line is left out.
func (w Workspace) Lines(offset int64) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		f, err := os.Open(w.Path(EventsFile))
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				yield(nil, err)
			}
			return
		}
		defer f.Close()
		lines := bufio.NewReaderSize(io.NewSectionReader(f, offset, 1<<62), 32<<10)
		for {
			line, err := lines.ReadBytes('\n')
			if errors.Is(err, io.EOF) || !yield(line, err) || err != nil {
				return
			}
		}
	}
}
