package main

import (
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"centaur/cmd/centaur/build"
)

// release is set by the release build.
var release string

func version() string { return build.Version(release) }

func versionCommand() *cli.Command {
	return &cli.Command{
		Name:        "version",
		Usage:       "print Centaur's version",
		Description: examples("centaur version"),
		Flags:       []cli.Flag{jsonFlag()},
		Action: func(c *cli.Context) error {
			if err := wantArgs(c, 0, 0); err != nil {
				return err
			}
			result := struct {
				Version string `json:"version"`
			}{version()}
			return output(c, result, func(w io.Writer) { fmt.Fprintln(w, result.Version) })
		},
	}
}
