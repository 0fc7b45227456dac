package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"time"

	"github.com/urfave/cli/v2"

	"centaur/cmd/centaur/console"
	bundled "centaur/examples"
	"centaur/roles"
	"centaur/roles/audit"
	"centaur/roles/decide"
	"centaur/roles/review"
	"centaur/roles/setup"
	"centaur/roles/state"
	"centaur/roles/status"
	"centaur/workspace"
	"centaur/workspace/journal"
)

// demos says what there is to see in each example.
var demos = map[string]string{
	"plan": "The plan has four tasks. The agent says \"done\" six times, and twice it is wrong:\n" +
		"once it edits a file outside its task, and once it breaks a test.\n" +
		"T3 rightly changes a test, so it is held for a person's yes, and T4 is done behind it meanwhile.\n" +
		"Some checks run twice: after a failure, and with the tests as they were before the task.",
	"proposal": "There is no code and no plan, only the goal in PROPOSAL.md. The supervisor plans first;\n" +
		"you would be asked to approve its plan, which the demo does for you (with --serve, you do).",
	"task": "There is one task, written by hand in TASK.md. Its check is marked `before: fail`,\n" +
		"so the new test must also fail without the fix.",
}

func demoCommand() *cli.Command {
	return &cli.Command{
		Name:        "demo",
		Usage:       "watch a run on a small example, with recorded answers: no key and no network",
		ArgsUsage:   "[plan|proposal|task]",
		Description: examples("centaur demo", "centaur demo proposal", "centaur demo --serve"),
		Flags:       []cli.Flag{switchFlag("serve", "watch it in a browser, and start and approve it there"), portFlag(0), jsonFlag()},
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 0, 1); err != nil {
				return err
			}
			name := cmp.Or(c.Args().First(), "plan")
			example, err := fs.Sub(bundled.Workspaces, name)
			if err != nil || demos[name] == "" {
				return usageError(c, fmt.Errorf("there is no example %q; choose plan, proposal or task", name))
			}
			w, err := setup.FromExample(example)
			if err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, "No model is called: the agent is `replay`, which plays prepared patches and answers.\n"+
				"The engine, the checks and the commits are real.\n\n%s\n\n", demos[name])
			store, err := state.Open(w)
			if err != nil {
				return err
			}
			defer store.Close()
			if c.Bool("serve") {
				return serveDemo(c, store)
			}
			return runDemo(c, store)
		},
	}
}

// A demoResult is where the example is, and what became of it.
type demoResult struct {
	Folder string     `json:"folder"`
	Stop   roles.Stop `json:"stop"`
}

// demoPause holds each call of a served demo back, since a recording answers too fast to be watched.
const demoPause = 1500 * time.Millisecond

func serveDemo(c *cli.Context, store *state.Store) error {
	fmt.Fprintf(os.Stderr, "The example is in %s\nPress Run on this page; each call is slowed down for you to follow:\n", store.W.Dir)
	err := serve(c, store, roles.Options{Watch: func(event journal.Event) {
		if event.Kind == journal.Calling {
			time.Sleep(demoPause)
		}
	}})
	return errors.Join(err, audit.DiscardTrees(store))
}

func runDemo(c *cli.Context, store *state.Store) error {
	w, progress := store.W, console.New(os.Stderr)
	sayYes := func(context.Context, []status.Question) (bool, error) {
		progress.Clear()
		return approveHeld(store)
	}
	// With one job, the lines tell one story, and the same each time.
	stop, err := roles.Run(c.Context, w, roles.Options{Jobs: 1, Yes: true, Watch: progress.Watch, Ask: sayYes})
	progress.Close()
	if err := errors.Join(err, audit.DiscardTrees(store)); err != nil {
		return err
	}
	now, err := status.Read(store)
	if err != nil {
		return err
	}
	if err := output(c, demoResult{w.Dir, stop}, func(out io.Writer) { describeDemo(out, stop, now, w) }); err != nil || stop.Code == status.Done {
		return err
	}
	return exit(stop.Code)
}

// approveHeld plays the person: it shows each held task as a review does, and says yes. It reports whether there was one.
func approveHeld(store *state.Store) (approved bool, err error) {
	now, err := review.Read(store)
	if err != nil {
		return false, err
	}
	for _, item := range now.Waiting {
		if !item.Held {
			continue
		}
		fmt.Fprintf(os.Stderr, "\nAll the work is done, and %s has not landed. `centaur review` would show you this:\n\n%s\n", item.ID, console.Item(item, console.PaletteFor(os.Stderr)))
		fmt.Fprint(os.Stderr, "The demo says yes for you. Landing needs no further call and no check.\n\n")
		if _, err := decide.Approve(store, item.ID, item.Hash); err != nil {
			return false, err
		}
		approved = true
	}
	return approved, nil
}

func describeDemo(out io.Writer, stop roles.Stop, now status.Status, w workspace.Workspace) {
	if stop.Code != status.Done || len(now.Tasks) == 0 {
		describeEnd(out, runEnd{Stop: stop})
		fmt.Fprintf(out, "The example is in %s\n", w.Dir)
		return
	}
	fmt.Fprintln(out, "\nOnly work that passed has landed, one commit a task:")
	for _, task := range now.Tasks {
		fmt.Fprintf(out, "  %.8s %s: %s (attempt %d)\n", task.Commit, task.ID, task.Title, task.Attempt)
	}
	fmt.Fprintf(out, "\nThe example is in a temporary folder, for you to look around:\n  cd %s\n", w.Dir)
	for _, try := range [][2]string{
		{"git log --stat", "the commits"},
		{"centaur show " + now.Tasks[0].ID, "a task's contract, attempts and evidence"},
		{"centaur status", "where each task stands"},
	} {
		fmt.Fprintf(out, "  %-26s # %s\n", try[0], try[1])
	}
	if _, err := exec.LookPath("centaur"); err != nil {
		fmt.Fprintln(out, "centaur is not on your PATH yet; docs/install.md says how to put it there")
	}
	fmt.Fprintln(out, "\nnext, in a repository of your own: centaur init")
}
