package journal

import (
	"maps"
	"slices"
	"time"

	"centaur/workspace"
)

// A Phase is what a task needs next. Package cycle has every transition between them.
type Phase string

// The phases, in their usual order.
const (
	Admitting  Phase = "admitting"  // its contract is to be linted, and the gate passed
	Preparing  Phase = "preparing"  // it needs a base to work on
	Working    Phase = "working"    // a role that gives no verdict is to be called
	Scoring    Phase = "scoring"    // a swarm's candidates are to be judged
	Merging    Phase = "merging"    // a role's edit of the plan or the notes, or a scout's scope, is to be merged
	Stacking   Phase = "stacking"   // its diff is to join the queue
	Verifying  Phase = "verifying"  // its formatters, or its checks, are to run
	Failing    Phase = "failing"    // a check has failed, perhaps because of a commit beneath it
	Reviewing  Phase = "reviewing"  // a role is to give its verdict
	Guarding   Phase = "guarding"   // only the test guard is left
	Held       Phase = "held"       // it lacks only a person's yes
	Passed     Phase = "passed"     // it lands once all beneath it has
	Replanning Phase = "replanning" // it is stuck, and the supervisor is to be called
	Asking     Phase = "asking"     // it cannot go on before a person answers
	GivenUp    Phase = "blocked"
	Finished   Phase = "finished" // the planning, which lands nothing, is over
)

// A Task is the state of an unfinished task. Its parts are plain data, and their keys stand side by side in JSON.
type Task struct {
	ID        string          `json:"id"`
	Title     string          `json:"title"`
	Phase     Phase           `json:"phase,omitempty"`
	Execution string          `json:"execution"`              // tells this run of the task from any other with its id
	Follows   string          `json:"follows,omitempty"`      // the landed execution of which this is a follow-up
	Merges    string          `json:"merges,omitempty"`       // the commit that its base merges in
	Hand      bool            `json:"hand_written,omitempty"` // it came from TASK.md, not from the plan
	Started   time.Time       `json:"started"`
	Offset    int64           `json:"offset"` // where its events begin
	Usage     workspace.Usage `json:"usage,omitzero"`
	Doing     []Doing         `json:"doing,omitempty"`
	Calls     map[string]int  `json:"calls,omitempty"`    // how many are over, by role and attempt
	Contract  string          `json:"contract,omitempty"` // hash of the task that its state holds for
	Admitted  bool            `json:"admitted,omitempty"` // it has passed the gate

	Position
	Work
	Place
	Results
	Attention
	Account
}

// A Position is how far a task has got in its chain.
type Position struct {
	Chain        string      `json:"chain,omitempty"`
	Stage        int         `json:"stage,omitempty"`         // the chain's step that comes next
	Entered      int         `json:"entered,omitempty"`       // from 1, the step whose role has written, and whose condition no longer counts
	Answered     []string    `json:"answered,omitempty"`      // the roles of that step that are done
	Repair       []string    `json:"repair,omitempty"`        // roles to call first, after a failure
	Attempt      int         `json:"attempt"`                 // from 1; never reset
	Failures     map[int]int `json:"failures,omitempty"`      // by step, since the last fresh start
	FreeFailures int         `json:"free_failures,omitempty"` // those that cost no attempt, since then too
	EmptyAnswers int         `json:"stumbles,omitempty"`      // calls in a row that gave no answer, of roles that write no code
	Rescues      int         `json:"rescues,omitempty"`       // calls of the supervisor on its behalf
}

// Work is what a task has written so far.
type Work struct {
	Base     string `json:"base,omitempty"`      // the commit that its diff is against
	BaseCode string `json:"base_code,omitempty"` // that commit's tree without the control files; for a merge, its first parent's
	Files
	Conflicts   []string `json:"conflicts,omitempty"`
	Prepared    bool     `json:"prepared,omitempty"`    // the base is up to date for the next role that writes
	Unformatted bool     `json:"unformatted,omitempty"` // the formatters have yet to run on what a role has written
	Scouted     []string `json:"scouted,omitempty"`     // the paths that the steps before the work have named, until they are in the plan
	Draft       *Draft   `json:"draft,omitempty"`
	Swarm       *Swarm   `json:"swarm,omitempty"`
	Review      *Review  `json:"review,omitempty"`
}

// A Review is the diff that a task's roles are shown while it has none of its own: a milestone's, or the person's uncommitted changes.
type Review struct {
	Diff      Span     `json:"diff,omitzero"`
	Milestone bool     `json:"milestone,omitempty"` // the engine has asked for it, and no person
	Omitted   []string `json:"omitted,omitempty"`   // the changed files that it lacks, each with the reason
}

// Empty reports whether there is nothing to review.
func (r Review) Empty() bool { return r.Diff.To == "" }

// Files are a base with a diff.
type Files struct {
	Tree     string `json:"tree,omitempty"`
	Code     string `json:"code,omitempty"`     // Tree without the control files
	Snapshot string `json:"snapshot,omitempty"` // the commit under refs/centaur/ that keeps Tree
	Diff     Diff   `json:"diff,omitzero"`
}

// A Diff says what kinds of file have changed.
type Diff struct {
	Any        bool   `json:"any,omitempty"`
	Source     bool   `json:"source,omitempty"` // neither tests nor documents
	Tests      bool   `json:"tests,omitempty"`
	Sensitive  string `json:"sensitive,omitempty"`   // which of them need a person's yes, and why
	OnlyPerson bool   `json:"only_person,omitempty"` // --yes does not accept those
}

// A Place is how a task stands to the others in the queue.
type Place struct {
	Stacked    bool     `json:"stacked,omitempty"`     // its diff has joined the queue
	Restacked  bool     `json:"restacked,omitempty"`   // it is on another base than the one that its worker saw
	Recheck    bool     `json:"recheck,omitempty"`     // it had passed in full on an earlier base
	BuildsOn   []string `json:"builds_on,omitempty"`   // unlanded tasks whose files it shares, and which must be beneath it
	Unproven   []string `json:"unproven,omitempty"`    // tasks in its worker's base that had not passed yet
	BaseFailed bool     `json:"base_failed,omitempty"` // one of those has failed since
	Without    []string `json:"without,omitempty"`     // items that stand before it and are blocked
	Moves      int      `json:"moves,omitempty"`       // how often somebody has moved the branch under it
}

// Results are what the engine has measured of a task's diff.
type Results struct {
	Verified  string   `json:"verified,omitempty"` // the tree that passed its checks
	Suite     string   `json:"suite,omitempty"`    // hash of the project's checks, setup and always_allowed as they were then
	Message   string   `json:"message,omitempty"`  // its commit's, as the commit-msg hook accepted it then; "" without that hook
	Guarded   string   `json:"guarded,omitempty"`  // the tree that the test guard has seen
	Objection string   `json:"objection,omitempty"`
	Waived    []string `json:"waived,omitempty"`  // patterns for the tests that it changes with a person's consent, if it lands
	Pending   *Failure `json:"pending,omitempty"` // a failed check that does not count yet
	Failure   *Failure `json:"failure,omitempty"`
}

// Attention is what a task needs from people, and what they have said.
type Attention struct {
	Stuck     string    `json:"stuck,omitempty"`   // why it needs the supervisor
	Blocked   string    `json:"blocked,omitempty"` // why it needs a person
	Rejected  bool      `json:"rejected,omitempty"`
	Marked    bool      `json:"marked,omitempty"` // the plan says that it is blocked
	Question  *Question `json:"question,omitempty"`
	Obstacle  *Reason   `json:"obstacle,omitempty"`  // what keeps it from landing
	Requested []string  `json:"requested,omitempty"` // paths outside its scope that its worker has asked for
	Granted   []string  `json:"granted,omitempty"`   // paths that a person added to its scope
	Approved  []string  `json:"approved,omitempty"`  // the keys of the reasons that a person has accepted for this diff
	Reply     *Reply    `json:"reply,omitempty"`
	Messages  []string  `json:"messages,omitempty"`
	Delivered int       `json:"delivered,omitempty"` // how many of those its worker has had
	Restart   bool      `json:"restart,omitempty"`   // the running call is to start again, with the messages
}

// An Account is what the roles and the checks said of a task.
type Account struct {
	Subject  string    `json:"subject,omitempty"`
	Summary  string    `json:"summary,omitempty"`
	Checks   []string  `json:"checks,omitempty"` // a line for each
	Verdicts []Verdict `json:"verdicts,omitempty"`
	Handoffs []Handoff `json:"handoffs,omitempty"`
	Lessons  []string  `json:"lessons,omitempty"`
	GoalKept bool      `json:"goal_kept,omitempty"` // the goal that its chain writes has been dealt with
	Findings Findings  `json:"findings,omitempty"`
	Flaky    []string  `json:"flaky,omitempty"`
	Advice   []string  `json:"advice,omitempty"` // ids of the lessons that its prompts held
	Skills   []string  `json:"skills,omitempty"`
}

// Doing is a call or a verification that is under way.
type Doing struct {
	Role     string    `json:"role"`
	Attempt  int       `json:"attempt,omitempty"`
	Agent    string    `json:"agent,omitempty"`
	Evidence string    `json:"evidence,omitempty"`
	Since    time.Time `json:"since"`
	Rules    string    `json:"rules,omitempty"` // hash of the rules when it began, where no sandbox protects them
}

// A Verdict is a reviewing role's answer.
type Verdict struct {
	Role    string `json:"role"`
	Stage   int    `json:"stage"`
	Verdict string `json:"verdict"`
	Reason  string `json:"reason,omitempty"`
}

// NeedsHuman is the verdict of a role that leaves the decision to a person.
const NeedsHuman = "needs_human"

// A Handoff is what one step leaves for the later ones.
type Handoff struct {
	Role     string `json:"role"`
	Stage    int    `json:"stage"`
	Text     string `json:"text"`
	Evidence string `json:"evidence,omitempty"` // the call whose log has all of Text, if that was cut
}

// A Failure is why an attempt did not land.
type Failure struct {
	Summary     string `json:"summary"`
	Evidence    string `json:"evidence,omitempty"` // for the worker
	Fingerprint string `json:"fingerprint,omitempty"`
	Tree        string `json:"tree,omitempty"`
	Measured    bool   `json:"measured,omitempty"` // the engine found it, and not a role or a person
}

// A Draft is a role's edit of the plan and the notes that has yet to be merged.
type Draft struct {
	Evidence string   `json:"evidence"`
	From     string   `json:"from"` // the tree that the role was given
	Tree     string   `json:"tree"`
	Plan     bool     `json:"plan,omitempty"` // the role may edit the plan, not only the notes
	Asked    []string `json:"asked,omitempty"`
	Advice   string   `json:"advice,omitempty"`
	Setup    []string `json:"setup,omitempty"`
	Checks   []string `json:"checks,omitempty"`
	Choices  []Choice `json:"choices,omitempty"` // what the supervisor asks
	Faults   string   `json:"faults,omitempty"`  // what lint found; the role must mend it
	Wrote    string   `json:"wrote,omitempty"`   // hash of the merged plan, recorded before it is saved
	Changed  bool     `json:"changed,omitempty"` // the merge changed the plan, or proposed to
}

// A Swarm is the search among approaches to one task.
type Swarm struct {
	Round      int         `json:"round"`
	Weights    []float64   `json:"weights"`              // by approach
	Candidates []Candidate `json:"candidates,omitempty"` // of this round
	Best       *Candidate  `json:"best,omitempty"`       // of the earlier rounds
	Results    []string    `json:"results,omitempty"`    // a line for each candidate of those
	Over       bool        `json:"over,omitempty"`       // the best has become the task's diff
}

// A Candidate is one attempt of a swarm.
type Candidate struct {
	Attempt  int `json:"attempt"`
	Approach int `json:"approach"`
	Files
	Answer *Claim `json:"answer,omitempty"` // nil until its call is over

	Judged   string   `json:"judged,omitempty"` // hash of the task that everything below holds for
	Failure  *Failure `json:"failure,omitempty"`
	Objected bool     `json:"objected,omitempty"` // by the test guard
	Unscored string   `json:"unscored,omitempty"` // why the score command gave no number
	Score    float64  `json:"score,omitempty"`
	Size     int      `json:"size,omitempty"` // of its diff, in bytes
}

// A Claim is a candidate's answer, which counts only if the candidate wins.
type Claim struct {
	Fault   string            `json:"fault,omitempty"` // why there is no answer
	Status  string            `json:"status,omitempty"`
	Subject string            `json:"subject,omitempty"`
	Summary string            `json:"summary,omitempty"`
	Notes   string            `json:"notes,omitempty"`
	Needs   []string          `json:"needs,omitempty"`
	Open    *workspace.Access `json:"open,omitempty"`
	Lessons []string          `json:"lessons,omitempty"`
}

// Clone returns a copy whose lists and maps can be changed. What it points to is replaced, never changed.
func (t Task) Clone() Task {
	for _, list := range []*[]string{
		&t.Answered, &t.BuildsOn, &t.Requested, &t.Granted, &t.Approved, &t.Messages, &t.Lessons, &t.Flaky, &t.Advice, &t.Skills,
	} {
		*list = slices.Clone(*list)
	}
	t.Doing, t.Verdicts, t.Handoffs = slices.Clone(t.Doing), slices.Clone(t.Verdicts), slices.Clone(t.Handoffs)
	t.Findings, t.Failures, t.Calls = slices.Clone(t.Findings), maps.Clone(t.Failures), maps.Clone(t.Calls)
	return t
}
