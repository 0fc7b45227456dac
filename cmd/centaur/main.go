// Command centaur runs coding agents on a Markdown plan and lands only work that it has checked itself.
//
// Each command is a file with a line in commands.go: flags in, one call, output out. It takes its
// arguments through withWorkspace or withStore, and prints through output, which serves --json too.
// An error that it returns becomes the exit code in main.go. The dashboard, the view and the MCP server are sub-packages.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"centaur/workspace/diagnostic"
	"centaur/workspace/forge"
	"centaur/workspace/nextstep"
	"centaur/workspace/text"
)

// The exit codes. An error that is not an exit is wrong usage, config or environment.
const (
	exitFailed  = 1
	exitUsage   = 2
	exitWaiting = 3
	exitLimit   = 4
)

// An exit ends the program with a code, once the command has said why.
type exit int

func (e exit) Error() string { return fmt.Sprintf("exit %d", int(e)) }

func main() {
	ctx, interrupt := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		interrupt(exit(128 + (<-signals).(syscall.Signal)))
		signal.Stop(signals)
	}()
	app := newApp()
	os.Exit(exitCode(ctx, app.RunContext(ctx, flagsFirst(app, os.Args))))
}

func exitCode(ctx context.Context, err error) int {
	var code exit
	switch {
	case err == nil:
		return 0
	case errors.As(context.Cause(ctx), &code), errors.As(err, &code):
		return int(code)
	}
	fmt.Fprintln(os.Stderr, "centaur:", text.Plain(nextstep.Text(err)))
	if errors.As(err, new(forge.LimitError)) {
		return exitLimit
	}
	return exitUsage
}

func newApp() *cli.App {
	app := &cli.App{
		Name:                      "centaur",
		Usage:                     "run coding agents on a Markdown plan, and land only what passed",
		Description:               examples("centaur demo", "centaur init && centaur run", "centaur run --help"),
		Version:                   version(),
		Flags:                     []cli.Flag{workspaceFlag(), planFlag()},
		Commands:                  commands(),
		Action:                    needSubcommand,
		OnUsageError:              flagError,
		ExitErrHandler:            func(*cli.Context, error) {},
		DisableSliceFlagSeparator: true,
	}
	addShared(app.Commands)
	return app
}

// addShared gives every command the flags and the error handling that all of them share.
func addShared(commands []*cli.Command) {
	for _, command := range commands {
		command.Flags = append(command.Flags, workspaceFlag(), planFlag())
		command.OnUsageError = flagError
		command.HideHelpCommand = true
		if command.Action == nil {
			command.Action = needSubcommand
		}
		addShared(command.Subcommands)
	}
}

// usageError sends a person to the command's help, unless the error has a better next step.
func usageError(c *cli.Context, err error) error {
	return nextstep.Wrap(err, c.Command.HelpName+" --help")
}

func flagError(c *cli.Context, err error, _ bool) error { return usageError(c, err) }

// needSubcommand is the action of a command that only groups others.
func needSubcommand(c *cli.Context) error {
	var names []string
	for _, command := range c.Command.Subcommands {
		names = append(names, command.Name)
	}
	word := c.Args().First()
	switch near := diagnostic.Nearest(word, names); {
	case word == "" && c.Command.Name == c.App.Name:
		return cli.ShowAppHelp(c)
	case word == "":
		return errors.Join(cli.ShowSubcommandHelp(c), exit(exitUsage))
	case near != "":
		return usageError(c, fmt.Errorf("unknown command %q; did you mean %q?", word, near))
	}
	return usageError(c, fmt.Errorf("unknown command %q", word))
}
