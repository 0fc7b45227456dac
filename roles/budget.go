package roles

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"centaur/roles/agent"
	"centaur/roles/snapshot"
	"centaur/workspace"
	"centaur/workspace/journal"
)

// A limitError says that a budget or a usage limit was reached.
type limitError string

func (e limitError) Error() string { return string(e) }

// A budget is what one run may use.
type budget struct {
	limits   workspace.Budget
	agents   map[string]workspace.AgentConfig
	deadline time.Time                             // zero without max_time
	taken    map[string]bool                       // the tasks that count against max_tasks
	priced   map[workspace.Casting]workspace.Usage // of the calls that have reported a cost
	endedFor string                                // why it has ended the calls under way, if it has
}

func newBudget(flags workspace.Budget, config workspace.Config) budget {
	b := budget{agents: config.Agents, taken: map[string]bool{}, priced: map[workspace.Casting]workspace.Usage{}, limits: flags.Or(config.Budget)}
	if b.limits.MaxTime > 0 {
		b.deadline = time.Now().Add(time.Duration(b.limits.MaxTime))
	}
	return b
}

// withDeadline returns a context that ends at max_time.
func (b *budget) withDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if b.deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, b.deadline, limitError("the run has used its time (max_time)"))
}

// exhaustedReason says why the run may make no more calls, or returns "".
func (b *budget) exhaustedReason(used workspace.Usage) string {
	switch {
	case b.limits.MaxCost > 0 && used.Cost >= b.limits.MaxCost:
		return fmt.Sprintf("the run has cost %s (max_cost)", used.CostText())
	case b.limits.MaxTokens > 0 && used.Tokens() >= b.limits.MaxTokens:
		return fmt.Sprintf("the run has used %s tokens (max_tokens)", used.TokensText())
	}
	return b.endedFor
}

// usedWith adds what the calls under way have used to what is recorded. Where a call has not told its cost yet,
// that is estimated from its tokens and from the earlier calls of its model.
func (b *budget) usedWith(recorded workspace.Usage, running []*runningStep) workspace.Usage {
	for _, step := range running {
		used := step.usedSoFar()
		if earlier := b.priced[step.cast]; used.Priced == 0 && earlier.Tokens() > 0 {
			used.Cost = earlier.Cost / float64(earlier.Tokens()) * float64(used.Tokens())
		}
		recorded = recorded.Plus(used)
	}
	return recorded
}

// enforce ends the calls under way once the run has used its tokens or its money. Checks and landings go on.
func (b *budget) enforce(recorded workspace.Usage, running []*runningStep) {
	used := b.usedWith(recorded, running)
	if b.exhaustedReason(used) == "" {
		return
	}
	b.endedFor = cmp.Or(b.endedFor, "the run has come to the end of its budget, by an estimate for the calls under way (max_cost)")
	for _, step := range running {
		if step.doing.Agent != "" {
			step.cancel()
		}
	}
}

// allowance returns what a new call may use: all that is left. Until a model's cost can be estimated,
// the money is divided among the calls that may run at once.
func (b *budget) allowance(cast workspace.Casting, used workspace.Usage, atOnce int) (a agent.Allowance) {
	const leastCost = 0.0001
	if b.limits.MaxTokens > 0 {
		a.Tokens = max(1, b.limits.MaxTokens-used.Tokens())
	}
	if b.priced[cast].Tokens() > 0 {
		atOnce = 1
	}
	if b.limits.MaxCost > 0 {
		a.Cost = max(leastCost, (b.limits.MaxCost-used.Cost)/float64(atOnce))
	}
	return a
}

// after notes what a call has cost. Some agents tell that only for some models, which shows only now.
func (b *budget) after(cast workspace.Casting, result agent.Result) error {
	switch {
	case result.Usage.Priced > 0:
		b.priced[cast] = b.priced[cast].Plus(result.Usage)
	case result.Outcome == agent.Answered && b.agents[cast.Agent].Recording == "":
		return snapshot.RefuseMaxCost(b.limits, cast.Agent)
	}
	return nil
}

func (b *budget) take(id string) {
	if b.limits.MaxTasks > 0 && id != "" && id != journal.PlanningID {
		b.taken[id] = true
	}
}

func (b *budget) release(id string) { delete(b.taken, id) }

func (b *budget) tasksLeft() int {
	if b.limits.MaxTasks == 0 {
		return math.MaxInt
	}
	return b.limits.MaxTasks - len(b.taken)
}
