package main

import (
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"centaur/workspace/graph"
	"centaur/workspace/index"
)

func kgCommand() *cli.Command {
	return &cli.Command{
		Name:        "kg",
		Usage:       "ask the graph of files, symbols, calls, tests and knowledge",
		Description: "A NAME is Parse, Plan.Item, plan.Parse, plan/parse.go, parse.go:Parse, parse.go:12, or an entry's id or title.\n\n" + examples("centaur kg callers Parse"),
		Subcommands: []*cli.Command{
			{
				Name: "search", Usage: "find nodes by the words of their names", ArgsUsage: "QUERY",
				Description: examples("centaur kg search parse duration"),
				Flags:       []cli.Flag{jsonFlag(), countFlag("limit", 20, "print at most `N` nodes")},
				Action:      withView(1, math.MaxInt, kgSearch),
			},
			nodeCommand("context", "show a node's source, what leads to it and from it, and its tests", kgContext),
			nodeCommand("callers", "list what calls a function, or anything in a file", kgCallers),
			nodeCommand("callees", "list what a function or a file calls", kgCallees),
			nodeCommand("impact", "list the code, tests and documents that a change to a node could affect", kgImpact, countFlag("depth", 3, "follow at most `N` calls")),
			{
				Name: "export", Usage: "print every edge, or those next to a node", ArgsUsage: "[NAME]",
				Description: examples("centaur kg export --format jsonl", "centaur kg export --format mermaid Parse"),
				Flags:       []cli.Flag{jsonFlag(), &cli.StringFlag{Name: "format", Value: "jsonl", Usage: "`FORMAT`: jsonl, dot or mermaid"}},
				Action:      withView(0, 1, kgExport),
			},
		},
	}
}

func nodeCommand(name, usage string, action func(*cli.Context, *index.View, graph.Node) error, flags ...cli.Flag) *cli.Command {
	return &cli.Command{
		Name: name, Usage: usage, ArgsUsage: "NAME",
		Description: examples("centaur kg "+name+" Parse", "centaur kg "+name+" duration.go:12"),
		Flags:       append(flags, jsonFlag()),
		Action: withView(1, 1, func(c *cli.Context, view *index.View) error {
			node, err := view.Node(c.Args().First())
			if err != nil {
				return err
			}
			return action(c, view, node)
		}),
	}
}

func kgSearch(c *cli.Context, view *index.View) error {
	nodes := view.SearchNodes(strings.Join(c.Args().Slice(), " "), c.Int("limit"))
	return outputList(c, nodes, "No node matches.", func(n graph.Node) string { return fmt.Sprintf("%s (%s)", n, n.Kind) })
}

func kgCallers(c *cli.Context, view *index.View, node graph.Node) error {
	return outputList(c, view.CallsTo(node), "Nothing in the workspace calls "+node.Name+".", func(e graph.Edge) string {
		return fmt.Sprintf("%s calls %s at line %d%s", e.From, e.To.Name, e.At, guessed(e.Guess))
	})
}

func kgCallees(c *cli.Context, view *index.View, node graph.Node) error {
	return outputList(c, view.CallsFrom(node), node.Name+" calls nothing in the workspace.", func(e graph.Edge) string {
		return fmt.Sprintf("%s is called at line %d%s", e.To, e.At, guessed(e.Guess))
	})
}

func guessed(guess bool) string {
	if guess {
		return " (guess)"
	}
	return ""
}

func kgImpact(c *cli.Context, view *index.View, node graph.Node) error {
	return outputList(c, view.Impact(node, c.Int("depth")), "Nothing in the workspace depends on "+node.Name+".", func(r graph.Reach) string {
		kind := r.Kind
		if r.Test {
			kind = index.KindTest
		}
		return fmt.Sprintf("%d %-8s %s%s", r.Depth, kind, r.Node, guessed(r.Guess))
	})
}

func kgContext(c *cli.Context, view *index.View, node graph.Node) error {
	around := view.Context(node)
	return output(c, around, func(w io.Writer) {
		fmt.Fprintf(w, "%s (%s)\n", node, node.Kind)
		if around.Source != "" {
			fmt.Fprintf(w, "\n    %s\n\n", strings.ReplaceAll(around.Source, "\n", "\n    "))
		}
		for _, symbol := range around.Symbols {
			fmt.Fprintf(w, "%-12s %s\n", graph.Declares, symbol)
		}
		for _, e := range around.Out {
			fmt.Fprintf(w, "%-12s %s%s\n", e.Kind, e.To, guessed(e.Guess))
		}
		passive := map[string]string{graph.Calls: "called by", graph.Imports: "imported by", graph.Links: "linked from"}
		for _, e := range around.In {
			fmt.Fprintf(w, "%-12s %s%s\n", passive[e.Kind], e.From, guessed(e.Guess))
		}
		for _, test := range around.Tests {
			fmt.Fprintf(w, "%-12s %s%s\n", "tested by", test.Node, guessed(test.Guess))
		}
	})
}

func kgExport(c *cli.Context, view *index.View) error {
	writers := map[string]func(io.Writer, iter.Seq[graph.Edge]) error{"jsonl": graph.WriteJSONL, "dot": graph.WriteDot, "mermaid": graph.WriteMermaid}
	write, edges := writers[c.String("format")], view.All()
	if write == nil {
		return usageError(c, fmt.Errorf("unknown format %q; the formats are jsonl, dot and mermaid", c.String("format")))
	}
	if c.Args().Present() {
		node, err := view.Node(c.Args().First())
		if err != nil {
			return err
		}
		edges = slices.Values(slices.Concat(view.To(node), view.From(node)))
	}
	if c.Bool("json") {
		return output(c, slices.AppendSeq([]graph.Edge{}, edges), nil)
	}
	return write(c.App.Writer, edges)
}
