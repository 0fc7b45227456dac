package roles

import (
	"cmp"
	"slices"

	"centaur/prompts"
	"centaur/workspace"
)

// A Step is what a task needs next.
type Step string

// The steps of the cycle. Call plays a stage of the task's chain; the others are the engine's own.
const (
	Gate      Step = "gate"
	Call      Step = "call"
	Merge     Step = "merge" // a role's edit of the plan and the notes
	Verify    Step = "verify"
	Guard     Step = "guard"
	Land      Step = "land"
	Supervise Step = "supervise"
	Wait      Step = "wait"
	Blocked   Step = "blocked"
)

const (
	maxRescues  = 2 // calls of the supervisor for one item
	maxStumbles = 2
)

// A stage is a step of a chain, with its roles read and its condition evaluated.
type stage struct {
	roles   []prompts.Role
	skip    bool
	ask     string
	onFail  []string
	retries int
}

func (s stage) judges() bool {
	return slices.ContainsFunc(s.roles, func(r prompts.Role) bool { return r.Verdict })
}

func (s stage) writes() prompts.Writes { return s.roles[0].Writes }

// facts are what the files say of a task at this moment.
type facts struct {
	stages      []stage
	maxAttempts int
	rescuable   bool // it is an item of the plan, which the supervisor can reshape
}

// current returns the index of the stage that comes next, or len(stages) when the chain is through.
func (f facts) current(p workspace.Progress) int {
	i := p.Stage
	for i < len(f.stages) && f.stages[i].skip {
		i++
	}
	return min(i, len(f.stages))
}

// writer returns the stage that redoes the work when the one at index at fails, or -1.
func (f facts) writer(at int) int {
	for _, writes := range []prompts.Writes{prompts.Scope, prompts.Tests} {
		for i := min(at, len(f.stages)-1); i >= 0; i-- {
			if f.stages[i].writes() == writes {
				return i
			}
		}
	}
	return -1
}

// spent counts the failures that max_attempts bounds: those of stages with no limit of their own.
func (f facts) spent(p workspace.Progress) (n int) {
	for at, failures := range p.Failures {
		if at >= len(f.stages) || f.stages[at].retries == 0 {
			n += failures
		}
	}
	return n
}

// final reports whether the task's diff has passed its checks and no stage that is left will change it.
func (f facts) final(p workspace.Progress) bool {
	return p.Tree != "" && p.Verified == p.Tree &&
		!slices.ContainsFunc(f.stages[f.current(p):], func(s stage) bool { return s.writes().Code() })
}

// next picks a task's step. No chain can get a diff past Verify and Guard.
func next(p workspace.Progress, f facts) Step {
	at := f.current(p)
	switch {
	case p.Draft != nil && p.Draft.Faults == "":
		return Merge
	case p.Blocked != "":
		return Blocked
	case p.Question != nil:
		return Wait
	case p.Stuck != "":
		return Supervise
	case !p.Admitted:
		return Gate
	case len(p.Repair) > 0, at < len(f.stages) && !f.stages[at].judges():
		return Call
	case p.Tree == "" || p.Verified != p.Tree:
		return Verify
	case at < len(f.stages):
		return Call
	case p.Guarded != p.Tree || p.Objection != "":
		return Guard
	default:
		return Land
	}
}

// rebind moves a task to an edited contract, which voids its approval, verification and verdicts.
// The diff stays: the worker is called again only if the task is another one now, or the diff fails.
func rebind(p *workspace.Progress, f facts, hash, title, chain string) {
	if p.Title != title && p.Blocked != "" {
		discard(p)
	}
	if p.Blocked != "" || p.Stuck != "" {
		restart(p)
	}
	if judge := slices.IndexFunc(f.stages, stage.judges); p.Title != title || p.Chain != chain {
		p.Stage = 0
	} else if judge >= 0 {
		p.Stage = min(p.Stage, judge)
	}
	if p.Question != nil && p.Question.Kind != workspace.AskManual {
		p.Question = nil
	}
	p.Contract, p.Title, p.Chain = hash, title, chain
	p.Admitted, p.Verified, p.Guarded, p.Objection, p.Verdicts, p.Answered = false, "", "", "", nil, nil
}

// unverify has a task's diff verified and guarded again. Its verdicts stand.
func unverify(p *workspace.Progress) {
	if p.Question != nil && p.Question.Kind == workspace.AskGuard {
		p.Question = nil
	}
	p.Verified, p.Guarded, p.Objection = "", "", ""
}

// restart gives a task fresh attempts. It goes on from its own diff.
func restart(p *workspace.Progress) {
	if p.Base != "" {
		p.Attempt++
	}
	p.Blocked, p.Marked, p.Stuck, p.Question, p.Reply = "", false, "", nil, nil
	p.Failures, p.Stumbles, p.Answered, p.Swarm = nil, 0, nil, nil
	if p.Failure != nil {
		p.Failure = &workspace.Failure{Summary: p.Failure.Summary, Evidence: p.Failure.Evidence}
	}
}

// retry has a task's work done again at a person's word, with fresh attempts and their message.
func retry(p *workspace.Progress, f facts, message string) {
	if message != "" {
		p.Messages = append(p.Messages, message)
	}
	failure := workspace.Failure{}
	switch q := p.Question; {
	case q != nil && q.Kind == workspace.AskObstacle && message == "":
		p.Question = nil
		return
	case q != nil && q.Kind == workspace.AskGate:
		p.Admitted = false
	case q != nil && q.Kind != workspace.AskManual:
		failure = workspace.Failure{Summary: q.Summary, Evidence: "A person did not accept this: " + q.Summary + "\n" + q.Detail}
	case p.Failure != nil:
		failure = *p.Failure
	}
	if p.Base != "" {
		redo(p, f, f.current(*p), failure)
	}
	restart(p)
}

// discard takes a task back to before its first call. Its attempts stay under their refs.
func discard(p *workspace.Progress) {
	*p = workspace.Progress{
		ID: p.ID, Title: p.Title, Execution: p.Execution, Hand: p.Hand, Started: p.Started, Offset: p.Offset, Usage: p.Usage, Calls: p.Calls,
		Contract: p.Contract, Admitted: p.Admitted, Chain: p.Chain, Attempt: p.Attempt, Rescues: p.Rescues, Messages: p.Messages,
	}
}

// redo sends a task back to the stage that wrote its diff, with the evidence. It reports whether there is one.
func redo(p *workspace.Progress, f facts, at int, failure workspace.Failure) bool {
	failure.Tree = p.Tree
	p.Failure, p.Verified, p.Guarded, p.Objection, p.Answered, p.Verdicts = &failure, "", "", "", nil, nil
	writer := f.writer(at)
	if writer >= 0 {
		p.Stage = writer
	}
	return writer >= 0
}

// fail records a failure of the stage at index at, and picks who deals with it.
func fail(p *workspace.Progress, f facts, at int, failure workspace.Failure) {
	repeats := p.Failure != nil && p.Failure.Tree == p.Tree && p.Failure.Fingerprint == failure.Fingerprint
	if !redo(p, f, at, failure) {
		p.Blocked = failure.Summary
		return
	}
	if p.Failures == nil {
		p.Failures = map[int]int{}
	}
	p.Failures[at]++
	switch limit := f.stages[at].retries; {
	case repeats:
		giveUp(p, f, "the same diff failed in the same way twice: "+failure.Summary)
	case limit > 0 && p.Failures[at] > limit, f.spent(*p) >= f.maxAttempts:
		giveUp(p, f, "its attempts are spent: "+failure.Summary)
	default:
		p.Attempt++
		p.Repair = f.stages[at].onFail
	}
}

// giveUp hands a task to the supervisor while that may help, and then to a person.
func giveUp(p *workspace.Progress, f facts, why string) {
	if f.rescuable && p.Rescues < maxRescues {
		p.Stuck = why
	} else {
		p.Blocked = why
	}
}

// afterVerify applies a verification of the task's tree; failure is nil if it passed.
func afterVerify(p *workspace.Progress, f facts, failure *workspace.Failure) {
	if failure == nil {
		p.Verified, p.Conflicts = p.Tree, nil
		return
	}
	fail(p, f, max(0, f.writer(f.current(*p))), *failure)
}

// afterRescue applies what the supervisor did for a stuck task. If it changed nothing, neither would more attempts.
func afterRescue(p *workspace.Progress, changedPlan bool, advice string) {
	p.Rescues++
	if !changedPlan && advice == "" {
		p.Blocked, p.Stuck = cmp.Or(p.Blocked, p.Stuck), ""
		return
	}
	restart(p)
	if advice != "" {
		p.Messages = append(p.Messages, "The supervisor's advice: "+advice)
	}
}
