package roles

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"centaur/workspace"
	"centaur/workspace/plan"
	"centaur/workspace/text"
)

// A person's decision is an event like any other, so it reaches a live run within a moment and a later one when it starts.

// A Decision says what was done.
type Decision struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	Next string `json:"next"`
}

func (e *Engine) decided(id, what string, err error) (Decision, error) {
	if err != nil {
		return Decision{}, err
	}
	decision := Decision{ID: id, Text: id + " " + what, Next: "centaur status"}
	if e.W.Live() {
		return decision, nil
	}
	decision.Next = "centaur run"
	if d, err := e.read(); err == nil {
		for _, q := range d.questions() {
			if len(q.Items) > 0 { // a run would only ask again
				decision.Next = q.Next
				break
			}
		}
	}
	return decision, e.save()
}

// question finds the open question that an id means: its own, or that of an item which waits with it.
// With id "", there must be just one. With kinds, only those count.
func (e *Engine) question(id string, kinds ...workspace.QuestionKind) (*desk, Question, error) {
	d, err := e.read()
	if err != nil {
		return nil, Question{}, err
	}
	all := slices.DeleteFunc(d.questions(), func(q Question) bool { return kinds != nil && !slices.Contains(kinds, q.Kind) })
	id = d.canonical(id)
	if own := slices.IndexFunc(all, func(q Question) bool { return q.ID == id }); own >= 0 {
		return d, all[own], nil
	}
	var found []Question
	var lines []string
	for _, q := range all {
		if id == "" || slices.Contains(q.Items, id) {
			found, lines = append(found, q), append(lines, "  "+q.ID+": "+q.Summary)
		}
	}
	switch len(found) {
	case 0:
		return d, Question{}, fmt.Errorf("%w\nnext: centaur status", notWaiting(id))
	case 1:
		return d, found[0], nil
	}
	return d, Question{}, fmt.Errorf("several questions are open; name one:\n%s", strings.Join(lines, "\n"))
}

// A notWaiting error says that no question concerns an id.
type notWaiting string

func (id notWaiting) Error() string {
	return strings.TrimSuffix("nothing waits for that answer about "+string(id), " about ")
}

// canonical returns an id as the plan spells it.
func (d *desk) canonical(id string) string {
	if item := d.plan.Item(id); item != nil && id != "" {
		return item.ID
	}
	return id
}

// Approve says yes to a question. shown is the Hash of the question that the person saw, or "" for the one now open.
// If its contracts have been edited since it was asked, it is asked again.
func (e *Engine) Approve(id, shown string) (Decision, error) {
	d, q, err := e.question(id)
	switch {
	case err != nil:
		return Decision{}, err
	case shown != "" && shown != q.Hash:
		return Decision{}, fmt.Errorf("the question about %s has changed since it was shown\nnext: centaur show %[1]s", q.ID)
	case q.Kind == workspace.AskManual:
		return Decision{}, fmt.Errorf("%s waits for a role's answer, not for approval\nnext: %s", q.ID, q.Next)
	}
	asked := *d.tasks[q.ID].Question
	if asked.Open != nil {
		if err := e.W.OpenSandbox(*asked.Open); err != nil {
			return Decision{}, fmt.Errorf("%w\nnext: centaur reject %s", err, q.ID)
		}
	}
	switch q.Kind {
	case workspace.AskPlan:
		if now := d.planQuestion(); now != nil && now.Hash != asked.Hash {
			return Decision{}, cmp.Or(e.log(asking(planID, *now)), fmt.Errorf("the plan has changed since it was shown; it now says\n%s\nnext: centaur approve plan", now.Detail))
		}
		err = e.approvePlan(asked.Items, q.Hash)
	case workspace.AskProposal, workspace.AskRules:
		if err = e.enact(d, asked); err == nil {
			err = e.log(workspace.Event{Kind: "approved", Task: q.ID, Text: q.Hash, Ends: true})
		}
	case workspace.AskPlanChecks:
		return e.decided(q.ID, "is approved: the failure is accepted", e.waivePlanChecks(d, asked, q.Hash))
	default:
		_, err = e.update(workspace.Event{Kind: "approved", Task: q.ID, Text: q.Hash}, func(p *workspace.Progress) {
			if p.Question != nil && p.Question.Kind == asked.Kind && p.Question.Detail == asked.Detail {
				p.Question, p.Granted = nil, union(p.Granted, asked.Paths)
			}
		})
		if j, _, _ := d.job(q.ID); j.hash != j.p.Contract {
			return e.decided(q.ID, "was edited after it was shown, so the next run judges it afresh", err)
		}
		if q.Kind == workspace.AskObstacle {
			return e.decided(q.ID, "will be looked at again, and goes on if the cause has been put right", err)
		}
	}
	return e.decided(q.ID, "is approved", err)
}

// enact makes the changes of a proposal.
func (e *Engine) enact(d *desk, proposal workspace.Question) error {
	var changes []plan.Change
	if proposal.Changes != nil {
		if err := json.Unmarshal(proposal.Changes, &changes); err != nil {
			return err
		}
	}
	if changes != nil {
		if err := e.W.EditDocument(workspace.PlanFile, func(src string) (string, error) { return plan.Apply(src, changes) }); err != nil {
			return fmt.Errorf("%w\nnext: edit PLAN.md yourself, then centaur reject", err)
		}
	}
	if proposal.Setup != nil {
		if err := e.W.SetConfig(union(d.config.Setup, proposal.Setup), "setup"); err != nil {
			return err
		}
	}
	checks := d.config.Checks
	for _, command := range proposal.Checks {
		if !slices.ContainsFunc(checks, func(c workspace.Check) bool { return c.Run == command }) {
			checks = append(checks, workspace.Check{Run: command})
		}
	}
	if proposal.Checks == nil {
		return nil
	}
	return e.W.SetConfig(asTyped(checks), "checks")
}

// asTyped returns checks as a person writes them: one that is only a command is a string.
func asTyped(checks []workspace.Check) (values []any) {
	for _, check := range checks {
		if check == (workspace.Check{Run: check.Run}) {
			values = append(values, check.Run)
		} else {
			values = append(values, check)
		}
	}
	return values
}

// Reject says no. A task is then blocked, with its work kept. A proposal is dropped,
// a worker that asked for more paths has to do without them, and a task that broke another's check is reopened.
func (e *Engine) Reject(id, message string) (Decision, error) {
	d, q, err := e.question(id)
	if errors.As(err, new(notWaiting)) && id != "" {
		q, err = Question{ID: d.canonical(id)}, nil
	}
	if err != nil {
		return Decision{}, err
	}
	why := strings.TrimSuffix(plan.Rejected+": "+message, ": ")
	switch q.Kind {
	case workspace.AskRules:
		return Decision{}, errors.New("put back what you did not change\nnext: centaur approve rules")
	case workspace.AskPlanChecks:
		return e.repairPlanChecks(d, *d.tasks[q.ID].Question, q.ID, message)
	case workspace.AskNeeds:
		answer := "The scope stays as it is. "
		if d.tasks[q.ID].Question.Open != nil {
			answer += "So does the sandbox. "
		}
		_, err = e.Retry(q.ID, strings.TrimSpace(answer+message))
		return e.decided(q.ID, "goes back to its worker, with the scope that it had", err)
	case workspace.AskPlan, workspace.AskProposal:
		blocks := q.Items
		if q.Kind == workspace.AskProposal {
			blocks = strings.Fields(d.tasks[q.ID].Question.Rescues)
		}
		for _, id := range blocks {
			if d.live(id) {
				err = cmp.Or(err, e.block(id, why, message))
			}
		}
		if err == nil {
			err = e.log(workspace.Event{Kind: "rejected", Task: q.ID, Text: message, Ends: true})
		}
		return e.decided(q.ID, "is rejected", err)
	}
	return e.decided(q.ID, "is rejected; its work is kept", e.block(q.ID, why, message))
}

func (e *Engine) block(id, why, message string) error {
	j, err := e.steer(id, "rejected", message, func(p *workspace.Progress, j job) {
		p.Admitted = p.Admitted && (p.Question == nil || p.Question.Kind != workspace.AskGate)
		p.Blocked, p.Marked, p.Question, p.Stuck = why, false, nil, ""
		p.Failure = &workspace.Failure{Summary: why, Evidence: "The work was " + why}
		if p.Snapshot != "" { // however it is reopened, this diff does not land as it is
			redo(p, j.facts, j.current(*p), *p.Failure)
		}
	})
	if err != nil || id == planningID {
		return err
	}
	return e.markBlocked(j)
}

// Retry gives a task fresh attempts, with a message for its worker, who goes on from the diff so far.
func (e *Engine) Retry(id, message string) (Decision, error) {
	d, err := e.read()
	if err != nil {
		return Decision{}, err
	}
	id = d.canonical(id)
	if p := d.tasks[id]; !p.Parked() && p.Doing != nil && e.W.Live() {
		return Decision{}, fmt.Errorf("%s is running\nnext: centaur tell %[1]s --now \"what to do\"", id)
	}
	if q := d.planChecksQuestion(); q != nil && (id == planChecksID || slices.Contains(q.Items, id)) {
		return e.repairPlanChecks(d, *q, id, message)
	}
	return e.decided(id, "will be tried again", e.reopenWith(d, id, message))
}

// reopenWith opens a task's item if it is not open, and gives the task fresh attempts and a message.
func (e *Engine) reopenWith(d *desk, id, message string) error {
	if item := d.plan.Item(id); item != nil && item.Mark != plan.Open {
		if err := e.editPlan(func(now *plan.Plan) string { return now.SetMark(id, plan.Open, "") }); err != nil {
			return err
		}
	}
	_, err := e.steer(id, "retried", message, func(p *workspace.Progress, j job) {
		if p.Blocked != "" || p.Question != nil || message != "" {
			p.Rescues = 0
			retry(p, j.facts, text.Clip(message, maxSaid))
		}
	})
	return err
}

// Tell adds a message to a task's next call. With now, a running call starts again with it, and keeps its diff.
func (e *Engine) Tell(id, message string, now bool) (Decision, error) {
	if strings.TrimSpace(message) == "" {
		return Decision{}, errors.New("the message is empty")
	}
	j, err := e.steer(id, "told", message, func(p *workspace.Progress, _ job) {
		p.Messages = append(p.Messages, text.Clip(message, maxSaid))
		p.Restart = p.Restart || now && slices.ContainsFunc(p.Doing, func(d workspace.Doing) bool { return d.Evidence != "" })
	})
	return e.decided(j.id, "gets the message with its next call", err)
}

// steer changes the progress of an open task, which need not have begun.
func (e *Engine) steer(id, kind, message string, change func(*workspace.Progress, job)) (job, error) {
	d, err := e.read()
	if err = cmp.Or(err, e.W.Prepare()); err != nil {
		return job{}, err
	}
	j, ok, err := d.job(d.canonical(id))
	if _, planning := d.tasks[id]; planning && id == planningID {
		ok = true
	} else if ok {
		j, err = e.load(j)
	}
	switch {
	case err != nil:
		return j, err
	case !ok && j.item != nil:
		return j, fmt.Errorf("%s is %s\nnext: centaur retry %[1]s", j.id, j.item.Mark)
	case !ok:
		return j, d.unknown(id)
	}
	err = e.record(func(s *workspace.State) ([]workspace.Event, error) {
		p, begun := s.Tasks[j.id]
		if j.p = p.Clone(); !begun {
			j.p = open(s, j)
		}
		change(&j.p, j)
		return []workspace.Event{{Kind: kind, Task: j.id, Text: message, Progress: new(j.p)}}, nil
	})
	return j, err
}
