package main

import (
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"centaur/contract"
	"centaur/workspace"
)

func taskCommand() *cli.Command {
	return &cli.Command{
		Name:        "task",
		Usage:       "lint, store and switch tasks",
		Description: examples("centaur task lint"),
		Subcommands: []*cli.Command{taskLintCommand(), taskNewCommand(), taskListCommand(), taskSwitchCommand(), taskSchemaCommand()},
	}
}

func taskSchemaCommand() *cli.Command {
	return &cli.Command{
		Name:        "schema",
		Usage:       "print the JSON Schema of a contract, or of project.json, for an editor",
		ArgsUsage:   "[contract|project]",
		Description: examples("centaur task schema > task.schema.json"),
		Flags:       []cli.Flag{jsonFlag()}, // it is JSON either way
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 0, 1); err != nil {
				return err
			}
			source := map[string]string{"": contract.Schema, "contract": contract.Schema, "project": workspace.ConfigSchema}[c.Args().First()]
			if source == "" {
				return usageError(c, fmt.Errorf("there is no schema %q; name contract or project", c.Args().First()))
			}
			_, err := io.WriteString(c.App.Writer, source)
			return err
		},
	}
}
