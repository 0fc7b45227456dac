package main

import (
	"fmt"
	"io"
	"math"
	"runtime"
	"strings"

	"github.com/urfave/cli/v2"

	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/graph"
	"centaur/workspace/index"
)

func indexCommand() *cli.Command {
	return &cli.Command{
		Name:        "index",
		Usage:       "bring the graph and search up to date now; every query also does",
		Description: examples("centaur index"),
		Flags:       []cli.Flag{jsonFlag()},
		Action: withView(0, 0, func(c *cli.Context, view *index.View) error {
			summary := view.Summary()
			return output(c, summary, func(w io.Writer) {
				fmt.Fprintf(w, "files: %d\nread:  %d\nsize:  %.1f MB\n", summary.Files, summary.Read, math.Ceil(float64(summary.Bytes)/1e5)/10)
				for _, kind := range index.Kinds() {
					if summary.Kinds[kind] > 0 {
						fmt.Fprintf(w, "  %-8s %d\n", kind, summary.Kinds[kind])
					}
				}
				if lacks := graph.Lacks(); lacks != nil {
					fmt.Fprintf(w, "This build has no cgo, so it searches %s but has no graph of them.\n", strings.Join(lacks, ", "))
				}
			})
		}),
	}
}

// withView makes the action of a command that has from least to most arguments and reads a fresh index.
func withView(least, most int, action func(*cli.Context, *index.View) error) cli.ActionFunc {
	return withWorkspace(least, most, func(c *cli.Context, w workspace.Workspace) error {
		// Memory that is never touched costs nothing, and puts off collecting garbage until a query is over.
		ballast := make([]byte, 64<<20)
		defer runtime.KeepAlive(ballast)
		repo, err := git.Open(w.Dir)
		if err != nil {
			return err
		}
		defer repo.Close()
		view, err := index.Open(w, repo).Fresh(c.Context)
		if err != nil {
			return err
		}
		return action(c, view)
	})
}
