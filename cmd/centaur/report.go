package main

import (
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"centaur/roles/state"
	"centaur/roles/status"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:        "report",
		Usage:       "write the body of a pull request: tasks, checks, verdicts and cost",
		Description: examples("centaur report", "centaur report --base main --json"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "base", Usage: "report what has landed since the branch or commit `REF`", DefaultText: "the default branch"},
			jsonFlag(),
		},
		Action: withStore(0, 0, func(c *cli.Context, store *state.Store) error {
			report, err := status.ReadReport(store, c.String("base"))
			if err != nil {
				return err
			}
			if len(report.Tasks) == 0 && report.Base != "" {
				fmt.Fprintln(c.App.ErrWriter, "for earlier tasks: centaur report --base COMMIT")
			}
			return output(c, report, func(w io.Writer) { fmt.Fprint(w, report.Markdown()) })
		}),
	}
}
