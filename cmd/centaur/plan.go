package main

import "github.com/urfave/cli/v2"

func planCommand() *cli.Command {
	return &cli.Command{
		Name:        "plan",
		Usage:       "turn a request into plan items with contracts, and stop",
		ArgsUsage:   "INTENT | ISSUE_URL",
		Description: examples(`centaur plan "add login with OAuth2"`, `centaur plan --explain "the export crashes"`),
		Flags:       intentFlags(),
		Action: func(c *cli.Context) error {
			placed, err := placeRequest(c)
			if placed == nil {
				return err
			}
			placed.options.PlanOnly = true
			return runEngine(c, placed.workspace, placed.options)
		},
	}
}
