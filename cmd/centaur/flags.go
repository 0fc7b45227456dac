package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"centaur/workspace"
	"centaur/workspace/text"
)

func workspaceFlag() cli.Flag {
	return &cli.StringFlag{Name: "workspace", Aliases: []string{"w"}, Usage: "the workspace's `FOLDER` (default: the nearest at or above this one)"}
}

func jsonFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print the result as JSON", DisableDefaultText: true}
}

// examples is a command's description: the lines that a person would type.
func examples(lines ...string) string {
	return "Example:\n  " + strings.Join(lines, "\n  ")
}

// openWorkspace returns the workspace that --workspace names, or else the nearest one.
func openWorkspace(c *cli.Context) (workspace.Workspace, error) { return openWorkspaceAt(c, "") }

// openWorkspaceAt is openWorkspace for commands that also take the folder as an argument.
func openWorkspaceAt(c *cli.Context, argument string) (workspace.Workspace, error) {
	for _, level := range c.Lineage() {
		if dir := level.String("workspace"); dir != "" {
			return workspace.At(dir)
		}
	}
	if argument != "" {
		return workspace.At(argument)
	}
	return workspace.Find()
}

// wantArgs fails unless the command has from least to most arguments.
func wantArgs(c *cli.Context, least, most int) error {
	if c.NArg() < least || c.NArg() > most {
		return usageError(c, fmt.Errorf("usage: %s %s", c.Command.HelpName, c.Command.ArgsUsage), true)
	}
	return nil
}

// output prints a command's result: value under --json, or else what describe writes, made plain.
func output[T any](c *cli.Context, value T, describe func(w io.Writer)) error {
	if c.Bool("json") {
		encoder := json.NewEncoder(c.App.Writer)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
	var b strings.Builder
	describe(&b)
	_, err := io.WriteString(c.App.Writer, text.Plain(b.String()))
	return err
}

// flagsFirst moves a command's flags before its arguments, since the parser stops at the first argument.
func flagsFirst(app *cli.App, args []string) []string {
	if args[len(args)-1] == "--generate-bash-completion" {
		return args
	}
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
