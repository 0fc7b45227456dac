package setup

import (
	"io/fs"
	"os"

	"centaur/workspace"
	"centaur/workspace/git"
)

// FromExample copies an example to a new temporary folder and commits it there.
// The repository gets an identity of its own, so that it works whatever a person's git config says.
func FromExample(example fs.FS) (workspace.Workspace, error) {
	dir, err := os.MkdirTemp("", "centaur-demo-")
	if err != nil {
		return workspace.Workspace{}, err
	}
	w, err := workspace.At(dir)
	if err != nil {
		return w, err
	}
	if err := os.CopyFS(dir, example); err != nil {
		return w, err
	}
	if err := w.Prepare(); err != nil {
		return w, err
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--initial-branch=main"},
		{"config", "user.name", "Centaur demo"},
		{"config", "user.email", "demo@example.invalid"},
		{"config", "commit.gpgSign", "false"},
		{"config", "core.autocrlf", "false"},
		{"config", "core.excludesFile", os.DevNull},
		{"add", "--all"},
		{"commit", "--quiet", "--message=Start from the example"},
	} {
		if _, err := (&git.Repo{Root: dir}).Run(args...); err != nil {
			return w, err
		}
	}
	return w, nil
}
