// Package decide carries out a person's decisions. Each is an outcome for package cycle and an event like any other,
// so it reaches a live run within a moment, and a later one when it starts.
package decide

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"centaur/prompts"
	"centaur/roles/briefing"
	"centaur/roles/cycle"
	"centaur/roles/intake"
	"centaur/roles/planchecks"
	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/roles/status"
	"centaur/roles/taskfile"
	"centaur/workspace/journal"
	"centaur/workspace/nextstep"
	"centaur/workspace/plan"
	"centaur/workspace/text"
)

// A Decision says what was done.
type Decision struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	Next string `json:"next"`
}

// decided completes a decision with the command to type next.
func decided(store *state.Store, id, what string) (Decision, error) {
	decision := Decision{ID: id, Text: id + " " + what, Next: "centaur status"}
	if store.W.Live() {
		return decision, nil
	}
	decision.Next = "centaur run"
	if s, err := snapshot.Read(store); err == nil {
		questions := status.Questions(s)
		if at := slices.IndexFunc(questions, func(q status.Question) bool { return len(q.Items) > 0 }); at >= 0 { // a run would only ask again
			decision.Next = questions[at].Next
		}
	}
	return decision, status.Save(store)
}

// read takes a snapshot of a workspace in which events can be recorded.
func read(store *state.Store) (*snapshot.Snapshot, error) {
	s, err := snapshot.Read(store)
	if err != nil {
		return nil, err
	}
	return s, store.Prepare()
}

// A notWaiting error says that no question concerns an id.
type notWaiting string

func (id notWaiting) Error() string {
	return strings.TrimSuffix("nothing waits for that answer about "+string(id), " about ")
}

// find returns the open question that an id means: its own, or that of an item which waits with it.
// With id "", there must be just one. With kinds, only those count.
func find(s *snapshot.Snapshot, id string, kinds ...journal.QuestionKind) (status.Question, error) {
	all := slices.DeleteFunc(status.Questions(s), func(q status.Question) bool { return kinds != nil && !slices.Contains(kinds, q.Kind) })
	id = s.Canonical(id)
	if own := slices.IndexFunc(all, func(q status.Question) bool { return strings.EqualFold(q.ID, id) }); own >= 0 {
		return all[own], nil
	}
	if kinds == nil && slices.Contains(s.Proposals(), id) { // a part of the question about the plan
		return status.QuestionOf(id, s.Questions[id]), nil
	}
	all = slices.DeleteFunc(all, func(q status.Question) bool { return id != "" && !slices.Contains(q.Items, id) })
	switch len(all) {
	case 0:
		return status.Question{}, nextstep.Wrap(notWaiting(id), "centaur status")
	case 1:
		return all[0], nil
	}
	var lines []string
	for _, q := range all {
		lines = append(lines, "  "+q.ID+": "+q.Summary)
	}
	return status.Question{}, nextstep.Errorf(status.NextAnswer(all), "several questions are open; name one:\n%s", strings.Join(lines, "\n"))
}

// openTask returns a task that can be steered, which need not have begun.
func openTask(s *snapshot.Snapshot, id string) (snapshot.Task, error) {
	if _, underWay := s.Tasks[id]; underWay && id == journal.PlanningID {
		return s.Planning(snapshot.Selection{Everyone: true})
	}
	t, ok, err := s.Loaded(s.Canonical(id))
	switch {
	case err != nil || ok:
		return t, err
	case t.Item != nil:
		return t, nextstep.Errorf("centaur retry "+t.ID, "%s is %s", t.ID, t.Item.Mark)
	}
	return t, s.Unknown(id)
}

// apply records an outcome for an open task, and returns the task as it is then.
func apply(store *state.Store, s *snapshot.Snapshot, id string, kind journal.Kind, words string, outcome cycle.Outcome) (snapshot.Task, error) {
	t, err := openTask(s, id)
	if err != nil {
		return t, err
	}
	_, t.State, err = store.Apply(s.Change(t, kind, words, outcome))
	if errors.Is(err, cycle.ErrStale) {
		err = staleError(t.ID)
	}
	return t, err
}

func staleError(id string) error {
	return nextstep.Errorf("centaur show "+id, "the question about %s has changed since it was shown", id)
}

// Approve says yes to a question. shown is the Hash of the question that the person saw, or "" for the one now open.
func Approve(store *state.Store, id, shown string) (Decision, error) {
	s, err := read(store)
	if err != nil {
		return Decision{}, err
	}
	q, err := find(s, id)
	if err != nil {
		return Decision{}, err
	}
	if shown != "" && shown != q.Hash {
		return Decision{}, staleError(q.ID)
	}
	what, err := approve(store, s, q, shown != "")
	if err != nil {
		return Decision{}, err
	}
	return decided(store, q.ID, what)
}

// ApproveAll says yes to every held task, and to nothing that is asked beforehand.
func ApproveAll(store *state.Store) (Decision, error) {
	s, err := read(store)
	if err != nil {
		return Decision{}, err
	}
	var ids []string
	questions := status.Questions(s)
	for _, q := range questions {
		if !q.Held {
			continue
		}
		if _, err := approve(store, s, q, true); err != nil {
			return Decision{}, err
		}
		ids = append(ids, q.ID)
	}
	switch {
	case ids == nil && len(questions) > 0:
		return Decision{}, nextstep.Errorf(questions[0].Next, "no task is held; what is asked beforehand needs its own answer")
	case ids == nil:
		return Decision{ID: "", Text: "no task is held", Next: status.Of(store, s).Next}, nil
	case len(ids) == 1:
		return decided(store, ids[0], "is approved")
	}
	return decided(store, strings.Join(ids, ", "), "are approved")
}

// approve returns what has become of the question. seen says that the person has seen it as it is now.
func approve(store *state.Store, s *snapshot.Snapshot, q status.Question, seen bool) (what string, err error) {
	closing := journal.Event{Kind: journal.Approved, Task: q.ID, Text: q.Hash, Ends: true}
	switch q.Kind {
	case journal.AskManual:
		return "", nextstep.Errorf(q.Next, "%s waits for a role's answer, not for approval", q.ID)
	case journal.AskChoice:
		return writeAnswer(store, q, q.Recommended)
	case journal.AskPlan:
		return "is approved", approvePlan(store, s, q, seen)
	case journal.AskProposal:
		return "is approved", approveProposal(store, s, q)
	case journal.AskOutsider:
		return intake.Decide(store, q.Stored, closing)
	case journal.AskRules:
		return "is approved", store.Log(closing)
	case journal.AskPlanChecks:
		closing.Waives = planchecks.Waivers(s, q.Stored.Checks)
		return "is approved: the failure is accepted", store.Log(closing)
	}
	if q.Stored.Open != nil {
		if err := store.W.OpenSandbox(*q.Stored.Open); err != nil {
			return "", nextstep.Wrap(err, "centaur reject "+q.ID)
		}
	}
	t, err := apply(store, s, q.ID, journal.Approved, q.Hash, cycle.Approved{Question: q.Stored})
	switch {
	case err != nil:
		return "", err
	case t.Hash != t.State.Contract:
		return "was edited after it was shown, so the next run judges it afresh", nil
	case q.Kind == journal.AskObstacle:
		return "will be looked at again, and goes on if the cause has been put right", nil
	case q.Held && t.Item.Awaits().Has(plan.ToLand):
		err = snapshot.EditPlan(store, func(p *plan.Plan) string { return p.Approve([]string{t.ID}, plan.ToLand) })
	}
	return "is approved", err
}

// Reject says no. A task is then blocked, with its work kept. A proposal is dropped,
// a worker that asked for more paths has to do without them, and a task that broke another's check is reopened.
func Reject(store *state.Store, id, message string) (Decision, error) {
	s, err := read(store)
	if err != nil {
		return Decision{}, err
	}
	q, err := rejectable(s, id)
	if err != nil {
		return Decision{}, err
	}
	what := "is rejected"
	switch {
	case q.Kind == journal.AskPlanChecks:
		return repairPlanChecks(store, s, q.Stored, q.ID, message)
	case q.Kind == journal.AskNeeds && len(q.Stored.Reasons) <= 1:
		answer := "The scope stays as it is. "
		if q.Stored.Open != nil {
			answer += "So does the sandbox. "
		}
		what, err = "goes back to its worker, with the scope that it had", reopen(store, s, q.ID, strings.TrimSpace(answer+message))
	case q.Kind == journal.AskOutsider:
		what, err = intake.Decide(store, q.Stored, journal.Event{Kind: journal.Rejected, Task: q.ID, Text: message, Ends: true})
	case q.Kind == journal.AskPlan, q.Kind == journal.AskProposal:
		err = rejectPlan(store, s, q, message)
	default:
		what, err = "is rejected; its work is kept", block(store, s, q.ID, message)
	}
	if err != nil {
		return Decision{}, err
	}
	return decided(store, q.ID, what)
}

func block(store *state.Store, s *snapshot.Snapshot, id, message string) error {
	t, err := apply(store, s, id, journal.Rejected, message, cycle.Rejected{Message: message})
	if err != nil || t.Rules.Planning {
		return err
	}
	return taskfile.MarkBlocked(store, t)
}

// Retry gives a task fresh attempts, with a message for its worker, who goes on from the diff so far.
func Retry(store *state.Store, id, message string) (Decision, error) {
	s, err := read(store)
	if err != nil {
		return Decision{}, err
	}
	id = s.Canonical(id)
	if err := refuseRunning(store, s, id); err != nil {
		return Decision{}, err
	}
	if q := planchecks.Question(s); q != nil && (id == journal.PlanChecksID || slices.Contains(q.Items, id)) {
		return repairPlanChecks(store, s, *q, id, message)
	}
	if err := reopen(store, s, id, message); err != nil {
		return Decision{}, err
	}
	return decided(store, id, "will be tried again")
}

// reopen gives a task fresh attempts and a message, and then opens its item. In that order, a live run cannot start it without the message.
func reopen(store *state.Store, s *snapshot.Snapshot, id, message string) error {
	if landedByHand(s, id) {
		return retryHandTask(store, s, id, message)
	}
	item := s.Plan.Item(id)
	closed := item != nil && item.Mark != plan.Open && len(item.Children) == 0
	if closed {
		if err := restoreContract(s, item); err != nil {
			return err
		}
		s = s.WithPlan(store, s.Plan.SetMark(id, plan.Open, ""))
	}
	retried := cycle.Retried{Message: message, Always: cycle.InQueue(s.Tasks[id])}
	if _, err := apply(store, s, id, journal.Retried, message, retried); err != nil || !closed {
		return err
	}
	if slices.Contains(s.Ledger.Unticked, id) {
		err := store.EditLedger(journal.Event{Kind: journal.Noted}, func(l *journal.Ledger) {
			l.Unticked = slices.DeleteFunc(slices.Clone(l.Unticked), func(other string) bool { return other == id })
		})
		if err != nil {
			return err
		}
	}
	return snapshot.SetMarks(store, plan.Open, "", id)
}

// repairPlanChecks reopens tasks, with the failures as a message for their workers.
// id is that of a task of the question or, for those that the question proposes, any other.
func repairPlanChecks(store *state.Store, s *snapshot.Snapshot, q journal.Question, id, message string) (Decision, error) {
	ids := strings.Fields(q.Rescues)
	if item := s.Plan.Item(id); item != nil && len(item.Children) == 0 {
		ids = []string{id}
	}
	repair := fmt.Sprintf("This task has landed, and is reopened because %s. Keep its work, and make the check pass again.\n%s", q.Summary, q.Detail)
	for _, id := range ids {
		if err := reopen(store, s, id, strings.TrimSpace(text.Clip(repair, cycle.MaxText*3/4)+"\n"+message)); err != nil {
			return Decision{}, err
		}
	}
	if err := store.Log(journal.Event{Kind: journal.Rejected, Task: journal.PlanChecksID, Text: message, Ends: true}); err != nil {
		return Decision{}, err
	}
	return decided(store, strings.Join(ids, ", "), "will be tried again, to make the check pass")
}

// Tell adds a message for a task's worker, who gets it before the task lands. With now, a running call starts again with it, and keeps its diff.
func Tell(store *state.Store, id, message string, now bool) (Decision, error) {
	if strings.TrimSpace(message) == "" {
		return Decision{}, errors.New("the message is empty")
	}
	s, err := read(store)
	if err != nil {
		return Decision{}, err
	}
	t, err := apply(store, s, id, journal.Told, message, cycle.Told{Message: message, Now: now})
	if err != nil {
		return Decision{}, err
	}
	return decided(store, t.ID, "gets the message with its worker's next call")
}

// Reply hands in the answer of a role that a person plays, or that to a question of the supervisor's. With id "", only one may wait.
func Reply(store *state.Store, id, output string) (Decision, error) {
	s, err := read(store)
	if err != nil {
		return Decision{}, err
	}
	q, err := find(s, id, journal.AskManual, journal.AskChoice)
	if err != nil {
		return Decision{}, err
	}
	if q.Kind == journal.AskChoice {
		return Answer(store, q.ID, q.Hash, output)
	}
	reply := *q.Stored.Reply
	if sub, err := briefing.NextSubject(store, reply.Role, strings.TrimPrefix(q.ID, journal.PlanningID)); err == nil {
		role, _, _ := sub.Role()
		if _, err := prompts.ParseAnswer(role, output); err != nil && (role.Verdict || !errors.Is(err, prompts.ErrNoResult)) {
			return Decision{}, fmt.Errorf("%w; the prompt says how the %s answers", err, reply.Role)
		}
	}
	reply.Answer = output
	if _, err := apply(store, s, q.ID, journal.Replied, "", cycle.Replied{Reply: reply}); err != nil {
		return Decision{}, err
	}
	return decided(store, q.ID, "has the "+reply.Role+"'s answer")
}
