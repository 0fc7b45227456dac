package roles

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"centaur/roles/schedule"
	"centaur/workspace"
	"centaur/workspace/plan"
)

// A Forecast is what a run would do if it began now.
type Forecast struct {
	Jobs         int        `json:"jobs"`
	Plans        bool       `json:"plans"`         // it begins with the supervisor, who may add or split items
	Waves        [][]string `json:"waves"`         // a hand-written task is the first; items without an id go by their titles
	CriticalPath []string   `json:"critical_path"` // the longest row of tasks that wait for each other
	Asks         []Remark   `json:"asks"`          // what will wait for a person
	Held         []Remark   `json:"held"`          // unfinished items that it will not reach
	Mermaid      string     `json:"mermaid"`
	Estimate
}

// A Remark is a word about one task.
type Remark struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// Forecast says what Run would do with some options. It writes nothing and runs nothing.
// Where a contract would stop the run, stop says so.
func (e *Engine) Forecast(options Options) (f Forecast, stop *Stop, err error) {
	d, err := e.read()
	if err == nil {
		f, _, err = e.foresee(d, options)
	}
	if spec := (specError{}); errors.As(err, &spec) {
		return f, &Stop{Code: Failed, Reason: spec.Error(), Next: "centaur task lint"}, nil
	}
	return f, nil, err
}

// foresee also returns the tasks that the run would work on, in the order of the waves.
func (e *Engine) foresee(d *desk, options Options) (f Forecast, jobs []job, err error) {
	r := &run{Engine: e, Options: options}
	if err := e.openRepo(); err != nil {
		return f, nil, err
	}
	r.author, _ = e.repo.Author() // without one, only the items that have no owner are wanted
	if err := cmp.Or(r.checkOptions(d), r.lintAll(d)); err != nil {
		return f, nil, err
	}
	f = Forecast{Jobs: max(1, cmp.Or(r.Jobs, d.config.Jobs)), Waves: [][]string{}, CriticalPath: []string{}, Asks: []Remark{}}
	f.Plans = (&round{run: r, desk: d}).needsPlanning()
	reach, held := r.reach(d)
	f.Held, f.Mermaid = held, schedule.Mermaid(reach)

	at := map[*plan.Item]int{}
	if d.hand && r.chosen(d, d.handID) && d.tasks[d.handID].Blocked == "" {
		j, _, _ := d.job(d.handID)
		jobs, f.Waves, f.CriticalPath = append(jobs, j), [][]string{{j.name()}}, []string{j.name()}
	}
	hand := len(jobs)
	for _, wave := range schedule.Waves(reach) {
		for _, item := range wave {
			j, err := d.jobOf(item)
			if err != nil {
				return f, nil, err
			}
			at[item], jobs = len(jobs), append(jobs, j)
		}
		f.Waves = append(f.Waves, names(wave))
	}
	f.CriticalPath = append(f.CriticalPath, names(schedule.CriticalPath(reach))...)
	for i := range jobs {
		if jobs[i], err = e.load(jobs[i]); err != nil {
			return f, nil, err
		}
		if j := jobs[i]; j.id == "" && j.source == "" && !j.task.Whole() { // the run would name it first, and then find it bare
			f.Plans = true
		}
	}
	f.Asks = append(f.Asks, r.asks(d, jobs, f.Plans)...)
	f.Estimate, err = e.estimate(jobs, f.Plans, func(efforts []schedule.Effort) (span time.Duration) {
		for _, first := range efforts[:hand] {
			span += first.Work + first.Review
		}
		return span + schedule.Span(reach, f.Jobs, func(item *plan.Item) schedule.Effort { return efforts[at[item]] })
	})
	return f, jobs, err
}

func names(items []*plan.Item) (list []string) {
	for _, item := range items {
		list = append(list, item.Name())
	}
	return list
}

func (j job) name() string { return cmp.Or(j.id, j.task.Title) }

// jobOf returns the task of an open item, which may have no id yet.
func (d *desk) jobOf(item *plan.Item) (job, error) {
	if item.ID == "" {
		return job{desk: d, reading: d.readItem(item), item: item, file: workspace.PlanFile}, nil
	}
	j, _, err := d.job(item.ID)
	return j, err
}

// reach returns a copy of the plan in which only the items that the run would get to are open,
// and why it would not get to the others.
func (r *run) reach(d *desk) (reach *plan.Plan, held []Remark) {
	reach, held = plan.Parse(d.text), []Remark{}
	for _, item := range reach.Items {
		if item.ID != "" && d.hand && item.ID == d.handID && d.tasks[item.ID].Blocked == "" {
			item.Mark = plan.Done // it has run by the time that the plan begins
		} else if item.Mark == plan.Blocked && len(item.Children) == 0 && r.picks(item) {
			held = append(held, Remark{item.Name(), strings.TrimSuffix("is blocked: "+item.Why, ": ")})
		}
	}
	left := map[*plan.Item]plan.Mark{}
	for _, item := range schedule.Order(reach) {
		awaited := slices.DeleteFunc(r.waitsFor(item), func(other *plan.Item) bool { _, out := left[other]; return other.Mark == plan.Open && !out })
		switch {
		case !r.picks(item):
			left[item] = plan.Dropped
		case !r.wanted(item):
			left[item], held = plan.Dropped, append(held, Remark{item.Name(), "belongs to " + field(item, "owner")})
		case len(awaited) > 0:
			left[item], held = plan.Blocked, append(held, Remark{item.Name(), "waits for " + awaited[0].Name()})
		}
	}
	for item, mark := range left {
		item.Mark = mark
	}
	return reach, held
}

// asks returns the questions that are open, and those that the gate would put.
func (r *run) asks(d *desk, jobs []job, plans bool) (asks []Remark) {
	for _, q := range r.questions(d) {
		if q.Kind != workspace.AskGate && q.Kind != workspace.AskObstacle && (q.Kind != workspace.AskPlan || !r.Yes) { // the run looks again at those
			asks = append(asks, Remark{q.ID, q.Summary})
		}
	}
	if plans && d.config.HumanGatePolicy == "risk" && !r.Yes {
		asks = append(asks, Remark{planID, "may the tasks that the supervisor plans start?"})
	}
	for _, j := range jobs {
		if j.p.Admitted && j.p.Contract == j.hash && (j.p.Question == nil || j.p.Question.Kind != workspace.AskGate) {
			continue
		}
		if q := j.gateQuestion(r.Yes); q != nil {
			asks = append(asks, Remark{j.name(), q.Summary})
		}
	}
	return asks
}
