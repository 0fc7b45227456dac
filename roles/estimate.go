package roles

import (
	"math"
	"time"

	"centaur/roles/schedule"
	"centaur/workspace"
)

// An Estimate is what some tasks should take, to judge by those that have landed in the workspace.
// A figure of which the history says nothing is nil.
type Estimate struct {
	History     int            `json:"history"`      // the landed tasks that it draws on
	FewestCalls int            `json:"fewest_calls"` // if every task passes first time
	Calls       int            `json:"calls"`
	Time        *time.Duration `json:"time_ns"`
	Cost        *float64       `json:"cost_usd"`
}

// history is what calls and checks have taken so far.
type history struct {
	landed int
	roles  map[string]workspace.RoleTotal
	all    workspace.RoleTotal
	checks time.Duration // for each landed task, of late
}

func (e *Engine) history() (h history, err error) {
	state, err := e.journal.State()
	if err != nil {
		return h, err
	}
	h.landed, h.roles = len(state.Landed), state.Roles
	for _, total := range h.roles {
		h.all = workspace.RoleTotal{Usage: h.all.Plus(total.Usage), Took: h.all.Took + total.Took}
	}
	recent, err := e.Recent(math.MaxInt, func(event workspace.Event) bool { return event.Kind == "checked" || event.Landed != nil })
	landed := 0
	for _, event := range recent {
		if event.Landed != nil {
			landed++
		} else if event.Evidence != nil && event.Task != doctorID {
			h.checks += event.Evidence.Took
		}
	}
	h.checks /= time.Duration(max(1, landed))
	return h, err
}

// repeats returns how often a role has been called for each task that landed: once, or more with retries.
func (h history) repeats(role string) float64 {
	if h.landed == 0 {
		return 1
	}
	return max(1, float64(h.roles[role].Calls)/float64(h.landed))
}

// mean returns the time and the cost of one call of a role, or of any role where that one has no figure.
func (h history) mean(role string) (took time.Duration, cost float64) {
	timed, priced := h.roles[role], h.roles[role]
	if timed.Calls == 0 {
		timed = h.all
	}
	if priced.Priced == 0 {
		priced = h.all
	}
	return timed.Took / time.Duration(max(1, timed.Calls)), priced.Cost / float64(max(1, priced.Priced))
}

// estimate adds up the calls that are left of some jobs. span lays their efforts out in time.
func (e *Engine) estimate(jobs []job, plans bool, span func([]schedule.Effort) time.Duration) (Estimate, error) {
	h, err := e.history()
	estimate := Estimate{History: h.landed}
	var calls, cost float64
	expect := func(role string, times float64) time.Duration {
		took, price := h.mean(role)
		estimate.FewestCalls, calls, cost = estimate.FewestCalls+1, calls+times, cost+times*price
		return time.Duration(times * float64(took))
	}
	efforts := make([]schedule.Effort, len(jobs))
	for i, j := range jobs {
		efforts[i] = schedule.Effort{Work: h.checks, Scope: j.task.Allowed}
		for _, s := range j.stages[j.current(j.p):] {
			var longest time.Duration // the roles of a stage play side by side
			for _, role := range s.roles {
				if !s.skip {
					longest = max(longest, expect(role.Name, h.repeats(role.Name)))
				}
			}
			if s.judges() {
				efforts[i].Review += longest
			} else {
				efforts[i].Work += longest
			}
		}
	}
	took := span(efforts)
	if plans {
		took += expect("supervisor", 1)
	}
	if estimate.Calls = int(math.Round(calls)); h.landed > 0 {
		estimate.Time = &took
	}
	if h.landed > 0 && h.all.Priced > 0 {
		estimate.Cost = &cost
	}
	return estimate, err
}
