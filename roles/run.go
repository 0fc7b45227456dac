// Package roles is the run: it holds the workspace's lock, and loops over four things.
//
//  1. It reads a snapshot (package snapshot), and records what people have changed in the files (align.go).
//  2. It asks package schedule what to do.
//  3. It starts those steps (start.go), each on a goroutine of its own.
//  4. It records what each returns (finish.go), through package cycle.
//
// The loop keeps nothing that a kill could lose. docs/architecture.md has the whole picture.
//
// Locks are taken in this order, and none is taken while a later one is held:
//
//  1. .centaur/lock, for a whole run.
//  2. In package checks: the turn to check a base, then a check's slot, then the share of the machine.
//  3. A private tree, or under "isolation": "none" the workspace itself.
//  4. The Lander's lock, while the branch is ahead of the person's files.
//  5. The journal's mutex, then the lock on events.jsonl.
//  6. Those that guard one value or one file and call nothing that locks, such as the caches and git's pipes.
package roles

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"centaur/roles/cycle"
	"centaur/roles/machine"
	"centaur/roles/relay"
	"centaur/roles/schedule"
	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/roles/status"
	"centaur/roles/steps"
	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/journal"
	"centaur/workspace/nextstep"
	"centaur/workspace/plan"
)

// Options shape one run. What is zero comes from project.json.
type Options struct {
	Only      []string // the items to work on; none means all
	Delegated bool     // take up every delegated task, whatever Only says
	PlanOnly  bool     // call the supervisor and nobody else
	ThenAll   bool     // if the one item of Only has a chain that plans, go on through the plan once it is done
	LandOnly  bool     // call nobody: check and land the work that is finished
	Branch    string   // to switch to first
	FromRole  string   // where the tasks under way start again
	Jobs      int
	Budget    workspace.Budget
	NoWait    bool // stop at a usage limit
	Yes       bool // answer the questions that need no person
	Remote    bool // have the workers that project.json names make the calls and run the checks

	// Watch gets each event, and also passing ones that are not recorded, from any goroutine.
	Watch func(journal.Event)
	// Ask puts the open questions to a person when there is nothing else to do, and reports whether
	// to go on. Without it the run stops there.
	Ask func(context.Context, []status.Question) (bool, error)
	// Machine makes the calls and runs the checks in this machine's stead.
	Machine machine.Machine
}

// A run is the state of the loop. Only the loop's goroutine uses it.
type run struct {
	options   Options
	selection snapshot.Selection
	store     *state.Store
	steps     *steps.Runner

	running  []*runningStep
	finished chan *runningStep
	halt     error // why no more steps start

	budget    budget
	agents    agentLimits
	streak    schedule.Streak
	headStart headStart
	tipCode   string // of the branch, when the queue was last stacked on it

	failedPlanChecks string // the key of the plan's checks, if they have failed in this run
}

// pollEvery is how often a run with steps under way looks for edits and decisions.
const pollEvery = 100 * time.Millisecond

// Run works until all is done or nothing can go on. The error is for a fault of the config or the
// environment; every other end, an interruption too, is a Stop.
func Run(ctx context.Context, w workspace.Workspace, options Options) (Stop, error) {
	store, err := state.Open(w)
	if err != nil {
		return Stop{}, err
	}
	defer store.Close()
	notifier := &notifier{w: w, watch: options.Watch}
	store.Watch = notifier.observe
	local, release, err := Lock(store)
	if err != nil {
		return Stop{}, err
	}
	defer release()
	defer notifier.wait()
	if options.Remote {
		workers, err := relay.Start(ctx, w)
		if err != nil {
			return Stop{}, err
		}
		defer workers.Close()
		options.Machine = workers
	}
	r, err := begin(store, local, options)
	if errors.As(err, new(snapshot.SpecError)) {
		return SpecStop(err), nil
	}
	if err != nil {
		return Stop{}, err
	}
	stopSaving := keepSaving(store)
	err = r.loop(ctx)
	stopSaving()
	return r.end(ctx, err)
}

func (r *run) loop(ctx context.Context) error {
	ctx, release := r.budget.withDeadline(ctx)
	defer release()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	for {
		var fault error // what is wrong with the files now
		r.agents.postponed = false
		if err := r.watchCalls(); err != nil && r.halt == nil {
			r.halt = err
		}
		if r.halt == nil && ctx.Err() == nil {
			fault = r.dispatch(ctx)
		}
		if len(r.running) == 0 {
			if err := cmp.Or(context.Cause(ctx), r.halt, fault); err != nil {
				return err
			}
			if !r.agents.postponed {
				if again, err := r.idle(ctx); err != nil || !again {
					return err
				}
				continue
			}
		}
		select {
		case step := <-r.finished:
			r.finishAll(step)
			if errors.Is(r.halt, errNoAnswer) {
				cancel(r.halt)
			}
		case <-poll.C:
		}
	}
}

// watchCalls looks at what the calls under way have used so far.
func (r *run) watchCalls() error {
	for _, step := range r.running {
		r.agents.noteWork(step.cast, step.usedSoFar().Tokens() > 0)
	}
	if limits := r.budget.limits; limits.MaxCost == 0 && limits.MaxTokens == 0 {
		return nil
	}
	now, err := r.store.Journal.State()
	if err == nil {
		r.budget.enforce(now.Run.Usage, r.running)
	}
	return err
}

// dispatch starts every step that may run now.
func (r *run) dispatch(ctx context.Context) error {
	for ctx.Err() == nil {
		s, err := r.read()
		if err != nil {
			return err
		}
		if err := s.Plan.Problems.Err(); err != nil {
			return snapshot.SpecError{Err: err}
		}
		if changed, err := r.alignPlan(s); err != nil {
			return err
		} else if changed {
			continue
		}
		if s.RulesAwaitApproval() {
			return nil
		}
		in, err := r.buildView(s.Named(r.store))
		if err != nil {
			return err
		}
		if changed, err := r.alignTasks(in); err != nil {
			return err
		} else if changed {
			continue
		}
		actions := schedule.Decide(in.view, r.runningActions())
		r.headStart.update(in.view, actions)
		for _, action := range actions {
			if err := r.start(ctx, in, action); err != nil {
				return err
			}
		}
		if !slices.ContainsFunc(actions, schedule.Action.Immediate) {
			return r.agents.report(r.store)
		}
	}
	return nil
}

// read refuses the files while they are those of another branch, which a person has switched to.
func (r *run) read() (*snapshot.Snapshot, error) {
	repo, branch := r.store.Repo, r.store.RunBranch
	if repo.Branch() != branch {
		for _, name := range []string{r.store.W.PlanFile(), workspace.TaskFile, workspace.ConfigFile} {
			theirs, _ := repo.Resolve("HEAD:" + repo.Prefix + name)
			if ours, _ := repo.Resolve(git.Heads + branch + ":" + repo.Prefix + name); ours != theirs {
				return nil, nextstep.Errorf("git switch "+branch+", then "+r.command(), "%s is no longer checked out, and %s is another file here", branch, name)
			}
		}
	}
	return snapshot.Read(r.store)
}

// A decisionInput is what one decision is made from.
type decisionInput struct {
	snapshot *snapshot.Snapshot
	view     schedule.View
	loaded   map[string]snapshot.Task // the tasks that have begun
}

// buildView returns a snapshot as package schedule sees it, with the run's limits.
func (r *run) buildView(s *snapshot.Snapshot) (in decisionInput, err error) {
	in.snapshot = s
	if in.view, in.loaded, err = s.View(r.store, r.selection, r.steps.Jobs); err != nil {
		return in, err
	}
	in.view.Depth = r.streak.Depth()
	in.view.NoCalls, in.view.NewTasks = r.options.LandOnly || r.budget.exhaustedReason(s.Journal.Run.Usage) != "", r.budget.tasksLeft()
	if r.streak.TooManyBlocked() {
		in.view.NewTasks = 0
	}
	for _, t := range in.view.Tasks {
		t.Counted = t.State != nil && r.budget.taken[t.ID] || t.ID == journal.PlanningID
	}
	for _, step := range r.running {
		if item := s.Plan.Item(step.action.Task); item != nil && item.Mark == plan.Dropped && !s.Live(item.ID) {
			in.view.Dropped = append(in.view.Dropped, item.ID)
		}
	}
	in.view.Unavailable = func(t *schedule.Task, turn cycle.Turn) bool {
		_, available := r.agents.availableAgent(s, in.loaded[t.ID], turn)
		return !available
	}
	return in, nil
}

// stoppedByLimits reports whether anything would start now, were it not for the run's limits.
func (in decisionInput) stoppedByLimits() bool {
	in.view.NoCalls, in.view.NewTasks, in.view.Unavailable = false, math.MaxInt, nil
	return len(schedule.Decide(in.view, nil)) > 0
}

func (r *run) runningActions() []schedule.Action {
	actions := make([]schedule.Action, len(r.running))
	for i, step := range r.running {
		actions[i] = step.action
	}
	return actions
}

// saveEvery is the least time between two checkpoints. The events are always up to date.
const saveEvery = 500 * time.Millisecond

// keepSaving checkpoints the state as it changes, without holding up a step, until the result is called.
func keepSaving(store *state.Store) (stop func()) {
	quit, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		var saved int64
		for pause := time.Duration(0); ; {
			select {
			case <-quit:
				return
			case <-time.After(pause):
			}
			began := time.Now()
			if now, err := store.Journal.State(); err == nil && now.Seq != saved && status.Save(store) == nil {
				saved = now.Seq
			}
			pause = max(saveEvery, 20*time.Since(began))
		}
	}()
	return func() {
		close(quit)
		<-stopped
	}
}
