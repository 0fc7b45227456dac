package steps

import (
	"context"

	"centaur/contract"
	"centaur/roles/checks"
	"centaur/roles/cycle"
	"centaur/roles/queue"
	"centaur/roles/snapshot"
	"centaur/roles/trees"
	"centaur/workspace/journal"
)

// Admit lints a task, and lets it through the gate or asks a person.
func (r *Runner) Admit(s *snapshot.Snapshot, t snapshot.Task) (Result, error) {
	if t.Rules.Planning {
		return result(journal.Gated, t.Rules.Title, cycle.Admitted{}), nil
	}
	if err := s.BlockingProblems(t).Err(); err != nil {
		return Result{}, snapshot.SpecError{Err: err}
	}
	if s.Config.TaskContractMode == "warn" {
		if problems := s.Lint(t).Err(); problems != nil {
			r.Store.Say(journal.Warning, t.ID, "%v", problems)
		}
	}
	question, err := s.LostTickQuestion(r.Store.Repo, t)
	if err != nil {
		return Result{}, err
	}
	if question == nil {
		question = s.GateQuestion(t, r.Yes)
	}
	return result(journal.Gated, t.Rules.Title, cycle.Admitted{Question: question}), nil
}

// Prepare puts a task on the branch's tip and the unlanded tasks beneath it, unless work there would be in vain.
// unproven names those of them that have yet to pass.
func (r *Runner) Prepare(ctx context.Context, s *snapshot.Snapshot, t snapshot.Task, beneath []journal.Task, unproven []string) (Result, error) {
	repo, prepared := r.Store.Repo, cycle.Prepared{Unproven: unproven}
	base, err := queue.Base(repo, s.Tip, beneath)
	if err != nil {
		return Result{}, err
	}
	obstacle, err := r.obstacle(ctx, s, t, base)
	if err != nil {
		return Result{}, err
	}
	if obstacle != nil {
		obstacle.TipCode, err = trees.Code(repo, s.Tip)
		return result(journal.Parked, "", cycle.Obstructed{Question: *obstacle}), err
	}
	if prepared.Review, err = r.toReview(s, t, base); err != nil {
		return Result{}, err
	}
	if base == t.State.Base {
		prepared.Move = cycle.Move{From: t.State.Tree, Base: base, BaseCode: t.State.BaseCode, Files: t.State.Files}
		return result(journal.Based, "", prepared), nil
	}
	if prepared.Move, prepared.Conflicts, err = queue.Rebase(repo, t.State, base); err != nil {
		return Result{}, err
	}
	if t.State.Snapshot != "" || prepared.Move.Base != s.Tip {
		err = queue.Keep(repo, t.State, prepared.Move)
	}
	return result(journal.Based, "", prepared), err
}

func (r *Runner) obstacle(ctx context.Context, s *snapshot.Snapshot, t snapshot.Task, base string) (*journal.Question, error) {
	if t.Rules.Planning || t.Contract.Unit == contract.TextExact || base == t.State.Base {
		return nil, nil
	}
	if t.State.Base == "" && !snapshot.IsRepair(t.Item) && snapshot.PullRequestOf(t.Item) == 0 && !t.Rules.Unscoped { // their scopes say nothing of what they will change; the landing looks at that
		dirty, err := r.Lander.Uncommitted(t.Contract)
		if err != nil {
			return nil, err
		}
		if dirty != nil {
			return &journal.Question{Summary: "its scope holds " + queue.UncommittedChanges(dirty), Detail: queue.CommitOrPutAside, Skippable: true}, nil
		}
	}
	if base != s.Tip {
		return nil, nil
	}
	report, err := r.Checks.Base(ctx, s.Config, t, base)
	if err != nil || report.Passed() {
		return nil, err
	}
	return &journal.Question{
		Summary: "a check of the project fails before any work: " + report.Summary(),
		Detail:  report.Evidence() + checks.IgnoredFilesHint(r.Store.Repo, s.Config, report.Evidence()) + "Mend it, or list that command as a check of the task that is to mend it.",
		Checks:  []string{report.Results[len(report.Results)-1].Run},
	}, nil
}
