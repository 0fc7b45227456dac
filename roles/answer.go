package roles

import (
	"cmp"
	"slices"
	"strings"

	"centaur/prompts"
	"centaur/workspace"
	"centaur/workspace/text"
)

// The part of the cycle that says what a role's answer means. Like cycle.go, it does no I/O.

// A turn is one role's part in a task.
type turn struct {
	role     prompts.Role
	stage    int
	ask      string
	attempt  int               // where it is not the task's
	repair   bool              // it is called after a failure, and is no stage of the chain
	planning *prompts.Planning // what the supervisor is to decide
	asked    []string          // the bare items among that

	candidacy *prompts.Candidacy // its place in a swarm
}

// An answer is what came back from a turn.
type answer struct {
	prompts.Answer
	fault          string           // why there is no answer to read, or why it does not count
	tree, snapshot string           // the task's diff with what the role added, or "" if it added nothing
	draft          *workspace.Draft // its edits, if the role writes the plan or the notes
}

// maxSaid bounds, in bytes, each thing that a role says and the state keeps.
const maxSaid = 8 << 10

// afterAnswer applies a role's answer.
func afterAnswer(p *workspace.Progress, f facts, t turn, a answer) {
	adoptDiff(p, a)
	if a.fault == "" {
		note(p, t, a.Answer)
		if a.draft == nil {
			p.Stumbles = 0
		}
	}
	switch {
	case t.repair:
		p.Repair = p.Repair[min(1, len(p.Repair)):]
	case a.fault != "" && t.role.Writes.Code():
		fail(p, f, t.stage, workspace.Failure{Summary: a.fault, Evidence: a.fault, Fingerprint: "no answer"})
	case a.fault != "":
		stumble(p, f, t, a.fault)
	case t.role.Writes.Code() && (len(a.Needs) > 0 || a.Open != nil):
		askForNeeds(p, f, t, a.Answer)
	case a.Status == "blocked":
		why := "the " + t.role.Name + " is blocked: " + cmp.Or(a.Summary, "it gave no reason")
		p.Failure, p.Stage = &workspace.Failure{Summary: why, Evidence: why}, t.stage
		giveUp(p, f, why)
	case a.draft != nil:
		p.Draft, p.Stage = a.draft, t.stage
	default:
		conclude(p, f, t, a.Answer)
	}
}

// adoptDiff makes what a role wrote the task's diff.
func adoptDiff(p *workspace.Progress, a answer) {
	if a.tree != "" {
		p.Tree, p.Snapshot = a.tree, a.snapshot
	}
}

// note keeps what a role said for the later steps and the report.
func note(p *workspace.Progress, t turn, a prompts.Answer) {
	handoff := cmp.Or(a.Notes, a.Summary)
	if t.role.Writes.Code() {
		handoff = a.Notes // a reviewer judges the diff, not its author's claims
		if p.Failure != nil {
			dealtWith := *p.Failure
			dealtWith.Evidence, p.Failure = "", &dealtWith
		}
	}
	if t.role.Writes == prompts.Scope || p.Summary == "" && !t.role.Verdict && t.role.Writes.Code() {
		p.Subject, p.Summary = text.Line(cmp.Or(a.Subject, p.Subject), 100), text.Clip(a.Summary, maxSaid)
	}
	p.Handoffs = slices.DeleteFunc(p.Handoffs, func(h workspace.Handoff) bool { return h.Role == t.role.Name && h.Stage == t.stage })
	if handoff != "" {
		p.Handoffs = append(p.Handoffs, workspace.Handoff{Role: t.role.Name, Stage: t.stage, Text: text.Clip(handoff, maxSaid)})
	}
	p.Lessons, p.Findings = union(p.Lessons, a.Lessons), union(p.Findings, a.Findings)
}

func union(list, more []string) []string {
	for _, s := range more {
		if s = text.Clip(s, maxSaid); !slices.Contains(list, s) {
			list = append(list, s)
		}
	}
	return list
}

// stumble has a role that gave no answer called once more. After that a person decides.
func stumble(p *workspace.Progress, f facts, t turn, fault string) {
	switch p.Stumbles++; {
	case p.Stumbles < maxStumbles:
	case t.role.Verdict:
		conclude(p, f, t, prompts.Answer{Verdict: "needs_human", Reason: fault})
	default:
		p.Blocked = fault
	}
}

// askForNeeds keeps the diff and asks a person for a wider scope or sandbox. A worker that is done need not be called again.
func askForNeeds(p *workspace.Progress, f facts, t turn, a prompts.Answer) {
	if p.Stage = t.stage; a.Status == "blocked" {
		p.Attempt++
	} else {
		conclude(p, f, t, a)
	}
	var requests []string
	detail := text.Clip(a.Summary, maxSaid)
	if len(a.Needs) > 0 {
		requests = append(requests, "to change paths outside its scope: "+strings.Join(a.Needs, ", "))
	}
	if a.Open != nil {
		requests = append(requests, "to open the sandbox: "+strings.Join(a.Open.Lines(), ", "))
		detail += "\nApproving adds those values to " + workspace.ConfigFile + ", for every later step."
	}
	p.Question = &workspace.Question{
		Kind: workspace.AskNeeds, Paths: a.Needs, Open: a.Open, Detail: detail,
		Summary: "the " + t.role.Name + " asks " + strings.Join(requests, ", and "),
	}
}

// byVerdict is the fingerprint of a failure that is a review's.
const byVerdict = "verdict"

// conclude counts a role as done, and moves on once all the roles of its stage are.
func conclude(p *workspace.Progress, f facts, t turn, a prompts.Answer) {
	p.Stage, p.Answered = t.stage, append(p.Answered, t.role.Name)
	if t.role.Verdict {
		p.Verdicts = append(p.Verdicts, workspace.Verdict{Role: t.role.Name, Stage: t.stage, Verdict: a.Verdict, Reason: text.Clip(a.Reason, maxSaid)})
	}
	if len(p.Answered) < len(f.stages[t.stage].roles) {
		return
	}
	p.Stage, p.Answered = t.stage+1, nil
	if objections := reasons(*p, t.stage, "fail"); objections != "" {
		p.Stage = t.stage
		fail(p, f, t.stage, workspace.Failure{Summary: text.Line(objections, 300), Evidence: objections, Fingerprint: byVerdict})
	} else if doubts := reasons(*p, t.stage, "needs_human"); doubts != "" {
		p.Question = &workspace.Question{Kind: workspace.AskVerdict, Summary: "the checks passed, and the review needs a person", Detail: doubts}
	}
}

// reasons joins what the roles of a stage said with one verdict, in an order that does not depend on who was first.
func reasons(p workspace.Progress, stage int, verdict string) string {
	var said []string
	for _, v := range p.Verdicts {
		if v.Stage == stage && v.Verdict == verdict {
			said = append(said, "the "+v.Role+" says "+verdict+": "+cmp.Or(v.Reason, "no reason given"))
		}
	}
	slices.Sort(said)
	return strings.Join(said, "\n\n")
}

// afterSupervisor applies the supervisor's answer about the whole plan, or about a task that is stuck.
func afterSupervisor(p *workspace.Progress, f facts, a answer) {
	switch {
	case a.fault != "" && p.Stuck == "":
		afterFaults(p, f, a.fault)
	case a.fault != "":
		p.Draft = nil
		afterRescue(p, false, "")
	case a.Status == "blocked":
		p.Blocked = strings.TrimPrefix(p.Stuck+"; the supervisor is blocked: "+cmp.Or(a.Summary, "it gave no reason"), "; ")
		p.Stuck, p.Draft = "", nil
	default:
		p.Draft = a.draft
	}
}

// afterFaults sends an edit of the plan back to its role with what is wrong, for as long as it has attempts.
func afterFaults(p *workspace.Progress, f facts, faults string) {
	if p.Stumbles++; p.Stumbles >= f.maxAttempts {
		p.Blocked, p.Stuck, p.Draft = strings.TrimPrefix(p.Stuck+"; the plan could not be made: "+faults, "; "), "", nil
		return
	}
	if p.ID == planningID {
		p.Attempt++
	}
	if p.Draft != nil {
		draft := *p.Draft
		draft.Faults, p.Draft = faults, &draft
	}
}

// afterMerge goes on from a role's edit of the plan and the notes, once it is merged.
func afterMerge(p *workspace.Progress, f facts) {
	draft := p.Draft
	if p.Draft, p.Stumbles = nil, 0; p.Stuck != "" {
		afterRescue(p, draft.Changed, draft.Advice)
	} else {
		p.Stage, p.Answered = f.current(*p)+1, nil
	}
}
