package main

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/urfave/cli/v2"

	"centaur/roles/skills"
	"centaur/workspace"
	"centaur/workspace/text"
)

func skillsCommand() *cli.Command {
	return &cli.Command{
		Name:        "skills",
		Usage:       "find the agent skills and MCP servers that fit a request",
		Description: examples(`centaur skills match "turn the sales figures into slides"`),
		Subcommands: []*cli.Command{{
			Name:        "list",
			Usage:       "list the skills and MCP servers of the project and the home folder",
			Description: examples("centaur skills list"),
			Flags:       []cli.Flag{jsonFlag()},
			Action:      withSkills(0, 0, listSkills),
		}, {
			Name:        "match",
			Usage:       "rank the skills that fit a request",
			ArgsUsage:   "QUERY",
			Description: examples(`centaur skills match "turn the sales figures into slides"`),
			Flags:       []cli.Flag{jsonFlag()},
			Action:      withSkills(1, math.MaxInt, matchSkills),
		}, {
			Name:        "choose",
			Usage:       "remember which of several skills you want for requests like this one",
			ArgsUsage:   "NAME QUERY",
			Description: examples(`centaur skills choose pptx "make slides"`),
			Flags:       []cli.Flag{jsonFlag()},
			Action:      withSkills(2, math.MaxInt, chooseSkill),
		}},
	}
}

// withSkills is withWorkspace for the commands that need the skills.
func withSkills(least, most int, action func(*cli.Context, workspace.Workspace, []skills.Skill) error) cli.ActionFunc {
	return withWorkspace(least, most, func(c *cli.Context, w workspace.Workspace) error {
		found, problems := skills.List(w)
		if problems != nil {
			fmt.Fprintln(c.App.ErrWriter, text.Plain(problems.Error()))
		}
		return action(c, w, found)
	})
}

func listSkills(c *cli.Context, _ workspace.Workspace, found []skills.Skill) error {
	return output(c, append([]skills.Skill{}, found...), func(w io.Writer) {
		const none = "No skills. A skill is a folder with a SKILL.md, in .claude/skills or .agents/skills, here or in your home folder."
		printRows(w, found, none, func(skill skills.Skill) []string {
			return []string{skill.Name, skill.Kind, text.Line(skill.Description, 80)}
		})
	})
}

func matchSkills(c *cli.Context, w workspace.Workspace, found []skills.Skill) error {
	result, err := skills.Find(w, found, strings.Join(c.Args().Slice(), " "))
	if err != nil {
		return err
	}
	if result.Missing != nil {
		fmt.Fprintln(c.App.ErrWriter, "No skill covers:", strings.Join(result.Missing, ", "))
	}
	return output(c, result.Matches, func(w io.Writer) {
		if len(result.Matches) == 0 {
			fmt.Fprintln(w, "No skill fits.")
		}
		for _, m := range result.Matches {
			fmt.Fprintf(w, "%.2f %s  %s\n     keyword %.2f, semantic %.2f, history %.2f, coverage %.2f, recency %.2f\n",
				m.Confidence, m.Name, m.Path, m.Keyword, m.Semantic, m.History, m.Coverage, m.Recency)
		}
		for _, m := range result.Matches {
			describeConflict(w, m)
		}
	})
}

// describeConflict says how the conflict that a match has won was settled.
func describeConflict(w io.Writer, m skills.Match) {
	conflict := m.Conflict
	switch {
	case conflict == nil || conflict.Winner != m.Name:
	case conflict.Chosen:
		fmt.Fprintf(w, "%s: you chose %s for %q.\n", conflict.Resolution, m.Name, m.Topic)
	default:
		fmt.Fprintf(w, "%s: several skills serve %q, and %s leads by %.2f.\n", conflict.Resolution, m.Topic, m.Name, conflict.Margin)
		if conflict.Resolution != skills.Auto {
			fmt.Fprintln(w, "next: centaur skills choose NAME QUERY")
		}
	}
}

func chooseSkill(c *cli.Context, w workspace.Workspace, found []skills.Skill) error {
	match, err := skills.Choose(w, found, c.Args().First(), strings.Join(c.Args().Tail(), " "))
	if err != nil {
		return err
	}
	return output(c, match, func(w io.Writer) { fmt.Fprintf(w, "%s is now the choice for %q.\n", match.Name, match.Topic) })
}
