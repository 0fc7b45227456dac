package pullrequest

import (
	"math"
	"time"

	"centaur/roles"
	"centaur/workspace"
)

const outOfTime = "following has used its time (max_time)"

// A tally adds up the runs of all rounds, so that they share one budget.
type tally struct {
	limits workspace.Budget
	began  time.Time
	usage  workspace.Usage
	landed int
}

func (t *tally) add(run roles.Stop) { t.usage, t.landed = t.usage.Plus(run.Usage), t.landed+run.Landed }

func (t *tally) timeLeft() time.Duration {
	if t.limits.MaxTime == 0 {
		return math.MaxInt64
	}
	return time.Duration(t.limits.MaxTime) - time.Since(t.began)
}

// left returns the budget of the next run, or says which limit has been reached.
func (t *tally) left() (b workspace.Budget, spent string) {
	b = t.limits
	reduce(&b.MaxCost, t.usage.Cost, "following has cost "+t.usage.CostText()+" (max_cost)", &spent)
	reduce(&b.MaxTokens, t.usage.Tokens(), "following has used "+t.usage.TokensText()+" tokens (max_tokens)", &spent)
	reduce(&b.MaxTasks, t.landed, "following has taken up its tasks (max_tasks)", &spent)
	reduce(&b.MaxTime, workspace.Duration(time.Since(t.began)), outOfTime, &spent)
	return b, spent
}

// reduce takes what is used from a limit that is set. If nothing is left, it gives the reason to spent.
func reduce[N ~int | ~int64 | ~float64](limit *N, used N, reason string, spent *string) {
	if *limit == 0 {
		return
	}
	if *limit -= used; *limit <= 0 {
		*spent = reason
	}
}
