package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// repositoryVariables point git at one repository. A hook or alias that starts Centaur has them set
// to the person's own.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
	"GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE", "GIT_NO_REPLACE_OBJECTS",
	"GIT_CONFIG", "GIT_CONFIG_PARAMETERS",
}

// environment returns a step's variables, before the sandbox withholds any. Of two with one name, the later counts.
func (c Cmd) environment(temp string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "PWD" || name == "OLDPWD" || slices.Contains(repositoryVariables, name)
	})
	if dir, err := filepath.Abs(c.Dir); err == nil {
		env = append(env, "PWD="+dir)
	}
	return append(append(env, "TMPDIR="+temp), c.Env...)
}

// Getenv returns the value that the step gets for a variable that it inherits or that Env sets.
func (c Cmd) Getenv(name string) string {
	for _, entry := range slices.Backward(c.Env) {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value
		}
	}
	return os.Getenv(name)
}
