package journal

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"slices"
	"sync"
	"time"

	"centaur/workspace"
	"centaur/workspace/parallel"
)

// A Step is a call or a check that is over, in brief.
type Step struct {
	Task, Role, Agent       string // a check has no role and no agent
	Command, Stage, Outcome string
	Ended                   time.Time
	Took                    time.Duration
}

// StepOf returns the step of an event that has Evidence.
func StepOf(e Event) Step {
	v := e.Evidence
	return Step{Task: e.Task, Role: v.Role, Agent: v.Agent, Command: v.Command, Stage: v.Stage, Outcome: v.Outcome, Ended: e.Time, Took: v.Took}
}

// Began returns when the step began.
func (s Step) Began() time.Time { return s.Ended.Add(-s.Took) }

// A PastRun is a run, which may still be live, with its steps in the order in which they ended.
type PastRun struct {
	Run
	Steps []Step
	// Answered says that a person has decided something on its branch since the run before it there.
	Answered bool
}

// A RunLog lists a workspace's runs. It remembers what it has read, so only the first reading takes longer as the log grows.
// The zero value is ready, and it is safe for concurrent use.
type RunLog struct {
	mu     sync.Mutex
	offset int64  // where the next line begins
	hash   string // of the line before that

	runs     []PastRun
	answered map[string]bool // by Key, since its last run
}

// Runs returns the runs of w's plan on a branch, oldest first. Their steps must not be changed.
func (l *RunLog) Runs(w workspace.Workspace, branch string) ([]PastRun, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.answered == nil || !eventEndsAt(w, l.offset, l.hash) {
		l.offset, l.runs, l.answered = 0, nil, map[string]bool{}
	}
	undecoded := func(yield func(record) bool) {
		Lines(w, l.offset)(func(line Line, err error) bool { return yield(record{line: line, err: err}) })
	}
	for r := range parallel.Map(undecoded, decodeForRuns) {
		if r.err != nil {
			return nil, r.err
		}
		if r.intact {
			l.add(r.event)
		}
		end := max(0, len(r.line)-len("\"}\n"))
		l.offset, l.hash = l.offset+int64(len(r.line)), string(r.line[max(0, end-2*sha256.Size):end])
	}
	return slices.DeleteFunc(slices.Clone(l.runs), func(run PastRun) bool { return run.Branch != branch || run.Plan != w.Plan }), nil
}

// decodeForRuns decodes a line only if a RunLog may need it. Most lines just change a task's state.
func decodeForRuns(r record) record {
	_, rest, _ := bytes.Cut(r.line, []byte(`"kind":"`))
	kind, _, _ := bytes.Cut(rest, []byte(`"`))
	if slices.Contains([]Kind{Started, Stopped, Approved, Rejected, Retried, Noted}, Kind(kind)) || bytes.Contains(rest, []byte(`"evidence":{`)) {
		r.event, r.intact = r.line.Event()
	}
	return r
}

func (l *RunLog) add(e Event) {
	var live *PastRun
	if n := len(l.runs); n > 0 && l.runs[n-1].Stopped.IsZero() {
		live = &l.runs[n-1]
	}
	switch {
	case e.Renames != "":
		for i := range l.runs {
			if l.runs[i].Branch == e.Renames {
				l.runs[i].Branch = e.Branch
			}
		}
	case e.Kind == Started && e.Run != nil:
		key := Key(e.Run.Branch, e.Run.Plan)
		l.runs = append(l.runs, PastRun{Run: *e.Run, Answered: l.answered[key]})
		delete(l.answered, key)
	case live == nil:
		if e.Kind == Approved || e.Kind == Rejected || e.Kind == Retried {
			l.answered[Key(e.Branch, e.Plan)] = true
		}
	case e.Kind == Stopped && e.Run != nil:
		live.Stopped, live.Reason, live.Exit, live.Landed = cmp.Or(e.Run.Stopped, e.Time), e.Run.Reason, e.Run.Exit, e.Run.Landed
	case e.Evidence != nil:
		live.Steps = append(live.Steps, StepOf(e))
		if e.Evidence.Role != "" {
			live.Usage = live.Usage.Plus(e.Evidence.Usage)
		}
	}
}
