package tools

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// An Editable is a place in the person's repository from which their Python imports, as after `pip install -e`.
type Editable struct {
	Path   string // from the repository's root
	Module string // that Path is, if it is not a folder of modules
}

// mapping matches a module and its path in the import hooks that setuptools, Hatch and PDM write.
var mapping = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`['"]([\w.]+)['"][:,] *['"](/[^'"]+)['"]`) })

// Editables returns the editable installs from the repository at root, in the Pythons of some folders of programs.
func Editables(root string, programDirs []string) (found []Editable) {
	var patterns, sites []string
	for _, dir := range append(programDirs, os.Getenv("HOME")+"/.local/bin") {
		prefix := strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`).Replace(filepath.Dir(dir))
		if filepath.Base(dir) == "shims" { // pyenv's
			prefix += "/versions/*"
		}
		patterns = append(patterns, prefix+"/lib/python3*/*-packages")
	}
	slices.Sort(patterns)
	for _, pattern := range slices.Compact(patterns) {
		matches, _ := filepath.Glob(pattern) // it is well-formed
		sites = append(sites, matches...)
	}
	for _, site := range sites {
		entries, _ := os.ReadDir(site)
		for _, entry := range entries {
			if name := entry.Name(); strings.HasSuffix(name, ".pth") || strings.Contains(name, "editable") && strings.HasSuffix(name, ".py") {
				found = append(found, editablesIn(filepath.Join(site, name), root)...)
			}
		}
	}
	return found
}

func editablesIn(file, root string) (found []Editable) {
	data, _ := os.ReadFile(file)
	add := func(path, module string) {
		path, err := filepath.EvalSymlinks(path)
		if err != nil || strings.Contains(path+"/", "-packages/") {
			return
		}
		if rel, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rel) {
			found = append(found, Editable{rel, module})
		}
	}
	if strings.HasSuffix(file, ".pth") {
		for line := range strings.Lines(string(data)) {
			if line = strings.TrimSpace(line); filepath.IsAbs(line) {
				add(line, "")
			} else if strings.HasPrefix(line, "..") {
				add(filepath.Join(filepath.Dir(file), line), "")
			}
		}
		return found
	}
	for _, match := range mapping().FindAllStringSubmatch(string(data), -1) {
		module, path := strings.ReplaceAll(match[1], ".", "/"), strings.TrimSuffix(strings.TrimSuffix(match[2], "/__init__.py"), ".py")
		if folder, sameName := strings.CutSuffix(path, "/"+module); sameName {
			add(folder, "")
		} else {
			add(path, module)
		}
	}
	return found
}
