package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"centaur/cmd/centaur/console"
	"centaur/roles"
	"centaur/roles/decide"
	"centaur/roles/delegate"
	"centaur/roles/state"
	"centaur/roles/status"
	"centaur/workspace/diagnostic"
	"centaur/workspace/nextstep"
)

func delegateCommand() *cli.Command {
	return &cli.Command{
		Name:      "delegate",
		Usage:     "ask one agent for an answer or a change, whether or not a run is live",
		ArgsUsage: "REQUEST",
		Description: examples(`centaur delegate --agent gemini "where are sessions expired?"`,
			`centaur delegate --agent codex --write --async --after D1 "make that configurable"`),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "agent", Usage: "the agent's `NAME`", DefaultText: "the project's"},
			switchFlag("write", "let it change files, and land the change if it passes"),
			&cli.StringSliceFlag{Name: "files", Usage: "with --write, the `PATHS` that it may change; may repeat", DefaultText: "all"},
			&cli.StringSliceFlag{Name: "check", Usage: "a `COMMAND` that must pass; may repeat"},
			&cli.StringSliceFlag{Name: "after", Usage: "start once the task `ID` has landed, with its report; may repeat"},
			switchFlag("async", "print its id and return at once"),
			allowRootFlag(), jsonFlag(),
		},
		Action: withStore(1, math.MaxInt, runDelegate),
		Subcommands: []*cli.Command{
			delegateStatusCommand(), delegateTailCommand(),
			{
				Name: "cancel", Usage: "drop a delegated task and those that wait for it; its work is kept", ArgsUsage: "ID",
				Description: examples("centaur delegate cancel D1"), Flags: []cli.Flag{jsonFlag()},
				Action: deciding(1, 1, func(c *cli.Context, store *state.Store) (decide.Decision, error) {
					return delegate.Cancel(store, c.Args().First())
				}),
			},
			{
				Name: backgroundCommand, Hidden: true, ArgsUsage: "ID", Description: examples("centaur delegate " + backgroundCommand + " D1"),
				Action: withStore(1, 1, func(c *cli.Context, store *state.Store) error {
					stop, err := delegate.Run(c.Context, store, c.Args().First(), roles.Options{Delegated: true})
					fmt.Fprintln(c.App.Writer, stop.Reason)
					return err
				}),
			},
		},
	}
}

// backgroundCommand is the hidden command that --async leaves running.
const backgroundCommand = "in-background"

func runDelegate(c *cli.Context, store *state.Store) error {
	if c.NArg() <= 2 && diagnostic.Nearest(c.Args().First(), []string{"status", "tail", "cancel"}) != "" { // a typo must not cost a call
		return needSubcommand(c)
	}
	if err := refuseOwnRoot(c, store.W); err != nil {
		return err
	}
	id, err := delegate.Add(store, delegate.Request{
		Text: strings.Join(c.Args().Slice(), " "), Agent: c.String("agent"), Write: c.Bool("write"),
		Files: c.StringSlice("files"), Checks: c.StringSlice("check"), After: c.StringSlice("after"),
	})
	if err != nil {
		return usageError(c, err)
	}
	if c.Bool("async") {
		if err := detach(store, id); err != nil {
			return nextstep.Wrap(err, "centaur run --only "+id)
		}
		begun := decide.Decision{ID: id, Text: id + " is delegated", Next: "centaur delegate tail " + id}
		return output(c, begun, func(w io.Writer) { fmt.Fprintf(w, "%s\nnext: %s\n", begun.Text, begun.Next) })
	}
	progress := console.New(os.Stderr)
	stop, err := delegate.Run(c.Context, store, id, roles.Options{Watch: progress.Watch})
	if progress.Close(); err != nil && c.Err() == nil {
		return err
	}
	return concludeDelegation(c, store, id, stop)
}

// detach starts a process that outlives this one and its terminal, and sees a task to its end.
func detach(store *state.Store, id string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := delegate.CreateLog(store, id)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(self, "delegate", backgroundCommand, "--workspace", store.W.Dir, "--plan", store.W.Path(store.W.PlanFile()), id)
	cmd.Args[0], cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = os.Args[0], log, log, &syscall.SysProcAttr{Setsid: true}
	return cmd.Start()
}

// concludeDelegation prints a delegated task's answer and exits as its state says. stop is that of this command's own run, if any.
func concludeDelegation(c *cli.Context, store *state.Store, id string, stop roles.Stop) error {
	d, err := delegate.Read(store, id)
	if err != nil {
		return err
	}
	code := exit(exitWaiting)
	switch d.State {
	case status.StateDone:
		return printDelegation(c, d)
	case status.StateBlocked, status.StateDropped:
		code = exitFailed
	case status.StateOpen, status.StateQueued:
		code, d.Why = cmp.Or(exit(stop.Code), code), cmp.Or(stop.Reason, d.Why)
	}
	return errors.Join(printDelegation(c, d), code)
}
