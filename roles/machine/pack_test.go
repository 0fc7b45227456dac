package machine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/textfile"
)

func TestALongRunLeavesGitPacked(t *testing.T) {
	for _, c := range []struct {
		name, gcAuto   string
		written, loose int
	}{
		{"a long run leaves only the hidden test and the old object", "6700", longRun, 2},
		{"a short run packs nothing", "6700", 5, 7},
		{"gc.auto=0 is obeyed", "0", longRun, longRun + 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			check := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			t.Setenv("XDG_STATE_HOME", t.TempDir())
			t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
			w, err := workspace.At(t.TempDir())
			check(err)
			_, err = (&git.Repo{Root: w.Dir}).Run("init", "-q")
			check(err)
			repo, err := git.Open(w.Dir)
			check(err)
			defer repo.Close()
			_, err = repo.Run("config", "gc.auto", c.gcAuto)
			check(err)
			old, err := repo.Feed("old", "hash-object", "-w", "--stdin")
			check(err)
			check(os.Chtimes(filepath.Join(repo.CommonDir, "objects", old[:2], old[2:40]), time.Time{}, time.Now().Add(-time.Hour)))
			m, err := Open(w, repo)
			check(err)
			check(m.Recover())
			check(textfile.Write(w.Path(workspace.HoldoutDir, "T1", "test"), []byte("hidden")))
			hidden := m.hiddenTestObjects("")
			var last git.Entry
			for i := range c.written {
				last, err = repo.WriteFile(fmt.Append(nil, i))
				check(err)
			}
			check(repo.SetRef("refs/centaur/kept", last.ID))

			m.Close()

			counts, err := repo.Run("count-objects")
			check(err)
			if !strings.HasPrefix(counts, fmt.Sprint(c.loose, " objects")) {
				t.Errorf("git counts %s, want %d", counts, c.loose)
			}
			if _, err := os.Stat(filepath.Join(repo.GitDir, "refs/centaur/kept")); (err != nil) != (c.loose == 2) {
				t.Errorf("the loose ref: %v", err)
			}
			all, err := repo.Run("cat-file", "--batch-all-objects", "--batch-check")
			if got := strings.Count(all, "blob"); err != nil || got != c.written+2 {
				t.Errorf("%d objects are left: %v", got, err)
			}
			_, err = os.Stat(hidden[0])
			check(err)
		})
	}
}
