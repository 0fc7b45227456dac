package roles

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"

	"centaur/roles/agent"
	"centaur/workspace"
	"centaur/workspace/text"
)

// A Column is the tasks in one state.
type Column struct {
	State State
	Tasks []Task
}

// Columns returns the board: the tasks in the plan's order, but the done ones latest first.
// It has a column of dropped tasks only if there are some.
func (s Status) Columns() (columns []Column) {
	for _, state := range States {
		column := Column{state, make([]Task, 0, s.Counts[state])}
		for _, task := range s.Tasks {
			if task.State == state {
				column.Tasks = append(column.Tasks, task)
			}
		}
		if state == StateDone {
			slices.SortStableFunc(column.Tasks, func(a, b Task) int { return b.Ended.Compare(a.Ended) })
		}
		if state != StateDropped || len(column.Tasks) > 0 {
			columns = append(columns, column)
		}
	}
	return columns
}

// OpenEvidence opens a regular file in a folder of evidence. No name and no link leads out of the logs.
func (e *Engine) OpenEvidence(id, name string) (*os.File, error) {
	logs, err := os.OpenRoot(e.W.Path(workspace.LogsDir))
	if err != nil {
		return nil, err
	}
	defer logs.Close()
	f, err := logs.OpenFile(id+"/"+name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		f.Close()
		return nil, fs.ErrNotExist
	}
	return f, nil
}

// Output returns what an agent, or with no agent a check, has printed so far, as plain lines:
// from the last limit bytes of stderr, and then of stdout.
func (e *Engine) Output(evidence, agentName string, limit int64) []string {
	return append(agent.Readable("", e.tail(evidence, "stderr", limit)), agent.Readable(agentName, e.tail(evidence, "stdout", limit))...)
}

func (e *Engine) tail(evidence, name string, limit int64) []byte {
	f, err := e.OpenEvidence(evidence, name)
	if err != nil {
		return nil // it has printed nothing yet, or was pruned
	}
	defer f.Close()
	size, _ := f.Seek(0, io.SeekEnd)
	data, _ := io.ReadAll(io.NewSectionReader(f, max(0, size-limit), limit))
	return data
}

const (
	lookEvery = 50 * time.Millisecond
	liveHold  = time.Second      // during a run, a face's clocks move though nothing happens
	idleHold  = 15 * time.Second // for the files that no version covers, such as a spec edited in place
)

// Await returns a version of all that the faces show: at once if it is not the known one,
// or else when it changes, when it is time to draw again anyway, or when the context ends.
func (e *Engine) Await(ctx context.Context, known string) string {
	paths := []string{workspace.EventsFile, workspace.PlanFile, workspace.TaskFile, workspace.ConfigFile, workspace.IssuesDir, workspace.SpecsDir, workspace.KnowhowDir}
	live, hold := e.W.Live(), idleHold
	if live {
		hold = liveHold
		_ = e.journal.View(func(s *workspace.State) { // Status reports the error
			for _, p := range s.Tasks {
				for _, doing := range p.Doing {
					paths = append(paths, workspace.LogsDir+"/"+doing.Evidence+"/stdout", workspace.LogsDir+"/"+doing.Evidence+"/stderr")
				}
			}
		})
		slices.Sort(paths)
	}
	for deadline := time.Now().Add(hold); ; time.Sleep(lookEvery) {
		// A run lets go of the lock after its last event, or dies with none; no run begins without one.
		stamps := fmt.Append(nil, live && e.W.Live())
		for _, path := range paths {
			if info, err := os.Stat(e.W.Path(path)); err == nil {
				stamps = fmt.Appendln(stamps, path, info.Size(), info.ModTime().UnixNano())
			}
		}
		if version := text.Hash(string(stamps)); version != known || time.Now().After(deadline) || ctx.Err() != nil {
			return version
		}
	}
}
