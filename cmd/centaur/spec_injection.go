package main

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"centaur/prompts"
	"centaur/workspace"
	"centaur/workspace/knowledge/injection"
)

func specInjectionCommand() *cli.Command {
	return &cli.Command{
		Name:        "injection",
		Usage:       "choose which specs and documents reach which role",
		Description: examples("centaur spec injection agent worker --categories coding,ui", "centaur spec injection preview worker"),
		Subcommands: []*cli.Command{
			{
				Name: "show", Usage: "print the settings", Description: examples("centaur spec injection show --json"), Flags: []cli.Flag{jsonFlag()},
				Action: withConfig(0, 0, func(c *cli.Context, _ workspace.Workspace, config workspace.Config) error {
					return showInjection(c, config.SpecInjection)
				}),
			},
			injectionAgentCommand(), injectionCategoryCommand(), injectionAlwaysCommand(), injectionFilterCommand(), injectionBudgetCommand(),
			specPreviewCommand(),
		},
	}
}

func injectionAgentCommand() *cli.Command {
	return &cli.Command{
		Name:        "agent",
		Usage:       "set a role's categories, keyword filters and documents",
		ArgsUsage:   "ROLE",
		Description: examples("centaur spec injection agent worker --categories coding,ui --include react --exclude legacy"),
		Flags: []cli.Flag{
			listFlag("categories", "its `CATEGORIES`, in place of its own"),
			listFlag("include", "only specs with one of these `KEYWORDS`, in place of the global ones"),
			listFlag("exclude", "no specs with one of these `KEYWORDS`, on top of the global ones"),
			listFlag("extras", "the `DOCUMENTS` that it gets as well"),
			switchFlag("remove", "go back to its defaults"),
			jsonFlag(),
		},
		Before: cli.BeforeFunc(withConfig(1, 1, func(c *cli.Context, w workspace.Workspace, config workspace.Config) error {
			_, err := defaultCategories(c, w, config)
			return err
		})),
		Action: configure(1, func(c *cli.Context, _ workspace.SpecInjection) []injection.Change {
			role := c.Args().First()
			changes := changesByFlag(c, injection.RoleSettings(role), false)
			if c.Bool("remove") {
				return slices.Insert(changes, 0, injection.RemoveMapping(role))
			}
			return changes
		}),
	}
}

func injectionCategoryCommand() *cli.Command {
	return &cli.Command{
		Name:        "category",
		Usage:       "attach spec files and documents to a category",
		ArgsUsage:   "CATEGORY",
		Description: examples("centaur spec injection category test --spec-files fixtures.md --docs docs/testing.md"),
		Flags: []cli.Flag{
			listFlag("spec-files", "more `FILES` of .centaur/specs"),
			listFlag("docs", "the `DOCUMENTS` that come with it"),
			switchFlag("remove", "detach all of them"),
			jsonFlag(),
		},
		Action: configure(1, func(c *cli.Context, _ workspace.SpecInjection) []injection.Change {
			return changesByFlag(c, injection.CategorySettings(c.Args().First()), c.Bool("remove"))
		}),
	}
}

func injectionAlwaysCommand() *cli.Command {
	return &cli.Command{
		Name:        "always",
		Usage:       "set what every role gets",
		Description: examples("centaur spec injection always --add docs/overview.md"),
		Flags: []cli.Flag{
			listFlag("add", "add `DOCUMENTS`"),
			listFlag("remove", "remove `DOCUMENTS`"),
			listFlag("keywords", "every spec with one of these `KEYWORDS`"),
			listFlag("categories", "everything in these `CATEGORIES`"),
			switchFlag("clear", "remove all of it"),
			jsonFlag(),
		},
		Action: configure(0, func(c *cli.Context, current workspace.SpecInjection) []injection.Change {
			added, removed := listOf(c, "add"), listOf(c, "remove")
			for _, name := range removed {
				if !slices.Contains(current.Always.Docs, name) {
					warnOf(c, []string{name + " is not among the documents that every role gets"})
				}
			}
			return append(changesByFlag(c, injection.AlwaysSettings(), c.Bool("clear")), injection.AlwaysDocs().Update(added, removed))
		}),
	}
}

func injectionFilterCommand() *cli.Command {
	return &cli.Command{
		Name:        "filter",
		Usage:       "filter every role's specs by keyword",
		Description: examples("centaur spec injection filter --include react,hooks --exclude deprecated"),
		Flags: []cli.Flag{
			listFlag("include", "only specs with one of these `KEYWORDS`"),
			listFlag("exclude", "no specs with one of these `KEYWORDS`"),
			switchFlag("clear", "remove both filters"),
			jsonFlag(),
		},
		Action: configure(0, func(c *cli.Context, _ workspace.SpecInjection) []injection.Change {
			return changesByFlag(c, injection.FilterSettings(), c.Bool("clear"))
		}),
	}
}

func injectionBudgetCommand() *cli.Command {
	return &cli.Command{
		Name:        "budget",
		Usage:       "set how many characters of knowledge a prompt may hold; 0 for the default",
		ArgsUsage:   "CHARACTERS",
		Description: examples("centaur spec injection budget 12000"),
		Flags:       []cli.Flag{jsonFlag()},
		Action: configure(1, func(c *cli.Context, _ workspace.SpecInjection) []injection.Change {
			return []injection.Change{injection.BudgetSetting().Replace(c.Args().First())}
		}),
	}
}

// configure makes the action of a command that takes so many arguments, changes the settings, and then shows them.
func configure(arguments int, changes func(*cli.Context, workspace.SpecInjection) []injection.Change) cli.ActionFunc {
	return withConfig(arguments, arguments, func(c *cli.Context, w workspace.Workspace, config workspace.Config) error {
		warnings, err := injection.Save(w, prompts.Open(w, config).Categories(), changes(c, config.SpecInjection)...)
		if err != nil {
			return usageError(c, err)
		}
		warnOf(c, warnings)
		config, err = w.Config()
		if err != nil {
			return err
		}
		return showInjection(c, config.SpecInjection)
	})
}

// changesByFlag replaces each setting whose flag was given. With reset, it empties the others.
func changesByFlag(c *cli.Context, settings []injection.Setting, reset bool) (changes []injection.Change) {
	for _, setting := range settings {
		switch items := listOf(c, setting.Name); {
		case len(items) > 0:
			changes = append(changes, setting.Replace(items...))
		case c.IsSet(setting.Name):
			changes = append(changes, setting.Replace(setting.Nothing...))
		case reset:
			changes = append(changes, setting.Replace())
		}
	}
	return changes
}

func showInjection(c *cli.Context, s workspace.SpecInjection) error {
	var rows [][]string
	add := func(owner string, settings []injection.Setting) {
		for _, setting := range settings {
			if value := setting.Text(s); value != "" {
				rows = append(rows, []string{owner, strings.ReplaceAll(setting.Name, "-", " "), value})
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Mapping)) {
		add("agent "+name, injection.RoleSettings(name))
	}
	for _, name := range slices.Sorted(maps.Keys(s.CategoryDocs)) {
		add("category "+name, injection.CategorySettings(name))
	}
	add("always", injection.AlwaysSettings())
	add("filter", injection.FilterSettings())
	rows = append(rows, []string{"budget", "characters", strconv.Itoa(injection.Budget(s))})
	return output(c, s, func(out io.Writer) { printRows(out, rows, "", slices.Clone) })
}
