// Package doctor does what a run does before its first call, and says what would go wrong.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"centaur/roles"
	"centaur/roles/agent"
	"centaur/roles/forecast"
	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/workspace"
	"centaur/workspace/graph"
	"centaur/workspace/journal"
	"centaur/workspace/nextstep"
	"centaur/workspace/text"
)

// A Diagnosis says whether a run would work.
type Diagnosis struct {
	Passed   bool      `json:"passed"`
	Findings []Finding `json:"findings"`
	Next     string    `json:"next"`
}

// A checkup gathers findings.
type checkup struct {
	store    *state.Store
	findings *findings
	next     string // what to type if nothing fails
}

// Diagnose goes on past each fault as far as it can. With call, it also has each agent answer once.
// Of the options it takes Only, Jobs, Yes and Watch.
func Diagnose(ctx context.Context, store *state.Store, options roles.Options, call bool) (Diagnosis, error) {
	c := &checkup{store, &findings{}, "centaur run"}
	if options.Watch != nil {
		store.Watch = options.Watch
	}
	config, configured := c.config()
	c.state()
	c.git(ctx)
	var s *snapshot.Snapshot
	var tasks []snapshot.Task
	var cast []workspace.Casting
	if configured {
		s, tasks = c.plan(options)
		cast = c.agents(ctx, config, tasks)
	}
	c.machine(config)
	if !call {
		cast = nil
	}
	if s != nil && store.Repo != nil {
		c.try(ctx, s, tasks, cast)
	}
	diagnosis := Diagnosis{Passed: true, Findings: *c.findings, Next: c.next}
	if at := slices.IndexFunc(diagnosis.Findings, func(f Finding) bool { return f.Level == Fatal }); at >= 0 {
		diagnosis.Passed, diagnosis.Next = false, cmp.Or(diagnosis.Findings[at].Next, "mend that, then centaur doctor")
	}
	return diagnosis, ctx.Err()
}

func (c *checkup) config() (workspace.Config, bool) {
	config, err := c.store.W.Config()
	switch warnings := snapshot.ConfigWarnings(c.store.W); {
	case !c.findings.ok("config", err):
	case !c.store.W.Has(workspace.ConfigFile):
		c.findings.advise("config", Warn, "centaur init", "there is no %s, so the defaults apply", workspace.ConfigFile)
	case len(warnings) > 0:
		c.findings.add("config", Warn, "%v", warnings)
	default:
		c.findings.add("config", Fine, "%s: quality %s, gate %s", workspace.ConfigFile, config.Quality, config.HumanGatePolicy)
	}
	return config, err == nil
}

func (c *checkup) state() {
	_, whole := journal.Checkpoint(c.store.W)
	now, err := c.store.Journal.State()
	switch {
	case !c.findings.ok("state", err):
	case c.store.W.Live():
		c.findings.advise("state", Fatal, "centaur status", "%v", workspace.ErrLocked)
	case now.Run.Started.IsZero():
		c.findings.add("state", Fine, "no run yet")
	case !whole:
		c.findings.add("state", Warn, "%s is missing or damaged; the next run rebuilds it from the events", workspace.StateFile)
	case now.Run.Stopped.IsZero():
		c.findings.add("state", Warn, "the last run was killed; the next one goes on from where it was")
	default:
		c.findings.add("state", Fine, "%d landed so far; the last run ended: %s", len(now.On(c.store.Branch(&now), c.store.W.Plan).Landed), text.Line(now.Run.Reason, 120))
	}
}

func (c *checkup) git(ctx context.Context) {
	author, err := c.store.Ready()
	if !c.findings.ok("git", err) {
		return
	}
	branch, err := c.store.CheckedOut()
	if !c.findings.ok("git", err) {
		return
	}
	const prompt, patience = 3 * time.Second, 30 * time.Second
	const advice = "unlock the key for as long as a run lasts, or: git config commit.gpgSign false"
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("it gave no signature in %s, and no task would land", patience))
	defer cancel()
	began := time.Now()
	_, err = c.store.Repo.Commit(ctx, author, "HEAD^{tree}", "", "A trial by centaur doctor\n") // no ref leads to it
	switch {
	case err != nil && author.Signs:
		c.findings.advise("git", Fatal, advice, "%v", err)
	case !c.findings.ok("git", err):
	case author.Signs && time.Since(began) > prompt:
		c.findings.advise("git", Warn, advice, "signing took %s; if it waited for you, so will each task's commit", since(began))
	case author.Signs:
		c.findings.add("git", Fine, "commits go to %s, signed, as %s", branch, author.Email)
	default:
		c.findings.add("git", Fine, "commits go to %s, as %s", branch, author.Email)
	}
}

func (c *checkup) plan(options roles.Options) (*snapshot.Snapshot, []snapshot.Task) {
	s, err := snapshot.Read(c.store)
	if !c.findings.ok("plan", err) || c.store.Repo == nil {
		return s, nil
	}
	f, err := forecast.Of(c.store, s, options)
	switch {
	case errors.Is(err, snapshot.ErrNoWork): // as after init, and before centaur do
		c.findings.add("plan", Warn, "%v", err)
		c.next = nextstep.Of(err)
		return s, nil
	case !c.findings.ok("plan", err):
		return s, nil
	case f.Plans:
		c.findings.add("plan", Fine, "the supervisor plans first; %s so far", text.Count(len(f.Tasks), "task"))
	case len(f.Tasks) == 0:
		c.findings.add("plan", Warn, "there is no task that a run would start")
	default:
		c.findings.add("plan", Fine, "%s in %s", text.Count(len(f.Tasks), "task"), text.Count(len(f.Waves), "wave"))
	}
	advice := "centaur run, and answer each when its turn comes: at the terminal, or with centaur approve"
	if len(f.Questions(s, snapshot.Selection{}, true)) == 0 {
		advice = "centaur run --yes, which accepts them all; without it, each is asked when its turn comes"
	}
	c.findings.list(Warn, "the run will not reach these", f.Held, "centaur status")
	c.findings.list(Warn, "these will wait for you", f.Asks, advice)
	return s, f.Tasks
}

// agents returns those that a run may call, and that can be started.
func (c *checkup) agents(ctx context.Context, config workspace.Config, tasks []snapshot.Task) (cast []workspace.Casting) {
	if !c.findings.ok("agent", snapshot.CheckAgents(c.store.W, config)) {
		return nil
	}
	c.findings.ok("agent", snapshot.CheckMaxCost(config, config.Budget))
	parts := map[workspace.Casting][]string{}
	play := func(who workspace.Casting, part string) {
		if !slices.Contains(parts[who], part) {
			parts[who] = append(parts[who], part)
		}
	}
	for _, role := range append([]string{"supervisor", "worker", "validator"}, slices.Sorted(maps.Keys(config.Roles))...) {
		play(snapshot.Casting(config, role), role)
	}
	worker := snapshot.Casting(config, "worker")
	stand := func(who workspace.Casting, part string) {
		if who = snapshot.Recast(worker, who); who != worker {
			play(who, part)
		}
	}
	stand(config.LastAttempt, "last attempts")
	stand(workspace.Casting{Agent: config.Fallback}, "fallback")
	for _, t := range tasks {
		stand(workspace.Casting{Agent: t.Contract.Agent}, "the tasks that name it")
	}
	for _, who := range slices.SortedFunc(maps.Keys(parts), func(a, b workspace.Casting) int { return cmp.Compare(nameOf(a), nameOf(b)) }) {
		switch played := strings.Join(parts[who], ", "); {
		case !c.findings.ok("agent", agent.Check(who.Agent, c.store.W.Agent(config, who.Agent))):
		case !c.findings.ok("agent", agent.CheckVersion(ctx, who.Agent, config.Agents[who.Agent])):
		case who.Agent == agent.Manual:
			c.findings.add("agent", Warn, "manual: the run stops for you to play the %s", played)
		default:
			c.findings.add("agent", Fine, "%s is there, for: %s", nameOf(who), played)
			cast = append(cast, who)
		}
	}
	return cast
}

func nameOf(who workspace.Casting) string { return strings.TrimSuffix(who.Agent+" "+who.Model, " ") }

func (c *checkup) machine(config workspace.Config) {
	c.sandbox(config)
	if lacks := graph.Lacks(); len(lacks) > 0 {
		c.findings.advise("build", Warn, "build Centaur with a C compiler", "built with CGO_ENABLED=0: %s are searched but have no graph", strings.Join(lacks, ", "))
	} else {
		c.findings.add("build", Fine, "every language has its graph")
	}
}
