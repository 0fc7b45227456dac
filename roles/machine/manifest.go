package machine

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"centaur/contract"
	"centaur/workspace/git"
	"centaur/workspace/glob"
)

// manifests are the names of the files, besides lockfiles, that say what setup installs.
var manifests = []string{
	".gitmodules", "go.mod", "go.work", "package.json", "pnpm-workspace.yaml", ".pnpmfile.*js", ".npmrc", ".yarnrc*", "bunfig.toml", "deno.json*", "*.prisma",
	"pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "environment.yml", "requirements*.txt",
	"Cargo.toml", "Gemfile", "*.gemspec", "composer.json", "pom.xml", "build.gradle*", "*.csproj", "mix.exs",
}

// installsDiffer reports whether setup may make other things in the tree to than it has made.
func (m *Local) installsDiffer(done setupRecord, to string) bool {
	var words []string
	for _, word := range strings.FieldsFunc(strings.Join(done.Commands, " "), func(r rune) bool { return strings.ContainsRune(" \t\n\"';&|=", r) }) {
		words = append(words, path.Clean(word))
	}
	changes, err := m.repo.Diff(done.Tree, to)
	return err != nil || m.inputsDiffer(done.Inputs, changes) || slices.ContainsFunc(changes, func(c git.Change) bool {
		if inside, _ := m.repo.Within(c.Path); slices.Contains(words, inside) || c.New.Mode == git.Gitlink {
			return true
		}
		return isManifest(c.Path) && !m.installsSame(c, to, words)
	})
}

// installsSame reports whether a manifest has changed only in parts that no installation reads.
func (m *Local) installsSame(c git.Change, tree string, setupWords []string) bool {
	switch path.Base(c.Path) {
	case "package.json":
		pnpmWorkspace, err := m.repo.Lookup(tree, "pnpm-workspace.yaml")
		alone := c.Path == "package.json" && err == nil && !pnpmWorkspace.Exists()
		before, after := packageInstalls(m.manifest(c.Old), setupWords, alone), packageInstalls(m.manifest(c.New), setupWords, alone)
		return before != nil && reflect.DeepEqual(before, after)
	case "pyproject.toml":
		before, after := pyprojectInstalls(m.manifest(c.Old)), pyprojectInstalls(m.manifest(c.New))
		return before != nil && reflect.DeepEqual(before, after)
	}
	return false
}

// manifest returns a file's content, or nil if it is missing, large or unreadable.
func (m *Local) manifest(file git.Entry) []byte {
	if !file.IsFile() || m.repo.IsLarge(file) {
		return nil
	}
	data, _ := m.repo.Read(file.ID) // without it, setup runs again
	return data
}

func isManifest(name string) bool {
	folder := path.Base(path.Dir(name))
	return contract.IsLockfile(name) || folder == "patches" && path.Ext(name) == ".patch" || folder == "requirements" && path.Ext(name) == ".txt" ||
		glob.AnyName(manifests, path.Base(name))
}

// What in a package.json plays no part in an installation, and the scripts that one starts.
var (
	inertKeys = []string{
		"description", "keywords", "author", "contributors", "license", "homepage", "bugs", "repository", "funding",
		"jest", "mocha", "ava", "c8", "nyc", "prettier", "eslintConfig", "lint-staged",
	}
	installScripts = []string{
		"preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare", "dependencies", "pnpm:devPreinstall",
	}
	packageManagers = []string{"npm", "pnpm", "yarn", "bun"}
)

// packageInstalls returns the keys of a package.json that bear on setup, or nil if it cannot be read.
// Scripts count unless setup is a plain installation that starts none, since any may call any other.
// So does the version, which also counts unless the package is alone: another in the repository may depend on it.
func packageInstalls(data []byte, setupWords []string, alone bool) (keys map[string]json.RawMessage) {
	var manifest struct{ Scripts map[string]string }
	if json.Unmarshal(data, &keys) != nil || json.Unmarshal(data, &manifest) != nil {
		return nil
	}
	startsScripts := slices.ContainsFunc(installScripts, func(name string) bool { return manifest.Scripts[name] != "" }) ||
		slices.ContainsFunc(setupWords, func(word string) bool {
			return !slices.Contains(packageManagers, word) && word != "ci" && word != "install" && word[0] != '-'
		})
	if alone && !startsScripts && keys["workspaces"] == nil {
		delete(keys, "version")
	}
	maps.DeleteFunc(keys, func(key string, _ json.RawMessage) bool {
		return slices.Contains(inertKeys, key) || key == "scripts" && !startsScripts
	})
	return keys
}

// inertTools are the sections under "tool" in a pyproject.toml that only test runners, linters and formatters read.
var inertTools = []string{"pytest", "coverage", "mypy", "pyright", "basedpyright", "ty", "ruff", "pylint", "flake8", "black", "isort", "codespell"}

// pyprojectInstalls returns the tables of a pyproject.toml that bear on setup, or nil if it cannot be read.
// They are only compared, so they need no type.
func pyprojectInstalls(data []byte) (tables map[string]any) {
	if data == nil || toml.Unmarshal(data, &tables) != nil {
		return nil
	}
	if tools, ok := tables["tool"].(map[string]any); ok {
		maps.DeleteFunc(tools, func(name string, _ any) bool { return slices.Contains(inertTools, name) })
		if len(tools) == 0 {
			delete(tables, "tool")
		}
	}
	return tables
}
