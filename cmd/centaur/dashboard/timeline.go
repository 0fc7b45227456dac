package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"centaur/roles/status"
	"centaur/workspace/journal"
	"centaur/workspace/text"
)

const (
	pageLanes = 50
	maxRuns   = 50 // in the list to choose from, around the chosen one
	ticks     = 4
)

type timeline struct {
	Run   numberedRun
	Runs  []numberedRun // latest first
	Lanes []lane
	Ticks []time.Time // evenly spaced, from the left edge to the right
	Pages pages
}

// A numberedRun is the nth on the branch, from 1.
type numberedRun struct {
	journal.PastRun
	Number int
	Live   bool
}

// A lane has the steps of one task, in the order in which they began.
type lane struct {
	status.Task
	Name   string // the task's id; its Task is zero if the plan does not have it
	Bars   []bar
	Worked time.Duration
}

// A bar is a step, placed in percent of the chart's width.
type bar struct {
	step
	Left, Width float64
}

// Place returns the style that puts the bar in its place.
func (b bar) Place() template.CSS {
	return template.CSS(fmt.Sprintf("left:%.2f%%;width:%.2f%%", b.Left, b.Width))
}

// Label says what the step was and how long it took, and how it ended unless that is as usual.
func (b bar) Label() string {
	label := b.Name() + " " + brief(b.Took)
	if result := b.Result(); result != "answered" && result != journal.CheckPassed {
		label += ", " + result
	}
	return strings.TrimSuffix(label+": "+text.Line(b.Command, 40), ": ")
}

// timeline reads run, a number, and from. Without a number it shows the live run, or else the latest that did any work.
func (s *Server) timeline(r *http.Request, now status.Reading) (any, error) {
	runs, err := s.store.RunLog.Runs(s.store.W, now.Branch)
	if err != nil || len(runs) == 0 {
		return timeline{}, err
	}
	var t timeline
	for i, run := range slices.Backward(runs) {
		t.Runs = append(t.Runs, numberedRun{run, i + 1, now.Live && run.Stopped.IsZero() && run.Started.Equal(now.Run.Started)})
	}
	number, _ := strconv.Atoi(r.URL.Query().Get("run"))
	at := max(0, slices.IndexFunc(t.Runs, func(run numberedRun) bool {
		return run.Number == number || number == 0 && (run.Live || len(run.Steps) > 0)
	}))
	t.Run, t.Runs = t.Runs[at], first(t.Runs[max(0, at-maxRuns/2):], maxRuns)
	query := r.URL.Query()
	query.Set("run", strconv.Itoa(t.Run.Number))
	if t.Lanes, t.Pages = paginate(lanesOf(t.Run, now.Status), pageLanes, "timeline", query); len(t.Lanes) > 0 {
		t.place()
	}
	return t, nil
}

// lanesOf returns the tasks on which a run has worked, in the order in which it took them up.
func lanesOf(run numberedRun, now status.Status) (lanes []lane) {
	bars, tasks := map[string][]bar{}, map[string]status.Task{}
	for _, ended := range run.Steps {
		bars[ended.Task] = append(bars[ended.Task], bar{step: step{Step: ended}})
	}
	for _, task := range now.Tasks {
		if tasks[task.ID] = task; run.Live {
			for _, running := range task.Steps() {
				bars[task.ID] = append(bars[task.ID], bar{step: runningStep(running)})
			}
		}
	}
	delete(tasks, "")
	for id, own := range bars {
		slices.SortStableFunc(own, func(a, b bar) int { return a.Began().Compare(b.Began()) })
		lanes = append(lanes, lane{Task: tasks[id], Name: cmp.Or(id, "the plan"), Bars: own})
	}
	slices.SortFunc(lanes, func(a, b lane) int {
		return cmp.Or(a.Bars[0].Began().Compare(b.Bars[0].Began()), cmp.Compare(a.Name, b.Name))
	})
	return lanes
}

// place fits the chart to the steps that it shows.
func (t *timeline) place() {
	begin, span := t.Lanes[0].Bars[0].Began(), time.Millisecond
	for _, l := range t.Lanes {
		for _, b := range l.Bars {
			span = max(span, b.Ended.Sub(begin))
		}
	}
	for i := range ticks + 1 {
		t.Ticks = append(t.Ticks, begin.Add(span/ticks*time.Duration(i)))
	}
	for i := range t.Lanes {
		l := &t.Lanes[i]
		for n, b := range l.Bars {
			l.Bars[n].Left, l.Bars[n].Width = 100*float64(b.Began().Sub(begin))/float64(span), 100*float64(b.Took)/float64(span)
			l.Worked += b.Took
		}
	}
}
