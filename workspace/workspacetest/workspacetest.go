// Package workspacetest makes workspaces for the tests of single packages.
// A test of a whole command is a script instead; see cmd/centaur/script_test.go.
package workspacetest

import (
	"os"
	"path/filepath"
	"testing"

	"centaur/workspace"
)

// New returns a temporary workspace that holds these files, by path. It is in no repository.
func New(t testing.TB, files map[string]string) workspace.Workspace {
	t.Helper()
	w, err := workspace.At(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(w.Path(name)), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(w.Path(name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return w
}
