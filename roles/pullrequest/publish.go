// Package pullrequest pushes a branch, opens or updates its pull request, and turns what happens there into tasks.
//
// [Publisher.Publish] is `centaur pr`, and [Publisher.Follow] is its --follow. Neither keeps a record of its own:
// each reads the plan, the branch and the forge, and does what is missing. So either may be killed at any moment.
package pullrequest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	"centaur/roles/history"
	"centaur/roles/state"
	"centaur/workspace"
	"centaur/workspace/forge"
	"centaur/workspace/git"
	"centaur/workspace/nextstep"
)

// A Publisher is a workspace's connection to its forge.
type Publisher struct {
	base         string
	store        *state.Store
	remotes      forge.Remotes
	forge        forge.Forge
	target, from forge.Project
	lock         *os.File
}

// Open finds the forge, and makes sure that its program is there and logged in.
// base is the branch that a new pull request is for, or "" for the default one.
func Open(ctx context.Context, store *state.Store, base string, options forge.Options) (_ *Publisher, err error) {
	if _, err := store.Ready(); err != nil {
		return nil, err
	}
	p := &Publisher{store: store, base: base}
	if p.remotes, err = forge.FindRemotes(ctx, store.Repo); err != nil {
		return nil, err
	}
	if err := errors.Join(store.LearnSecrets(), store.Prepare(), os.MkdirAll(store.W.Path(workspace.ControlDir, "tmp"), 0o777)); err != nil {
		return nil, err
	}
	if p.lock, err = os.OpenFile(store.W.Path(workspace.ControlDir, "tmp", "forge.lock"), os.O_CREATE|os.O_RDWR, 0o666); err != nil {
		return nil, err
	}
	options.Lock = p.lock
	if err := p.connect(ctx, options); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Publisher) connect(ctx context.Context, options forge.Options) (err error) {
	if p.forge, err = forge.Connect(ctx, p.remotes.Target.Address, options); err != nil {
		return err
	}
	p.target = p.forge.Own()
	if p.from = p.target; p.remotes.Push.Address != p.remotes.Target.Address {
		p.from, err = p.forge.Project(ctx, p.remotes.Push.Path)
	}
	return err
}

// Close releases what Open has taken.
func (p *Publisher) Close() { _ = p.lock.Close() }

// alone looks at the forge and writes to it while no other process of this workspace does, nor the gh or glab of one that was killed.
func (p *Publisher) alone(ctx context.Context, do func() error) error {
	fd := int(p.lock.Fd())
	for err := syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB); err != nil; err = syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB) {
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return err
		}
		if err := SleepUntil(ctx, time.Now().Add(50*time.Millisecond)); err != nil {
			return err
		}
	}
	return errors.Join(do(), syscall.Flock(fd, syscall.LOCK_UN))
}

// SleepUntil waits until a time, or until the context ends.
func SleepUntil(ctx context.Context, until time.Time) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(time.Until(until)):
		return nil
	}
}

// An Action is what is done to the pull request.
type Action string

// The actions.
const (
	Opened    Action = "opened"
	Updated   Action = "updated"
	Unchanged Action = "unchanged"
	Ended     Action = "ended" // it is merged or closed, and the branch has nothing new
)

// Published is what Publish has done, or would do.
type Published struct {
	Action  Action      `json:"action"`
	State   forge.State `json:"state"`
	Number  int         `json:"number,omitempty"`
	URL     string      `json:"url,omitempty"`
	Project string      `json:"project"`
	Remote  string      `json:"remote"`
	Branch  string      `json:"branch"`
	Base    string      `json:"base"`
	Pushed  string      `json:"pushed,omitempty"` // the commit, if the remote lacked it
	Title   string      `json:"title"`
	Body    string      `json:"body"`
}

func (p Published) String() string {
	pushed := ""
	if p.Pushed != "" {
		pushed = fmt.Sprintf("pushed %s to %s, at %.8s\n", p.Branch, p.Remote, p.Pushed)
	}
	switch {
	case p.State != forge.Open:
		return fmt.Sprintf("%s is %s", p.URL, p.State)
	case p.Action == Opened:
		return pushed + "opened the draft " + p.URL
	case p.Action == Updated:
		return pushed + "updated " + p.URL
	}
	return pushed + p.URL + " is up to date"
}

// Next returns what to type afterwards.
func (p Published) Next() string {
	if p.Action == Ended {
		return "git switch " + p.Base
	}
	return followAgain
}

// ErrNothing says that the branch has no commit to propose.
var ErrNothing = errors.New("there is nothing for a pull request")

// errOthersPushed says that the remote's branch has commits that the local one lacks.
var errOthersPushed = errors.New("somebody else has pushed")

// Publish pushes the branch that is checked out, and opens a draft or updates the open pull request. With dryRun it only fetches.
func (p *Publisher) Publish(ctx context.Context, dryRun bool) (done Published, err error) {
	err = p.alone(ctx, func() error {
		done, err = p.publish(ctx, dryRun)
		if forge.HasStatus(err, 409, 422) && done.Action == Opened { // another clone may have just opened it
			done, err = p.publish(ctx, dryRun)
		}
		return err
	})
	return done, err
}

func (p *Publisher) publish(ctx context.Context, dryRun bool) (done Published, err error) {
	branch, tip, err := p.head()
	if err != nil {
		return done, err
	}
	pr, err := p.find(ctx, branch, tip)
	if err != nil {
		return done, err
	}
	done = Published{
		State: cmp.Or(pr.State, forge.Open), Number: pr.Number, URL: pr.URL, Project: p.target.Path, Remote: p.remotes.Push.Name, Branch: branch,
		Base: cmp.Or(pr.Base, p.base, p.target.DefaultBranch), Title: pr.Title, Body: pr.Body,
	}
	if done.State != forge.Open {
		done.Action = Ended
		return done, nil
	}
	if err := p.describe(ctx, &done, tip); err != nil {
		return done, err
	}
	pushed, err := p.pushedTip(ctx, branch, tip)
	if err != nil {
		return done, err
	}
	if pushed != tip {
		done.Pushed = tip
	}
	if done.Pushed != "" && !dryRun {
		if err := p.store.Repo.Push(ctx, done.Remote, tip, branch); err != nil {
			return done, nextstep.Wrap(fmt.Errorf("%s has refused the push, and your commits are kept: %w", done.Remote, err),
				"for a protected branch, git switch -c NAME; without write access, fork, and make the fork origin and this upstream; then centaur pr")
		}
	}
	switch {
	case dryRun:
	case done.Action == Opened:
		pr, err = p.forge.OpenDraft(ctx, p.from, forge.PullRequest{Branch: branch, Base: done.Base, Title: done.Title, Body: done.Body})
		done.Number, done.URL = pr.Number, pr.URL
	case done.Action == Updated:
		if pr, err = p.forge.PullRequest(ctx, pr.Number); err != nil { // somebody may have written there during the push
			return done, err
		}
		if done.Body, err = p.bodyFor(pr.Number, pr.Body, done.Base); err == nil {
			err = p.forge.SetBody(ctx, pr.Number, done.Body)
		}
	}
	return done, err
}

// head returns the branch that is checked out, if it may be pushed, and its commit.
func (p *Publisher) head() (branch, tip string, err error) {
	if branch, err = p.store.CheckedOut(); err != nil {
		return "", "", err
	}
	if !p.mayPush(branch) {
		return "", "", nextstep.Wrap(neverPushed(branch), "git switch -c NAME, then centaur pr")
	}
	tip, err = p.store.Repo.Resolve(git.Heads + branch)
	return branch, tip, err
}

// latest returns the branch's open pull request, or else its newest. It is zero if the branch has had none.
func (p *Publisher) latest(ctx context.Context, branch string) (forge.PullRequest, error) {
	all, err := p.forge.PullRequests(ctx, p.from, branch)
	if err != nil || len(all) == 0 {
		return forge.PullRequest{}, err
	}
	return all[max(0, slices.IndexFunc(all, func(pr forge.PullRequest) bool { return pr.State == forge.Open }))], nil
}

// hasAll reports whether a pull request that has ended had all the commits of the branch. Others may have added theirs.
func (p *Publisher) hasAll(ctx context.Context, pr forge.PullRequest, tip string) (bool, error) {
	if err := p.store.Repo.FetchCommit(ctx, p.remotes.Target.Name, pr.Head); err != nil {
		return false, err
	}
	return p.store.Repo.Contains(pr.Head, tip)
}

// find returns the branch's open pull request, or one that has ended with all its commits. It is zero if there is neither.
func (p *Publisher) find(ctx context.Context, branch, tip string) (forge.PullRequest, error) {
	pr, err := p.latest(ctx, branch)
	if pr.Number == 0 || pr.State == forge.Open {
		return pr, err
	}
	if hasAll, err := p.hasAll(ctx, pr, tip); err != nil || !hasAll {
		return forge.PullRequest{}, err
	}
	return pr, nil
}

// describe works out the action, and the title and the body as they are to be.
func (p *Publisher) describe(ctx context.Context, done *Published, tip string) error {
	base, err := p.fetchBase(ctx, done.Base)
	if err != nil {
		return err
	}
	if done.Number != 0 {
		before := done.Body
		done.Action = Updated
		if done.Body, err = p.bodyFor(done.Number, before, done.Base); sameText(before, done.Body) {
			done.Action = Unchanged
		}
		return err
	}
	if merged, err := p.store.Repo.Contains(base, tip); err != nil || merged {
		return cmp.Or(err, nextstep.Errorf("centaur status", "%w: %s has no commit that %s lacks", ErrNothing, done.Branch, done.Base))
	}
	report, err := p.report(done.Base, 0)
	if err != nil {
		return err
	}
	template, err := findTemplate(p.store.Repo, base)
	done.Action, done.Title, done.Body = Opened, titleOf(report), fill(template, partsOf(report, ""))
	return err
}

func (p *Publisher) fetchBase(ctx context.Context, base string) (string, error) {
	commit, err := p.store.Repo.Fetch(ctx, p.remotes.Target.Name, base)
	if err == nil && commit == "" {
		err = nextstep.Errorf("centaur pr --base BRANCH", "%s has no branch %s", p.remotes.Target.Name, base)
	}
	return commit, err
}

// bodyFor returns a pull request's body with its report up to date.
func (p *Publisher) bodyFor(number int, body, base string) (string, error) {
	report, err := p.report(base, number)
	return refresh(body, partsOf(report, body)), err
}

// pushedTip returns the commit that the remote has for the branch, or "". It is an error if the local branch lacks that.
func (p *Publisher) pushedTip(ctx context.Context, branch, tip string) (string, error) {
	repo, remote := p.store.Repo, p.remotes.Push.Name
	pushed, err := repo.Fetch(ctx, remote, branch)
	if err != nil || pushed == "" {
		return "", err
	}
	if has, err := repo.Contains(tip, pushed); err != nil || has {
		return pushed, err
	}
	rewritten, err := sameTasks(repo, tip, pushed)
	switch {
	case err != nil:
		return "", err
	case rewritten:
		return "", nextstep.Errorf(fmt.Sprintf("if yours is right, git push --force-with-lease %s %s; else git pull --rebase %[1]s %[2]s", remote, branch),
			"%s was rebased or amended, here or on %s, and Centaur never forces a push", branch, remote)
	}
	return pushed, nextstep.Errorf(fmt.Sprintf("git pull --no-rebase %s %s, then centaur pr", remote, branch), "%w to %s on %s, so nothing was pushed", errOthersPushed, branch, remote)
}

// sameTasks reports whether two commits have one task in different commits.
func sameTasks(repo *git.Repo, ours, theirs string) (bool, error) {
	claims, err := history.Claims(repo, ours+"..."+theirs)
	seen := map[string]bool{}
	for _, c := range claims {
		if seen[c.Trailers.Execution] {
			return true, err
		}
		seen[c.Trailers.Execution] = true
	}
	return false, err
}
