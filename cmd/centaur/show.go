package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"centaur/roles"
	"centaur/workspace"
	"centaur/workspace/text"
)

func showCommand() *cli.Command {
	return &cli.Command{
		Name:        "show",
		Usage:       "show a task's contract, history, evidence and diff",
		ArgsUsage:   "ID|COMMIT",
		Description: examples("centaur show T2", "centaur show HEAD~1"),
		Flags:       []cli.Flag{jsonFlag()},
		Action: withEngine(1, 1, func(c *cli.Context, engine *roles.Engine) error {
			story, err := engine.Show(c.Args().First())
			if err != nil {
				return err
			}
			return output(c, story, func(w io.Writer) { describeStory(w, story) })
		}),
	}
}

func describeStory(w io.Writer, s roles.Story) {
	fmt.Fprintf(w, "%s: %s\n%s%s", s.ID, s.Title, s.State, remark(s.Task))
	if s.Execution != "" {
		fmt.Fprintf(w, "; execution %s, attempt %d; %s", s.Execution, s.Attempt, s.Usage)
	}
	fmt.Fprintln(w)
	section := func(title string, lines ...string) {
		if body := strings.TrimSpace(strings.Join(lines, "\n")); body != "" {
			fmt.Fprintf(w, "\n== %s\n%s\n", title, body)
		}
	}
	section("Contract", s.Contract)
	var history, attempts []string
	for _, e := range s.Events {
		if roles.Newsworthy(e) {
			history = append(history, fmt.Sprintf("%s %-9s %s", e.Time.Local().Format(time.TimeOnly), e.Kind, text.Line(e.Text, 200)))
		}
		if e.Evidence != nil {
			history = append(history, fmt.Sprintf("%18s %s/%s", "", workspace.LogsDir, e.Evidence.ID))
		}
	}
	section("History", history...)
	for i, attempt := range s.Attempts {
		attempts = append(attempts, fmt.Sprintf("%d. %s", i+1, attempt.Ref))
	}
	section("Attempts", attempts...)
	for _, handoff := range s.Account.Handoffs {
		section("Notes from the "+handoff.Role, handoff.Text)
	}
	section("Messages", s.Messages...)
	section("The last failure", s.Failure)
	section("Diff", s.Diff)
	if s.Question != nil {
		section("Question", s.Question.String(), "next: "+s.Question.Next)
	}
}
