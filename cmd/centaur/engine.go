package main

import (
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"centaur/roles"
)

// withEngine makes an action that takes from least to most arguments and works on the open workspace.
func withEngine(least, most int, action func(*cli.Context, *roles.Engine) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if err := wantArgs(c, least, most); err != nil {
			return err
		}
		w, err := openWorkspace(c)
		if err != nil {
			return err
		}
		engine, err := roles.Open(w)
		if err != nil {
			return err
		}
		defer engine.Close()
		return action(c, engine)
	}
}

// deciding is withEngine for the commands that carry out a person's decision.
func deciding(least, most int, decide func(*cli.Context, *roles.Engine) (roles.Decision, error)) cli.ActionFunc {
	return withEngine(least, most, func(c *cli.Context, engine *roles.Engine) error {
		if _, err := engine.Repo(); err != nil {
			return err
		}
		decision, err := decide(c, engine)
		if err != nil {
			return err
		}
		return output(c, decision, func(w io.Writer) { fmt.Fprintf(w, "%s\nnext: %s\n", decision.Text, decision.Next) })
	})
}

func messageFlag(usage string) cli.Flag {
	return &cli.StringFlag{Name: "message", Aliases: []string{"m"}, Usage: usage}
}
