package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"centaur/workspace/knowledge"
)

func workspaceFlag() cli.Flag {
	return &cli.StringFlag{Name: "workspace", Aliases: []string{"w"}, Usage: "the workspace's `FOLDER` (default: the nearest at or above this one)"}
}

func jsonFlag() cli.Flag {
	return switchFlag("json", "print the result as JSON")
}

// examples is a command's description: the lines that a person would type.
func examples(lines ...string) string {
	return "Example:\n  " + strings.Join(lines, "\n  ")
}

// flagsFirst moves a command's flags before its arguments, since the parser stops at the first argument.
func flagsFirst(app *cli.App, args []string) []string {
	front, flags, commands := []string{args[0]}, app.Flags, app.Commands
	var arguments []string
	for i := 1; i < len(args); i++ {
		arg := args[i]
		sub := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(arg) })
		switch {
		case arg == "--":
			arguments, i = append(arguments, args[i+1:]...), len(args)
		case len(arg) > 1 && arg[0] == '-':
			front = append(front, arg)
			if takesValue(flags, strings.TrimLeft(arg, "-")) {
				if i++; i == len(args) {
					return front
				}
				front = append(front, args[i])
			}
		case sub >= 0 && arguments == nil:
			front, flags, commands = append(front, arg), commands[sub].Flags, commands[sub].Subcommands
		default:
			arguments = append(arguments, arg)
		}
	}
	if arguments == nil {
		return front
	}
	return slices.Concat(front, []string{"--"}, arguments)
}

func takesValue(flags []cli.Flag, name string) bool {
	return slices.ContainsFunc(flags, func(flag cli.Flag) bool {
		documented, ok := flag.(cli.DocGenerationFlag)
		return ok && documented.TakesValue() && slices.Contains(flag.Names(), name)
	})
}

func messageFlag(usage string) cli.Flag {
	return &cli.StringFlag{Name: "message", Aliases: []string{"m"}, Usage: usage}
}

// listFlag is a flag that may repeat, and takes several values between commas. listOf returns them.
func listFlag(name, usage string) cli.Flag { return &cli.StringSliceFlag{Name: name, Usage: usage} }

func listOf(c *cli.Context, name string) []string { return knowledge.SplitList(c.StringSlice(name)...) }

func switchFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Name: name, Aliases: aliases, Usage: usage, DisableDefaultText: true}
}

func forceFlag(usage string) cli.Flag { return switchFlag("force", usage, "f") }

// countFlag is a flag whose value is at least 1.
func countFlag(name string, value int, usage string) cli.Flag {
	return &cli.IntFlag{Name: name, Value: value, Usage: usage, Action: func(c *cli.Context, n int) error {
		if n < 1 {
			return usageError(c, fmt.Errorf("--%s must be at least 1", name))
		}
		return nil
	}}
}
