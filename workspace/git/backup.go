package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxBackedUp is how many files a folder may have and still be backed up before every step.
const maxBackedUp = 2000

func (b *Borrowed) backup(name string) string { return filepath.Join(b.files.home, "backup", name) }

// backUp gives the spared files a second name, out of reach of git clean. That copies nothing, and keeps
// open files and locks what they are. A large folder, or one on another disk, goes without.
func (b *Borrowed) backUp() error {
	if err := os.RemoveAll(b.backup("")); err != nil {
		return err
	}
	for _, name := range b.Spared {
		tops := []string{name}
		if slices.Contains(b.Exempt, name) { // logs must not crowd out the events
			entries, _ := os.ReadDir(b.path(name))
			for _, entry := range entries {
				tops = append(tops, filepath.Join(name, entry.Name()))
				if entry.IsDir() { // it may be empty
					_ = os.MkdirAll(b.backup(filepath.Join(name, entry.Name())), 0o700)
				}
			}
		}
		for _, top := range tops {
			for _, file := range filesBelow(b.files.Dir, top, maxBackedUp) {
				if os.MkdirAll(filepath.Dir(b.backup(file)), 0o700) == nil {
					_ = os.Link(b.path(file), b.backup(file))
				}
			}
		}
	}
	return nil
}

// Undelete brings back the spared files and folders that are gone as a whole, and every exempt file that is gone.
func (b *Borrowed) Undelete() error {
	var gone []string
	for _, name := range b.Spared {
		if _, err := os.Lstat(b.path(name)); err != nil || slices.Contains(b.Exempt, name) {
			gone = append(gone, filesBelow(b.backup(""), name, -1)...)
		}
	}
	root, err := os.OpenRoot(b.files.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range b.Exempt {
		entries, _ := os.ReadDir(b.backup(name)) // most are files
		for _, entry := range entries {
			if entry.IsDir() {
				_ = root.MkdirAll(filepath.Join(name, entry.Name()), 0o777) // the step may have put a file there
			}
		}
	}
	for _, name := range gone {
		if _, err := root.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		if err := os.Link(b.backup(name), b.path(name)); err != nil {
			return err
		}
	}
	return nil
}

// filesBelow returns the files and links at or below a path of dir, or none if there are more than limit. -1 is no limit.
func filesBelow(dir, top string, limit int) (names []string) {
	_ = filepath.WalkDir(filepath.Join(dir, top), func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		if len(names) == limit {
			names = nil
			return fs.SkipAll
		}
		names = append(names, strings.TrimPrefix(file, dir+"/"))
		return nil
	})
	return names
}
