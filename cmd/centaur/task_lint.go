package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"centaur/contract/lint"
	"centaur/roles"
	"centaur/workspace"
)

func taskLintCommand() *cli.Command {
	return &cli.Command{
		Name:        "lint",
		Usage:       "check TASK.md, PLAN.md, project.json, roles and chains, without running anything",
		ArgsUsage:   "[FILE|FOLDER]...",
		Description: examples("centaur task lint", "centaur task lint --all --strict --format github"),
		Flags: []cli.Flag{
			switchFlag("all", "also check the stored tasks in .centaur/tasks"),
			switchFlag("strict", "count warnings as errors"),
			&cli.StringFlag{Name: "format", Value: "text", Usage: "print as `text`, json, github or sarif"},
			jsonFlag(),
		},
		Action: func(c *cli.Context) error {
			format := strings.ToLower(c.String("format"))
			if !slices.Contains([]string{"text", "json", "github", "sarif"}, format) {
				return usageError(c, fmt.Errorf("there is no format %q; name text, json, github or sarif", format))
			}
			report, err := lintArguments(c)
			if err == nil {
				err = outputLint(c, format, report)
			}
			if err == nil && !report.Passed() {
				fmt.Fprintln(c.App.ErrWriter, "next: mend the errors above, then centaur task lint")
				return exit(exitFailed)
			}
			return err
		},
	}
}

func lintArguments(c *cli.Context) (*lint.Report, error) {
	here, err := workspace.At(".")
	if err != nil {
		return nil, err
	}
	report, linters := &lint.Report{Dir: here.Dir, Strict: c.Bool("strict")}, map[workspace.Workspace]lint.Linter{}
	paths := c.Args().Slice()
	if len(paths) == 0 {
		paths = []string{""}
	}
	for _, path := range paths {
		w, file, err := lintTarget(c, path)
		if err != nil {
			return nil, err
		}
		if _, open := linters[w]; !open {
			linters[w] = roles.Linter(report, w)
		}
		if file != "" {
			err = linters[w].File(file)
		} else {
			err = linters[w].Workspace(c.Bool("all"))
		}
		if err != nil {
			return nil, err
		}
	}
	return report, nil
}

// lintTarget returns the workspace that an argument names or lies in, and the file if it is one.
func lintTarget(c *cli.Context, path string) (w workspace.Workspace, file string, err error) {
	if path == "" {
		w, err = openWorkspace(c)
		return w, "", err
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return w, "", usageError(c, fmt.Errorf("there is no file or folder %s", path))
	} else if err != nil || info.IsDir() {
		w, err = workspace.At(path)
		return w, "", err
	}
	folder, err := workspace.At(filepath.Dir(path))
	if err != nil {
		return w, "", err
	}
	top, _, _ := strings.Cut(folder.Dir+"/", "/"+workspace.ControlDir+"/")
	w, err = openWorkspaceAt(c, top)
	return w, folder.Path(filepath.Base(path)), err
}

func outputLint(c *cli.Context, format string, report *lint.Report) error {
	if format == "json" || format == "sarif" {
		if err := c.Set("json", "true"); err != nil {
			return err
		}
	}
	switch format {
	case "sarif":
		return output(c, report.SARIF(version()), nil)
	case "github":
		return output(c, report.Summary(), report.WriteGitHub)
	}
	return output(c, report.Summary(), report.WriteText)
}
