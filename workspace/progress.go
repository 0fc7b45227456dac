package workspace

import (
	"encoding/json"
	"maps"
	"slices"
	"time"
)

// Progress is all that is known of an unfinished task. The next step follows from it and the files.
type Progress struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	Execution string    `json:"execution"`              // tells this run of the task from any other with its id
	Hand      bool      `json:"hand_written,omitempty"` // it came from TASK.md, not from the plan
	Started   time.Time `json:"started"`
	Offset    int64     `json:"offset"` // where its events begin
	Usage     Usage     `json:"usage,omitzero"`
	Doing     []Doing   `json:"doing,omitempty"`

	Calls map[string]int `json:"calls,omitempty"` // how many are over, by role and attempt

	Contract string   `json:"contract,omitempty"` // hash of the task that everything below holds for
	Admitted bool     `json:"admitted,omitempty"` // it has passed the gate
	Granted  []string `json:"granted,omitempty"`  // paths that a person added to its scope

	Chain    string      `json:"chain,omitempty"`
	Stage    int         `json:"stage,omitempty"`    // the chain's step that comes next
	Answered []string    `json:"answered,omitempty"` // the roles of that step that are done
	Repair   []string    `json:"repair,omitempty"`   // roles to call first, after a failure
	Attempt  int         `json:"attempt"`            // from 1; never reset
	Failures map[int]int `json:"failures,omitempty"` // by step, since the last fresh start
	Stumbles int         `json:"stumbles,omitempty"` // calls in a row that gave no answer, of roles that write no code
	Rescues  int         `json:"rescues,omitempty"`  // calls of the supervisor on its behalf

	Base      string            `json:"base,omitempty"`     // the commit that its diff is against
	Upon      map[string]string `json:"upon,omitempty"`     // unlanded tasks that Base holds, with their trees
	Tree      string            `json:"tree,omitempty"`     // Base with its diff
	Snapshot  string            `json:"snapshot,omitempty"` // the commit under refs/centaur/ that keeps Tree
	Conflicts []string          `json:"conflicts,omitempty"`
	Verified  string            `json:"verified,omitempty"` // the tree that passed its checks
	Suite     string            `json:"suite,omitempty"`    // hash of the project's checks, setup and always_allowed as they were then
	Guarded   string            `json:"guarded,omitempty"`  // the tree that the test guard has seen
	Objection string            `json:"objection,omitempty"`
	Waived    []string          `json:"waived,omitempty"` // patterns for the tests that it changes with a person's consent, if it lands
	Draft     *Draft            `json:"draft,omitempty"`
	Swarm     *Swarm            `json:"swarm,omitempty"`

	Failure  *Failure  `json:"failure,omitempty"`
	Stuck    string    `json:"stuck,omitempty"`   // why it needs the supervisor
	Blocked  string    `json:"blocked,omitempty"` // why it needs a person
	Marked   bool      `json:"marked,omitempty"`  // the plan says that it is blocked
	Question *Question `json:"question,omitempty"`
	Reply    *Reply    `json:"reply,omitempty"`
	Messages []string  `json:"messages,omitempty"`
	Restart  bool      `json:"restart,omitempty"` // the running call is to start again, with the messages

	Account
}

// An Account is what the roles and the checks said of a task.
type Account struct {
	Subject  string    `json:"subject,omitempty"`
	Summary  string    `json:"summary,omitempty"`
	Checks   []string  `json:"checks,omitempty"` // a line for each
	Verdicts []Verdict `json:"verdicts,omitempty"`
	Handoffs []Handoff `json:"handoffs,omitempty"`
	Lessons  []string  `json:"lessons,omitempty"`
	Findings []string  `json:"findings,omitempty"`
	Flaky    []string  `json:"flaky,omitempty"`
	Advice   []string  `json:"advice,omitempty"` // ids of the lessons that its prompts held
	Skills   []string  `json:"skills,omitempty"`
}

// Doing is a call or a verification that is under way.
type Doing struct {
	Role     string    `json:"role"`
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

// A Handoff is what one step leaves for the later ones.
type Handoff struct {
	Role  string `json:"role"`
	Stage int    `json:"stage"`
	Text  string `json:"text"`
}

// A Failure is why an attempt did not land.
type Failure struct {
	Summary     string `json:"summary"`
	Evidence    string `json:"evidence,omitempty"` // for the worker
	Fingerprint string `json:"fingerprint,omitempty"`
	Tree        string `json:"tree,omitempty"`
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
	Attempt  int    `json:"attempt"`
	Approach int    `json:"approach"`
	Tree     string `json:"tree"`
	Snapshot string `json:"snapshot,omitempty"`
	Answer   *Claim `json:"answer,omitempty"` // nil until its call is over

	Judged   string   `json:"judged,omitempty"` // hash of the task that everything below holds for
	Failure  *Failure `json:"failure,omitempty"`
	Objected bool     `json:"objected,omitempty"` // by the test guard
	Unscored string   `json:"unscored,omitempty"` // why the score command gave no number
	Score    float64  `json:"score,omitempty"`
	Size     int      `json:"size,omitempty"` // of its diff, in bytes
}

// A Claim is a candidate's answer, which counts only if the candidate wins.
type Claim struct {
	Fault   string   `json:"fault,omitempty"` // why there is no answer
	Status  string   `json:"status,omitempty"`
	Subject string   `json:"subject,omitempty"`
	Summary string   `json:"summary,omitempty"`
	Notes   string   `json:"notes,omitempty"`
	Needs   []string `json:"needs,omitempty"`
	Open    *Access  `json:"open,omitempty"`
	Lessons []string `json:"lessons,omitempty"`
}

// QuestionKind says what a person is asked about.
type QuestionKind string

// The kinds of question.
const (
	AskGate     QuestionKind = "gate"     // may this task start?
	AskPlan     QuestionKind = "plan"     // may the tasks that an agent wrote start?
	AskProposal QuestionKind = "proposal" // may the plan or the config change so?
	AskNeeds    QuestionKind = "needs"    // may the scope grow, or the sandbox open something?
	AskGuard    QuestionKind = "guard"    // may this change to tests land?
	AskVerdict  QuestionKind = "verdict"  // the validator could not decide
	AskRules    QuestionKind = "rules"    // the rules changed during a call without a sandbox
	AskManual   QuestionKind = "manual"   // a person plays the role
	AskObstacle QuestionKind = "obstacle" // something must be put right; the next run looks again
)

// A Question parks a task, and the items that it names, until a person decides.
type Question struct {
	Kind    QuestionKind `json:"kind"`
	Summary string       `json:"summary"`
	Detail  string       `json:"detail,omitempty"`
	Hash    string       `json:"hash,omitempty"` // of the contracts that are shown; an approval binds to it
	Items   []string     `json:"items,omitempty"`

	Paths   []string        `json:"paths,omitempty"`   // needs
	Open    *Access         `json:"open,omitempty"`    // needs: what the sandbox is to open
	Changes json.RawMessage `json:"changes,omitempty"` // proposal: changes to the plan
	Setup   []string        `json:"setup,omitempty"`
	Checks  []string        `json:"checks,omitempty"`
	Rescues string          `json:"rescues,omitempty"` // the task that is blocked without this proposal
	Reply   *Reply          `json:"reply,omitempty"`   // manual: the call that awaits its answer
}

// A Reply is a call that a person plays.
type Reply struct {
	Role     string `json:"role"`
	Evidence string `json:"evidence"`
	Seat     int    `json:"seat"` // which of the trees kept for people
	From     string `json:"from"` // the tree that they were given
	Answer   string `json:"answer,omitempty"`
}

// Parked reports whether the task waits for a person.
func (p Progress) Parked() bool { return p.Question != nil || p.Blocked != "" }

// Clone returns a copy whose lists and maps can be changed. What it points to is replaced, never changed.
func (p Progress) Clone() Progress {
	for _, list := range []*[]string{&p.Granted, &p.Answered, &p.Messages, &p.Lessons, &p.Findings, &p.Flaky, &p.Advice, &p.Skills} {
		*list = slices.Clone(*list)
	}
	p.Doing, p.Verdicts, p.Handoffs = slices.Clone(p.Doing), slices.Clone(p.Verdicts), slices.Clone(p.Handoffs)
	p.Failures, p.Upon, p.Calls = maps.Clone(p.Failures), maps.Clone(p.Upon), maps.Clone(p.Calls)
	return p
}
