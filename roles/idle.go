package roles

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"centaur/roles/cycle"
	"centaur/roles/planchecks"
	"centaur/roles/schedule"
	"centaur/roles/snapshot"
	"centaur/roles/status"
	"centaur/workspace/journal"
)

// errTooManyBlocked ends a run in which something is evidently wrong with more than one task.
var errTooManyBlocked = fmt.Errorf("%d tasks in a row are blocked, so no other was started", schedule.MaxBlocked)

// idle does what is left when no step runs and none can start: it checks the landed items, and asks the person at the terminal.
// It reports whether the loop should go on.
func (r *run) idle(ctx context.Context) (again bool, err error) {
	s, err := r.read()
	if err != nil {
		return false, err
	}
	if !s.RulesAwaitApproval() {
		in, err := r.buildView(s.Named(r.store))
		if err != nil {
			return false, err
		}
		if !r.options.LandOnly && in.stoppedByLimits() {
			return true, r.limitReached(s)
		}
		if again, err = r.checkPlan(ctx, in); again || err != nil {
			return again, err
		}
	}
	now, err := r.read()
	if err != nil {
		return false, err
	}
	if !reflect.DeepEqual(now.Tasks, s.Tasks) || len(now.OpenChoices()) < len(s.OpenChoices()) || len(now.Outsiders()) < len(s.Outsiders()) { // a person has decided something while those checks ran
		return true, nil
	}
	questions := r.questions(now)
	if r.options.Ask == nil || len(questions) == 0 {
		return false, nil
	}
	return r.options.Ask(ctx, questions)
}

// limitReached says which limit keeps a step from starting. If none does, a person has just changed something.
func (r *run) limitReached(s *snapshot.Snapshot) error {
	switch spent := r.budget.exhaustedReason(s.Journal.Run.Usage); {
	case spent != "":
		return limitError(spent)
	case r.streak.TooManyBlocked():
		return errTooManyBlocked
	case r.budget.tasksLeft() <= 0:
		return limitError(fmt.Sprintf("the run has taken up %d tasks (max_tasks)", r.budget.limits.MaxTasks))
	}
	return nil
}

// checkPlan runs the checks of the landed items and then the final checks: on the branch if no work is left, or on the top
// of the queue if only a person's yes is missing. It reports whether the run should look at the files again.
func (r *run) checkPlan(ctx context.Context, in decisionInput) (ran bool, err error) {
	s := in.snapshot
	left := slices.DeleteFunc(slices.Clone(in.view.Tasks), func(t *schedule.Task) bool { return t.NotSelected })
	otherQuestion := func(q status.Question) bool {
		return q.Kind != journal.AskPlanChecks && q.Kind != journal.AskOutsider && !q.Held
	}
	if r.options.PlanOnly || slices.ContainsFunc(r.questions(s), otherQuestion) {
		return false, nil
	}
	if len(left) == 0 {
		r.failedPlanChecks, ran, err = planchecks.Run(ctx, r.steps.Checks, s, r.selection, r.failedPlanChecks)
		if ran || err != nil {
			return ran, err
		}
		return r.checkFinal(ctx, s, nil)
	}
	var queued []journal.Task
	for _, entry := range schedule.Queue(in.view) {
		if t := s.Tasks[entry.ID]; cycle.Proven(t) {
			queued = append(queued, t)
		}
	}
	if len(queued) < len(left) {
		return false, nil
	}
	r.failedPlanChecks, err = planchecks.RunAhead(ctx, r.steps.Checks, s, queued, r.failedPlanChecks)
	if r.failedPlanChecks != "" || err != nil {
		return false, err
	}
	return r.checkFinal(ctx, s, queued)
}

// checkFinal runs the final checks if they are due, and reports whether it did. One that fails becomes a task of this run.
func (r *run) checkFinal(ctx context.Context, s *snapshot.Snapshot, queued []journal.Task) (ran bool, err error) {
	repair, ran, err := planchecks.RunFinal(ctx, r.steps.Checks, s, r.selection, queued)
	if repair == nil || err != nil {
		return ran, err
	}
	now, err := r.read()
	if err != nil || now.Tip != s.Tip || now.RulesAwaitApproval() || !reflect.DeepEqual(now.Config, s.Config) { // the failure may be out of date
		return true, err
	}
	id, err := repair.Add(r.store, now)
	if len(r.selection.Only) > 0 {
		r.selection.Only = append(slices.Clip(r.selection.Only), id)
	}
	return true, err
}

// questions returns the open questions that concern this run.
func (r *run) questions(s *snapshot.Snapshot) []status.Question {
	return Concerning(s, r.selection, status.Questions(s))
}

// Concerning returns those of some questions that are about a selection's tasks, or about none in particular.
func Concerning(s *snapshot.Snapshot, sel snapshot.Selection, questions []status.Question) []status.Question {
	chosen := func(id string) bool { return s.Chosen(sel, id) }
	return slices.DeleteFunc(questions, func(q status.Question) bool {
		if _, ofTask := s.Tasks[q.ID]; ofTask {
			return !chosen(q.ID)
		}
		return q.Items != nil && !chosen(q.ID) && !slices.ContainsFunc(q.Items, chosen)
	})
}
