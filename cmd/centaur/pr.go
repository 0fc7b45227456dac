package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"centaur/cmd/centaur/console"
	"centaur/roles"
	"centaur/roles/pullrequest"
	"centaur/roles/state"
	"centaur/workspace"
	"centaur/workspace/forge"
	"centaur/workspace/text"
)

func prCommand() *cli.Command {
	return &cli.Command{
		Name:        "pr",
		Usage:       "push the branch, and open a draft pull request or update the open one",
		Description: examples("centaur pr --dry-run", "centaur pr", "centaur pr --follow --max-cost 10", "centaur pr --once"),
		Flags: append([]cli.Flag{
			baseFlag(),
			switchFlag("dry-run", "show what would be pushed and posted, and change nothing"),
			switchFlag("follow", "watch it, and work on failed CI jobs, review threads and conflicts until it is green"),
			switchFlag("once", "follow it for one round, as from cron"),
			&cli.DurationFlag{Name: "interval", Value: 20 * time.Second, Usage: "while following, look again after a `TIME`"},
		}, backgroundRunFlags("branch")...),
		Action: withStore(0, 0, func(c *cli.Context, store *state.Store) error {
			follows := c.Bool("follow") || c.Bool("once")
			switch {
			case follows && c.Bool("dry-run"):
				return usageError(c, errors.New("--dry-run does not go with --follow or --once"))
			case c.Duration("interval") <= 0:
				return usageError(c, errors.New("--interval must be more than 0"))
			}
			publisher, err := openPublisher(c, store)
			if err != nil {
				return err
			}
			defer publisher.Close()
			if follows {
				return follow(c, store.W, publisher)
			}
			published, err := publisher.Publish(c.Context, c.Bool("dry-run"))
			if err != nil {
				return err
			}
			return output(c, published, func(w io.Writer) {
				if c.Bool("dry-run") {
					describeDryPublish(w, published)
				} else {
					fmt.Fprintf(w, "%s\nnext: %s\n", published, published.Next())
				}
			})
		}),
	}
}

func baseFlag() cli.Flag {
	return &cli.StringFlag{Name: "base", Usage: "the `BRANCH` that a new pull request is for", DefaultText: "the default branch"}
}

// forgeOptions has requests wait out a rate limit, unless the command is to be over soon.
func forgeOptions(c *cli.Context) forge.Options {
	if c.Bool("no-wait") || c.Bool("once") {
		return forge.Options{}
	}
	return forge.Options{Wait: func(ctx context.Context, until time.Time) error {
		fmt.Fprintln(c.App.ErrWriter, "the rate limit is reached; waiting until", until.Format(time.TimeOnly))
		return pullrequest.SleepUntil(ctx, until)
	}}
}

func openPublisher(c *cli.Context, store *state.Store) (*pullrequest.Publisher, error) {
	return pullrequest.Open(c.Context, store, c.String("base"), forgeOptions(c))
}

func describeDryPublish(w io.Writer, p pullrequest.Published) {
	if p.Pushed != "" {
		fmt.Fprintf(w, "would push %s to %s, at %.8s\n", p.Branch, p.Remote, p.Pushed)
	}
	switch p.Action {
	case pullrequest.Opened:
		fmt.Fprintf(w, "would open a draft for %s in %s\n\ntitle: %s\n\n%s\n", p.Base, p.Project, p.Title, p.Body)
	case pullrequest.Updated:
		fmt.Fprintf(w, "would update %s\n\n%s\n", p.URL, p.Body)
	default:
		fmt.Fprintf(w, "would leave %s as it is\n", p.URL)
	}
	fmt.Fprintln(w, "Nothing was changed.")
}

func follow(c *cli.Context, w workspace.Workspace, publisher *pullrequest.Publisher) error {
	if err := refuseOwnRoot(c, w); err != nil {
		return err
	}
	options := runOptions(c)
	stop, published, err := publisher.Follow(c.Context, pullrequest.FollowOptions{
		Once: c.Bool("once"), Interval: c.Duration("interval"), Budget: options.Budget,
		Say: func(line string) { fmt.Fprintln(c.App.ErrWriter, text.Plain(line)) },
		Run: func(only []string, budget workspace.Budget) (roles.Stop, error) {
			progress := console.New(os.Stderr)
			defer progress.Close()
			options.Only, options.Budget, options.Watch = only, budget, progress.Watch
			return roles.Run(c.Context, w, options)
		},
	})
	if err != nil {
		return err
	}
	return reportEnd(c, runEnd{stop, &published})
}
