package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/urfave/cli/v2"

	"centaur/workspace/index"
	"centaur/workspace/knowledge"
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
					return usageError(c, err)
				}
				return nil
			}}},
		Action: withView(1, math.MaxInt, func(c *cli.Context, view *index.View) error {
			hits := view.Search(index.Query{Text: strings.Join(c.Args().Slice(), " "), Kinds: listOf(c, "kind"), Limit: c.Int("limit")})
			return outputList(c, hits, "No file matches.", func(hit index.Hit) string {
				return fmt.Sprintf("%s:%d: %s", hit.Path, hit.Line, hit.Snippet)
			})
		}),
	}
}
