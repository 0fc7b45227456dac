package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"centaur/contract/stored"
	"centaur/workspace"
)

func taskNewCommand() *cli.Command {
	return &cli.Command{
		Name:        "new",
		Usage:       "store a new task in .centaur/tasks",
		ArgsUsage:   "NAME [FOLDER]",
		Description: examples("centaur task new hotfix --switch"),
		Flags: []cli.Flag{
			switchFlag("from-current", "start from a copy of TASK.md"),
			switchFlag("switch", "put it into TASK.md"),
			forceFlag("replace a task of that name, after a backup"),
			jsonFlag(),
		},
		Action: func(c *cli.Context) error {
			w, err := workspaceAfter(c, 1)
			if err != nil {
				return err
			}
			result, err := stored.New(w, c.Args().First(), c.Bool("from-current"), c.Bool("force"))
			if backup := result.Backup; err == nil && c.Bool("switch") {
				result, err = stored.Switch(w, result.Name)
				result.Backup = cmp.Or(backup, result.Backup)
			}
			if err != nil {
				return err
			}
			return outputStored(c, result)
		},
	}
}

func taskSwitchCommand() *cli.Command {
	return &cli.Command{
		Name:        "switch",
		Usage:       "store TASK.md, and put another task there",
		ArgsUsage:   "NAME [FOLDER]",
		Description: examples("centaur task switch hotfix"),
		Flags:       []cli.Flag{jsonFlag()},
		Action: func(c *cli.Context) error {
			w, err := workspaceAfter(c, 1)
			if err != nil {
				return err
			}
			result, err := stored.Switch(w, c.Args().First())
			if err != nil {
				return err
			}
			return outputStored(c, result)
		},
	}
}

func outputStored(c *cli.Context, r stored.Result) error {
	return output(c, r, func(w io.Writer) {
		fmt.Fprintf(w, "%s is in %s\n", r.Name, r.File)
		if r.Previous != "" {
			fmt.Fprintln(w, "the task before it is in", r.Previous)
		}
		if r.Backup != "" {
			fmt.Fprintln(w, "the file that this replaced is under", r.Backup)
		}
		switch {
		case r.Runs:
			fmt.Fprintln(w, "next: centaur run")
		case r.File == workspace.TaskFile:
			fmt.Fprintln(w, "next: edit TASK.md, then: centaur run")
		default:
			fmt.Fprintln(w, "next: edit it, then: centaur task switch", r.Name)
		}
	})
}

func taskListCommand() *cli.Command {
	return &cli.Command{
		Name:        "list",
		Usage:       "list the stored tasks; * marks the one in TASK.md",
		ArgsUsage:   "[FOLDER]",
		Description: examples("centaur task list"),
		Flags:       []cli.Flag{jsonFlag()},
		Action: func(c *cli.Context) error {
			w, err := workspaceAfter(c, 0)
			if err != nil {
				return err
			}
			entries, err := stored.List(w)
			if err != nil {
				return err
			}
			return output(c, entries, func(w io.Writer) {
				for _, entry := range entries {
					fmt.Fprintln(w, map[bool]string{true: "*", false: " "}[entry.Active], entry.Name)
				}
				if len(entries) == 0 {
					fmt.Fprintln(w, "no tasks\nnext: centaur task new NAME")
				}
			})
		},
	}
}
