package roles

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"centaur/workspace"
	"centaur/workspace/plan"
)

// Pursue sees a delegated task to its end. It follows the live run if there is one, and
// runs the task itself if there is none, or that run ends without it. stop is zero unless it ran.
func (e *Engine) Pursue(ctx context.Context, id string, options Options) (stop Stop, err error) {
	_, item, err := e.delegated(id)
	if err != nil {
		return Stop{}, err
	}
	options.Only = lineage(item)
	f := e.follower(item.ID, options.Watch)
	for {
		if settled, err := f.follow(ctx, e.W.Live); settled || err != nil {
			return Stop{}, err
		}
		if stop, err := e.Run(ctx, options); !errors.Is(err, workspace.ErrLocked) {
			return stop, err
		}
	}
}

// lineage returns a delegated item's id, with those of the unfinished ones that it follows.
func lineage(item *plan.Item) []string {
	ids := []string{item.ID}
	for _, before := range item.After {
		if isDelegated(before) && !before.Mark.Finished() {
			ids = union(ids, lineage(before))
		}
	}
	return ids
}

// Tail gives watch all that has happened to a delegated task, and what happens for as long as anybody sees to it.
func (e *Engine) Tail(ctx context.Context, id string, watch func(workspace.Event)) error {
	_, item, err := e.delegated(id)
	if err == nil {
		_, err = e.follower(item.ID, watch).follow(ctx, func() bool { return e.attended(item.ID) })
	}
	return err
}

func (e *Engine) pursuitLog(id string) string {
	return e.W.Path(workspace.ControlDir, "tmp", id+".log")
}

// PursuitLog makes the file for the output of a process that pursues a task in the background.
// It is locked for as long as any process has it open, which shows that the task is seen to.
func (e *Engine) PursuitLog(id string) (*os.File, error) {
	log, err := os.Create(e.pursuitLog(id))
	if err != nil {
		return nil, err
	}
	return log, unix.Flock(int(log.Fd()), unix.LOCK_EX)
}

// attended reports whether any process may yet work on a delegated task.
func (e *Engine) attended(id string) bool {
	lock := flock.New(e.pursuitLog(id), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free || e.W.Live()
}

// activityFile holds, in the evidence of a delegated task's call, a line for each thing that its agent did.
const activityFile = "activity.txt"

// reporter returns what hears of an agent's activity. That of a delegated task is also kept for other processes.
func (r *run) reporter(j job, evidence string) func(string) {
	return func(line string) {
		r.say("activity", j.id, "%s", line)
		if !isDelegated(j.item) {
			return
		}
		f, err := os.OpenFile(r.W.Path(workspace.LogsDir, evidence, activityFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
		if err != nil {
			return
		}
		defer f.Close()
		if info, err := f.Stat(); err == nil && info.Size() < 1<<20 {
			_, _ = f.WriteString(line + "\n")
		}
	}
}

// setupReporter returns what tells the watcher that a task waits for a setup command.
func (r *run) setupReporter(j job) func(string) {
	return func(command string) { r.say("setup", j.id, "%s", command) }
}

// A follower reads a task's events as another process writes them.
type follower struct {
	*Engine
	id     string
	watch  func(workspace.Event)
	offset int64
	call   string // the evidence of the call under way
	heard  int    // bytes of its activity
}

func (e *Engine) follower(id string, watch func(workspace.Event)) *follower {
	f := &follower{Engine: e, id: id, watch: watch}
	_ = e.journal.View(func(s *workspace.State) {
		f.offset = s.Offset
		if p, underWay := s.Tasks[id]; underWay {
			f.offset = p.Offset
		} else if landed, ok := s.Landed[id]; ok {
			f.offset = landed.Offset
		}
	})
	return f
}

// windDown is how long a run with nothing to do gets to let go of the workspace, for the command that follows.
const windDown = 2 * time.Second

// follow passes on the task's events until it is settled, or nobody attends to it.
func (f *follower) follow(ctx context.Context, attended func() bool) (settled bool, err error) {
	for idle := time.Duration(0); ; {
		goesOn := attended()
		status, err := f.Status()
		if err = cmp.Or(err, f.catchUp()); err != nil {
			return false, err
		}
		settled = !slices.ContainsFunc(status.Tasks, func(t Task) bool { return t.ID == f.id && !t.settled() })
		if settled {
			idle += pollEvery
		}
		ticking := slices.ContainsFunc(status.Tasks, func(t Task) bool { return t.ID == f.id && t.State == StateDone && !t.Checked }) // the event follows the tick
		if !goesOn || settled && (status.Counts[StateRunning] > 0 && !ticking || idle > windDown) {
			return settled, nil
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(pollEvery):
		}
	}
}

func (f *follower) catchUp() error {
	if f.watch == nil {
		return nil
	}
	for line, err := range f.W.Lines(f.offset) {
		if err != nil {
			return err
		}
		event, _ := line.Event()
		if f.offset += int64(len(line)); event.Task != f.id {
			continue
		}
		f.overhear()
		if f.watch(event); event.Kind == "calling" {
			f.call, f.heard = event.Progress.Doing[len(event.Progress.Doing)-1].Evidence, 0
		}
	}
	f.overhear()
	return nil
}

func (f *follower) overhear() {
	data, _ := os.ReadFile(f.W.Path(workspace.LogsDir, f.call, activityFile))
	for line := range strings.Lines(string(data[min(f.heard, len(data)):])) {
		if said, whole := strings.CutSuffix(line, "\n"); whole {
			f.heard += len(line)
			f.watch(workspace.Event{Kind: "activity", Task: f.id, Text: said})
		}
	}
}
