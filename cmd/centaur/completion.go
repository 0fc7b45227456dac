package main

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// Each script asks centaur what may follow the words typed so far, and falls back on file names.
// The words go to this command, and not to the one being typed, which must never run by completing it.
// Releases ship these files as they are.
//
//go:embed completions
var completionScripts embed.FS

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:        "completion",
		Usage:       "print the script that completes centaur's commands in a shell",
		ArgsUsage:   "bash|zsh|fish",
		Description: examples(`eval "$(centaur completion bash)"`, "centaur completion fish | source"),
		Flags:       []cli.Flag{&cli.BoolFlag{Name: "after", Hidden: true}},
		Action: func(c *cli.Context) error {
			if c.Bool("after") && c.NArg() > 0 {
				for _, word := range completions(c.App, c.Args().Slice()) {
					fmt.Fprintln(c.App.Writer, word)
				}
				return nil
			}
			script, err := completionScripts.ReadFile("completions/centaur." + c.Args().First())
			if err != nil || c.NArg() != 1 {
				return wrongArgs(c)
			}
			_, err = c.App.Writer.Write(script)
			return err
		},
	}
}

// completions returns the commands or flags that the last of words may be the start of.
func completions(app *cli.App, words []string) (found []string) {
	commands, flags, last := app.Commands, app.Flags, len(words)-1
	if last > 0 && takesValue(flags, strings.TrimLeft(words[last-1], "-")) && strings.HasPrefix(words[last-1], "-") {
		return nil
	}
	for _, word := range words[:last] {
		if i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(word) }); i >= 0 {
			commands, flags = commands[i].Subcommands, commands[i].VisibleFlags()
		}
	}
	for _, command := range commands {
		if !command.Hidden {
			found = append(found, command.Name)
		}
	}
	if strings.HasPrefix(words[last], "-") {
		for _, flag := range flags {
			found = append(found, "--"+flag.Names()[0])
		}
	}
	return slices.DeleteFunc(found, func(word string) bool { return !strings.HasPrefix(word, words[last]) })
}
