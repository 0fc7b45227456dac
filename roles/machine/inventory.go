package machine

import (
	"bytes"
	"encoding/gob"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"centaur/workspace/sandbox"
)

// An inventory lists files, links and folders of a slot that git does not track, by their paths.
type inventory map[string]stamp

// A stamp tells whether a file has been written to, without reading it. A folder's has only its mode.
type stamp struct {
	Mode           fs.FileMode
	Inode          uint64
	Size, Modified int64
	Changed        int64 // 0 for a file with several names: pnpm and uv move this time whenever they link it into another tree
}

func (a stamp) same(b stamp) bool {
	if a.Changed == 0 || b.Changed == 0 {
		a.Changed, b.Changed = 0, 0
	}
	return a == b
}

func stampOf(file string, kind fs.FileMode) (stamp, error) {
	var stat unix.Stat_t
	if err := unix.Lstat(file, &stat); err != nil {
		return stamp{}, &fs.PathError{Op: "lstat", Path: file, Err: err}
	}
	s := stamp{Mode: kind | fs.FileMode(stat.Mode).Perm()}
	if kind.IsDir() {
		return s, nil
	}
	s.Inode, s.Size, s.Modified = stat.Ino, stat.Size, stat.Mtim.Nano()
	if stat.Nlink == 1 {
		s.Changed = stat.Ctim.Nano()
	}
	return s, nil
}

// takeInventory lists all that git does not track in a slot.
func (s *treeSlot) takeInventory() (inventory, error) {
	tops, err := s.checkout.Untracked()
	return inventoryOf(s.checkout.Dir, tops), err
}

// inventoryOf lists some paths of a folder, and all below them.
func inventoryOf(dir string, tops []string) inventory {
	found := inventory{}
	for _, top := range tops {
		// What cannot be read is not listed, and so counts as missing.
		_ = filepath.WalkDir(filepath.Join(dir, top), func(file string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil
			}
			if stamp, err := stampOf(file, entry.Type()); err == nil {
				found[strings.TrimPrefix(file, dir+"/")] = stamp
			}
			return nil
		})
	}
	return found
}

// unchanged reports whether a path of this inventory is as it was in an earlier one.
func (now inventory) unchanged(name string, earlier inventory) bool {
	was, existed := earlier[name]
	is, exists := now[name]
	return existed && exists && is.same(was)
}

// prune removes from the folder dir all of the inventory that keep does not want, except the folders around what it wants.
func (now inventory) prune(dir string, keep func(name string) bool) error {
	stays := map[string]bool{}
	for name := range now {
		if keep(name) {
			for ; name != "." && !stays[name]; name = path.Dir(name) {
				stays[name] = true
			}
		}
	}
	for name := range now {
		if _, listed := now[path.Dir(name)]; stays[name] || listed && !stays[path.Dir(name)] {
			continue
		}
		if err := sandbox.RemoveAll(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func (now inventory) names() []string { return slices.Sorted(maps.Keys(now)) }

// saveRecord writes what a slot remembers between processes. Unlike JSON, gob keeps names that are not UTF-8.
func saveRecord(file string, record any) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(record); err != nil {
		return err
	}
	return os.WriteFile(file, data.Bytes(), 0o600)
}

// loadRecord returns what saveRecord wrote, or the zero value if that is missing or damaged.
func loadRecord[T any](file string) T {
	var record, none T
	data, err := os.ReadFile(file)
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&record) != nil {
		return none
	}
	return record
}
