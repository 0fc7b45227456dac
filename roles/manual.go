package roles

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"centaur/prompts"
	"centaur/roles/machine"
	"centaur/workspace"
)

// offer prepares a tree and a prompt for a person to play a role with, and parks the task until they reply.
func (r *run) offer(ctx context.Context, j job, request machine.Call) error {
	r.baseTurn.Lock() // two tasks must not pick one seat
	defer r.baseTurn.Unlock()
	reply := &workspace.Reply{Role: request.Role, Evidence: request.Evidence, From: request.Tree, Seat: 1}
	err := r.journal.View(func(s *workspace.State) {
		taken := map[int]bool{}
		for _, p := range s.Tasks {
			if other := cmp.Or(p.Reply, cmp.Or(p.Question, &workspace.Question{}).Reply); other != nil {
				taken[other.Seat] = true
			}
		}
		for taken[reply.Seat] {
			reply.Seat++
		}
	})
	if err = cmp.Or(err, r.keepFile(request.Evidence, promptFile, request.Prompt)); err != nil {
		return err
	}
	dir, err := r.local.Offer(ctx, request, reply.Seat)
	if err != nil {
		return err
	}
	question := workspace.Question{
		Kind: workspace.AskManual, Reply: reply, Summary: "it is your turn to play the " + request.Role,
		Detail: fmt.Sprintf("tree:   %s\nprompt: %s", dir, r.W.Path(workspace.LogsDir, request.Evidence, promptFile)),
	}
	_, err = r.update(workspace.Event{Kind: "offered", Task: j.id}, func(p *workspace.Progress) { p.Question = &question })
	return err
}

// Reply hands in the answer of a role that a person plays. With id "", it is for the only such role.
func (e *Engine) Reply(id, output string) (Decision, error) {
	d, q, err := e.question(id, workspace.AskManual)
	if err != nil {
		return Decision{}, err
	}
	reply := *d.tasks[q.ID].Question.Reply
	if role, err := d.roleInPlay(e, q.ID, reply.Role); err == nil {
		if _, err := prompts.ParseAnswer(role, output); err != nil && (role.Verdict || !errors.Is(err, prompts.ErrNoResult)) {
			return Decision{}, fmt.Errorf("%w; the prompt says how the %s answers", err, reply.Role)
		}
	}
	reply.Answer = output
	_, err = e.update(workspace.Event{Kind: "replied", Task: q.ID}, func(p *workspace.Progress) { p.Question, p.Reply = nil, &reply })
	return e.decided(q.ID, "has the "+reply.Role+"'s answer", err)
}

// roleInPlay returns a role as the task's next stage casts it.
func (d *desk) roleInPlay(e *Engine, id, name string) (prompts.Role, error) {
	if j, ok, _ := d.job(id); ok {
		if j, err := e.load(j); err == nil {
			return j.turnOf(name).role, nil
		}
	}
	return d.library.Role(name)
}
