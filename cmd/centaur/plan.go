package main

import "github.com/urfave/cli/v2"

func planCommand() *cli.Command {
	return &cli.Command{
		Name:        "plan",
		Usage:       "turn a request into plan items with contracts, and stop",
		ArgsUsage:   "INTENT",
		Description: examples(`centaur plan "add login with OAuth2"`, `centaur plan --explain "the export crashes"`),
		Flags:       intentFlags(),
		Action: func(c *cli.Context) error {
			request, err := placeRequest(c)
			if request == nil {
				return err
			}
			// A chain whose work is planning is run, since the plan is what it makes.
			request.options.PlanOnly = !request.chain.WritesPlan || request.chain.WritesCode
			return runEngine(c, request.workspace, request.options)
		},
	}
}
