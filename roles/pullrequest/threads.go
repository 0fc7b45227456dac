package pullrequest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"centaur/contract"
	"centaur/roles/intake"
	"centaur/roles/snapshot"
	"centaur/roles/status"
	"centaur/workspace/forge"
	"centaur/workspace/journal"
	"centaur/workspace/plan"
)

// replyMarker ends each of Centaur's replies, and names the last comment that it deals with.
// So the forge itself says what has had a reply, in any clone and after any kill.
const replyMarker = "<!-- centaur:reply %d -->"

const threadQuestion = "comment-" // and the id of the thread's first

// A thread is one without Centaur's replies.
type thread struct {
	forge.Thread
	answered int64 // the last comment that a reply deals with
}

func (t thread) needsReply() bool {
	return slices.ContainsFunc(t.Comments, func(c forge.Comment) bool { return c.ID > t.answered })
}

func (t thread) question() string { return fmt.Sprint(threadQuestion, t.Comments[0].ID) }

func (f *follower) readThreads(ctx context.Context) (threads []thread, err error) {
	found, err := f.forge.Threads(ctx, f.pr)
	for _, raw := range found {
		t := thread{Thread: raw}
		t.Comments = slices.DeleteFunc(t.Comments, func(c forge.Comment) bool {
			var last int64
			body := strings.TrimSpace(c.Body)
			if _, err := fmt.Sscanf(body[strings.LastIndexByte(body, '\n')+1:], replyMarker, &last); err != nil || !c.Own && !c.Trusted {
				return false
			}
			t.answered = max(t.answered, last)
			return true
		})
		if len(t.Comments) > 0 {
			threads = append(threads, t)
		}
	}
	return threads, err
}

// takeThreads makes an item of each thread that needs a reply, and withdraws the questions about those that have been resolved.
func (f *follower) takeThreads(ctx context.Context, threads []thread) error {
	var open []string
	for _, t := range threads {
		if !t.needsReply() {
			continue
		}
		open = append(open, t.question())
		if err := f.takeThread(ctx, t); err != nil {
			return err
		}
	}
	s, err := snapshot.Read(f.store)
	if err != nil {
		return err
	}
	var withdrawn []journal.Event
	for _, id := range s.Outsiders() {
		if strings.HasPrefix(id, threadQuestion) && !slices.Contains(open, id) {
			withdrawn = append(withdrawn, journal.Event{Kind: journal.Withdrawn, Task: id, Text: "the thread is resolved", Ends: true})
		}
	}
	return f.store.Log(withdrawn...)
}

func (f *follower) takeThread(ctx context.Context, t thread) error {
	s, err := snapshot.Read(f.store)
	if err != nil {
		return err
	}
	cause := fmt.Sprint(t.URL, " ", t.Comments[len(t.Comments)-1].ID)
	if intake.Latest(s.Plan, t.URL) == nil && len(f.rounds(cause)) >= maxRounds {
		f.giveUp("a review thread is still open", t.URL, "")
		return nil
	}
	place := "the change as a whole"
	if t.File != "" {
		place = quoted(strings.TrimSuffix(fmt.Sprint(t.File, ":", t.Line), ":0"))
	}
	words := "A reviewer has commented on " + place
	if t.Commit != "" && t.Line > 0 {
		words += fmt.Sprintf(", as the file was in the commit %.12s", t.Commit)
	}
	words += ". Make the change that is asked for. If none is, or it would be wrong, change nothing. " +
		"The worker's summary is posted as the reply, so it should say what was done, or why not."
	draft, err := f.draft(s, "Deal with the review of "+place, words, contract.Contract{})
	if err != nil {
		return err
	}
	taken, err := intake.Take(f.store, s, intake.Source{Link: t.URL, Question: t.question(), Draft: draft, Comments: t.Comments, Repeats: true, Answered: t.answered})
	if err == nil && (taken.Outcome == intake.Added || taken.Outcome == intake.Updated) {
		f.Say(fmt.Sprintf("%s is %s: %s", taken.Item, taken.Outcome, draft.Title))
		return f.countRound(ctx, cause)
	}
	return err
}

// reply answers each thread whose item has come to an end, once its work is pushed. It returns the threads as they then are.
func (f *follower) reply(ctx context.Context) (threads []thread, err error) {
	err = f.alone(ctx, func() error {
		if threads, err = f.readThreads(ctx); err != nil {
			return err
		}
		s, err := snapshot.Read(f.store)
		if err != nil {
			return err
		}
		for i, t := range threads {
			item := intake.Latest(s.Plan, t.URL)
			if item == nil || intake.MarkOf(item).Last <= t.answered {
				continue
			}
			words, err := f.replyFor(s, item)
			if err != nil {
				return err
			}
			if words == "" {
				continue
			}
			last := intake.MarkOf(item).Last
			if err := f.forge.Reply(ctx, f.pr.Number, t.Thread, words+"\n\n"+fmt.Sprintf(replyMarker, last)); err != nil {
				return err
			}
			threads[i].answered = last
			f.Say("replied to " + t.URL)
		}
		return nil
	})
	return threads, err
}

// replyFor returns what to say of an item, or "" while that is not known. An agent's words never start a line, where GitLab would obey a slash.
func (f *follower) replyFor(s *snapshot.Snapshot, item *plan.Item) (string, error) {
	var commits, said []string
	for _, leaf := range item.Leaves() {
		landed, _ := s.Landing(leaf.ID)
		if claim, claimed := s.History.Latest(leaf.ID); claimed && landed.ID == "" && !claim.Reverted { // in another clone
			landed.Commit = claim.Commit.ID
		}
		switch {
		case leaf.Mark == plan.Open:
			return "", nil
		case leaf.Mark == plan.Dropped, strings.HasPrefix(leaf.Why, plan.Rejected):
			said = append(said, "A person has decided against this.")
		case leaf.Mark == plan.Blocked:
			said = append(said, "Centaur could not do this, and leaves it to a person: "+status.Prose(leaf.Why, 500))
		case landed.ID == "" && landed.Commit == "":
			said = append(said, "A person has marked this as done.")
		case landed.ID != "":
			account, err := status.AccountOf(f.store.W, landed)
			if err != nil {
				return "", err
			}
			said = append(said, status.Prose(account.Summary, 1500))
		}
		if leaf.Mark != plan.Done || landed.Commit == "" {
			continue
		}
		if pushed, err := f.store.Repo.Contains(cmp.Or(f.pushed, f.pr.Head), landed.Commit); err != nil || !pushed {
			return "", err
		}
		commits = append(commits, landed.Commit)
	}
	lead := "Centaur has changed nothing."
	if commits != nil {
		lead = "Centaur has dealt with this in " + strings.Join(commits, ", ") + "."
	}
	return strings.TrimSpace(lead + " " + strings.Join(said, " ")), nil
}
