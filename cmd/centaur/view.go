package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"centaur/cmd/centaur/console"
	"centaur/cmd/centaur/view"
	"centaur/roles/state"
	"centaur/workspace/nextstep"
)

func viewCommand() *cli.Command {
	return &cli.Command{
		Name:        "view",
		Usage:       "watch and steer the work in this terminal",
		Description: "The flags of `run` apply to the runs that you start with R.\n\n" + examples("centaur view", "centaur view --max-cost 20"),
		Flags:       backgroundRunFlags("json"),
		Action: withStore(0, 0, func(c *cli.Context, store *state.Store) error {
			if !console.IsTerminal(os.Stdin) || !console.IsTerminal(os.Stdout) {
				return nextstep.Errorf("centaur status", "the view needs a terminal")
			}
			return view.Run(c.Context, store, runOptions(c), refuseOwnRoot(c, store.W))
		}),
	}
}
