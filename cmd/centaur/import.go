package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"centaur/workspace"
	"centaur/workspace/forge"
	"centaur/workspace/knowledge/maestro"
	"centaur/workspace/plan/foreign"
	"centaur/workspace/text"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name:        "import",
		Usage:       "add to PLAN.md an issue of GitHub or GitLab, a plan that another tool wrote, or Maestro's .workflow",
		ArgsUsage:   "FILE | ISSUE_URL | '#NUMBER'",
		Description: examples("centaur import specs/001-login/tasks.md", "centaur import .taskmaster/tasks/tasks.json --tag api", "centaur import '#123'", "centaur import --label ready"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "label", Usage: "take in every open issue with the label `NAME`"},
			&cli.StringFlag{Name: "tag", Usage: "the `NAME` of a list in Task Master's file (default: master)"},
			switchFlag("no-wait", "exit 4 at the forge's rate limit, and do not wait for its reset"), jsonFlag(),
		},
		Action: withWorkspace(0, 1, func(c *cli.Context, w workspace.Workspace) error {
			switch ref, isIssue := forge.ParseReference(c.Args().First()); {
			case (c.String("label") == "") == (c.NArg() == 0):
				return wrongArgs(c)
			case isIssue || c.NArg() == 0:
				return importIssues(c, w, ref)
			case strings.Contains(c.Args().First(), "://"):
				return usageError(c, fmt.Errorf("%s is not the URL of an issue", c.Args().First()))
			}
			if folder, ok := maestro.Folder(c.Args().First()); ok {
				return importMaestro(c, w, folder)
			}
			result, err := foreign.Import(w, c.Args().First(), c.String("tag"))
			if err != nil {
				return usageError(c, err)
			}
			return output(c, result, func(w io.Writer) { describeImport(w, result, forSamePlan(c, "centaur run")) })
		}),
	}
}

func describeImport(w io.Writer, r foreign.Result, next string) {
	fmt.Fprintf(w, "%s: %d added to %s, %d already there\n", r.Format, r.Added, r.Plan, r.Present)
	var marks []string
	for _, mark := range slices.Sorted(maps.Keys(r.Marks)) {
		marks = append(marks, fmt.Sprintf("%d %s", r.Marks[mark], mark))
	}
	if r.Groups > 0 {
		fmt.Fprintf(w, "added: %s, including %s of subtasks\n", strings.Join(marks, ", "), text.Count(r.Groups, "group"))
	} else if r.Added > 0 {
		fmt.Fprintf(w, "added: %s\n", strings.Join(marks, ", "))
	}
	if r.Prefix != "" {
		fmt.Fprintf(w, "note: the plan uses these ids for other items, so here they start with %s\n", r.Prefix)
	}
	for _, note := range r.Notes {
		fmt.Fprintln(w, "note:", note)
	}
	fmt.Fprintf(w, "next: read %s, then: %s\n", r.Plan, next)
}
