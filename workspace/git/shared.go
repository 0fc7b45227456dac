package git

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// SharedPaths returns the absolute paths outside a checkout that git there must be able to read: the object stores
// of the repository and its submodules with their alternates, their LFS objects, and the keys of their filters.
// All of them exist, and none holds a config file.
func (r *Repo) SharedPaths() ([]string, error) {
	settings, err := r.settings()
	if err != nil {
		return nil, err
	}
	paths := slices.Concat(objectStores(nil, filepath.Join(r.CommonDir, "objects")), settings.filterFiles, []string{filepath.Join(r.CommonDir, "lfs", "objects")})
	tree, err := r.TreeOf("HEAD")
	if err != nil && !errors.Is(err, ErrNotFound) {
		return nil, err
	}
	links, err := r.gitlinks(tree)
	if err != nil {
		return nil, err
	}
	for _, link := range links {
		module, err := r.submodule(link.Path)
		if err != nil {
			return nil, err
		}
		if module == nil {
			continue
		}
		inner, err := module.SharedPaths()
		if err != nil {
			return nil, err
		}
		paths = append(paths, inner...)
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(name string) bool {
		_, err := os.Stat(name)
		return err != nil
	}), nil
}

// objectStores adds a folder of objects to a list, and those that it borrows from.
func objectStores(stores []string, dir string) []string {
	if slices.Contains(stores, dir) {
		return stores
	}
	stores = append(stores, dir)
	alternates, _ := os.ReadFile(filepath.Join(dir, "info", "alternates")) // most stores have none
	for line := range strings.Lines(string(alternates)) {
		line = strings.TrimSuffix(line, "\n")
		if line == "" || line[0] == '#' {
			continue
		}
		if unquoted, err := strconv.Unquote(line); err == nil {
			line = unquoted
		}
		if !filepath.IsAbs(line) {
			line = filepath.Join(dir, line)
		}
		stores = objectStores(stores, filepath.Clean(line))
	}
	return stores
}
