package decide

import (
	"slices"

	"centaur/roles/agent"
	"centaur/roles/state"
	"centaur/roles/status"
	"centaur/workspace/knowledge/issue"
	"centaur/workspace/nextstep"
	"centaur/workspace/plan"
)

// Dispatch makes an issue an open item of the plan, for an agent or, with "", for the default one.
// If its item is blocked, that gets fresh attempts. The decision's ID is the item's.
func Dispatch(store *state.Store, id, agentName string) (Decision, error) {
	w := store.W
	config, err := w.Config()
	if err == nil && agentName != "" {
		err = agent.Check(agentName, w.Agent(config, agentName))
	}
	if err != nil {
		return Decision{}, err
	}
	cast := plan.Field{Key: "agent", Value: agentName}
	found, err := issue.Find(w, id)
	if err != nil {
		return Decision{}, err
	}
	now, err := status.Read(store)
	if err != nil {
		return Decision{}, err
	}
	task, known := now.Task(found.Item)
	if !known || found.Status != issue.Planned {
		item, _, err := issue.Plan(w, id, cast)
		return Decision{ID: item, Text: item + " is in " + w.PlanFile(), Next: "centaur run"}, err
	}
	if !Dispatchable(task) {
		return Decision{}, nextstep.Errorf("centaur show "+task.ID, "%s is %s already", task.ID, task.State)
	}
	err = w.EditDocument(w.PlanFile(), func(src string) (string, error) { return plan.Parse(src).SetFields(task.ID, []plan.Field{cast}), nil })
	if err != nil {
		return Decision{}, err
	}
	if task.State == status.StateBlocked {
		return Retry(store, task.ID, "")
	}
	return Decision{ID: task.ID, Text: task.ID + " is in " + w.PlanFile(), Next: "centaur run"}, nil
}

// Dispatchable reports whether an issue can be dispatched again while its item is this task.
func Dispatchable(task status.Task) bool {
	return !slices.Contains([]status.State{status.StateRunning, status.StateQueued, status.StateWaiting}, task.State)
}
