package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"centaur/roles"
	"centaur/roles/intake"
	"centaur/roles/state"
	"centaur/workspace"
	"centaur/workspace/forge"
	"centaur/workspace/nextstep"
	"centaur/workspace/text"
)

// importIssues takes in one issue of a forge or, with --label, all the open ones that have it.
func importIssues(c *cli.Context, w workspace.Workspace, ref forge.Reference) error {
	store, err := state.Open(w)
	if err != nil {
		return err
	}
	defer store.Close()
	importer, err := intake.NewImporter(c.Context, store, ref.Address, forgeOptions(c))
	if err != nil {
		return err
	}
	all := []intake.Imported{}
	if label := c.String("label"); label != "" {
		all, err = importer.Labelled(c.Context, label)
	} else if one, failed := importer.Issue(c.Context, ref); failed != nil {
		err = failed
	} else {
		all = append(all, one)
	}
	if err != nil && len(all) == 0 {
		return err
	}
	return cmp.Or(err, output(c, append([]intake.Imported{}, all...), func(out io.Writer) {
		next := "centaur run"
		for _, imported := range all {
			fmt.Fprintln(out, describeImported(imported, w))
			if imported.Outcome == intake.Waiting {
				next = "centaur review"
			}
		}
		if len(all) == 0 {
			fmt.Fprintf(out, "no open issue has the label %s\n", c.String("label"))
			return
		}
		fmt.Fprintf(out, "next: %s\n", forSamePlan(c, next))
	}))
}

func describeImported(i intake.Imported, w workspace.Workspace) string {
	what := map[intake.Outcome]string{
		intake.Added:        "is added to " + w.PlanFile() + " as " + i.Item,
		intake.Updated:      "has new comments, which are added to " + i.Item,
		intake.Present:      "is in " + w.PlanFile() + " already, as " + i.Item,
		intake.Finished:     "has changed, but " + i.Item + " is finished; remove that item to take it in again",
		intake.Waiting:      "has text that waits for your yes, as the question " + i.Question,
		intake.Confidential: "is left out, since it is confidential and the plan may be pushed",
	}[i.Outcome]
	if i.Closed {
		what += "; it is closed"
	}
	return i.Link + " " + what
}

// placeIssue is placeRequest for an issue. It switches the branch first, since each branch has its own plan and questions.
func placeIssue(c *cli.Context, store *state.Store, ref forge.Reference, placed *placedRequest) (*placedRequest, error) {
	if c.Bool("explain") {
		return nil, nextstep.Wrap(errors.New("--explain takes a request in words"), "centaur plan "+c.Args().First()+", then centaur run --dry-run")
	}
	importer, err := intake.NewImporter(c.Context, store, ref.Address, forgeOptions(c))
	if err != nil {
		return nil, err
	}
	issue, err := importer.Fetch(c.Context, ref)
	if err != nil {
		return nil, err
	}
	if placed.options.Branch, err = branchToRun(c, store.W, ref); err != nil {
		return nil, err
	}
	if err := roles.Switch(store, placed.options.Branch); err != nil {
		return nil, err
	}
	imported, err := importer.Take(issue, placed.request.Chain.Name)
	if err != nil {
		return nil, err
	}
	fmt.Fprintln(c.App.ErrWriter, text.Plain(describeImported(imported, store.W)))
	placed.options.Only = []string{imported.Item}
	return placed, nil
}
