package machine

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"centaur/contract"
	"centaur/workspace/git"
)

// manifests are the names of the files, besides lockfiles, that say what setup installs.
var manifests = []string{
	".gitmodules", "go.mod", "go.work", "package.json", "pnpm-workspace.yaml", ".pnpmfile.*js", ".npmrc", ".yarnrc*", "bunfig.toml", "deno.json*", "*.prisma",
	"pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "environment.yml", "requirements*.txt",
	"Cargo.toml", "Gemfile", "*.gemspec", "composer.json", "pom.xml", "build.gradle*", "*.csproj", "mix.exs",
}

// installsDiffer reports whether setup may install other things in one tree than in another.
func (m *Local) installsDiffer(setup []string, from, to string) bool {
	var words []string
	for _, word := range strings.FieldsFunc(strings.Join(setup, " "), func(r rune) bool { return strings.ContainsRune(" \t\n\"';&|=", r) }) {
		words = append(words, path.Clean(word))
	}
	changes, err := m.repo.Diff(from, to)
	return err != nil || slices.ContainsFunc(changes, func(c git.Change) bool {
		if inside, _ := m.repo.Within(c.Path); slices.Contains(words, inside) || c.New.Mode == git.Gitlink {
			return true
		}
		if path.Base(c.Path) == "package.json" && c.Old.IsFile() && c.New.IsFile() {
			before, after := m.packageInstalls(c.Old, words), m.packageInstalls(c.New, words)
			return before == nil || !reflect.DeepEqual(before, after)
		}
		return isManifest(c.Path)
	})
}

func isManifest(name string) bool {
	folder := path.Base(path.Dir(name))
	return contract.IsLockfile(name) || folder == "patches" && path.Ext(name) == ".patch" || folder == "requirements" && path.Ext(name) == ".txt" ||
		slices.ContainsFunc(manifests, func(pattern string) bool {
			matches, _ := path.Match(pattern, path.Base(name))
			return matches
		})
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
func (m *Local) packageInstalls(file git.Entry, setupWords []string) (keys map[string]json.RawMessage) {
	if m.repo.IsLarge(file) {
		return nil
	}
	data, err := m.repo.Read(file.ID)
	var manifest struct{ Scripts map[string]string }
	if err != nil || json.Unmarshal(data, &keys) != nil || json.Unmarshal(data, &manifest) != nil {
		return nil
	}
	startsScripts := slices.ContainsFunc(installScripts, func(name string) bool { return manifest.Scripts[name] != "" }) ||
		slices.ContainsFunc(setupWords, func(word string) bool {
			return !slices.Contains(packageManagers, word) && word != "ci" && word != "install" && word[0] != '-'
		})
	maps.DeleteFunc(keys, func(key string, _ json.RawMessage) bool {
		return slices.Contains(inertKeys, key) || key == "scripts" && !startsScripts
	})
	return keys
}
