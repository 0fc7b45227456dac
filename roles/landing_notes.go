package roles

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"centaur/workspace"
	"centaur/workspace/plan"
	"centaur/workspace/text"
)

// landingNotesFile has a line of JSON for each task that was checked otherwise than its item says.
const landingNotesFile = workspace.ControlDir + "/tmp/landings.jsonl"

// A landingNote says how a task was checked when it landed, where the plan cannot tell.
type landingNote struct {
	Task     string `json:"task"`
	NoCheck  bool   `json:"no_check,omitempty"` // it changed files, and no check of any kind ran on them
	Replaced string `json:"replaced,omitempty"` // a hand-written contract took its item's place; this is the item's checksHash
}

// landingNotes returns the latest note of each task. A line that cannot be read says nothing.
func (d *desk) landingNotes() map[string]landingNote {
	notes := map[string]landingNote{}
	data, _ := os.ReadFile(d.w.Path(landingNotesFile))
	for line := range bytes.Lines(data) {
		var note landingNote
		if json.Unmarshal(line, &note) == nil {
			notes[note.Task] = note
		}
	}
	return notes
}

// checksHash digests the checks that the plan gives an item.
func (d *desk) checksHash(item *plan.Item) string { return text.Hash(fmt.Sprint(d.ownChecks(item))) }

// noteLandings writes the notes of the tasks that are about to land, and warns of those that had no check.
func (r *run) noteLandings(batch []job) error {
	for _, j := range batch {
		note := landingNote{Task: j.id, NoCheck: len(j.p.Checks) == 0 && len(r.changed(j.p)) > 0}
		if j.source != "" && j.item != nil {
			note.Replaced = j.checksHash(j.item)
		}
		if _, said := r.warned.LoadOrStore(note, nil); note.NoCheck && !said {
			r.say("warning", j.id, `it has no check, so nothing has run on its work; give it one, or add "checks" to %s`, workspace.ConfigFile)
		}
		if err := r.saveNote(note); err != nil {
			return err
		}
	}
	return nil
}

// saveNote appends a note. An empty one is needed only to replace an earlier one.
func (r *run) saveNote(note landingNote) error {
	earlier := r.notes[note.Task]
	earlier.Task = note.Task
	if note == earlier {
		return nil
	}
	line, err := json.Marshal(note)
	if err != nil {
		return err
	}
	f, err := os.OpenFile(r.W.Path(landingNotesFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	r.notes[note.Task] = note
	_, err = fmt.Fprintf(f, "\n%s", line) // a line that a full disk has cut short does not spoil the next
	return errors.Join(err, f.Close())
}
