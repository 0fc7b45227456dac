package git

import (
	"os"
	"path/filepath"
	"strings"
)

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
// If git no longer has one of them, nothing speaks against it.
func (r *Repo) SameEdits(a, b string) bool {
	var edits [2]strings.Builder
	for i, commit := range []string{a, b} {
		patch, err := r.Run("diff-tree", "-p", "-U0", "--root", "--no-commit-id", "--no-renames", "--binary", "--no-ext-diff", "--no-textconv", "--no-color", commit, "--")
		if err != nil {
			return true
		}
		for line := range strings.Lines(patch) {
			if !strings.HasPrefix(line, "@@ ") && !strings.HasPrefix(line, "index ") { // these change with what lies around
				edits[i].WriteString(line)
			}
		}
	}
	return edits[0].String() == edits[1].String()
}
