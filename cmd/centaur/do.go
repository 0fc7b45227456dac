package main

import (
	"github.com/urfave/cli/v2"

	"centaur/roles/snapshot"
)

func doCommand() *cli.Command {
	return &cli.Command{
		Name:        "do",
		Usage:       "plan a request or an issue, and run it",
		ArgsUsage:   "INTENT | ISSUE_URL",
		Description: examples(`centaur do "fix the typo in the welcome message"`, `centaur do --chain full "add refunds"`, "centaur do https://github.com/acme/shop/issues/12 --pr --yes", "centaur do continue"),
		Flags:       append(intentFlags(), pullRequestFlags()...),
		Action: func(c *cli.Context) error {
			placed, err := placeRequest(c)
			if placed == nil {
				return err
			}
			// To go on is to run the plan, once its checks are mended. In a new project, what is planned is also built.
			stage := placed.request.Position.Stage
			if placed.request.GoOn && stage != snapshot.Failing {
				placed.options.Only = nil
			}
			placed.options.ThenAll = stage == snapshot.Empty
			return runEngine(c, placed.workspace, placed.options)
		},
	}
}
