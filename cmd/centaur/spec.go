package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"centaur/prompts"
	"centaur/workspace"
	"centaur/workspace/diagnostic"
	"centaur/workspace/knowledge"
	"centaur/workspace/knowledge/injection"
	"centaur/workspace/knowledge/spec"
	"centaur/workspace/knowledge/store"
)

func specCommand() *cli.Command {
	return &cli.Command{
		Name:        "spec",
		Usage:       "keep the project's rules, and choose which role gets them",
		Description: examples(`centaur spec add coding "Wrap errors" "Add context with %w."`, "centaur spec injection preview worker"),
		Subcommands: []*cli.Command{specAddCommand(), specListCommand(), specLintCommand(), specInjectionCommand()},
	}
}

func specAddCommand() *cli.Command {
	return &cli.Command{
		Name:      "add",
		Usage:     "add a rule",
		ArgsUsage: "CATEGORY TITLE [TEXT]",
		Description: examples(
			`centaur spec add coding "Wrap errors" "Add context with %w." --keywords errors --paths "*.go"`,
			`centaur spec add coding "Formatting" --check 'test -z "$(gofmt -l .)"'`),
		Flags: []cli.Flag{
			listFlag("keywords", "the `WORDS` by which filters pick it"),
			listFlag("paths", "give it only to tasks that touch these `PATHS`"),
			&cli.StringFlag{Name: "check", Usage: "a shell `COMMAND` that those tasks must pass"},
			switchFlag("user", "keep it in ~/.centaur/specs, for all your workspaces"),
			jsonFlag(),
		},
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 2, 3); err != nil {
				return err
			}
			w, err := openWorkspace(c)
			if c.Bool("user") {
				w, err = store.UserFolder()
			}
			if err != nil {
				return err
			}
			args := c.Args()
			added, err := spec.Add(w, knowledge.Entry{
				Category: args.Get(0), Title: args.Get(1), Text: args.Get(2),
				Keywords: listOf(c, "keywords"), Paths: listOf(c, "paths"), Check: c.String("check"),
			})
			if err != nil {
				return usageError(c, err)
			}
			return output(c, added, func(out io.Writer) { fmt.Fprintf(out, "%s:%d: %s\n", w.Path(added.Path), added.Line, added.Title) })
		},
	}
}

func specListCommand() *cli.Command {
	return &cli.Command{
		Name:        "list",
		Usage:       "list the rules: yours, those of linked workspaces, and this one's",
		Description: examples("centaur spec list --category coding"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "category", Usage: "only those of a `CATEGORY`"},
			&cli.StringFlag{Name: "keyword", Usage: "only those with a `KEYWORD`"},
			jsonFlag(),
		},
		Action: withConfig(0, 0, func(c *cli.Context, w workspace.Workspace, config workspace.Config) error {
			s := store.Open(w, config)
			all := s.Read(spec.Format)
			warnOf(c, s.Problems)
			category, keyword := strings.ToLower(c.String("category")), strings.ToLower(c.String("keyword"))
			specs := slices.DeleteFunc(append([]knowledge.Entry{}, all...), func(e knowledge.Entry) bool {
				return category != "" && e.Category != category || keyword != "" && !slices.Contains(e.Keywords, keyword)
			})
			return output(c, specs, func(out io.Writer) {
				printRows(out, specs, "No specs. Add one with `centaur spec add`.", func(e knowledge.Entry) []string {
					return []string{e.Category, e.Title, strings.Join(e.Keywords, ", "), fmt.Sprintf("%s:%d", e.Where(), e.Line)}
				})
			})
		}),
	}
}

func specLintCommand() *cli.Command {
	return &cli.Command{
		Name:        "lint",
		Usage:       "find what is wrong with the specs, the other knowledge files and the injection settings",
		Description: examples("centaur spec lint"),
		Flags:       []cli.Flag{jsonFlag()},
		Action: withConfig(0, 0, func(c *cli.Context, w workspace.Workspace, config workspace.Config) error {
			problems := append(diagnostic.Problems{}, injection.Lint(store.Open(w, config), prompts.Open(w, config).Categories())...)
			err := output(c, problems, func(out io.Writer) {
				printRows(out, problems, "No problems.", func(p diagnostic.Problem) []string { return []string{p.Error()} })
			})
			if err == nil && problems.Err() != nil {
				return exit(exitFailed)
			}
			return err
		}),
	}
}
