package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"centaur/workspace/sandbox"
)

// tempPrefix starts the names of an owner's temporary folders. It is short because programs put
// sockets there, whose paths may have about 100 bytes. The macOS sandbox knows other steps' folders by "centaur-".
func tempPrefix(m mark) string { return fmt.Sprintf("centaur-%08x-", m.owner()) }

func makeTemp(m mark) (string, error) {
	dir, err := os.MkdirTemp("", tempPrefix(m))
	if err != nil {
		return "", fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	return filepath.Abs(dir)
}

// removeTemps removes the temporary folders of all steps that have the mark's owner.
func removeTemps(m mark) {
	prefix := tempPrefix(m)
	for _, name := range sandbox.NamesIn(os.TempDir()) {
		if strings.HasPrefix(name, prefix) {
			sandbox.RemoveAll(filepath.Join(os.TempDir(), name))
		}
	}
}
