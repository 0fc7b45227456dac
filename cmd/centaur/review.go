package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"centaur/cmd/centaur/console"
	"centaur/roles"
	"centaur/roles/review"
	"centaur/roles/state"
	"centaur/roles/status"
	"centaur/workspace"
	"centaur/workspace/text"
)

func reviewCommand() *cli.Command {
	return &cli.Command{
		Name:        "review",
		Usage:       "see what landed, answer what waits, and land what you approve",
		Description: examples("centaur review", "centaur review --json"),
		Flags:       []cli.Flag{jsonFlag()},
		Action: withStore(0, 0, func(c *cli.Context, store *state.Store) error {
			opening, err := review.Read(store)
			if err != nil {
				return err
			}
			if c.Bool("json") || !console.CanAsk() || !console.IsTerminal(os.Stdout) {
				return output(c, opening, func(w io.Writer) { describeReview(w, opening) })
			}
			fmt.Fprint(c.App.Writer, console.Opening(opening))
			if err := (&console.Gate{Store: store}).Walk(c.Context, opening); err != nil {
				return err
			}
			if err := c.Err(); err != nil {
				return err
			}
			return endReview(c, store)
		}),
	}
}

func describeReview(w io.Writer, r review.Review) {
	fmt.Fprint(w, console.Opening(r))
	for _, item := range slices.Concat(r.Waiting, r.Blocked) {
		fmt.Fprint(w, "\n", console.Item(item, console.Palette{}))
	}
	fmt.Fprintf(w, "\nnext: %s\n", r.Next)
}

// endReview lands what can land, and says what is left.
func endReview(c *cli.Context, store *state.Store) error {
	stop, err := landApproved(c, store)
	if err != nil {
		return err
	}
	reader, err := review.NewReader(store)
	if err != nil {
		return err
	}
	next, err := reader.Next()
	if err != nil {
		return err
	}
	w := c.App.Writer
	fmt.Fprintln(w)
	switch {
	case stop != nil && stop.Code != status.Done && stop.Code != status.Waiting && len(stop.Blocked) == 0: // it was cut short
		return reportEnd(c, runEnd{Stop: *stop})
	case stop != nil:
		fmt.Fprintf(w, "landed %s, and called no agent\n", text.Count(stop.Landed, "task"))
	case store.W.Live():
		fmt.Fprintln(w, "a run is live, and acts on your answers")
	}
	if left := reader.Items(); len(left) > 0 {
		fmt.Fprintf(w, "left for you:\n%s", console.Lines(left))
	}
	fmt.Fprintf(w, "next: %s\n", next)
	return nil
}

// landApproved runs the engine without agents, unless a run is live or there is nothing to land. Then it returns no Stop.
func landApproved(c *cli.Context, store *state.Store) (*roles.Stop, error) {
	reader, err := review.NewReader(store)
	if err != nil {
		return nil, err
	}
	landable, err := reader.Landable()
	if err != nil || !landable || store.W.Live() {
		return nil, err
	}
	fmt.Fprintln(os.Stderr)
	progress := console.New(os.Stderr)
	defer progress.Close()
	stop, err := roles.Run(c.Context, store.W, roles.Options{LandOnly: true, Watch: progress.Watch})
	if errors.Is(err, workspace.ErrLocked) {
		return nil, nil
	}
	return &stop, err
}
