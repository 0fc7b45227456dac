package main

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/urfave/cli/v2"

	"centaur/workspace/index"
	"centaur/workspace/knowledge"
	"centaur/workspace/text"
)

func searchCommand() *cli.Command {
	kinds := strings.Join(index.Kinds(), ", ")
	return &cli.Command{
		Name:        "search",
		Usage:       "find the code, tests, documents and knowledge that are about some words",
		ArgsUsage:   "QUERY",
		Description: examples(`centaur search "parse durations"`, "centaur search retry --kind code,test --limit 5"),
		Flags: []cli.Flag{jsonFlag(), countFlag("limit", 10, "print at most `N` files"),
			&cli.StringSliceFlag{Name: "kind", Usage: "only files of this `KIND`: " + kinds, Action: func(c *cli.Context, given []string) error {
				if err := index.CheckKinds(knowledge.SplitList(given...)); err != nil {
					return usageError(c, err, true)
				}
				return nil
			}}},
		Action: withView(1, math.MaxInt, func(c *cli.Context, view *index.View) error {
			hits := view.Search(index.Query{Text: strings.Join(c.Args().Slice(), " "), Kinds: knowledge.SplitList(c.StringSlice("kind")...), Limit: c.Int("limit")})
			return outputList(c, hits, "No file matches.", func(hit index.Hit) string {
				return fmt.Sprintf("%s:%d: %s", hit.Path, hit.Line, hit.Snippet)
			})
		}),
	}
}

// countFlag is a flag whose value is at least 1.
func countFlag(name string, value int, usage string) cli.Flag {
	return &cli.IntFlag{Name: name, Value: value, Usage: usage, Action: func(c *cli.Context, n int) error {
		if n < 1 {
			return usageError(c, fmt.Errorf("--%s must be at least 1", name), true)
		}
		return nil
	}}
}

// outputList prints a line for each item, or an array under --json. If there is none, it says so on stderr.
func outputList[T any](c *cli.Context, items []T, none string, line func(T) string) error {
	return output(c, append([]T{}, items...), func(w io.Writer) {
		if len(items) == 0 {
			fmt.Fprintln(c.App.ErrWriter, text.Plain(none))
		}
		for _, item := range items {
			fmt.Fprintln(w, strings.ReplaceAll(line(item), "\n", " "))
		}
	})
}
