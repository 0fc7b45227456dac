package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"centaur/cmd/centaur/console"
	"centaur/roles"
	"centaur/roles/pullrequest"
	"centaur/roles/state"
	"centaur/roles/status"
	"centaur/workspace"
	"centaur/workspace/forge"
	"centaur/workspace/text"
	"centaur/workspace/textfile"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:        "run",
		Usage:       "work through the plan, and land each task that passes",
		ArgsUsage:   "[PLAN_FILE | FOLDER]",
		Description: examples("centaur run", "centaur run plans/login.md --branch login", "centaur run --jobs 4 --branch night --max-cost 20 --headless", "centaur run --only T3", "centaur run --dry-run --format mermaid"),
		Flags: append([]cli.Flag{
			&cli.StringSliceFlag{Name: "only", Usage: "work on just the item `ID`; may repeat"},
			&cli.StringFlag{Name: "from-role", Usage: "start again at `ROLE`: supervisor, human_gate, worker or validator"},
		}, slices.Concat(dryRunFlags(), runFlags(), pullRequestFlags())...),
		Action: func(c *cli.Context) error {
			w, err := planToRun(c)
			if err != nil {
				return err
			}
			options := runOptions(c)
			options.FromRole = strings.ToLower(c.String("from-role"))
			options.Only = strings.FieldsFunc(strings.Join(c.StringSlice("only"), ","), func(r rune) bool { return r == ',' || r == ' ' })
			if c.Bool("dry-run") || c.IsSet("format") {
				return dryRun(c, w, options)
			}
			if options.Branch, err = branchToRun(c, w, forge.Reference{}); err != nil {
				return err
			}
			return runEngine(c, w, options)
		},
	}
}

// runFlags are those of every command that runs the engine.
func runFlags() []cli.Flag {
	return []cli.Flag{
		&cli.IntFlag{Name: "jobs", Aliases: []string{"j"}, Usage: "make up to `N` agent calls at once; with 1, one thing happens at a time", DefaultText: "jobs in project.json, or 4"},
		&cli.StringFlag{Name: "branch", Usage: "switch to the branch `NAME` first, making it if need be"},
		switchFlag("headless", "never ask; exit 3 when only a person can go on"),
		switchFlag("yes", "accept an agent's plan, and tasks of medium risk", "y"),
		switchFlag("no-wait", "exit 4 at a usage limit, and do not wait for its reset"),
		&cli.Float64Flag{Name: "max-cost", Usage: "stop with exit 4 once the run has cost `USD`; for agents that report a cost", DefaultText: "none"},
		&cli.Int64Flag{Name: "max-tokens", Usage: "stop with exit 4 after `N` tokens", DefaultText: "none"},
		&cli.DurationFlag{Name: "max-time", Usage: "stop with exit 4 after a `TIME` such as 6h", DefaultText: "none"},
		&cli.IntFlag{Name: "max-tasks", Usage: "stop with exit 4 after `N` tasks", DefaultText: "none"},
		switchFlag("remote", "have the workers that project.json names make the calls and run the checks"),
		allowRootFlag(), jsonFlag(),
	}
}

func runOptions(c *cli.Context) roles.Options {
	return roles.Options{
		Jobs: c.Int("jobs"), Branch: c.String("branch"), Yes: c.Bool("yes"), NoWait: c.Bool("no-wait"), Remote: c.Bool("remote"),
		Budget: workspace.Budget{MaxCost: c.Float64("max-cost"), MaxTokens: c.Int64("max-tokens"), MaxTime: workspace.Duration(c.Duration("max-time")), MaxTasks: c.Int("max-tasks")},
	}
}

func allowRootFlag() cli.Flag {
	return switchFlag("allow-repo-root", "work even at the root of Centaur's own source")
}

// workspaceToRun returns the workspace of a command that takes its folder as the only argument.
func workspaceToRun(c *cli.Context) (workspace.Workspace, error) {
	w, err := workspaceAfter(c, 0)
	if err != nil {
		return w, err
	}
	return w, refuseOwnRoot(c, w)
}

// refuseOwnRoot keeps a person who has just cloned Centaur from setting agents on it by mistake.
func refuseOwnRoot(c *cli.Context, w workspace.Workspace) error {
	module, _ := textfile.ReadOptional(w.Path("go.mod"))
	if c.Bool("allow-repo-root") || !strings.HasPrefix(text.LF(module), "module centaur\n") || !w.Has("cmd/centaur") {
		return nil
	}
	return errors.New("this is the root of Centaur's own source; name a workspace with -w, or pass --allow-repo-root")
}

// runEngine runs with progress on stderr, and prints why the run stopped.
func runEngine(c *cli.Context, w workspace.Workspace, options roles.Options) error {
	store, err := state.Open(w)
	if err != nil {
		return err
	}
	defer store.Close()
	if w.Plan != "" {
		fmt.Fprintln(c.App.ErrWriter, "the plan is", w.Plan)
	}
	progress := console.New(os.Stderr)
	options.Watch = progress.Watch
	if !c.Bool("headless") && console.CanAsk() {
		gate := &console.Gate{Store: store}
		options.Ask = func(ctx context.Context, questions []status.Question) (bool, error) {
			progress.Clear()
			return gate.Ask(ctx, questions)
		}
	}
	stop, err := roles.Run(c.Context, store.W, options)
	progress.Close()
	if err != nil {
		return err
	}
	end, err := publishAfter(c, store, stop)
	return cmp.Or(err, reportEnd(c, end))
}

// A runEnd is why a run stopped, and what has become of its pull request.
type runEnd struct {
	roles.Stop
	PullRequest *pullrequest.Published `json:"pull_request,omitempty"`
}

// reportEnd prints the end of a run, and exits with its code.
func reportEnd(c *cli.Context, end runEnd) error {
	if err := output(c, end, func(w io.Writer) { describeEnd(w, end) }); err != nil || end.Code == status.Done {
		return err
	}
	return exit(end.Code)
}

func describeEnd(w io.Writer, stop runEnd) {
	for _, a := range stop.Answers {
		fmt.Fprintf(w, "\n== %s: %s\n\n%s\n\nThis answer is in %s.\n", a.Task, a.Title, a.Text, a.File)
	}
	fmt.Fprint(w, status.AssumptionsText(stop.Assumptions))
	for _, q := range stop.Questions {
		fmt.Fprintf(w, "\n%s\n", q)
	}
	for _, task := range stop.Blocked {
		fmt.Fprintf(w, "\n%s is blocked: %s\n", task.ID, cmp.Or(task.Why, "the plan marks it so"))
	}
	queued := ""
	if stop.Queued > 0 {
		queued = fmt.Sprintf("; %d more finished and queued", stop.Queued)
	}
	fmt.Fprintf(w, "\n%s\nlanded %d in %s%s; %s\n", stop.Reason, stop.Landed, stop.Took.Round(100*time.Millisecond), queued, stop.Usage)
	if pr := stop.PullRequest; pr != nil && pr.URL != "" {
		fmt.Fprintln(w, pr)
	}
	fmt.Fprintf(w, "next: %s\n", stop.Next)
}
