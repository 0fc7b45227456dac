package roles

import (
	"slices"
	"time"

	"centaur/workspace"
)

// resume opens the run's record, and has every task look afresh at what held it up.
func (r *run) resume(d *desk) error {
	tip, err := r.tip()
	if err != nil {
		return err
	}
	opening := workspace.Run{Branch: r.branch, Tip: tip, Started: time.Now().UTC(), Uncommitted: d.latest.Uncommitted}
	events := []workspace.Event{{Kind: "started", Text: "on the branch " + r.branch, Run: &opening}}
	for _, p := range append(d.underWay(), d.tasks[planningID]) {
		for _, doing := range p.Doing {
			events = append(events, r.tampering(d.w, doing)...)
		}
		again := p.Question != nil && (p.Question.Kind == workspace.AskGate || p.Question.Kind == workspace.AskObstacle)
		if !again && p.Doing == nil && (r.FromRole == "" || p.ID == "") {
			continue
		}
		if p = p.Clone(); again {
			p.Admitted, p.Question = p.Admitted && p.Question.Kind != workspace.AskGate, nil
		}
		p.Doing = nil
		if r.rewind(d, &p); d.tasks[p.ID].Blocked != "" && p.Blocked == "" {
			if err := r.reopen(d.plan.Item(p.ID)); err != nil {
				return err
			}
		}
		events = append(events, workspace.Event{Kind: "resumed", Task: p.ID, Progress: &p})
	}
	_ = r.journal.View(func(s *workspace.State) {
		for _, key := range s.Passes {
			r.passes.Store(key, nil)
		}
	})
	return r.log(events...)
}

// rewind takes a task back to the role that --from-role names. It never moves one forward.
func (r *run) rewind(d *desk, p *workspace.Progress) {
	j, ok, err := d.job(p.ID)
	if ok && err == nil && r.FromRole != "" {
		j, err = r.load(j)
	}
	if !ok || err != nil || !r.chosen(d, p.ID) {
		return
	}
	switch judge := slices.IndexFunc(j.stages, stage.judges); {
	case r.FromRole == "human_gate":
		p.Admitted = false
	case r.FromRole == "worker":
		retry(p, j.facts, "")
	case r.FromRole == "validator" && p.Snapshot != "" && judge >= 0:
		p.Blocked, p.Marked, p.Stuck, p.Verdicts, p.Answered, p.Repair, p.Stumbles, p.Guarded = "", false, "", nil, nil, nil, 0, ""
		if p.Admitted {
			p.Question = nil
		}
		p.Stage = judge
	}
}
