package roles

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"centaur/roles/cycle"
	"centaur/roles/snapshot"
	"centaur/roles/status"
	"centaur/roles/taskfile"
	"centaur/workspace"
	"centaur/workspace/journal"
	"centaur/workspace/knowledge/answer"
	"centaur/workspace/nextstep"
	"centaur/workspace/plan"
	"centaur/workspace/text"
	"centaur/workspace/textfile"
)

// A Stop says why a run ended, and what to type next.
type Stop struct {
	Code        status.Code         `json:"exit"`
	Reason      string              `json:"reason"`
	Next        string              `json:"next,omitempty"`
	Questions   []status.Question   `json:"questions,omitempty"`
	Assumptions []status.Assumption `json:"assumptions,omitempty"`
	Blocked     []status.Task       `json:"blocked,omitempty"`
	Answers     []answer.Answer     `json:"answers,omitempty"` // of the run's tasks that changed no code
	Landed      int                 `json:"landed"`
	Queued      int                 `json:"queued,omitempty"` // finished work that stands behind a question
	Usage       workspace.Usage     `json:"usage"`
	Took        time.Duration       `json:"took_ns"`
}

// SpecStop is the end of a run that a faulty contract has stopped.
func SpecStop(err error) Stop {
	return Stop{Code: status.Failed, Reason: err.Error(), Next: "centaur task lint"}
}

// end closes a run, whatever ended its loop.
func (r *run) end(ctx context.Context, cause error) (Stop, error) {
	stop, err := r.explain(ctx, cause)
	if err != nil {
		stop = Stop{Code: status.Broken, Reason: err.Error()}
	}
	inTime, release := r.budget.withDeadline(ctx)
	defer release()
	tidyErr := r.tidy(inTime, stop.Code == status.Done)
	if stop.Code == status.Done {
		r.remindToCommit()
	}
	closeErr := r.store.Record(func(now *journal.State, b journal.Branch) ([]journal.Event, error) {
		closing := now.Run
		stop.Answers = answersSince(r.store.W, b, closing.Started)
		closing.Stopped, closing.Reason, closing.Exit = time.Now().UTC(), stop.Reason, int(stop.Code)
		stop.Landed, stop.Usage, stop.Took = closing.Landed, closing.Usage, closing.Stopped.Sub(closing.Started)
		return []journal.Event{{Kind: journal.Stopped, Text: stop.Reason, Run: &closing}}, nil
	})
	if tidyErr != nil && err == nil {
		r.store.Say(journal.Warning, "", "the plan and the notes are not all committed: %v", tidyErr)
	}
	saveErr := status.Save(r.store)
	return stop, nextstep.Wrap(cmp.Or(err, closeErr, saveErr), "mend that, then "+r.command()+", which goes on from here")
}

// answersSince returns the answers of the tasks that have landed since some time, oldest first.
func answersSince(w workspace.Workspace, b journal.Branch, since time.Time) (answers []answer.Answer) {
	for _, id := range answer.Tasks(w) {
		if landed := b.Landed[id]; !landed.Ended.Before(since) {
			if a, _ := answer.Read(w, id); a.Execution == landed.Execution {
				answers = append(answers, a)
			}
		}
	}
	slices.SortFunc(answers, func(x, y answer.Answer) int { return b.Landed[x.Task].Ended.Compare(b.Landed[y.Task].Ended) })
	return answers
}

// command returns what resumes the run. A local one would make again the calls that remote workers hold.
func (r *run) command() string {
	if r.options.Remote {
		return "centaur run --remote"
	}
	return "centaur run"
}

func (r *run) explain(ctx context.Context, cause error) (Stop, error) {
	var limit limitError
	switch {
	case ctx.Err() != nil:
		return Stop{Code: status.Interrupted, Reason: "interrupted", Next: r.command()}, nil
	case errors.As(cause, new(snapshot.SpecError)):
		return SpecStop(cause), nil
	case errors.As(cause, &limit):
		return Stop{Code: status.Limited, Reason: limit.Error(), Next: r.command()}, nil
	case cause != nil && !errors.Is(cause, errTooManyBlocked):
		return Stop{}, cause
	}
	s, err := r.read()
	if err != nil {
		return r.explain(ctx, err)
	}
	stop, open := r.leftOver(s)
	switch {
	case cause != nil && len(stop.Blocked) > 0:
		stop.Code, stop.Reason, stop.Next = status.Failed, cause.Error(), status.RetryAdvice(stop.Blocked[0].ID)
	case len(stop.Questions) > 0:
		stop.Code, stop.Reason, stop.Next = status.Waiting, "waiting for you", status.NextAnswer(stop.Questions)
	case len(stop.Blocked) > 0 && (!r.options.PlanOnly || s.Tasks[journal.PlanningID].Blocked != ""):
		stop.Code, stop.Reason, stop.Next = status.Failed, "work is blocked", status.RetryAdvice(stop.Blocked[0].ID)
	case open != nil && r.options.LandOnly:
		stop.Code, stop.Reason, stop.Next = status.Waiting, "the rest needs an agent", "centaur run"
	case open != nil:
		stop.Code, stop.Next = status.Waiting, "centaur status"
		stop.Reason = "waiting for items that are not this run's to do: " + text.Line(strings.Join(r.awaited(s, open), ", "), 200)
	case r.options.PlanOnly:
		stop.Reason, stop.Next = "planned", "centaur run"
	default:
		reason, next := r.requestWithoutChange(s)
		stop.Reason, stop.Next = cmp.Or(reason, "all done"), cmp.Or(next, "centaur report")
	}
	if stop.Next == "centaur run" {
		stop.Next = r.command()
	}
	return stop, nil
}

// leftOver returns the run's questions and blocked tasks, and the ids of its tasks that are merely unfinished.
func (r *run) leftOver(s *snapshot.Snapshot) (stop Stop, open []string) {
	stop.Questions = r.questions(s)
	stop.Assumptions = slices.DeleteFunc(status.Assumptions(s), func(a status.Assumption) bool { return !s.Chosen(r.selection, a.Item) })
	for _, t := range status.Of(r.store, s).Tasks {
		if item := s.Plan.Item(t.ID); item != nil && !r.selection.Wants(item) || !s.Chosen(r.selection, t.ID) {
			continue
		}
		if t.State == status.StateQueued && cycle.Proven(s.Tasks[t.ID]) {
			stop.Queued++
		}
		switch {
		case t.State == status.StateBlocked:
			stop.Blocked = append(stop.Blocked, t)
		case t.State != status.StateDone && t.State != status.StateDropped && !r.options.PlanOnly:
			open = append(open, t.ID)
		}
	}
	return stop, open
}

// awaited returns the unfinished items that some of the run's tasks follow, and that are not the run's to do.
func (r *run) awaited(s *snapshot.Snapshot, open []string) (names []string) {
	for _, id := range open {
		item := s.Plan.Item(id)
		if item == nil {
			continue
		}
		for _, before := range item.After {
			follows := r.selection.Picks(before) || slices.Contains(item.Named, before)
			if follows && !before.Mark.Finished() && !r.selection.Wants(before) {
				names = cycle.Union(names, []string{before.Name()})
			}
		}
	}
	if names == nil {
		return open
	}
	return names
}

// tidy forgets the tasks that people have taken away, and commits what the engine has written once the whole plan is finished.
func (r *run) tidy(ctx context.Context, allDone bool) error {
	s, err := r.read()
	if err != nil {
		return err
	}
	if s.RulesAwaitApproval() || s.Plan.Problems.Err() != nil { // an edit in question must stay in sight
		return nil
	}
	for _, t := range s.UnderWay() {
		stored, _ := textfile.ReadOptional(s.W.Path(s.W.TaskPath(t.ID)))
		item := s.Plan.Item(t.ID)
		if s.Live(t.ID) || t.Hand && !taskfile.Replaceable(stored) || item != nil && item.Mark == plan.Blocked {
			continue
		}
		why := "it is no longer open"
		if t.Diff.Any {
			why += ", so its work does not land; centaur take " + t.ID + " has it"
		}
		if err := r.store.Log(journal.Event{Kind: journal.Dropped, Task: t.ID, Text: why, Ends: true}); err != nil {
			return err
		}
	}
	if s, err = r.read(); err != nil {
		return err
	}
	if err := taskfile.Tidy(r.store, s); err != nil {
		return err
	}
	if !s.Config.CommitPlan {
		return r.steps.Lander.ForgetEdits(s.W.Edits(), nil)
	}
	if !allDone || !s.NothingLeft(snapshot.Selection{Owner: r.selection.Owner}) {
		return nil
	}
	return r.steps.Lander.CommitDocuments(ctx, s)
}

// remindToCommit names, after a run that landed work, the files that belong in git and are for a person to commit.
func (r *run) remindToCommit() {
	s, err := r.read()
	if err != nil || !s.Config.CommitPlan || s.Journal.Run.Landed == 0 || s.Tip == s.Journal.Run.Tip {
		return
	}
	repo := r.store.Repo
	planFile := repo.Plan.Path
	names := []string{repo.Prefix + workspace.ConfigFile}
	if planFile != "" && s.NothingLeft(snapshot.Selection{Owner: r.selection.Owner}) {
		names = append(names, planFile)
	}
	if s.Goal() != "" {
		names = append(names, repo.Prefix+workspace.ProposalFile)
	}
	paths, _ := repo.Worktree().Uncommitted(names...) // it is only a reminder
	if slices.Contains(paths, planFile) {
		r.store.Say(journal.Warning, "", "yours to commit, or a clone will lack your changes to the plan: %s", planFile)
	}
	if paths = slices.DeleteFunc(paths, func(path string) bool { return path == planFile }); len(paths) > 0 {
		r.store.Say(journal.Warning, "", "yours to commit, or a clone will lack the project's rules: %s", strings.Join(paths, ", "))
	}
}
