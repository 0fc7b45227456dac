package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"centaur/workspace/text"
)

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

// printRows prints a line of aligned cells for each item, or else what to say of none.
func printRows[T any](out io.Writer, items []T, none string, cells func(T) []string) {
	if len(items) == 0 && none != "" {
		fmt.Fprintln(out, none)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, item := range items {
		row := cells(item)
		for i := range row {
			row[i] = text.Line(row[i], 1000)
		}
		fmt.Fprintln(table, strings.TrimRight(strings.Join(row, "\t"), "\t"))
	}
	_ = table.Flush() // out is a buffer
}

// warnOf prints each of some things on a line of stderr.
func warnOf[T any](c *cli.Context, things []T) {
	for _, thing := range things {
		fmt.Fprintln(c.App.ErrWriter, "centaur:", text.Line(fmt.Sprint(thing), 1000))
	}
}
