package roles

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"centaur/roles/agent"
	"centaur/roles/cycle"
	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/workspace"
	"centaur/workspace/journal"
	"centaur/workspace/nextstep"
	"centaur/workspace/text"
)

// errNoAnswer stops a run whose agent is evidently not set up to work.
var errNoAnswer = errors.New("has not answered in this run")

// agentLimits knows which agents cannot be called now, for a fault that is not the work's and so costs no attempt.
type agentLimits struct {
	noWait   bool
	answered []workspace.Casting // those whose model has done any work in this run
	pauses   map[string]*pause   // by agent

	postponed     bool   // the last decision has put off a call
	postponedTask string // for this task,
	postponedBy   *pause // until this is over
}

// A pause is the time until which an agent is not called.
type pause struct {
	why, detail string
	began, end  time.Time // by the wall clock, which also runs while the machine sleeps
	usageLimit  bool
	overdue     int       // calls in a row that met the limit after its stated end
	failures    int       // in a row
	paid        int       // those of them in which the model had begun to work
	tasks       []string  // whose calls have failed
	told        time.Time // when the watcher last heard of it
}

// endFor returns when a task may call the agent again.
func (p *pause) endFor(task string) time.Time {
	if slices.Contains(p.tasks, task) {
		return p.end.Add(failedTaskDelay)
	}
	return p.end
}

const (
	unknownReset = 15 * time.Minute // how long to wait when an agent does not say
	maxBackoff   = 5 * time.Minute
	// failedTaskDelay is how much longer the tasks whose calls have failed wait than the others, in case the fault is theirs alone.
	failedTaskDelay = 3 * pollEvery

	maxFailures     = 150 // of an agent that has answered: about twelve hours
	maxPaidFailures = 10  // also of any kind under --no-wait
)

// triesWithoutAnswer is how often an agent that has never answered may fail in a way that is known to pass.
// A login that could not be refreshed looks like a bad key.
var triesWithoutAnswer = map[agent.Outcome]int{agent.Transient: 5, agent.BadKey: 3}

// noteWork remembers an agent and model if a call of theirs, finished or not, has done any work.
func (a *agentLimits) noteWork(cast workspace.Casting, worked bool) {
	if worked && !slices.Contains(a.answered, cast) {
		a.answered = append(a.answered, cast)
	}
}

// hasAnswered reports whether a fault comes from something that has worked in this run. One that is not understood may be that of the model's name.
func (a *agentLimits) hasAnswered(cast workspace.Casting, fault agent.Outcome) bool {
	return slices.ContainsFunc(a.answered, func(c workspace.Casting) bool { return c == cast || c.Agent == cast.Agent && fault != agent.NoWork })
}

// An endedCall is a call as agentLimits needs to know it.
type endedCall struct {
	agent.Result
	cast  workspace.Casting
	task  string
	began time.Time
}

// after notes how a call has ended. The error says why the run should stop.
func (a *agentLimits) after(call endedCall, now time.Time) error {
	name := call.cast.Agent
	a.noteWork(call.cast, call.Worked())
	last := *cmp.Or(a.pauses[name], &pause{})
	isOld := call.began.Before(last.began) // it was under way when the pause began
	switch {
	case call.Outcome == agent.UsageLimit:
		a.pauses[name] = untilReset(last, call, now)
	case isOld && (last.usageLimit || call.Outcome != agent.Answered): // it says nothing new
	case call.Outcome.CostsAttempt() || call.Outcome == agent.OverBudget:
		delete(a.pauses, name)
	default:
		a.pauses[name] = afterFailure(last, call, now)
		return a.giveUp(a.pauses[name], call)
	}
	return nil
}

// untilReset returns the pause for a usage limit. If the time that it names has passed, as when the seconds are left out, it backs off.
func untilReset(last pause, call endedCall, now time.Time) *pause {
	p := &pause{began: now, end: cmp.Or(call.ResetAt, now.Add(unknownReset)).Round(0), usageLimit: true}
	if !p.end.After(now) {
		p.end, p.overdue = now.Add(backoff(last.overdue)), last.overdue+1
	}
	p.why = fmt.Sprintf("%s is at its usage limit until %s", call.cast.Agent, p.end.Local().Format("Mon 15:04"))
	return p
}

// afterFailure returns the pause after one more failure.
func afterFailure(last pause, call endedCall, now time.Time) *pause {
	p := &pause{
		why: call.cast.Agent + " had a temporary error", detail: ": " + text.Line(lastLine(call.Detail), 200),
		began: now, end: now.Add(backoff(last.failures)),
		failures: last.failures + 1, paid: last.paid, tasks: cycle.Union(last.tasks, []string{call.task}),
	}
	if call.Worked() {
		p.paid++
	}
	return p
}

// backoff returns how long to wait, given how often that was done in vain.
func backoff(waits int) time.Duration {
	const maxDoublings = 10
	return min(maxBackoff, time.Second<<min(waits, maxDoublings))
}

func lastLine(s string) string { return s[strings.LastIndex(s, "\n")+1:] }

// giveUp returns why an agent is not tried again, or nil if it is.
func (a *agentLimits) giveUp(p *pause, call endedCall) error {
	name := call.cast.Agent
	tooOften := limitError(fmt.Sprintf("%s failed %d times in a row: %s", name, p.failures, call.Detail))
	switch answered := a.hasAnswered(call.cast, call.Outcome); {
	case p.failures >= maxFailures, p.paid >= maxPaidFailures, a.noWait && p.failures >= maxPaidFailures:
		return tooOften
	case answered, p.failures < triesWithoutAnswer[call.Outcome]:
		return nil
	case call.Outcome == agent.Transient:
		return tooOften
	case call.Outcome == agent.BadKey:
		return nextstep.Errorf("log in to "+name+" again, or check the network, then centaur run", "%s %w; its login or key was refused: %s", name, errNoAnswer, call.Detail)
	}
	return nextstep.Errorf("mend that, try it with centaur doctor --call, then centaur run", "%s %w: %s", strings.TrimSpace(name+" "+call.cast.Model), errNoAnswer, call.Detail)
}

// availableAgent returns who can be called for a turn now: its own agent or, while that is at its usage limit, the fallback.
func (a *agentLimits) availableAgent(s *snapshot.Snapshot, t snapshot.Task, turn cycle.Turn) (cast workspace.Casting, available bool) {
	paused := func(name string) *pause {
		if p := a.pauses[name]; p != nil && time.Now().Before(p.endFor(t.ID)) {
			return p
		}
		return nil
	}
	own := s.Casting(t, turn)
	p := paused(own.Agent)
	if p == nil {
		return own, true
	}
	if fallback := snapshot.Recast(own, workspace.Casting{Agent: s.Config.Fallback}); p.usageLimit && paused(fallback.Agent) == nil {
		return fallback, true
	}
	if !a.postponed {
		a.postponed, a.postponedTask, a.postponedBy = true, t.ID, p
	}
	return own, false
}

// report says that a call is put off, and then counts down. With noWait, a usage limit is an error.
func (a *agentLimits) report(store *state.Store) error {
	p := a.postponedBy
	if !a.postponed || time.Since(p.told) < time.Second {
		return nil
	}
	if a.noWait && p.usageLimit {
		return limitError(p.why)
	}
	first, left := p.told.IsZero(), max(0, time.Until(p.end).Round(time.Second))
	p.told = time.Now()
	if first {
		return store.Log(journal.Event{Kind: journal.Waiting, Task: a.postponedTask, Text: fmt.Sprintf("%s; trying again in %s%s", p.why, left, p.detail)})
	}
	store.Say(journal.Activity, a.postponedTask, "%s; %s left", p.why, left)
	return nil
}
