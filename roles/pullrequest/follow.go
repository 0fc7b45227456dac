package pullrequest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"centaur/roles"
	"centaur/roles/snapshot"
	"centaur/roles/status"
	"centaur/workspace"
	"centaur/workspace/checksum"
	"centaur/workspace/forge"
	"centaur/workspace/git"
	"centaur/workspace/nextstep"
)

// FollowOptions shape Follow.
type FollowOptions struct {
	Once     bool
	Interval time.Duration    // between two looks at the forge
	Budget   workspace.Budget // for all rounds together; what is zero comes from project.json
	// Run runs the engine on some items.
	Run func(only []string, budget workspace.Budget) (roles.Stop, error)
	Say func(line string)
}

// maxFailures is how many rounds in a row may fail for the network or the server.
const maxFailures = 10

const followAgain = "centaur pr --follow"

// A follower is the state of Follow. Losing it loses nothing.
type follower struct {
	*Publisher
	FollowOptions
	published Published
	pr        forge.PullRequest
	pushed    string      // the commit that the remote is known to have
	worked    string      // identifies the plan, the state and the branch after the last run
	last      roles.Stop  // of that run
	spent     *roles.Stop // for what this round has found to have had its rounds
	used      tally
	quiet     int // looks in a row at which nothing ran, and nothing was done
}

// Follow watches the branch's pull request, which it opens if there has been none, and works on what fails or is asked for there.
// Watching, as against Once, is ended early by a context and by max_time.
func (p *Publisher) Follow(ctx context.Context, options FollowOptions) (roles.Stop, Published, error) {
	config, err := p.store.W.Config()
	if err != nil {
		return roles.Stop{}, Published{}, err
	}
	f := &follower{Publisher: p, FollowOptions: options, used: tally{limits: options.Budget.Or(config.Budget), began: time.Now()}}
	stop, err := f.watch(ctx)
	if ctx.Err() != nil {
		stop, err = roles.Stop{Code: status.Interrupted, Reason: "interrupted", Next: followAgain}, nil
	}
	stop.Landed, stop.Usage, stop.Took = f.used.landed, f.used.usage, time.Since(f.used.began)
	return stop, f.published, err
}

func (f *follower) watch(ctx context.Context) (roles.Stop, error) {
	said := ""
	for failures := 0; ; {
		stop, ended, err := f.round(ctx)
		_, transfer := errors.AsType[git.TransferError](err)
		switch passing := forge.Temporary(err) || transfer && nextstep.Of(err) == ""; {
		case passing && !f.Once && failures < maxFailures:
			failures++
			stop.Reason = "it will be tried again: " + err.Error()
		case err != nil || ended || f.Once:
			return stop, err
		default:
			failures = 0
		}
		if stop.Reason != said {
			f.Say(stop.Reason)
			said = stop.Reason
		}
		if f.used.timeLeft() < f.Interval {
			return roles.Stop{Code: status.Limited, Reason: outOfTime, Next: followAgain}, nil
		}
		if err := SleepUntil(ctx, time.Now().Add(f.Interval)); err != nil {
			return stop, err
		}
	}
}

// round looks at the pull request, does the work that it asks for, pushes and replies.
func (f *follower) round(ctx context.Context) (stop roles.Stop, ended bool, err error) {
	if err := f.readPullRequest(ctx); err != nil {
		return stop, false, err
	}
	if f.pr.State != forge.Open {
		stop, err = f.ended(ctx)
		return stop, true, err
	}
	seen, err := f.takeIn(ctx)
	if err != nil {
		return stop, false, err
	}
	worked, err := f.work()
	if err != nil || f.last.Code == status.Interrupted {
		return f.last, true, err
	}
	if worked {
		if err := f.push(ctx); err != nil {
			return stop, false, err
		}
	}
	if slices.ContainsFunc(seen.threads, thread.needsReply) {
		if seen.threads, err = f.reply(ctx); err != nil {
			return stop, false, err
		}
	}
	s, err := snapshot.Read(f.store)
	if err != nil {
		return stop, false, err
	}
	stop, ended = f.judge(s, seen)
	return stop, ended, nil
}

// ended is the stop for a pull request that is merged or closed. Only a person opens another.
func (f *follower) ended(ctx context.Context) (roles.Stop, error) {
	stop := roles.Stop{Reason: "the pull request is " + string(f.pr.State), Next: "git switch " + f.pr.Base}
	hasAll, err := f.hasAll(ctx, f.pr, git.Heads+f.pr.Branch)
	if !hasAll {
		stop.Reason, stop.Next = stop.Reason+", and "+f.pr.Branch+" has commits that it lacks", "centaur pr, to open another"
	}
	return stop, err
}

func (f *follower) readPullRequest(ctx context.Context) error {
	branch, _, err := f.head()
	if err != nil {
		return err
	}
	if f.pr.Number == 0 {
		if f.pr, err = f.latest(ctx, branch); err != nil {
			return err
		}
	}
	if f.pr.Number == 0 {
		if err := f.push(ctx); err != nil {
			return err
		}
		f.pr.Number = f.published.Number
	}
	pr, err := f.forge.PullRequest(ctx, f.pr.Number)
	if err != nil {
		return err
	}
	if f.pr = pr; branch != pr.Branch {
		return nextstep.Errorf("git switch "+pr.Branch+", then "+followAgain, "%s is no longer checked out", pr.Branch)
	}
	f.published = Published{
		Action: Unchanged, State: pr.State, Number: pr.Number, URL: pr.URL, Project: f.target.Path, Remote: f.remotes.Push.Name,
		Branch: branch, Base: pr.Base, Title: pr.Title, Body: pr.Body,
	}
	return nil
}

// observed is what a round has seen on the forge.
type observed struct {
	jobs    []forge.Job
	threads []thread
	theirs  bool // the remote's branch has commits that the local one lacks
}

// takeIn adds the items that the pull request asks for. Jobs and conflicts count only if they are those of the branch as it is.
func (f *follower) takeIn(ctx context.Context) (seen observed, err error) {
	f.spent = nil
	tip, theirs, err := f.catchUp(ctx)
	if seen.theirs = theirs; err != nil {
		return seen, err
	}
	if f.pr.Head == tip && f.pr.Conflicts != nil && *f.pr.Conflicts {
		base, err := f.fetchBase(ctx, f.pr.Base)
		if err != nil {
			return seen, err
		}
		if err := f.takeMerge(ctx, f.remotes.Target.Name, f.pr.Base, base); err != nil {
			return seen, err
		}
	}
	if f.pr.Head == tip {
		if seen.jobs, err = f.forge.Jobs(ctx, f.pr.Number, tip); err != nil {
			return seen, err
		}
		if err := f.takeJobs(ctx, seen.jobs); err != nil {
			return seen, err
		}
	}
	if seen.threads, err = f.readThreads(ctx); err != nil {
		return seen, err
	}
	if err := f.takeThreads(ctx, seen.threads); err != nil {
		return seen, err
	}
	return seen, f.dropNeedless(seen)
}

// catchUp takes in what others have pushed to the branch, and returns its tip. If that is no fast-forward, it is a task, and left is true.
func (f *follower) catchUp(ctx context.Context) (tip string, left bool, err error) {
	branch, tip, err := f.head()
	if err != nil {
		return "", false, err
	}
	if has, err := f.store.Repo.Contains(tip, f.pr.Head); err != nil || has {
		return tip, false, err
	}
	theirs, err := f.pushedTip(ctx, branch, tip)
	if !errors.Is(err, errOthersPushed) {
		return tip, false, err
	}
	unlock, err := f.store.Lock()
	if err != nil {
		return "", false, err
	}
	_, refused := f.store.Repo.Run("merge", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--quiet", theirs)
	unlock()
	if refused != nil { // both sides have commits, or uncommitted changes are in the way, such as the plan's marks
		return tip, true, f.takeMerge(ctx, f.remotes.Push.Name, branch, theirs)
	}
	f.Say(fmt.Sprintf("%s is brought up to %.8s, which somebody else has pushed", branch, theirs))
	return theirs, false, nil
}

// work runs the engine on the pull request's items, if anything has changed since it last did. It reports whether anything had.
func (f *follower) work() (changed bool, err error) {
	s, err := snapshot.Read(f.store)
	if err != nil || stateOf(s) == f.worked {
		return f.pushed == "", err
	}
	var ids []string
	for _, item := range f.items(s) {
		ids = append(ids, item.ID)
	}
	f.pushed, f.quiet = "", 0
	budget, spent := f.used.left()
	switch {
	case ids == nil:
	case spent != "":
		f.last = roles.Stop{Code: status.Limited, Reason: spent}
	default:
		if f.last, err = f.Run(ids, budget); err != nil {
			return true, err
		}
		f.used.add(f.last)
	}
	if s, err = snapshot.Read(f.store); err == nil {
		f.worked = stateOf(s)
	}
	return true, err
}

func stateOf(s *snapshot.Snapshot) string {
	return checksum.Of(s.Tip, s.PlanText, fmt.Sprint(s.Journal.Seq))
}

// push publishes the branch. What others have pushed meanwhile is left to the next round.
func (f *follower) push(ctx context.Context) error {
	_, tip, err := f.head()
	if err != nil {
		return err
	}
	published, err := f.Publish(ctx, false)
	if errors.Is(err, errOthersPushed) && f.pr.Number != 0 {
		return nil
	}
	if err != nil {
		return err
	}
	if f.published = published; published.Action != Ended {
		f.pushed = cmp.Or(published.Pushed, tip)
	}
	if published.Pushed != "" {
		f.Say(fmt.Sprintf("pushed %.8s to %s", published.Pushed, published.URL))
	}
	return nil
}
