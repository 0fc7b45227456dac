package contract

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"centaur/workspace/git"
)

// A Violation is a way in which a diff breaks its contract.
type Violation struct {
	Rule    string `json:"rule"`           // scope, forbidden, unit, link, gitlink, secret, size or empty
	Path    string `json:"path,omitempty"` // from the workspace
	Message string `json:"message"`
}

func (v Violation) String() string { return strings.TrimSpace(v.Path + " " + v.Message) }

func (j *judging) violations() (found []Violation, err error) {
	if len(j.report.Changes) == 0 {
		if j.Task.Unit != TextExact && j.Task.Unit != SetOrNone && j.Task.Merges == "" {
			found = []Violation{{Rule: "empty", Message: "nothing was changed"}}
		}
		return found, nil
	}
	for _, c := range j.report.Changes {
		rule, why := j.objection(c)
		if rule == "" && c.New.Mode == git.Symlink {
			if out, err := j.leadsOut(c.Path); err != nil {
				return nil, err
			} else if out {
				rule, why = "link", "as a link that leads out of the repository's files"
			}
		}
		if rule != "" {
			found = append(found, Violation{rule, j.local(c.Path), "was " + verb(c) + " " + why})
		}
	}
	secrets, err := j.addedSecrets()
	if err != nil {
		return nil, err
	}
	found = append(found, secrets...)
	if limit := j.Task.MaxChangedLines; limit > 0 {
		lines, err := j.changedLines()
		if lines > limit {
			found = append(found, Violation{Rule: "size", Message: fmt.Sprintf("%d lines were added or removed, and max_changed_lines is %d", lines, limit)})
		}
		return found, err
	}
	return found, nil
}

// objection returns the rule that a change breaks, if any, and why.
func (j *judging) objection(c git.Change) (rule, why string) {
	name := j.local(c.Path)
	switch forbidden := j.Task.forbiddenBy(name); {
	case !InReach(name):
		return "scope", "outside the workspace"
	case j.Task.Unit == TextExact:
		return "unit", "although text_exact lets nothing change"
	case forbidden != "":
		return "forbidden", fmt.Sprintf("although %q is in forbidden_delta", forbidden)
	case !j.Task.Allows(name, j.Config.AlwaysAllowed):
		return "scope", "outside the task's scope (allowed_delta)"
	case j.Task.Unit == SetPlus && !c.New.Exists():
		return "unit", "although set_plus lets no file be deleted"
	case c.New.Mode == git.Gitlink && c.Old.Mode != git.Gitlink:
		return "gitlink", "as a nested repository, whose files cannot be judged"
	}
	return j.objectionIgnoringCase(c)
}

func verb(c git.Change) string {
	switch {
	case !c.Old.Exists():
		return "added"
	case !c.New.Exists():
		return "deleted"
	case c.Old.ID == c.New.ID:
		return "given another mode"
	}
	return "changed"
}

// maxLinks is how many links are followed on one path, as in Linux.
const maxLinks = 40

// leadsOut follows a path through the tree's links, and reports whether it ends up outside the tree, or in .git.
func (j *judging) leadsOut(name string) (bool, error) {
	at, rest := ".", strings.Split(name, "/")
	for links := 0; len(rest) > 0 && links < maxLinks; {
		next := path.Join(at, rest[0])
		if rest = rest[1:]; next == ".." || strings.EqualFold(next, ".git") {
			return true, nil
		}
		entry, err := j.Repo.Lookup(j.Tree, next)
		if err != nil {
			return false, err
		}
		if entry.Mode != git.Symlink {
			at = next
			continue
		}
		target, err := j.Repo.Read(entry.ID)
		if err != nil || path.IsAbs(string(target)) {
			return err == nil, err
		}
		rest, links = slices.Concat(strings.Split(string(target), "/"), rest), links+1
	}
	return false, nil
}

// changedLines counts the lines added and removed. A renamed file counts only its edits.
func (j *judging) changedLines() (total int, err error) {
	out, err := j.Repo.Run("diff-tree", "-r", "-M", "--numstat", "-z", "--no-ext-diff", "--no-textconv", j.Base, j.Tree)
	for records := strings.Split(out, "\x00"); len(records) > 1; records = records[1:] {
		counts := strings.SplitN(records[0], "\t", 3)
		names := counts[2:]
		if counts[2] == "" { // a rename, whose two paths follow
			names, records = records[1:3], records[2:]
		}
		if slices.ContainsFunc(names, func(name string) bool { return !j.Workspace.IsControl(j.local(name)) }) {
			added, _ := strconv.Atoi(counts[0]) // "-" for a binary file, which has no lines
			removed, _ := strconv.Atoi(counts[1])
			total += added + removed
			if counts[0] == "-" {
				lines, err := j.largeFileLines(names[0], names[len(names)-1])
				if err != nil {
					return 0, err
				}
				total += lines
			}
		}
	}
	return total, err
}

// largeFileLines returns by how many lines a text file has grown or shrunk, if git took it for binary because of its size.
func (j *judging) largeFileLines(oldPath, newPath string) (int, error) {
	before, err := j.Repo.Lookup(j.Base, oldPath)
	if err != nil {
		return 0, err
	}
	after, err := j.Repo.Lookup(j.Tree, newPath)
	if err != nil || before.ID == after.ID || !j.Repo.IsLarge(before) && !j.Repo.IsLarge(after) {
		return 0, err
	}
	var counts [2]lineCounter
	for i, entry := range []git.Entry{before, after} {
		if !entry.IsFile() {
			continue
		}
		if err := j.Repo.Stream(entry, &counts[i]); err != nil || counts[i].binary {
			return 0, err
		}
	}
	return max(1, counts[0].lines-counts[1].lines, counts[1].lines-counts[0].lines), nil
}

// A lineCounter counts the lines that are written to it.
type lineCounter struct {
	lines  int
	binary bool
}

func (c *lineCounter) Write(data []byte) (int, error) {
	c.lines += bytes.Count(data, []byte("\n"))
	c.binary = c.binary || bytes.IndexByte(data, 0) >= 0
	return len(data), nil
}
