// Package prompts holds the roles and chains, assembles a role's prompt, and reads its answer.
//
// Roles and chains are Markdown files with frontmatter. The built-in ones are embedded. A file of
// the same name in .centaur/roles or .centaur/chains replaces one or, with `extends`, patches it.
package prompts

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"centaur/workspace"
	"centaur/workspace/checksum"
	"centaur/workspace/diagnostic"
	"centaur/workspace/schema"
	"centaur/workspace/textfile"
)

//go:embed roles/*.md chains/*.md
var builtIn embed.FS

// A kind is "role" or "chain".
type kind string

const (
	roleKind  kind = "role"
	chainKind kind = "chain"
)

// folder holds the files of a kind, both among the built-in files and in .centaur.
func (k kind) folder() string { return string(k) + "s" }

// A Library is the roles and chains of one workspace. It reads them afresh at each call,
// so that a person's edit counts at the next step. It is safe for concurrent use.
type Library struct {
	workspace workspace.Workspace
	config    workspace.Config
}

// Open returns the library of a workspace. It reads nothing.
func Open(w workspace.Workspace, c workspace.Config) *Library {
	return &Library{workspace: w, config: c}
}

// RoleNames returns the names of all roles, sorted.
func (l *Library) RoleNames() []string { return l.names(roleKind) }

// ChainNames returns the names of all chains, sorted.
func (l *Library) ChainNames() []string { return l.names(chainKind) }

// Digest returns a hash of all that the roles and chains are made from, other than the built-in files.
func (l *Library) Digest() string {
	parts := []string{l.config.PromptMode, l.config.Quality}
	for _, k := range []kind{roleKind, chainKind} {
		for _, name := range l.projectNames(k) {
			src, err := textfile.ReadBytes(l.workspace.Path(projectFile(k, name)))
			parts = append(parts, projectFile(k, name), string(src), fmt.Sprint(err))
		}
	}
	return checksum.Of(parts...)
}

// Problems returns what is wrong in the project's own role and chain files.
func (l *Library) Problems() diagnostic.Problems {
	var all diagnostic.Problems
	note := func(k kind, name string, err error) {
		if err == nil {
			return
		}
		for _, p := range placed(err, schema.Document{File: projectFile(k, name)}, string(k)) {
			if !slices.Contains(all, p) {
				all = append(all, p)
			}
		}
	}
	chains, roles := l.projectNames(chainKind), map[string]Role{}
	for _, name := range l.projectNames(roleKind) {
		if l.isCopy(name) {
			continue
		}
		role, err := l.Role(name)
		if note(roleKind, name, err); err == nil && l.recasts(role) {
			chains = l.ChainNames()
		}
	}
	for _, name := range chains {
		_, err := l.chain(name, roles)
		note(chainKind, name, err)
	}
	return all
}

// isCopy reports whether the project's file of a role is the built-in one, as freezing leaves it.
func (l *Library) isCopy(name string) bool {
	own, _ := textfile.ReadBytes(l.workspace.Path(projectFile(roleKind, name)))
	original, err := builtIn.ReadFile(builtInFile(roleKind, name))
	return err == nil && bytes.Equal(own, original)
}

// recasts reports whether a role differs from the built-in one in a way that may not suit the built-in chains.
func (l *Library) recasts(role Role) bool {
	var original Role
	s, err := l.load(roleKind, role.Name, true, nil)
	return err == nil && s.decode(roleKind, &original) == nil && (role.Writes != original.Writes || role.Verdict != original.Verdict)
}

func (l *Library) names(k kind) []string {
	names := append(builtInNames(k), l.projectNames(k)...)
	slices.Sort(names)
	return slices.Compact(names)
}

func builtInNames(k kind) []string { return markdownNames(builtIn, k.folder()) }

func (l *Library) projectNames(k kind) []string {
	return markdownNames(os.DirFS(l.workspace.Path(workspace.ControlDir)), k.folder())
}

func markdownNames(files fs.FS, folder string) []string {
	entries, _ := fs.ReadDir(files, folder) // a missing folder has no files
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".md"); ok && name != "README" && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, name)
		}
	}
	return names
}

func builtInFile(k kind, name string) string { return k.folder() + "/" + name + ".md" }

func projectFile(k kind, name string) string {
	return path.Join(workspace.ControlDir, builtInFile(k, name))
}

// read returns the path and the text of the file that defines a name: the project's, unless
// onlyBuiltIn is set or it has none.
func (l *Library) read(k kind, name string, onlyBuiltIn bool) (file, src string, err error) {
	file = projectFile(k, name)
	if !onlyBuiltIn && slices.Contains(l.projectNames(k), name) {
		src, err = textfile.Read(l.workspace.Path(file))
		if problem, ok := errors.AsType[diagnostic.Problem](err); ok {
			problem.File = file
			err = diagnostic.Problems{problem}
		}
		return file, src, err
	}
	raw, err := builtIn.ReadFile(builtInFile(k, name))
	switch {
	case err != nil:
		return "", "", l.unknown(k, name)
	case k == roleKind && !onlyBuiltIn && l.config.PromptMode == "frozen":
		return "", "", fmt.Errorf("prompt_mode is frozen, but %s is missing; `centaur migrate --prompts frozen` writes it", file)
	}
	return builtInFile(k, name), string(raw), nil
}

func (l *Library) unknown(k kind, name string) error {
	names := l.names(k)
	if near := diagnostic.Nearest(name, names); near != "" && near != name {
		return fmt.Errorf("unknown %s %q; did you mean %q?", k, name, near)
	}
	return fmt.Errorf("unknown %s %q; the %s are %s", k, name, k.folder(), strings.Join(names, ", "))
}

// Categories returns the categories of knowledge that each role's file names. It leaves out a role that cannot be read.
func (l *Library) Categories() map[string][]string {
	categories := map[string][]string{}
	for _, name := range l.RoleNames() {
		if role, err := l.Role(name); err == nil {
			categories[name] = role.Knowledge
		}
	}
	return categories
}
