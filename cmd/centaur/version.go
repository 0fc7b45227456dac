package main

import (
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"
)

// release is set by the release build.
var release string

// version is that of the release, or else the one that the go command took from git.
func version() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok && strings.HasPrefix(info.Main.Version, "v") {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	if release == "" {
		return "devel"
	}
	return release
}

func versionCommand() *cli.Command {
	return &cli.Command{
		Name:        "version",
		Usage:       "print Centaur's version",
		Description: examples("centaur version"),
		Flags:       []cli.Flag{jsonFlag()},
		Action: func(c *cli.Context) error {
			result := struct {
				Version string `json:"version"`
			}{version()}
			return output(c, result, func(w io.Writer) { fmt.Fprintln(w, result.Version) })
		},
	}
}
