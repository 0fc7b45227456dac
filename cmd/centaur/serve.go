package main

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"centaur/cmd/centaur/console"
	"centaur/cmd/centaur/dashboard"
	"centaur/roles"
	"centaur/roles/state"
	"centaur/workspace/journal"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:        "serve",
		Usage:       "watch and steer the work in a browser",
		Description: "The flags of `run` apply to the runs that you start from the page.\n\n" + examples("centaur serve", "centaur serve --port 0 --jobs 4"),
		Flags:       append([]cli.Flag{portFlag(3001)}, backgroundRunFlags()...),
		Action: withStore(0, 0, func(c *cli.Context, store *state.Store) error {
			if err := refuseOwnRoot(c, store.W); err != nil {
				return err
			}
			return serve(c, store, runOptions(c))
		}),
	}
}

// backgroundRunFlags are those of `run` for a command whose runs never ask, without some others.
func backgroundRunFlags(without ...string) []cli.Flag {
	return slices.DeleteFunc(runFlags(), func(flag cli.Flag) bool { return slices.Contains(append(without, "headless"), flag.Names()[0]) })
}

func portFlag(port int) cli.Flag {
	return &cli.IntFlag{Name: "port", Aliases: []string{"p"}, Value: port, Usage: "serve on `PORT` of 127.0.0.1; 0 takes a free one"}
}

// serve prints the dashboard's address, and serves it until Ctrl-C.
func serve(c *cli.Context, store *state.Store, options roles.Options) error {
	progress := console.New(os.Stderr)
	defer progress.Close()
	also := options.Watch
	options.Watch = func(event journal.Event) {
		if progress.Watch(event); also != nil {
			also(event)
		}
	}
	server, err := dashboard.Listen(c.Context, store, c.Int("port"), options)
	if err != nil {
		return err
	}
	address := struct {
		URL string `json:"url"`
	}{server.URL}
	if err := output(c, address, func(w io.Writer) { fmt.Fprintln(w, server.URL) }); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Open that address; whoever has it can start agents here. Ctrl-C stops the dashboard, and a run started from it.")
	return server.Serve()
}
