package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"centaur/contract/judge"
	"centaur/roles"
	"centaur/workspace/text"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:        "verify",
		Usage:       "judge a change against a contract, whoever wrote it",
		Description: examples("centaur verify", "centaur verify --base main --task T1", "centaur verify --range main..HEAD"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "base", Usage: "judge all that has changed since the branch left `REF` (default: HEAD)"},
			&cli.StringFlag{Name: "task", Usage: "the task's `FILE`, or its id (default: TASK.md)"},
			switchFlag("staged", "judge what is staged, and not the working tree"),
			&cli.StringFlag{Name: "range", Usage: "judge each task commit in `A..B` against its task, and then the tip"},
			jsonFlag(),
		},
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 0, 0); err != nil {
				return err
			}
			if c.IsSet("range") && (c.IsSet("base") || c.IsSet("task") || c.IsSet("staged")) {
				return usageError(c, errors.New("--range finds each commit's base and task itself; leave out --base, --task and --staged"))
			}
			result, err := verify(c)
			if err != nil {
				return err
			}
			return outputVerified(c, result)
		},
	}
}

type verified struct {
	Outcome    judge.Outcome     `json:"outcome"`
	Judgements []judge.Judgement `json:"judgements"`
	Unjudged   []string          `json:"unjudged_commits,omitempty"` // they claim no task, so only the tip answers for them
}

func (v *verified) add(j judge.Judgement) {
	if v.Judgements = append(v.Judgements, j); v.Outcome != judge.Fail && j.Outcome != judge.Pass {
		v.Outcome = j.Outcome
	}
}

func verify(c *cli.Context) (result verified, err error) {
	w, err := openWorkspace(c)
	if err != nil {
		return result, err
	}
	result = verified{Outcome: judge.Pass, Judgements: []judge.Judgement{}}
	announce := func(line string) { fmt.Fprintln(c.App.ErrWriter, text.Line(line, 200)) }
	err = roles.WithJudge(w, announce, func(judging judge.Judge) (err error) {
		if c.IsSet("range") {
			result.Unjudged, err = judging.Range(c.Context, c.String("range"), result.add)
			return err
		}
		j, err := judging.Work(c.Context, judge.Work{Base: c.String("base"), Task: c.String("task"), Staged: c.Bool("staged")})
		result.add(j)
		return err
	})
	return result, err
}

func outputVerified(c *cli.Context, result verified) error {
	err := output(c, result, func(w io.Writer) {
		for _, j := range result.Judgements {
			fmt.Fprintln(w, j.Summary())
			for line := range strings.Lines(j.Details()) { // the bar keeps CI from taking a line of output for a command
				fmt.Fprint(w, "  | ", line)
			}
		}
		if c.IsSet("range") {
			fmt.Fprintf(w, "%s (task commits: %d; others, judged at the tip: %d)\n", strings.ToUpper(string(result.Outcome)), len(result.Judgements)-1, len(result.Unjudged))
		}
	})
	switch {
	case err != nil || result.Outcome == judge.Pass:
		return err
	case result.Outcome == judge.NeedsHuman:
		fmt.Fprintln(c.App.ErrWriter, "next: review what is named above; to allow it beforehand, put it in the base's contract, under files or rewrites_tests")
		return exit(exitWaiting)
	}
	fmt.Fprintln(c.App.ErrWriter, "next: mend the change, then centaur verify")
	return exit(exitFailed)
}
