// Package intake puts what people have written on a forge into the plan, once.
//
// Text by people with write access goes straight in. Any other, and any that was edited after it was taken in, is kept
// in a question until a person answers, so that no role reads it before. [Take] decides that, and issues.go calls it for issues.
package intake

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/workspace/forge"
	"centaur/workspace/journal"
	"centaur/workspace/plan"
)

// A Source is an issue or a review thread.
type Source struct {
	Link     string
	Question string     // the id of the question about it
	Draft    plan.Draft // its item, without the comments
	Comments []forge.Comment
	Repeats  bool  // once its item is finished, further comments make another
	Answered int64 // the last comment that a reply has dealt with, or 0
}

// An Outcome is what has become of a source.
type Outcome string

// The outcomes.
const (
	Added    Outcome = "added"
	Updated  Outcome = "updated" // its item has gained comments
	Present  Outcome = "present"
	Finished Outcome = "finished" // it has changed, but its item is done or dropped
	Waiting  Outcome = "waiting"  // for a yes
)

// Taken says what was done with a source.
type Taken struct {
	Item     string  `json:"item"`
	Link     string  `json:"link"`
	Outcome  Outcome `json:"outcome"`
	Question string  `json:"question,omitempty"`
}

// Latest returns the last item that was made of a source, or nil.
func Latest(p *plan.Plan, link string) *plan.Item {
	for _, item := range slices.Backward(p.Items) {
		if strings.EqualFold(item.ImportedFrom(), link) && item.Parent.ImportedFrom() != item.ImportedFrom() {
			return item
		}
	}
	return nil
}

// Take brings the plan up to date with a source, or asks whether it may.
func Take(store *state.Store, s *snapshot.Snapshot, src Source) (Taken, error) {
	last, now := Latest(s.Plan, src.Link), markOf(src.Comments)
	asked, wasAsked := s.Questions[src.Question]
	taken := Taken{Item: src.Draft.ID, Link: src.Link, Outcome: Added}
	if wasAsked {
		taken.Item = asked.Items[0]
	}
	switch {
	case last == nil:
	case MarkOf(last) == now:
		taken.Item, taken.Outcome = last.ID, Present
	case !last.Mark.Finished():
		taken.Item, taken.Outcome = last.ID, Updated
	case !src.Repeats:
		taken.Item, taken.Outcome = last.ID, Finished
	}
	if taken.Outcome == Added || taken.Outcome == Updated {
		src.Draft.ID = taken.Item
		u, doubt := src.update(last)
		if doubt != "" {
			taken.Outcome, taken.Question = Waiting, src.Question
			return taken, ask(store, src.Question, asked, u, doubt)
		}
		if err := u.write(store, u.Text); err != nil {
			return taken, err
		}
	}
	if wasAsked { // what it was about has been deleted, or its author has been given access
		return taken, store.Log(journal.Event{Kind: journal.Withdrawn, Task: src.Question, Ends: true})
	}
	return taken, nil
}

// An update is what a source adds to the plan. A question keeps one.
type update struct {
	Link    string     `json:"link"`
	Mark    Mark       `json:"mark"`
	Draft   plan.Draft `json:"draft"`
	Text    string     `json:"text"`
	Trusted string     `json:"trusted,omitempty"` // the part of Text that needs no yes
}

// update returns what is new in the source since its last item, which may be nil, and why that needs a yes, if it does.
func (src Source) update(last *plan.Item) (u update, doubt string) {
	u = update{Link: src.Link, Mark: markOf(src.Comments), Draft: src.Draft}
	isNew := func(c forge.Comment) bool { return src.Answered == 0 || c.ID > src.Answered }
	if last != nil {
		isNew = func(c forge.Comment) bool { return c.ID > MarkOf(last).Last }
	}
	old, fresh := slices.DeleteFunc(slices.Clone(src.Comments), isNew), slices.DeleteFunc(slices.Clone(src.Comments), func(c forge.Comment) bool { return !isNew(c) })
	switch {
	case last == nil && len(old) > 0:
		u.Draft.Context += "\n\n" + quoted(trusted(old)) + "\n\nThat has had a reply. Since then:"
	case last != nil && last.Mark == plan.Done:
		u.Draft.Context = last.Context + "\n\n" + last.ID + " has dealt with that. Since then:"
	}
	u.Text, u.Trusted = quoted(fresh), quoted(trusted(fresh))
	if last == nil && len(old) == 0 && !fresh[0].Trusted { // the rest makes no sense without it
		u.Trusted = ""
	}
	var doubts []string
	if last != nil && markOf(old).Hash != MarkOf(last).Hash {
		u.Text, doubts = "It has been edited, and now reads:\n\n"+quoted(src.Comments), []string{"was edited after it was taken in"}
		fresh = src.Comments
	}
	if names := outsiders(fresh); names != "" {
		doubts = append(doubts, "has text by people without write access ("+names+")")
	}
	return u, strings.Join(doubts, ", and ")
}

// write puts the update into the plan with some text. Without any, a new item is dropped, so that it is not asked about again.
func (u update) write(store *state.Store, words string) error {
	name, imported := store.W.PlanFile(), plan.Field{Key: plan.ImportedKey, Value: u.Link + " " + u.Mark.String()}
	return store.W.EditDocument(name, func(src string) (string, error) {
		p := plan.ParseFile(name, src)
		if err := p.Problems.Err(); err != nil {
			return "", err
		}
		var edited string
		switch item := p.Item(u.Draft.ID); {
		case item == nil:
			draft := u.Draft
			draft.Fields, draft.Context = append(slices.Clip(draft.Fields), imported), draft.Context+"\n\n"+words
			if words == "" {
				draft = plan.Draft{ID: draft.ID, Title: "Declined", Mark: plan.Dropped, Section: draft.Section, Fields: []plan.Field{imported}}
			}
			edited = p.Append(draft)
		case !strings.EqualFold(item.ImportedFrom(), u.Link):
			return "", fmt.Errorf("%s has another item %s by now; rename that", name, item.ID)
		case MarkOf(item) == u.Mark: // it was written before a kill
			return src, nil
		default:
			edited = plan.Parse(p.SetFields(item.ID, []plan.Field{imported})).AddText(item.ID, words)
		}
		return readsBack(name, src, edited, u.Draft.ID)
	})
}

// Add appends an item that holds no person's words.
func Add(store *state.Store, draft plan.Draft) error {
	name := store.W.PlanFile()
	return store.W.EditDocument(name, func(src string) (string, error) {
		return readsBack(name, src, plan.Parse(src).Append(draft), draft.ID)
	})
}

func readsBack(name, src, edited, id string) (string, error) {
	edited = plan.Parse(edited).Formatted(src)
	if p := plan.ParseFile(name, edited); p.Item(id) == nil || p.Problems.Err() != nil {
		return "", fmt.Errorf("%s would not read back from %s; close any open code fence or comment there, and try: centaur task lint", id, name)
	}
	return edited, nil
}

func ask(store *state.Store, id string, open journal.Question, u update, doubt string) (err error) {
	q := journal.Question{
		Kind: journal.AskOutsider, Summary: fmt.Sprintf("may agents read this? %s %s", u.Link, doubt), Items: []string{u.Draft.ID}, Skippable: true, Hash: u.Mark.String(),
		Detail: u.Draft.ID + ": " + u.Draft.Title + "\n\n" + u.Text,
	}
	if hidden := hiddenComments(u.Text); hidden != nil {
		q.Summary += "; its page hides some of it"
		q.Detail += "\n\nThe page does not show these HTML comments, and an agent would read them:\n" + strings.Join(hidden, "\n")
	}
	if open.Hash == q.Hash {
		return nil
	}
	if q.Changes, err = json.Marshal(u); err != nil {
		return err
	}
	return store.Log(state.Asking(id, q))
}

// Decide carries out an answer to such a question, and says what has become of the text. closing is the event that records it.
func Decide(store *state.Store, q journal.Question, closing journal.Event) (what string, err error) {
	var u update
	if err := json.Unmarshal(q.Changes, &u); err != nil {
		return "", err
	}
	words, what := u.Text, "is approved, and its text is in the item "+u.Draft.ID
	if closing.Kind != journal.Approved {
		words, what = u.Trusted, "is rejected, and that text stays out of the plan"
	}
	if err := u.write(store, words); err != nil {
		return "", err
	}
	return what, store.Log(closing)
}
