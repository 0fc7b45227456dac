// Package status reads where a workspace stands: all its tasks ([Read]), one task's story ([Show]), and what the branch
// has gained ([ReadReport]). Every face shows these same values. Nothing here changes a task.
package status

import (
	"errors"
	"maps"
	"slices"
	"time"

	"centaur/roles/cycle"
	"centaur/roles/evidence"
	"centaur/roles/machine"
	"centaur/roles/planchecks"
	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/workspace"
	"centaur/workspace/diagnostic"
	"centaur/workspace/git"
	"centaur/workspace/journal"
	"centaur/workspace/plan"
)

// Status is where a workspace stands on the branch that is checked out.
type Status struct {
	Workspace   string              `json:"workspace"`
	Branch      string              `json:"branch"`
	Plan        string              `json:"plan"` // its path from the workspace
	Seq         int64               `json:"seq"`  // of the last event
	Live        bool                `json:"live"` // a run is going on
	Run         journal.Run         `json:"run,omitzero"`
	Tasks       []Task              `json:"tasks"` // a hand-written one, then the plan's leaves in order
	Counts      map[State]int       `json:"counts"`
	Questions   []Question          `json:"questions"`
	Assumptions []Assumption        `json:"assumptions,omitempty"`
	Problems    diagnostic.Problems `json:"problems,omitempty"` // of the plan
	Goal        string              `json:"goal,omitempty"`     // PROPOSAL.md, while there are no tasks

	Checking []evidence.RunningCheck `json:"checking,omitempty"` // those that are running for no unfinished task, as the final checks do

	Usage     workspace.Usage              `json:"usage"` // of all runs
	Roles     map[string]journal.RoleTotal `json:"roles"`
	Landed    int                          `json:"landed"`
	FirstPass int                          `json:"first_pass"` // how many of those landed at their first attempt
	Retries   int                          `json:"retries"`

	Next string `json:"next"` // the command to type
}

// A State is a column of the board.
type State string

// The states of a task.
const (
	StateOpen    State = "open"
	StateRunning State = "running"
	StateQueued  State = "queued"  // it has begun, and waits for its turn: mostly to land, once what is beneath it has
	StateWaiting State = "waiting" // for a person
	StateBlocked State = "blocked"
	StateDone    State = "done"
	StateDropped State = "dropped"
)

// States lists the states in the order of the board.
var States = []State{StateOpen, StateRunning, StateQueued, StateWaiting, StateBlocked, StateDone, StateDropped}

// A Task is one line of the status.
type Task struct {
	ID      string          `json:"id"`
	Title   string          `json:"title"`
	Section string          `json:"section,omitempty"`
	Owner   string          `json:"owner,omitempty"`
	After   []string        `json:"after,omitempty"`
	State   State           `json:"state"`
	Phase   journal.Phase   `json:"phase,omitempty"`    // of one that is under way
	Checked bool            `json:"checked"`            // it is done because the engine landed it, and not by a person's tick
	NoCheck bool            `json:"no_check,omitempty"` // it landed with no check, of its own or of the project
	Warning string          `json:"warning,omitempty"`  // why its being done proves little: it had no check, or its check now fails
	Why     string          `json:"why,omitempty"`      // it waits or is blocked, or its last attempt failed
	Doing   []journal.Doing `json:"doing,omitempty"`
	Attempt int             `json:"attempt,omitempty"`
	Commit  string          `json:"commit,omitempty"`
	Started time.Time       `json:"started,omitzero"`
	Ended   time.Time       `json:"ended,omitzero"`
	Usage   workspace.Usage `json:"usage,omitzero"`

	Checking []evidence.RunningCheck `json:"checking,omitempty"`
}

const noCheckWarning = "it had no check"

// NoCommit is said in place of the commit of a task that is done and has none.
const NoCommit = "it changed no code"

// RetryAdvice returns what to type about a task that is blocked.
func RetryAdvice(id string) string {
	return "centaur show " + id + ", then centaur retry " + id + ` -m "what to do"`
}

// Read returns where the workspace stands now.
func Read(store *state.Store) (Status, error) {
	now, err := Look(store)
	return now.Status, err
}

// Task returns the task with an id, and whether there is one.
func (s Status) Task(id string) (Task, bool) {
	if at := slices.IndexFunc(s.Tasks, func(t Task) bool { return t.ID == id }); at >= 0 && id != "" {
		return s.Tasks[at], true
	}
	return Task{}, false
}

// Of returns the status that a snapshot shows.
func Of(store *state.Store, s *snapshot.Snapshot) Status {
	status := Status{
		Workspace: s.W.Dir, Branch: s.BranchName, Plan: s.W.PlanFile(), Seq: s.Journal.Seq, Live: s.W.Live(), Run: s.Journal.Run, Roles: s.Journal.Roles,
		Tasks: []Task{}, Counts: map[State]int{}, Questions: Questions(s), Assumptions: Assumptions(s), Problems: s.Plan.Problems,
	}
	if !status.Live && s.Config.InPlace() && store.Repo != nil && machine.WorkspaceInUse(store.Repo) {
		status.Problems = append(slices.Clip(status.Problems), diagnostic.Problem{
			File: workspace.ConfigFile, Line: 1, Col: 1, Rule: "isolation", Warning: true,
			Message: "a step was cut short in the workspace, so your uncommitted files are still put aside; centaur run brings them back",
		})
	}
	asked := map[string]string{}
	for _, q := range slices.Backward(status.Questions) { // the first one is shown
		for _, id := range append(slices.Clone(q.Items), q.ID) {
			asked[id] = q.Summary
		}
	}
	warnings := planchecks.Warnings(s)
	liveHere := status.Live && s.Journal.Run.Branch == s.BranchName && s.Journal.Run.Plan == s.W.Plan
	checking := map[string][]evidence.RunningCheck{}
	if liveHere {
		for _, check := range evidence.RunningChecks(s.W, s.Journal.Run.Started) {
			if _, underWay := s.Tasks[check.Task]; underWay {
				checking[check.Task] = append(checking[check.Task], check)
			} else {
				status.Checking = append(status.Checking, check)
			}
		}
	}
	for _, task := range listTasks(s) {
		task.Checking = checking[task.ID]
		task = withState(task, s, liveHere)
		if task.Warning = warnings[task.ID]; task.NoCheck && task.Warning == "" {
			task.Warning = noCheckWarning
		}
		if summary, waits := asked[nameOf(task)]; waits && (task.State == StateOpen || task.State == StateQueued) {
			task.State, task.Why = StateWaiting, summary
		}
		status.Tasks = append(status.Tasks, task)
		status.Counts[task.State]++
	}
	status.total(s)
	if len(status.Tasks) == 0 {
		status.Goal = s.Goal()
	}
	status.Next = status.suggest()
	if len(status.Tasks) == 0 && errors.Is(store.RepoErr, git.ErrNoRepository) {
		status.Next = "centaur init"
	}
	return status
}

func nameOf(t Task) string {
	if t.ID == "" {
		return t.Title
	}
	return t.ID
}

// listTasks returns the tasks as the files name them.
func listTasks(s *snapshot.Snapshot) (tasks []Task) {
	for _, l := range s.Landed {
		if !l.Hand || s.Plan.Item(l.ID) != nil || l.ID == s.HandID {
			continue
		}
		task := Task{ID: l.ID, Title: l.Title, State: StateDone, Started: l.Started}
		if _, onBranch := s.Landing(l.ID); !onBranch {
			task.State, task.Why = StateDropped, snapshot.OffBranch
		}
		tasks = append(tasks, task)
	}
	slices.SortFunc(tasks, func(a, b Task) int { return a.Started.Compare(b.Started) })
	if t, ok := s.Tasks[journal.PlanningID]; ok {
		tasks = append(tasks, Task{ID: t.ID, Title: t.Title, State: StateOpen})
	} else if s.Outdated() {
		tasks = append(tasks, Task{ID: journal.PlanningID, Title: "Plan the work", State: StateOpen, Why: workspace.ProposalFile + " has changed"})
	}
	if s.Hand && s.Plan.Item(s.HandID) == nil {
		tasks = append(tasks, Task{ID: s.HandID, Title: snapshot.TitleOf(s.TaskFile), State: StateOpen})
	}
	states := map[plan.Mark]State{plan.Open: StateOpen, plan.Done: StateDone, plan.Blocked: StateBlocked, plan.Dropped: StateDropped}
	for _, item := range s.Plan.Items {
		if len(item.Children) > 0 {
			continue
		}
		task := Task{ID: item.ID, Title: item.Title, Section: item.Section, Owner: item.Field("owner"), State: states[item.Mark], Why: item.Why}
		if s.Hand && item.ID == s.HandID && item.ID != "" {
			task.State = StateOpen
		}
		for _, other := range item.After {
			task.After = append(task.After, other.Name())
		}
		tasks = append(tasks, task)
	}
	return tasks
}

// withState adds what the events and the branch say of a task.
func withState(t Task, s *snapshot.Snapshot, live bool) Task {
	now, underWay := s.Tasks[t.ID]
	if t.State == StateDone && !underWay {
		if landed, ok := s.Landing(t.ID); ok {
			t.Checked, t.NoCheck, t.Commit = true, landed.NoCheck, landed.Commit
			t.Attempt, t.Started, t.Ended, t.Usage = landed.Attempts, landed.Started, landed.Ended, landed.Usage
		}
	}
	if !underWay || t.State == StateDone || t.State == StateDropped {
		return t
	}
	t.Phase, t.Attempt, t.Started, t.Usage = now.Phase, now.Attempt, now.Started, now.Usage
	reopened := now.Marked && !now.Hand && t.State == StateOpen
	atWork := live && len(now.Doing)+len(t.Checking) > 0
	switch {
	case now.Blocked != "" && !reopened:
		t.State, t.Why = StateBlocked, now.Blocked
		return t
	case t.State != StateOpen || now.Question != nil:
	case cycle.Proven(now) && !atWork:
		t.State = StateQueued
		if blocked := blockedBefore(s.Plan.Item(t.ID), map[*plan.Item]bool{}); blocked != nil {
			t.State, t.Why = StateOpen, "its work is kept until "+blocked.Name()+" is done"
		}
		return t
	case atWork, live && (now.Phase == journal.Stacking || now.Phase == journal.Merging): // the run does those two at once
		t.State, t.Doing = StateRunning, now.Doing
	case live && now.Base != "" && now.Blocked == "":
		t.State = StateQueued
	}
	if now.Failure != nil {
		t.Why = now.Failure.Summary
	}
	return t
}

// blockedBefore returns a blocked item that an item names in `after`, directly or not, or nil. The item may be nil.
func blockedBefore(item *plan.Item, seen map[*plan.Item]bool) *plan.Item {
	if item == nil || seen[item] || item.Mark.Finished() {
		return nil
	}
	seen[item] = true
	if item.Mark == plan.Blocked {
		return item
	}
	for _, before := range item.Named {
		if blocked := blockedBefore(before, seen); blocked != nil {
			return blocked
		}
	}
	return nil
}

func (s *Status) total(from *snapshot.Snapshot) {
	for _, role := range slices.Sorted(maps.Keys(s.Roles)) {
		s.Usage = s.Usage.Plus(s.Roles[role].Usage())
	}
	count := func(attempts int) {
		s.Landed, s.Retries = s.Landed+1, s.Retries+attempts-1
		if attempts == 1 {
			s.FirstPass++
		}
	}
	for id := range from.Landed {
		if landed, onBranch := from.Landing(id); onBranch {
			count(landed.Attempts)
		}
	}
	for _, t := range s.Tasks {
		if _, counted := from.Landed[t.ID]; t.Checked && !counted { // it landed on another branch, and was merged
			count(t.Attempt)
		}
	}
	for _, t := range from.Tasks {
		s.Retries += max(0, t.Attempt-1)
	}
}

func (s Status) suggest() string {
	blocked := slices.IndexFunc(s.Tasks, func(t Task) bool { return t.State == StateBlocked })
	switch {
	case s.Problems.Err() != nil:
		return "centaur task lint"
	case len(s.Questions) > 0:
		return NextAnswer(s.Questions)
	case s.Live:
		return "centaur view"
	case s.Counts[StateQueued] > 0:
		return "centaur run"
	case blocked >= 0:
		return RetryAdvice(s.Tasks[blocked].ID)
	case s.Counts[StateOpen] > 0 || s.Goal != "":
		return "centaur run"
	case s.Counts[StateDone] > 0 && !s.Run.Started.IsZero() && (s.Run.Stopped.IsZero() || Code(s.Run.Exit) == Interrupted || Code(s.Run.Exit) == Limited):
		return "centaur run" // the checks of the landed items may not have run
	}
	return `centaur plan "what you want"`
}

// A Code is how a run ended, as the exit code of the command.
type Code int

// The ways in which a run ends.
const (
	Done        Code = 0
	Failed      Code = 1 // work is blocked or rejected
	Broken      Code = 2 // by a fault of the config or the environment
	Waiting     Code = 3
	Limited     Code = 4
	Interrupted Code = 130
)
