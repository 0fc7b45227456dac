package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ObjectsWritten returns how many objects this Repo has written itself.
func (r *Repo) ObjectsWritten() int { return int(r.written.Load()) }

// Pack puts the loose objects that were written since some time into one new pack, except those in the files keepLoose,
// and packs the refs. Older ones may be many that `git gc` has left loose so that they expire.
// Git's plumbing never does that by itself. Unlike `git gc` it removes no object and rewrites no pack, so it
// is quick, and safe beside any other git process. It does nothing if the person has turned automatic maintenance off.
func (r *Repo) Pack(since time.Time, keepLoose []string) error {
	if r.Setting("gc.auto", "--type=int") == "0" || r.Setting("maintenance.auto", "--type=bool") == "false" {
		return nil
	}
	objects := filepath.Join(r.CommonDir, "objects")
	folders, err := os.ReadDir(objects)
	if err != nil {
		return err
	}
	var ids strings.Builder
	for _, folder := range folders {
		if len(folder.Name()) != 2 {
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(objects, folder.Name())) // another git may have just removed it
		for _, entry := range entries {
			if info, err := entry.Info(); err != nil || info.ModTime().Before(since) {
				continue
			}
			id := folder.Name() + entry.Name()
			if strings.Trim(id, "0123456789abcdef") == "" && !slices.Contains(keepLoose, filepath.Join(objects, folder.Name(), entry.Name())) {
				ids.WriteString(id + "\n")
			}
		}
	}
	if _, err := r.Feed(ids.String(), "pack-objects", "--quiet", "--non-empty", "--delta-base-offset", filepath.Join(objects, "pack", "pack")); err != nil {
		return err
	}
	if _, err := r.Run("prune-packed", "--quiet"); err != nil || r.Setting("gc.packRefs", "--type=bool-or-str") == "false" {
		return err
	}
	_, err = r.Run("pack-refs", "--all")
	return err
}
