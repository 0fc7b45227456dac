package git

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Merge applies the change from base to theirs onto ours, path by path, and names the paths that
// conflict. Those hold conflict markers or, where lines cannot be merged, their version.
// Renames are not followed, so a change never moves to a path that was not judged.
func (r *Repo) Merge(base, ours, theirs string) (tree string, conflicts []string, err error) {
	if base == ours {
		return theirs, nil, nil
	}
	changes, err := r.Diff(base, theirs)
	if err != nil {
		return "", nil, err
	}
	for i, c := range changes {
		merged, clean, err := r.mergePath(base, ours, c)
		if err != nil {
			return "", nil, err
		}
		changes[i].New = merged
		if !clean {
			conflicts = append(conflicts, c.Path)
		}
	}
	tree, err = r.Edit(ours, changes)
	return tree, conflicts, err
}

func (r *Repo) mergePath(base, ours string, c Change) (merged Entry, clean bool, err error) {
	mine, err := r.Lookup(ours, c.Path)
	switch {
	case err != nil:
		return merged, false, err
	case mine.IsFile() && c.New.IsFile() && mine != c.Old && mine != c.New:
		return r.mergeLines(c.Old, mine, c.New)
	case c.Old.Exists():
		return c.New, mine == c.Old || mine == c.New, nil
	}
	// A new path conflicts with whatever ours has newly put there, or in the place of a folder above it.
	for at := c.Path; at != "."; at = path.Dir(at) {
		was, err1 := r.Lookup(base, at)
		is, err2 := r.Lookup(ours, at)
		if err := errors.Join(err1, err2); err != nil || is.Exists() {
			return c.New, is == was || at == c.Path && is == c.New || at != c.Path && is.Mode == Folder, err
		}
	}
	return c.New, true, nil
}

func (r *Repo) mergeLines(base, ours, theirs Entry) (merged Entry, clean bool, err error) {
	if r.IsLarge(base) || r.IsLarge(ours) || r.IsLarge(theirs) {
		return theirs, false, nil
	}
	var texts [3][]byte
	for i, entry := range []Entry{base, ours, theirs} {
		if !entry.IsFile() {
			continue
		}
		if texts[i], err = r.Read(entry.ID); err != nil {
			return Entry{}, false, err
		}
	}
	result, clean, err := r.MergeText(string(texts[0]), string(texts[1]), string(texts[2]))
	if err != nil {
		return Entry{}, false, err
	}
	if merged, err = r.WriteFile([]byte(result)); err != nil {
		return Entry{}, false, err
	}
	merged.Mode = theirs.Mode
	if theirs.Mode == base.Mode {
		merged.Mode = ours.Mode
	}
	return merged, clean, nil
}

// MergeText merges by lines. If that is not clean, the result has conflict markers or, for binary data, is theirs.
// flags are those of git merge-file.
func (r *Repo) MergeText(base, ours, theirs string, flags ...string) (merged string, clean bool, err error) {
	if isBinary(base) || isBinary(ours) || isBinary(theirs) {
		return theirs, false, nil
	}
	dir, err := os.MkdirTemp("", "centaur-merge-")
	if err != nil {
		return "", false, err
	}
	defer os.RemoveAll(dir)
	for name, content := range map[string]string{"branch": ours, "base": base, "task": theirs} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return "", false, err
		}
	}
	cmd := r.Command(slices.Concat([]string{"merge-file", "-q"}, flags, []string{"branch", "base", "task"})...)
	cmd.Dir = dir
	_, err = run(cmd, "")
	conflicts := exitCode(err) // git exits with their number, up to 127
	if conflicts < 0 || conflicts > 127 {
		return "", false, err
	}
	data, err := os.ReadFile(filepath.Join(dir, "branch"))
	if err != nil {
		return "", false, err
	}
	return string(data), conflicts == 0, nil
}

// isBinary reports whether git refuses to merge a content by lines: it has a NUL among its first 8,000 bytes.
func isBinary(content string) bool {
	return strings.Contains(content[:min(len(content), 8000)], "\x00")
}
