package roles

import (
	"cmp"
	"slices"
	"time"

	"centaur/roles/checks"
	"centaur/roles/cycle"
	"centaur/roles/history"
	"centaur/roles/machine"
	"centaur/roles/queue"
	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/roles/steps"
	"centaur/roles/trees"
	"centaur/workspace/git"
	"centaur/workspace/journal"
	"centaur/workspace/nextstep"
	"centaur/workspace/plan"
)

// Lock takes the workspace for one command that runs steps, and clears up after a killed run.
func Lock(store *state.Store) (local *machine.Local, release func(), err error) {
	unlock, err := store.Lock()
	if err != nil {
		return nil, nil, err
	}
	if local, err = machine.Open(store.W, store.Repo); err != nil {
		unlock()
		return nil, nil, err
	}
	release = func() {
		local.Close()
		unlock()
	}
	interrupted := machine.WorkspaceInUse(store.Repo)
	if err := local.Recover(); err != nil {
		release()
		return nil, nil, err
	}
	if interrupted {
		store.Say(journal.Warning, "", "your files are back from an interrupted step; what it changed outside its scope is left among them, and all that was there is in: git log -p --glob=%s", machine.HistoryRefs)
	}
	return local, release, nil
}

// Selection returns the tasks that are a run's to do, or what is wrong with its options.
func (o Options) Selection(owner string) (snapshot.Selection, error) {
	roles := []string{cycle.FromSupervisor, cycle.FromGate, cycle.FromWorker, cycle.FromValidator}
	if o.FromRole != "" && !slices.Contains(roles, o.FromRole) {
		return snapshot.Selection{}, nextstep.Errorf("centaur run --help", "--from-role takes one of %v, not %q", roles, o.FromRole)
	}
	return snapshot.Selection{Only: o.Only, Delegated: o.Delegated, Owner: owner, PlanOnly: o.PlanOnly, Replan: o.FromRole == cycle.FromSupervisor}, nil
}

// Switch checks out a branch as a run would, making it if need be. With "" it only makes sure that a run could start.
func Switch(store *state.Store, branch string) error {
	if branch == "" || branch == store.Repo.Branch() { // which needs no lock, so it works beside a live run
		_, err := store.Ready()
		return err
	}
	_, release, err := Lock(store)
	if err != nil {
		return err
	}
	defer release()
	_, err = openLander(store, branch)
	return err
}

// openLander finishes a landing that a crash cut short, checks out a branch if one is named, and returns what lands on it.
func openLander(store *state.Store, branch string) (*queue.Lander, error) {
	author, err := store.Ready()
	if err != nil {
		return nil, err
	}
	lander := &queue.Lander{Store: store, Author: author}
	if err := lander.Recover(); err != nil {
		return nil, err
	}
	if branch != "" && branch != store.Repo.Branch() {
		if err := store.CheckBranchSpelling(branch); err != nil {
			return nil, err
		}
		args := []string{"switch", "--no-guess", "--", branch}
		if _, err := store.Repo.Resolve(git.Heads + branch); err != nil {
			if err := store.ReleaseName(branch); err != nil {
				return nil, err
			}
			args = []string{"switch", "--create=" + branch}
		}
		if _, err := store.Repo.Run(args...); err != nil {
			return nil, err
		}
	}
	if lander.Branch, err = store.CheckedOut(); err != nil {
		return nil, err
	}
	store.RunBranch = lander.Branch
	return lander, nil
}

// begin makes sure that the run can work before any call is paid for, and picks up where the last one ended.
func begin(store *state.Store, local *machine.Local, options Options) (*run, error) {
	if _, err := snapshot.Read(store); err != nil { // before anything is changed
		return nil, err
	}
	if store.W.Plan != "" && !state.HasPlan(store.W, store.Repo, options.Branch) {
		return nil, nextstep.Errorf("centaur run --help", "there is no plan %s", store.W.Plan)
	}
	lander, err := openLander(store, options.Branch)
	if err != nil {
		return nil, err
	}
	sel, err := options.Selection(lander.Author.Email)
	if err != nil {
		return nil, err
	}
	s, err := readReconciled(store, lander)
	if err != nil {
		return nil, err
	}
	here := options.Machine == nil
	if err := s.Check(store, sel, here && !options.LandOnly); err != nil {
		return nil, err
	}
	if here && !options.LandOnly && (s.Hand || len(s.Order()) > 0 || len(s.Plan.Items) == 0) {
		if err := snapshot.CheckAgents(s.W, s.Config); err != nil {
			return nil, err
		}
	}
	budget := newBudget(options.Budget, s.Config)
	if err := snapshot.CheckMaxCost(s.Config, budget.limits); err != nil && !options.LandOnly {
		return nil, err
	}
	if err := local.LearnSecrets(); err != nil {
		return nil, err
	}
	runner := &steps.Runner{Store: store, Lander: lander, Machine: options.Machine, Local: local, Jobs: snapshot.Jobs(s.Config, options.Jobs), Yes: options.Yes}
	if here {
		runner.Machine = local
	}
	runner.Checks = checks.New(store, s, runner.Machine, cmp.Or(s.Config.CheckJobs, runner.Jobs))
	runner.Checks.PlanBase, _ = history.PlanBase(store.Repo, s.Plan, s.Tip)
	if here {
		runner.Checks.Sharing = checks.NewSharing()
	}
	lander.Checks = runner.Checks
	r := &run{options: options, selection: sel, store: store, steps: runner, finished: make(chan *runningStep), budget: budget}
	r.agents = agentLimits{noWait: options.NoWait, pauses: map[string]*pause{}}
	if r.tipCode, err = trees.Code(store.Repo, s.Tip); err != nil {
		return nil, err
	}
	if warning := snapshot.SandboxWarning(s.Config); warning != "" {
		store.Say(journal.Warning, "", "%s", warning)
	}
	for _, problem := range snapshot.ConfigWarnings(s.W) {
		store.Say(journal.Warning, "", "%v", problem)
	}
	return r, r.resume(s)
}

// readReconciled brings the state into line with what git shows, and returns a snapshot of the result.
func readReconciled(store *state.Store, lander *queue.Lander) (*snapshot.Snapshot, error) {
	s, err := snapshot.Read(store)
	if err != nil {
		return nil, err
	}
	if err := lander.Reconcile(s); err != nil {
		return nil, err
	}
	return snapshot.Read(store)
}

// resume opens the run's record, and has every task look afresh at what held it up.
func (r *run) resume(s *snapshot.Snapshot) error {
	opening := journal.Run{Branch: s.BranchName, Plan: s.W.Plan, Tip: s.Tip, Started: time.Now().UTC()}
	events := []journal.Event{{Kind: journal.Started, Text: "on the branch " + s.BranchName, Run: &opening}}
	if err := r.store.RememberPlan(); err != nil {
		return err
	}
	underWay := append(s.UnderWay(), s.Tasks[journal.PlanningID])
	for _, t := range underWay {
		for _, doing := range t.Doing {
			events = append(events, snapshot.Tampering(s.W, doing)...)
		}
	}
	if err := r.store.Log(events...); err != nil {
		return err
	}
	for _, t := range underWay {
		if err := r.resumeTask(s, t.ID); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) resumeTask(s *snapshot.Snapshot, id string) error {
	t, ok, err := s.Loaded(id)
	if id == journal.PlanningID {
		t, err = s.Planning(r.selection)
		ok = true
	}
	if err != nil || !ok || id == "" {
		return nil // the loop reports a task that cannot be read, if it comes to that
	}
	if r.options.LandOnly && t.State.Phase == journal.Asking {
		return nil // this run would not come to put its question again
	}
	outcomes, err := r.steps.Resume(s, t)
	if err != nil {
		return err
	}
	outcomes = append(outcomes, cycle.Resumed{Yes: r.options.Yes})
	if !t.Rules.Planning && s.Chosen(r.selection, id) {
		outcomes = append(outcomes, cycle.Rewound{Role: r.options.FromRole})
	}
	before, after, err := r.store.Apply(s.Change(t, journal.Resumed, "", outcomes...))
	if after.Base != "" && !cycle.Parked(after) && !cycle.Proven(after) && s.Chosen(r.selection, id) {
		r.budget.take(id)
	}
	if err != nil || before.Blocked == "" || after.Blocked != "" {
		return err
	}
	return snapshot.SetMarks(r.store, plan.Open, "", id)
}
