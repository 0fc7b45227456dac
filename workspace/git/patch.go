package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// maxPatched bounds, in bytes, the files that one patch compares. Past it, the largest are only named.
const maxPatched = 4 * LargeFile

// Patch returns the difference between two trees as text, whatever the user's diff settings.
// A large file is only named, as a binary one is.
func (r *Repo) Patch(from, to string) (string, error) { return r.patch(from, to, "-M") }

// Renames returns the earlier path of each file that git takes for renamed between two trees.
func (r *Repo) Renames(from, to string) (map[string]string, error) {
	out, err := r.Run("diff-tree", "-r", "-M", "--diff-filter=R", "--name-status", "-z", from, to)
	earlier := map[string]string{}
	for fields := strings.Split(out, "\x00"); len(fields) >= 3; fields = fields[3:] { // the similarity, and the two paths
		earlier[fields[2]] = fields[1]
	}
	return earlier, err
}

func (r *Repo) patch(from, to string, options ...string) (string, error) {
	large, err := r.tooLargeToShow(from, to)
	if err != nil {
		return "", err
	}
	var removals []Change
	var named strings.Builder
	for _, c := range large {
		removals = append(removals, Change{Path: c.Path})
		before, after := quotePath("a/"+c.Path), quotePath("b/"+c.Path)
		fmt.Fprintf(&named, "\ndiff --git %s %s\n[too large to show: %d bytes before, %d after, object %s]\nBinary files %[1]s and %[2]s differ",
			before, after, r.fileSize(c.Old), r.fileSize(c.New), cmp.Or(c.New.ID, "deleted"))
	}
	if from, err = r.Edit(from, removals); err != nil {
		return "", err
	}
	if to, err = r.Edit(to, removals); err != nil {
		return "", err
	}
	patch, err := r.Run(slices.Concat([]string{"diff-tree", "-p", "--no-ext-diff", "--no-textconv", "--no-color"}, options, []string{from, to, "--"})...)
	return strings.TrimPrefix(patch+named.String(), "\n"), err
}

// quotePath quotes a path that would break a line of a patch.
func quotePath(name string) string {
	if quoted := strconv.Quote(name); quoted != `"`+name+`"` {
		return quoted
	}
	return name
}

// tooLargeToShow returns the changes that a patch leaves out.
func (r *Repo) tooLargeToShow(from, to string) (large []Change, err error) {
	changes, err := r.Diff(from, to)
	if err != nil {
		return nil, err
	}
	sizes := map[string]int64{}
	for _, c := range changes {
		sizes[c.Path] = max(r.fileSize(c.Old), r.fileSize(c.New))
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(sizes[a.Path], sizes[b.Path]) })
	var total int64
	for _, c := range changes {
		total += sizes[c.Path]
		if sizes[c.Path] > LargeFile || total > maxPatched {
			large = append(large, c)
		}
	}
	return large, nil
}

// Apply returns a tree with a Patch applied to it. No file and no index of the repository changes.
func (r *Repo) Apply(tree, patch string) (string, error) {
	scratch, err := os.MkdirTemp("", "centaur-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	var out string
	for _, step := range []struct {
		args  []string
		input string
	}{
		{[]string{"read-tree", tree}, ""},
		{[]string{"apply", "--cached", "--whitespace=nowarn"}, patch},
		{[]string{"write-tree"}, ""},
	} {
		cmd := r.Command(append([]string{"-c", "core.splitIndex=false", "-c", "apply.ignoreWhitespace=no"}, step.args...)...)
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+filepath.Join(scratch, "index"))
		if out, err = run(cmd, step.input); err != nil {
			return "", err
		}
	}
	return out, nil
}

// SameEdits reports whether two commits add and remove the same lines, as they do after a clean rebase.
// If the repository no longer has one of them, they count as the same.
func (r *Repo) SameEdits(a, b string) (bool, error) {
	found, err := r.hasCommits(a, b)
	if err != nil {
		return false, err
	}
	if !found {
		return true, nil
	}
	first, err := r.editsOf(a)
	if err != nil {
		return false, err
	}
	second, err := r.editsOf(b)
	if err != nil {
		return false, err
	}
	return first == second, nil
}

// editsOf returns a commit's patch, without the lines that change when it is rebased.
func (r *Repo) editsOf(commit string) (string, error) {
	parent, err := r.TreeOf(commit + "^")
	if errors.Is(err, ErrNotFound) { // it is the first commit
		parent, err = r.writeTree(nil)
	}
	if err != nil {
		return "", err
	}
	patch, err := r.patch(parent, commit+"^{tree}", "-U0", "--no-renames", "--binary")
	if err != nil {
		return "", err
	}
	var edits strings.Builder
	for line := range strings.Lines(patch) {
		if !strings.HasPrefix(line, "@@ ") && !strings.HasPrefix(line, "index ") {
			edits.WriteString(line)
		}
	}
	return edits.String(), nil
}
