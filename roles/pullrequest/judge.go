package pullrequest

import (
	"fmt"
	"slices"

	"centaur/roles"
	"centaur/roles/intake"
	"centaur/roles/snapshot"
	"centaur/roles/status"
	"centaur/workspace/forge"
)

// Looks in a row for which CI must be still: a forge lists the jobs of a commit one by one, and only after a while.
const (
	looksWithJobs    = 2
	looksWithoutJobs = 7
)

// judge says where the pull request stands after a round, and whether there is nothing left to wait for.
func (f *follower) judge(s *snapshot.Snapshot, seen observed) (stop roles.Stop, ended bool) {
	hasJob := func(result forge.Result) *forge.Job {
		if at := slices.IndexFunc(seen.jobs, func(job forge.Job) bool { return job.Result == result }); at >= 0 {
			return &seen.jobs[at]
		}
		return nil
	}
	stop = roles.Stop{Next: followAgain, Questions: roles.Concerning(s, f.selection(s), status.Questions(s)), Blocked: f.last.Blocked}
	unanswered := slices.ContainsFunc(seen.threads, thread.needsReply)
	merged, _ := f.store.Repo.Contains(s.Tip, f.pr.Head) // catchUp has asked the same
	stuck := seen.theirs && !merged                      // their merge has had its turn
	switch {
	case f.last.Code == status.Limited:
		stop.Code, stop.Reason = status.Limited, f.last.Reason
		return stop, true
	case s.Tip != f.pr.Head && !stuck, hasJob(forge.Running) != nil:
		f.quiet, stop.Reason = 0, "waiting for CI"
	case !f.Once && f.quiet+1 < looksWithJobs, !f.Once && f.quiet+1 < looksWithoutJobs && (len(seen.jobs) == 0 || f.pr.Conflicts == nil):
		f.quiet, stop.Reason = f.quiet+1, "waiting for CI"
	case unanswered && len(stop.Questions) == 0 && f.last.Code == status.Done && f.quiet < looksWithoutJobs:
		f.quiet, stop.Reason = f.quiet+1, "a comment has come in"
	default:
		ended = true
	}
	if !ended && !f.Once {
		return stop, false
	}
	failed, stopped := hasJob(forge.Failed), hasJob(forge.Stopped)
	conflicts := f.pr.Conflicts != nil && *f.pr.Conflicts
	blocksThread := slices.ContainsFunc(seen.threads, func(t thread) bool {
		item := intake.Latest(s.Plan, t.URL)
		return item != nil && !item.Mark.Finished()
	})
	switch {
	case len(stop.Questions) > 0:
		stop.Code, stop.Reason, stop.Next = status.Waiting, "waiting for you", status.NextAnswer(stop.Questions)+", then "+followAgain
	case f.spent != nil:
		stop.Code, stop.Reason, stop.Next = status.Failed, f.spent.Reason, f.spent.Next
	case !ended:
	case f.last.Code != status.Done && (failed != nil || conflicts || blocksThread || stuck):
		stop.Code, stop.Reason, stop.Next = f.last.Code, f.last.Reason, f.last.Next+", then "+followAgain
	case stuck:
		stop.Code, stop.Reason = status.Failed, "somebody else has pushed to "+f.pr.Branch+", and that is not merged in"
		stop.Next = fmt.Sprintf("git pull --no-rebase %s %s, then %s", f.remotes.Push.Name, f.pr.Branch, followAgain)
	case failed != nil:
		stop.Code, stop.Reason, stop.Next = status.Failed, fmt.Sprintf("the CI job %s fails, and its task has changed nothing: %s", quoted(failed.Name), failed.URL), "run the job again, then "+followAgain
	case stopped != nil:
		stop.Code, stop.Reason, stop.Next = status.Waiting, fmt.Sprintf("the CI job %s was cancelled, could not start, or waits for a person: %s", quoted(stopped.Name), stopped.URL), "start it, then "+followAgain
	case conflicts:
		stop.Code, stop.Reason, stop.Next = status.Failed, "the pull request conflicts with "+f.pr.Base, "git merge "+f.remotes.Target.Name+"/"+f.pr.Base+", then "+followAgain
	case len(seen.jobs) == 0:
		stop.Reason, stop.Next = "nothing is open, and no CI job has run", "review it at "+f.pr.URL
	default:
		stop.Reason, stop.Next = "the pull request is green, with nothing open", "review it at "+f.pr.URL
	}
	return stop, true
}

// selection picks the pull request's items, and those that await a yes to be added.
func (f *follower) selection(s *snapshot.Snapshot) snapshot.Selection {
	heading, _ := snapshot.PullRequestSection(f.pr.Number)
	sel := snapshot.Selection{Only: []string{heading}} // which is no id, so that it never means all
	for _, item := range f.items(s) {
		sel.Only = append(sel.Only, item.ID)
	}
	sel.Only = append(sel.Only, s.Outsiders()...)
	return sel
}
