package view

import (
	"slices"

	"centaur/roles/decide"
	"centaur/roles/state"
	"centaur/roles/status"
	"centaur/workspace/journal"
)

// An action is a key that decides something about a task.
type action struct {
	key, name string
	do        func()
}

// questionOf returns a task's own question, or else the one with which it waits.
func (m *model) questionOf(task status.Task) (status.Question, bool) {
	at := slices.IndexFunc(m.status.Questions, func(q status.Question) bool { return q.ID == task.ID })
	if at < 0 {
		at = slices.IndexFunc(m.status.Questions, func(q status.Question) bool { return slices.Contains(q.Items, task.ID) })
	}
	if at < 0 {
		return status.Question{}, false
	}
	return m.status.Questions[at], true
}

// actions returns what a person can decide about a task as it stands.
func (m *model) actions(task status.Task) (actions []action) {
	id := task.ID
	q, asks := m.questionOf(task)
	// withMessage makes an action that asks for words first, and so can still be cancelled.
	withMessage := func(key, name, label string, decide func(message string) (decide.Decision, error)) {
		actions = append(actions, action{key, name, func() {
			m.ask(label, name, "", func(message string) { m.decided(decide(message)) })
		}})
	}
	// asShown makes a decision that is refused if the task or its question changes while the person types.
	asShown := func(id string, carryOut func(*state.Store, string, string) (decide.Decision, error)) func(string) (decide.Decision, error) {
		shown := task.Hash()
		if asks {
			shown = q.Hash
		}
		return func(message string) (decide.Decision, error) {
			if err := decide.Unchanged(m.store, id, shown); err != nil {
				return decide.Decision{}, err
			}
			return carryOut(m.store, id, message)
		}
	}
	if asks && q.Kind == journal.AskChoice {
		actions = append(actions, action{"a", "approve", func() { m.open(&approval{model: m, question: q}) }})
		withMessage("r", "reply", q.Summary, func(answer string) (decide.Decision, error) { return decide.Answer(m.store, q.ID, q.Hash, answer) })
		return actions
	}
	if asks && q.Kind != journal.AskManual {
		actions = append(actions, action{"a", "approve", func() { m.open(&approval{model: m, question: q}) }})
		withMessage("x", "reject", "Reject "+q.ID+" because", asShown(q.ID, decide.Reject))
	}
	if asks && q.Kind == journal.AskPlanChecks {
		withMessage("r", "retry", "Retry "+id+" with the message", asShown(id, decide.Retry))
	}
	isTask := slices.ContainsFunc(m.status.Tasks, func(t status.Task) bool { return t.ID == id && id != "" })
	if !isTask || task.State == status.StateDone || task.State == status.StateDropped {
		return actions
	}
	if task.State == status.StateBlocked || asks && task.Attempt > 0 && q.Kind != journal.AskGate {
		withMessage("r", "retry", "Retry "+id+" with the message", asShown(id, decide.Retry))
	}
	if task.State != status.StateBlocked {
		withMessage("m", "message", "Tell "+id, func(message string) (decide.Decision, error) { return decide.Tell(m.store, id, message, false) })
	}
	if task.Doing != nil {
		withMessage("M", "message now", "Start "+id+"'s call again with", func(message string) (decide.Decision, error) { return decide.Tell(m.store, id, message, true) })
	}
	return actions
}

func (m *model) act(task status.Task, key string) {
	for _, a := range m.actions(task) {
		if a.key == key {
			a.do()
		}
	}
}

func (m *model) actionKeys(task status.Task) (pairs []string) {
	for _, a := range m.actions(task) {
		pairs = append(pairs, a.key, a.name)
	}
	return pairs
}

func (m *model) decided(decision decide.Decision, err error) {
	if !m.status.Live {
		decision.Text += "; next: " + decision.Next
	}
	m.report(decision.Text, err)
}

// An approval shows one question in full. It never changes, so that a yes is to what was read.
type approval struct {
	model    *model
	pager    pager
	question status.Question
}

func (a *approval) load() {}

func (a *approval) draw(width, height int) []string {
	lines := slices.Concat(wrap(a.question.Summary, width, yellow), []string{""}, wrapDiff(a.question.Detail, width))
	return a.pager.page("Approve "+a.question.ID+"?", lines, width, height)
}

func (a *approval) press(key string) {
	if a.pager.scroll(key); key == "y" {
		a.model.decided(decide.Approve(a.model.store, a.question.ID, a.question.Hash))
	}
	if key == "y" || key == "n" {
		a.model.open(a.model.board)
	}
}

func (a *approval) keys() []string {
	return []string{"↓↑", "scroll", "y", "approve", "esc", "back"}
}
