package workspace

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"slices"

	"github.com/gofrs/flock"

	"centaur/workspace/checksum"
	"centaur/workspace/text"
	"centaur/workspace/textfile"
)

// editsDir holds a file for each document with the engine's uncommitted edits of it.
// If it is lost, those edits count as a person's, and are left for them to commit.
const editsDir = ControlDir + "/tmp/edits"

// An Edit is a change that the engine made to a document, as two whole texts with LF line ends.
type Edit struct {
	Before string `json:"before"`
	After  string `json:"after"`
	// Unsaved is a hash of the text that the file has if the last part of this edit was recorded, and then never saved.
	Unsaved string `json:"unsaved,omitempty"`
}

// EditDocument is textfile.Edit for a change of the engine's to a file that people edit too.
// It records the change before it saves it, so that it can be committed without theirs.
func (w Workspace) EditDocument(name string, change func(src string) (string, error)) error {
	return textfile.Edit(w.Path(name), func(src string) (string, error) {
		edited, err := change(src)
		if err != nil || edited == src {
			return edited, err
		}
		return edited, w.recordEdit(name, Edit{text.LF(src), text.LF(edited), checksum.Of(text.LF(src))})
	})
}

func (w Workspace) recordEdit(name string, edit Edit) error {
	unlock, err := w.lockEdits()
	if err != nil {
		return err
	}
	defer unlock()
	edits := w.readEdits(name)
	if last := len(edits) - 1; last >= 0 && (edits[last].After == edit.Before || edits[last].Unsaved == edit.Unsaved) {
		edits[last].After, edits[last].Unsaved = edit.After, edit.Unsaved
	} else {
		edits = append(edits, edit)
	}
	data, err := json.Marshal(edits)
	if err != nil {
		return err
	}
	return textfile.Write(w.editsFile(name), data)
}

// Edits returns the recorded edits of each document but the other plans, oldest first.
func (w Workspace) Edits() map[string][]Edit {
	edits := map[string][]Edit{}
	files, _ := os.ReadDir(w.Path(editsDir)) // a missing folder holds none
	for _, file := range files {
		if name, err := url.PathUnescape(file.Name()); err == nil && w.IsControl(name) && (name != PlanFile || w.Plan == "") {
			edits[name] = w.readEdits(name)
		}
	}
	return edits
}

// ForgetEdits drops the record of a document's edits, unless it has gained one since they were read.
func (w Workspace) ForgetEdits(name string, edits []Edit) error {
	unlock, err := w.lockEdits()
	if err != nil {
		return err
	}
	defer unlock()
	if !slices.Equal(w.readEdits(name), edits) {
		return nil
	}
	if err := os.Remove(w.editsFile(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (w Workspace) editsFile(name string) string { return w.Path(editsDir, url.PathEscape(name)) }

func (w Workspace) readEdits(name string) []Edit {
	var edits []Edit
	data, err := os.ReadFile(w.editsFile(name))
	if err != nil || json.Unmarshal(data, &edits) != nil {
		return nil
	}
	return edits
}

func (w Workspace) lockEdits() (unlock func(), err error) {
	if err := w.Prepare(); err != nil {
		return nil, err
	}
	lock := flock.New(w.Path(editsDir + ".lock"))
	return func() { _ = lock.Close() }, lock.Lock()
}
