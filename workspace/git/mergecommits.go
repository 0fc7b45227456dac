package git

import (
	"errors"
	"fmt"
	"strings"
)

// A Conflict is a path that git cannot merge. A side that lacks it has the zero Entry.
type Conflict struct {
	Path               string
	Base, Ours, Theirs Entry
}

// MergeCommits merges two commits as git merge would, renames included, and touches no file.
// Lines that conflict get markers that name no commit, so that the same conflict always gives the same file.
func (r *Repo) MergeCommits(ours, theirs string) (tree string, conflicts []Conflict, err error) {
	out, err := r.Run("-c", "merge.conflictStyle=merge", "merge-tree", "--write-tree", "--no-messages", "-z", ours, theirs)
	records := fields(out)
	const usageError = 129
	switch code := exitCode(err); {
	case code == usageError || strings.Contains(fmt.Sprint(err), "unknown rev --write-tree"):
		return "", nil, errors.New("a merge needs git 2.38 or later")
	case code != 0 && code != 1 || len(records) == 0:
		return "", nil, err
	}
	for _, record := range records[1:] {
		header, path, _ := strings.Cut(record, "\t")
		var entry Entry
		var stage int
		if _, err := fmt.Sscan(header, &entry.Mode, &entry.ID, &stage); err != nil || stage < 1 || stage > 3 {
			return "", nil, fmt.Errorf("git merge-tree printed %q", record)
		}
		if len(conflicts) == 0 || conflicts[len(conflicts)-1].Path != path {
			conflicts = append(conflicts, Conflict{Path: path})
		}
		c := &conflicts[len(conflicts)-1]
		*[]*Entry{&c.Base, &c.Ours, &c.Theirs}[stage-1] = entry
	}
	tree, err = r.relabel(records[0], conflicts, strings.NewReplacer("<<<<<<< "+ours, "<<<<<<< branch", ">>>>>>> "+theirs, ">>>>>>> merged"))
	return tree, conflicts, err
}

func (r *Repo) relabel(tree string, conflicts []Conflict, labels *strings.Replacer) (string, error) {
	var changes []Change
	for _, c := range conflicts {
		entry, err := r.Lookup(tree, c.Path)
		if err != nil {
			return "", err
		}
		if !entry.IsFile() || r.IsLarge(entry) {
			continue
		}
		data, err := r.Read(entry.ID)
		if err != nil {
			return "", err
		}
		relabelled, err := r.WriteFile([]byte(labels.Replace(string(data))))
		if err != nil {
			return "", err
		}
		changes = append(changes, Change{Path: c.Path, New: Entry{Mode: entry.Mode, ID: relabelled.ID}})
	}
	return r.Edit(tree, changes)
}
