package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"centaur/roles"
	"centaur/roles/route"
	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/workspace"
	"centaur/workspace/forge"
	"centaur/workspace/text"
)

// intentFlags are those of plan and do.
func intentFlags() []cli.Flag {
	return append([]cli.Flag{
		switchFlag("explain", "show the chain that the supervisor chooses, why, the risk and the calls to expect, and change nothing"),
		&cli.StringFlag{Name: "chain", Usage: "use the chain `NAME`, and not the supervisor's choice"},
	}, runFlags()...)
}

// A placedRequest has its place in the plan, and the options that would run it.
type placedRequest struct {
	workspace workspace.Workspace
	request   route.Request
	options   roles.Options
}

// placeRequest adds the command's intent to the plan. It returns nil if nothing is to run.
func placeRequest(c *cli.Context) (*placedRequest, error) {
	intent := strings.Join(c.Args().Slice(), " ")
	if strings.TrimSpace(text.Plain(intent)) == "" {
		return nil, wrongArgs(c)
	}
	w, err := openWorkspace(c)
	if err != nil {
		return nil, err
	}
	if err := refuseOwnRoot(c, w); err != nil {
		return nil, err
	}
	store, err := state.Open(w)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	s, err := snapshot.Read(store)
	if err != nil {
		return nil, err
	}
	request, err := route.Read(s, intent, c.String("chain"))
	if err != nil {
		return nil, usageError(c, err)
	}
	placed := &placedRequest{workspace: w, request: request, options: runOptions(c)}
	if ref, ok := forge.ParseReference(intent); ok {
		return placeIssue(c, store, ref, placed)
	}
	if c.Bool("explain") {
		explanation, err := route.Explain(c.Context, store, s, request)
		if err != nil {
			return nil, err
		}
		return nil, output(c, explanation, func(w io.Writer) { describeRoute(w, explanation) })
	}
	if _, err := store.Ready(); err != nil { // before the request is written into a plan that no run could start on
		return nil, err
	}
	if placed.options.Branch, err = branchToRun(c, w, forge.Reference{}); err != nil {
		return nil, err
	}
	if !request.NeedsItem() {
		return placed, nil
	}
	id, err := route.Add(w, request)
	if err != nil {
		return nil, err
	}
	placed.options.Only = []string{id}
	where := id + " is in " + w.PlanFile()
	if chain := request.Chain; chain.Name != "" {
		where += fmt.Sprintf(", with the chain %s: %s", chain.Name, chain)
	}
	fmt.Fprintln(c.App.ErrWriter, text.Plain(where))
	return placed, nil
}

func describeRoute(w io.Writer, e route.Explanation) {
	fmt.Fprintf(w, "stage: %s\n", e.Position)
	if len(e.Items) == 0 {
		fmt.Fprintln(w, "chain: none")
	}
	for _, item := range e.Items {
		if len(e.Items) > 1 {
			fmt.Fprintf(w, "\n%s: %s\n", item.ID, item.Title)
		}
		fmt.Fprintf(w, "chain: %s (%s)\nsteps: %s\nexpect: %s, if nothing fails\n", item.Chain.Name, item.Chain.Power(), item.Chain, item.Chain.Cost())
		if risk := item.Risk; risk != nil {
			fmt.Fprintln(w, strings.TrimSuffix(fmt.Sprintf("risk: %.2f (%s): %s", risk.Score, risk.Mode, strings.Join(risk.Reasons, "; ")), ": "))
		}
	}
	if len(e.Items) > 1 {
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "why: %s\n", text.Line(e.Reason, 2000))
	for _, q := range e.Questions {
		fmt.Fprintf(w, "asks: %s (recommended: %s)\n", text.Line(q.Summary, 300), text.Line(q.Recommended, 300))
	}
	for _, proposal := range e.Proposals {
		fmt.Fprintf(w, "proposes: %s\n", text.Line(proposal, 300))
	}
	if e.Usage != nil {
		fmt.Fprintf(w, "Nothing was changed.\nused: %s\n", e.Usage)
	}
}
