package roles

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"centaur/prompts"
	"centaur/roles/agent"
	"centaur/workspace"
)

// casting returns who plays a role: the agent that project.json names, or else the first one on PATH.
func casting(config workspace.Config, role string) workspace.Casting {
	cast := config.Roles[role]
	if cast.Agent = cmp.Or(cast.Agent, config.Agent); cast.Agent == "" {
		cast.Agent = cmp.Or(agent.Detect()...)
	}
	return cast
}

// recast puts another agent, or another model, in a casting's place. One agent's model is not another's.
func recast(cast, with workspace.Casting) workspace.Casting {
	if with.Agent != "" && with.Agent != cast.Agent {
		return with
	}
	return workspace.Casting{Agent: cast.Agent, Model: cmp.Or(with.Model, cast.Model)}
}

// casting returns who plays a turn. A task's own agent does its work, and never reviews it.
func (j job) casting(t turn) workspace.Casting {
	cast := casting(j.config, t.role.Name)
	if !t.role.Verdict && t.role.Writes != prompts.Plan {
		cast = recast(cast, workspace.Casting{Agent: j.task.Agent})
	}
	if t.role.Writes == prompts.Scope && j.maxAttempts > 1 && j.spent(j.p) == j.maxAttempts-1 {
		cast = recast(cast, j.config.LastAttempt)
	}
	return cast
}

// availableAgent returns who can play a turn now: its own agent or, while that is at its usage
// limit, the fallback. If neither can, it waits for the earlier reset.
func (r *run) availableAgent(ctx context.Context, j job, t turn) (workspace.Casting, error) {
	own := j.casting(t)
	for {
		var reset time.Time
		for _, cast := range []workspace.Casting{own, recast(own, workspace.Casting{Agent: j.config.Fallback})} {
			until, limited := r.limits.Load(cast.Agent)
			if !limited || time.Now().After(until.(time.Time)) {
				return cast, nil
			}
			if reset.IsZero() || until.(time.Time).Before(reset) {
				reset = until.(time.Time)
			}
		}
		why := fmt.Sprintf("%s is at its usage limit until %s", own.Agent, reset.Local().Format("Mon 15:04"))
		if r.NoWait {
			return own, limitError(why)
		}
		if err := r.countDown(ctx, j.id, why, reset); err != nil {
			return own, err
		}
	}
}

const (
	unknownReset = 15 * time.Minute // how long to wait when an agent does not say
	maxHiccups   = 10
	maxBackoff   = 5 * time.Minute
)

// waitOut deals with a fault that is not the work's, and so costs no attempt.
func (r *run) waitOut(ctx context.Context, task, name string, result agent.Result, hiccups *int) error {
	switch result.Outcome {
	case agent.BadKey:
		return fmt.Errorf("%w (%s): %s\nnext: log in to %[2]s again, then centaur run", errBadKey, name, result.Detail)
	case agent.UsageLimit:
		reset := result.ResetAt
		if reset.IsZero() {
			reset = time.Now().Add(unknownReset)
		} else if time.Until(reset) <= 0 { // its clock, or its word, is off
			reset = time.Now().Add(time.Minute)
		}
		r.limits.Store(name, reset)
		return nil
	}
	if *hiccups++; *hiccups > maxHiccups {
		return limitError(fmt.Sprintf("%s failed %d times in a row: %s", name, maxHiccups, result.Detail))
	}
	return r.countDown(ctx, task, name+" had a passing fault", time.Now().Add(min(maxBackoff, time.Second<<(*hiccups-1))))
}

// countDown waits by the wall clock, which also runs while the machine sleeps.
func (r *run) countDown(ctx context.Context, task, why string, until time.Time) error {
	until = until.Round(0)
	if err := r.log(workspace.Event{Kind: "waiting", Task: task, Text: fmt.Sprintf("%s; trying again in %s", why, time.Until(until).Round(time.Second))}); err != nil {
		return err
	}
	for time.Until(until) > 0 {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(time.Second, time.Until(until))):
			r.say("activity", task, "%s; %s left", why, time.Until(until).Round(time.Second))
		}
	}
	return nil
}
