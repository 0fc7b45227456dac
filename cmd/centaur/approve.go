package main

import (
	"github.com/urfave/cli/v2"

	"centaur/roles"
)

func approveCommand() *cli.Command {
	return &cli.Command{
		Name:        "approve",
		Usage:       "say yes to a question: a gate, a plan, a proposal or a change to tests",
		ArgsUsage:   "[ID]",
		Description: examples("centaur approve", "centaur approve T2"),
		Flags:       []cli.Flag{jsonFlag()},
		Action: deciding(0, 1, func(c *cli.Context, engine *roles.Engine) (roles.Decision, error) {
			return engine.Approve(c.Args().First(), "")
		}),
	}
}
