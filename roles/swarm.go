package roles

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"centaur/contract"
	"centaur/prompts"
	"centaur/roles/agent"
	"centaur/workspace"
	"centaur/workspace/text"
)

// A swarm stands in for one call of the worker. What it ends with is verified and reviewed like any diff.

// swarms reports whether a turn is to be played by several candidates.
func (j job) swarms(t turn) bool {
	return j.task.Swarm > 1 && t.role.Writes == prompts.Scope && j.casting(t).Agent != agent.Manual && (j.p.Swarm == nil || !j.p.Swarm.Over)
}

// swarm plays what is left of one round, so that the dispatcher looks at the budget before each.
func (r *run) swarm(ctx context.Context, j job, t turn) (err error) {
	if j.p.Swarm == nil { // later rounds keep this base, on which their scores can be compared
		if j.p, err = r.settleIn(ctx, j); err != nil || j.p.Parked() {
			return err
		}
		event := workspace.Event{Kind: "swarm", Task: j.id, Text: fmt.Sprintf("%d approaches at once", j.task.Swarm)}
		if j.p, err = r.update(event, func(p *workspace.Progress) { firstRound(p, j.task.Swarm) }); err != nil {
			return err
		}
	}
	var calls errgroup.Group
	for slot, c := range j.p.Swarm.Candidates {
		own := t
		own.attempt = c.Attempt
		own.candidacy = &prompts.Candidacy{Slot: slot, Size: len(j.p.Swarm.Candidates), Approach: c.Approach, Results: strings.Join(j.p.Swarm.Results, "\n")}
		if c.Answer == nil {
			calls.Go(func() error {
				return r.call(ctx, j, own, func(p *workspace.Progress, a answer) { afterCandidate(p, own, a) })
			})
		}
	}
	if err := calls.Wait(); err != nil {
		return err
	}
	return r.judgeRound(ctx, j, t)
}

// sees returns a task's progress as a turn works on it: a candidate has a diff of its own.
func (t turn) sees(p workspace.Progress) workspace.Progress {
	if t.candidacy == nil || p.Swarm == nil {
		return p
	}
	own := p.Swarm.Candidates[t.candidacy.Slot]
	p.Tree, p.Snapshot, p.Attempt = own.Tree, own.Snapshot, own.Attempt
	if best := p.Swarm.Best; best != nil {
		p.Failure = best.Failure
	}
	return p
}

// adopt keeps what a role wrote, as the task's diff or as its candidate's.
func (t turn) adopt(p *workspace.Progress, a answer) {
	if t.candidacy == nil {
		adoptDiff(p, a)
	} else if a.tree != "" {
		changeCandidate(p, t.attempt, func(c *workspace.Candidate) { c.Tree, c.Snapshot = a.tree, a.snapshot })
	}
}

func afterCandidate(p *workspace.Progress, t turn, a answer) {
	t.adopt(p, a)
	changeCandidate(p, t.attempt, func(c *workspace.Candidate) {
		c.Answer = &workspace.Claim{
			Fault: a.fault, Status: a.Status, Subject: a.Subject, Summary: text.Clip(a.Summary, maxSaid), Notes: text.Clip(a.Notes, maxSaid),
			Needs: a.Needs, Open: a.Open, Lessons: union(nil, a.Lessons),
		}
	})
}

// changeCandidate changes the candidate that is a given attempt, unless a person has ended its swarm meanwhile.
func changeCandidate(p *workspace.Progress, attempt int, change func(*workspace.Candidate)) {
	if p.Swarm == nil {
		return
	}
	s := *p.Swarm
	s.Candidates, p.Swarm = slices.Clone(s.Candidates), &s
	if at := slices.IndexFunc(s.Candidates, func(c workspace.Candidate) bool { return c.Attempt == attempt }); at >= 0 {
		change(&s.Candidates[at])
	} else if s.Best != nil && s.Best.Attempt == attempt {
		s.Best = new(*s.Best)
		change(s.Best)
	}
}

// judgeRound judges the candidates one at a time, once no agent of theirs runs, since a score may be a timing.
func (r *run) judgeRound(ctx context.Context, j job, t turn) (err error) {
	if err := r.checking(j, "score"); err != nil {
		return err
	}
	if err := r.journal.View(func(s *workspace.State) { j.p = s.Tasks[j.id] }); err != nil || j.p.Swarm == nil {
		return err
	}
	candidates := j.p.Swarm.Candidates
	if best := j.p.Swarm.Best; best != nil {
		candidates = append(slices.Clip(candidates), *best)
	}
	for _, c := range candidates {
		if c.Judged == j.hash && c.Unscored == "" {
			continue
		}
		if c, err = r.judge(ctx, j, c); err != nil {
			return err
		}
		event := workspace.Event{Kind: "swarm", Task: j.id, Text: outcome(c, j.task.Contract)}
		if j.p, err = r.update(event, func(p *workspace.Progress) {
			changeCandidate(p, c.Attempt, func(old *workspace.Candidate) { *old = c })
		}); err != nil || j.p.Swarm == nil {
			return err
		}
	}
	return r.closeRound(j, t)
}

// judge measures a candidate as Verify and Guard would, and scores it if it passes.
func (r *run) judge(ctx context.Context, j job, c workspace.Candidate) (workspace.Candidate, error) {
	c.Judged, c.Failure, c.Objected, c.Unscored, c.Score = j.hash, nil, false, "", 0
	if c.Answer.Fault != "" || c.Answer.Status == "blocked" {
		why := cmp.Or(c.Answer.Fault, "it is blocked: "+c.Answer.Summary)
		c.Failure = &workspace.Failure{Summary: text.Line(why, 300), Evidence: why}
		return c, nil
	}
	j.p.Tree = c.Tree
	v, err := r.verification(j, j.p.Base, c.Tree)
	if err != nil {
		return c, err
	}
	if report, err := v.Verify(ctx); err != nil || !report.Passed() {
		c.Failure = failureOf(report)
		return c, err
	}
	finding, err := r.runGuard(ctx, j, v)
	if err != nil {
		return c, err
	}
	patch, err := r.patch(j.p)
	if c.Objected, c.Size = finding != nil, len(patch); err != nil || j.task.Score == "" {
		return c, err
	}
	result, err := r.runCheck(ctx, j, contract.OnTree, j.p.Base, c.Tree, workspace.Check{Run: j.task.Score}, "")
	if err != nil {
		return c, err
	}
	if !result.Passed() {
		c.Unscored = fmt.Sprintf("the score command did not pass (exit code %d): %s", result.Exit, text.Line(result.Output, 300))
	} else if c.Score, err = readScore(result.Output); err != nil {
		c.Unscored = "the score command " + err.Error()
	}
	return c, nil
}

// closeRound goes on to the next round, or takes the best candidate's answer as the worker's.
func (r *run) closeRound(j job, t turn) error {
	best := leader(*j.p.Swarm)
	if best.Unscored != "" {
		_, err := r.park(j.id, workspace.Question{
			Summary: "no candidate that passes has a score: " + best.Unscored,
			Detail:  "Mend the command, and the next run scores the same candidates. For new ones: centaur retry " + j.id + ` -m "what to do"`,
		})
		return err
	}
	if best.Snapshot != "" { // the latest attempt is what take brings
		kept := j.p
		if err := r.keepTree(&kept, best.Tree, newEvidence(j.id, "best")); err != nil {
			return err
		}
	}
	event := workspace.Event{Kind: "swarm", Task: j.id, Text: fmt.Sprintf("the best after round %d: %s", j.p.Swarm.Round, outcome(best, j.task.Contract))}
	_, err := r.update(event, func(p *workspace.Progress) {
		if p.Doing = nil; p.Swarm == nil {
			return
		}
		if won := afterRound(p, j.task.Contract); won != nil {
			said := won.Answer
			afterAnswer(p, j.facts, t, answer{
				Answer: prompts.Answer{Status: said.Status, Subject: said.Subject, Summary: said.Summary, Notes: said.Notes, Needs: said.Needs, Open: said.Open, Lessons: said.Lessons},
				fault:  said.Fault, tree: won.Tree, snapshot: won.Snapshot,
			})
		}
	})
	return err
}
