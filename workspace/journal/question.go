package journal

import (
	"encoding/json"
	"slices"
	"strings"

	"centaur/workspace"
	"centaur/workspace/checksum"
)

// QuestionKind says what a person is asked about.
type QuestionKind string

// The questions that are asked beforehand.
const (
	AskGate       QuestionKind = "gate"        // may this task start?
	AskPlan       QuestionKind = "plan"        // may the tasks that an agent wrote start?
	AskChoice     QuestionKind = "choice"      // the supervisor asks before it plans
	AskProposal   QuestionKind = "proposal"    // may the plan or the config change so?
	AskOutsider   QuestionKind = "outsider"    // may text from a forge that nobody with write access vouches for go into the plan?
	AskRules      QuestionKind = "rules"       // the rules changed during a call without a sandbox
	AskManual     QuestionKind = "manual"      // a person plays the role
	AskObstacle   QuestionKind = "obstacle"    // something must be put right; the next run looks again
	AskPlanChecks QuestionKind = "plan_checks" // checks of landed items fail on the branch as it is now
)

// The reasons for which finished work is held. AskObstacle can be one too.
const (
	AskNeeds     QuestionKind = "needs"     // may the scope grow? Asked beforehand if the sandbox is to open something
	AskGuard     QuestionKind = "guard"     // may this change to tests land?
	AskVerdict   QuestionKind = "verdict"   // the validator could not decide
	AskSensitive QuestionKind = "sensitive" // may this change to a sensitive path land?
	AskWithout   QuestionKind = "without"   // may it land without an item that stands before it?
	AskLoosened  QuestionKind = "loosened"  // may it land under the looser rules that an agent gave it?
)

// The ids of the questions that belong to no task.
const (
	PlanID         = "plan"
	RulesID        = "rules"
	PlanChecksID   = "plan-checks"
	ProposalPrefix = "proposal-" // and a number
)

// PlanningID is the id of the task that plans the others.
const PlanningID = "planning"

// FinalChecksID stands for the task in the evidence of the final checks.
const FinalChecksID = "final-checks"

// DoctorID stands for the task in the evidence of the doctor's checks.
const DoctorID = "doctor"

// A Question waits for a person.
type Question struct {
	Kind    QuestionKind `json:"kind"` // of a held task, that of its first reason
	Summary string       `json:"summary"`
	Detail  string       `json:"detail,omitempty"`
	Hash    string       `json:"hash,omitempty"`    // of what is shown; an approval binds to it
	Reasons []Reason     `json:"reasons,omitempty"` // why a task is held; none in a question that is asked beforehand
	Items   []string     `json:"items,omitempty"`   // that wait with it
	// Skippable says that the items which only stand after its task go on without it.
	Skippable bool `json:"skippable,omitempty"`
	// Landed says that a gate asks whether to repeat a task that has landed. A new run leaves that question open.
	Landed bool `json:"landed,omitempty"`

	Paths   []string          `json:"paths,omitempty"`    // needs: outside the scope; plan_checks: the file with the first check
	Open    *workspace.Access `json:"open,omitempty"`     // needs: what the sandbox is to open
	Changes json.RawMessage   `json:"changes,omitempty"`  // proposal: changes to the plan; outsider: the text
	Setup   []string          `json:"setup,omitempty"`    // proposal
	Checks  []string          `json:"checks,omitempty"`   // proposal: to add; obstacle, plan_checks: that fail
	Rescues string            `json:"rescues,omitempty"`  // proposal: the task that is blocked without it; plan_checks: the tasks to reopen
	Reply   *Reply            `json:"reply,omitempty"`    // manual: the call that awaits its answer
	TipCode string            `json:"tip_code,omitempty"` // obstacle: it is looked at again once the branch has other code
}

// Holds reports whether the question is about finished work. It may be nil.
func (q *Question) Holds() bool { return q != nil && len(q.Reasons) > 0 }

// Is reports whether the question is of a kind. It may be nil.
func (q *Question) Is(kind QuestionKind) bool { return q != nil && q.Kind == kind }

// Details returns the question's own detail and that of each reason. The author's claim stands once.
func (q *Question) Details() string {
	details := []string{q.Detail}
	for _, reason := range q.Reasons {
		if !slices.ContainsFunc(q.Reasons, func(other Reason) bool { return other.Claim != "" && other.Claim == reason.Detail }) {
			details = append(details, strings.TrimSpace(reason.Detail))
		}
		if reason.Claim != "" {
			details = append(details, "Its author claims: "+reason.Claim)
		}
	}
	return strings.TrimSpace(strings.Join(details, "\n"))
}

// A Reason is one thing for which a task is held.
type Reason struct {
	Kind    QuestionKind `json:"kind"`
	Key     string       `json:"key"` // an approval stands while this and the diff stay the same
	Summary string       `json:"summary"`
	Detail  string       `json:"detail,omitempty"`
	Claim   string       `json:"claim,omitempty"` // what the agent that changed a test says of its work
}

// ReasonKey returns the key of a reason that is about some files or items.
func ReasonKey(kind QuestionKind, about ...string) string {
	return string(kind) + " " + checksum.Of(about...)
}

// A Reply is a call that a person plays.
type Reply struct {
	Role     string `json:"role"`
	Evidence string `json:"evidence"`
	Slot     int    `json:"seat"` // which of the trees kept for people
	From     string `json:"from"` // the tree that they were given
	Answer   string `json:"answer,omitempty"`
}

// A Choice is a question that the supervisor asks before it plans.
type Choice struct {
	Item        string `json:"item,omitempty"` // "" for the goal
	Question    string `json:"question"`
	Recommended string `json:"recommended"`
}
