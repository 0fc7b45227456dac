package text

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestEditsAtOnceLoseNothing(t *testing.T) {
	const writers = 24
	path := filepath.Join(t.TempDir(), "PLAN.md")
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			if err := Edit(path, func(src string) (string, error) { return src + "x", nil }); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if data, err := os.ReadFile(path); len(data) != writers {
		t.Errorf("%d of %d edits are in the file (%v)", len(data), writers, err)
	}
}
