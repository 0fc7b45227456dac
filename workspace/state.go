package workspace

import (
	"slices"
	"time"
)

// StateVersion is the format of state.json and events.jsonl that this release writes.
const StateVersion = 1

// State is what the events so far add up to. state.json is a checkpoint of it.
type State struct {
	Version int    `json:"version"`
	Seq     int64  `json:"seq"`    // of the last event
	Hash    string `json:"hash"`   // of the last event
	Offset  int64  `json:"offset"` // where the next one begins

	Run     Run                 `json:"run,omitzero"`
	Tasks   map[string]Progress `json:"tasks"`
	Landed  map[string]Landed   `json:"landed"` // each id's latest landing
	Landing *Landing            `json:"landing,omitempty"`
	Ledger
	Passes []string             `json:"passes,omitempty"` // the latest checks that passed, by tree and command
	Roles  map[string]RoleTotal `json:"roles"`
}

// A Ledger is what the engine must remember about the plan as a whole.
type Ledger struct {
	NextID     int      `json:"next_id,omitempty"`
	Proposals  int      `json:"proposals,omitempty"`  // how many there have been
	Asked      []string `json:"asked,omitempty"`      // bare items that the supervisor has seen
	Unapproved []string `json:"unapproved,omitempty"` // items that an agent wrote and no person has approved
	Offshoots  []string `json:"offshoots,omitempty"`  // items that a rescue added, which get none of their own
}

// Run describes the latest run.
type Run struct {
	Branch      string    `json:"branch"`
	Tip         string    `json:"tip,omitempty"` // the branch's commit when Centaur last looked for reverts
	Started     time.Time `json:"started"`
	Stopped     time.Time `json:"stopped,omitzero"`
	Reason      string    `json:"reason,omitempty"`
	Exit        int       `json:"exit,omitempty"`
	Usage       Usage     `json:"usage,omitzero"`
	Landed      int       `json:"landed,omitempty"`
	Uncommitted bool      `json:"uncommitted,omitempty"` // the engine has written documents since it last committed them
}

// RoleTotal is what one role has consumed over the workspace's history.
type RoleTotal struct {
	Usage
	Took time.Duration `json:"took_ns"`
}

// Landed is a task that is on the branch.
type Landed struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	Execution string    `json:"execution"`
	Tree      string    `json:"tree"` // as it was verified, before any merge
	Commit    string    `json:"commit"`
	Attempts  int       `json:"attempts"`
	Hand      bool      `json:"hand_written,omitempty"`
	Started   time.Time `json:"started"`
	Ended     time.Time `json:"ended"`
	Usage     Usage     `json:"usage"`
	Offset    int64     `json:"offset"`             // where its events begin
	Waived    []string  `json:"waived,omitempty"`   // as in its last Progress
	NoCheck   bool      `json:"no_check,omitempty"` // it changed files, and no check of any kind ran on them
	Replaced  string    `json:"replaced,omitempty"` // as in its Commit
}

// A Landing is journalled before the branch moves, so that whatever follows can be finished after a crash.
type Landing struct {
	Branch  string   `json:"branch"`
	Old     string   `json:"old"`
	New     string   `json:"new"`
	Commits []Commit `json:"commits,omitempty"`
	Undoes  string   `json:"undoes,omitempty"` // the task that it reverts
}

// A Commit is one task of a landing.
type Commit struct {
	Task   string `json:"task"`
	Commit string `json:"commit"`
	Issue  string `json:"issue,omitempty"` // that it closes
	File   string `json:"file,omitempty"`  // the blob of the task's file
	// Replaced is a hash of the checks of the task's item, if a hand-written contract took the item's place.
	Replaced string `json:"replaced,omitempty"`
}

// Evidence is the record of one call or check, whose files are in a folder of that name under LogsDir.
type Evidence struct {
	ID      string        `json:"id"`
	Role    string        `json:"role,omitempty"` // "" for a check
	Attempt int           `json:"attempt,omitempty"`
	Agent   string        `json:"agent,omitempty"`
	Model   string        `json:"model,omitempty"`
	Command string        `json:"command,omitempty"`
	Stage   string        `json:"stage,omitempty"` // why a check was run: a contract.Stage
	Machine string        `json:"machine,omitempty"`
	From    string        `json:"from,omitempty"` // the tree that it started on
	Tree    string        `json:"tree,omitempty"` // the tree that it left
	Outcome string        `json:"outcome"`
	Exit    int           `json:"exit"`
	Took    time.Duration `json:"took_ns"`
	Usage   Usage         `json:"usage,omitzero"`
	Tools   []string      `json:"tools,omitempty"`

	Diff  Span              `json:"diff,omitzero"`   // what its patch is of
	Files map[string]string `json:"files,omitempty"` // the hash of each file in the folder
}

// A Span names the two ends of a diff: a commit or a tree, and a tree.
type Span struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// An Event is one line of events.jsonl. Kind and Text are for readers; the other fields change the state.
type Event struct {
	Seq  int64     `json:"seq"`
	Time time.Time `json:"time"`
	Kind string    `json:"kind"`
	Task string    `json:"task,omitempty"`
	Text string    `json:"text,omitempty"`

	Evidence *Evidence `json:"evidence,omitempty"`
	Pass     string    `json:"pass,omitempty"`
	Progress *Progress `json:"progress,omitempty"` // replaces the task's
	Ends     bool      `json:"ends,omitempty"`     // the task has no progress any more
	Landing  *Landing  `json:"landing,omitempty"`
	Settles  bool      `json:"settles,omitempty"` // the landing is over
	Landed   *Landed   `json:"landed,omitempty"`
	Unlands  bool      `json:"unlands,omitempty"` // the task's commit was reverted
	Ledger   *Ledger   `json:"ledger,omitempty"`
	Run      *Run      `json:"run,omitempty"`
	Pruned   []string  `json:"pruned,omitempty"` // evidence that a person had removed

	Prev string `json:"prev"`
	Hash string `json:"hash,omitempty"`
}

// maxPasses bounds the passes that outlive a run.
const maxPasses = 64

func newState() State {
	return State{Version: StateVersion, Tasks: map[string]Progress{}, Landed: map[string]Landed{}, Roles: map[string]RoleTotal{}, Ledger: Ledger{NextID: 1}}
}

func (s *State) apply(e Event) {
	s.Seq, s.Hash = e.Seq, e.Hash
	if e.Ledger != nil {
		s.Ledger = *e.Ledger
	}
	if e.Pass != "" {
		s.Passes = append(slices.Clip(s.Passes[max(0, len(s.Passes)-maxPasses+1):]), e.Pass)
	}
	if e.Landing != nil || e.Settles {
		s.Landing = e.Landing
	}
	if e.Run != nil {
		s.Run = *e.Run
	}
	if call := e.Evidence; call != nil && call.Role != "" {
		total := s.Roles[call.Role]
		s.Roles[call.Role] = RoleTotal{total.Plus(call.Usage), total.Took + call.Took}
		s.Run.Usage = s.Run.Usage.Plus(call.Usage)
	}
	s.applyToTask(e)
}

func (s *State) applyToTask(e Event) {
	if e.Progress != nil {
		s.Tasks[e.Task], s.Run.Uncommitted = *e.Progress, true
	}
	waived := s.Tasks[e.Task].Waived
	if e.Ends {
		delete(s.Tasks, e.Task)
	}
	if e.Landed != nil {
		landed := *e.Landed
		landed.Waived = waived
		s.Landed[e.Task], s.Run.Uncommitted = landed, true
		s.Run.Landed++
		isTask := func(id string) bool { return id == e.Task }
		s.Asked, s.Unapproved = slices.DeleteFunc(slices.Clone(s.Asked), isTask), slices.DeleteFunc(slices.Clone(s.Unapproved), isTask)
		s.Offshoots = slices.DeleteFunc(slices.Clone(s.Offshoots), isTask)
	}
	if e.Unlands {
		delete(s.Landed, e.Task)
		s.Run.Uncommitted = true
	}
}
