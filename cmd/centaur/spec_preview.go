package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"centaur/prompts"
	"centaur/workspace"
	"centaur/workspace/knowledge"
)

func specPreviewCommand() *cli.Command {
	return &cli.Command{
		Name:      "preview",
		Usage:     "print the knowledge that a role's prompt would hold",
		ArgsUsage: "ROLE",
		Description: examples(
			"centaur spec injection preview worker",
			`centaur spec injection preview worker --text "Parse days" --paths duration.go --json`),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "text", Usage: "for a task with this `TITLE`"},
			listFlag("paths", "for a task with these `PATHS` as its scope"),
			jsonFlag(),
		},
		Action: withConfig(1, 1, previewInjection),
	}
}

func previewInjection(c *cli.Context, w workspace.Workspace, config workspace.Config) error {
	query := knowledge.Query{Role: c.Args().First(), Text: c.String("text"), Paths: listOf(c, "paths")}
	role, err := prompts.Open(w, config).Role(query.Role)
	_, mapped := config.SpecInjection.Mapping[query.Role]
	switch defaults, _ := knowledge.MaestroAgent(query.Role); {
	case err == nil:
		query.Categories = role.Knowledge
	case w.Has(workspace.RolesDir + "/" + query.Role + ".md"):
		return err
	case defaults != nil || mapped:
		query.Categories = defaults
	default:
		warnOf(c, []string{err.Error(), "showing what every role gets"})
	}
	selection, err := knowledge.Select(w, config, query)
	if err != nil {
		return err
	}
	result := struct {
		Role   string `json:"role"`
		Text   string `json:"text"`
		Budget int    `json:"budget"`
		knowledge.Selection
	}{query.Role, selection.Text(), knowledge.Budget(config.SpecInjection), selection}
	warnOf(c, selection.Notes())
	if result.Text == "" && !c.Bool("json") {
		warnOf(c, []string{fmt.Sprintf("%s gets no knowledge; its categories are [%s]", query.Role, strings.Join(selection.Categories, ", "))})
		return nil
	}
	return output(c, result, func(out io.Writer) { fmt.Fprintln(out, result.Text) })
}
