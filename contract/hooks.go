package contract

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"centaur/contract/reach"
	"centaur/workspace/git"
	"centaur/workspace/testfile"
)

// What says what a hook does, besides its own files.
var (
	// hookSettings are in lower case, and match in any folder and any case.
	hookSettings = []string{
		"lefthook*.y*ml", ".lefthook*", "lefthook*.toml", "lefthook*.json*", ".pre-commit-config.y*ml", "prek.toml", ".overcommit.yml",
		".huskyrc*", "husky.config.*", "*simple-git-hooks.*", ".lintstagedrc*", "lint-staged.config.*", "*nano-staged.*",
		".commitlintrc*", "commitlint.config.*", ".gitlint", ".gitleaks.toml", ".gitleaksignore", ".talismanrc",
	}
	hookFolders  = []string{".husky", ".lefthook", ".lefthook-local", ".git-hooks"}
	packageHooks = graftKeys("lint-staged", "nano-staged", "commitlint", "husky", "simple-git-hooks", "gitHooks", "pre-commit")
)

// HookTrees returns the trees on which a hook judges the change from base to tree, so that the change cannot loosen it.
// The hook has the text source, and is made of some paths of the repository.
//
// In each, those paths and the settings of hook managers are as at the base. In the first, so are the scripts that the hook runs.
// If the change has edited one of those, which may be the very code to be judged, a second tree holds that edit.
func HookTrees(repo *git.Repo, base, tree, source string, paths []string) ([]string, error) {
	changes, err := repo.Diff(base, tree)
	if err != nil {
		return nil, err
	}
	folders := slices.Concat(paths, hookFolders)
	withScripts, err := restore(repo, tree, changes, packageHooks, func(name string) bool {
		return named(hookSettings, name) || slices.ContainsFunc(folders, func(own string) bool { return strings.HasPrefix(name+"/", own+"/") })
	})
	if err != nil {
		return nil, err
	}
	if changes, err = repo.Diff(base, withScripts); err != nil {
		return nil, err
	}
	commands := hookCommands(repo, base, source)
	before, after := reachAll(commands, rootFiles(repo, base)), reachAll(commands, rootFiles(repo, withScripts))
	scripts := scriptPaths(before)
	recipes := func(into, _ []byte) []byte { return into }
	if reach.Dropped(before.Commands, after.Commands, rootFiles(repo, base), rootFiles(repo, withScripts)) != nil ||
		slices.ContainsFunc(scripts, func(name string) bool { return !slices.Contains(scriptPaths(after), name) }) {
		scripts, recipes = append(scripts, before.Recipes...), graftKeys("scripts")
	}
	strict, err := restore(repo, withScripts, changes, recipes, func(name string) bool { return slices.Contains(scripts, name) })
	return slices.Compact([]string{strict, withScripts}), err
}

// restore takes back those of a tree's changes that whole selects, and what a graft takes of the changes to any package.json.
func restore(repo *git.Repo, tree string, changes []git.Change, packages graft, whole func(string) bool) (string, error) {
	var undos []git.Change
	for _, c := range changes {
		switch {
		case whole(c.Path):
			undos = append(undos, git.Change{Path: c.Path, New: c.Old})
		case path.Base(c.Path) == "package.json" && c.New.IsFile():
			now := []byte(readText(repo, c.New))
			if grafted := packages(now, []byte(readText(repo, c.Old))); !bytes.Equal(grafted, now) {
				entry, err := repo.WriteFile(grafted)
				if err != nil {
					return "", err
				}
				undos = append(undos, git.Change{Path: c.Path, New: entry})
			}
		}
	}
	return repo.Edit(tree, undos)
}

// managedCommand matches a line of pre-commit's or lefthook's settings that gives a command.
var managedCommand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[ -]*(?:entry|run): *['"]?(.*?)['"]?\r?$`) })

// hookCommands returns a hook's text, and the commands that the settings at the top of a tree give to hook managers.
func hookCommands(repo *git.Repo, tree, source string) []string {
	commands := []string{strings.ReplaceAll(source, "$(git rev-parse --show-toplevel)", ".")}
	for _, name := range []string{".pre-commit-config.yaml", "lefthook.yml", "lefthook.yaml", ".lefthook.yml"} {
		settings, _ := rootFiles(repo, tree)(name)
		for _, found := range managedCommand().FindAllStringSubmatch(settings, -1) {
			commands = append(commands, found[1])
		}
	}
	return commands
}

func reachAll(commands []string, files reach.Files) (all reach.Reach) {
	for _, command := range commands {
		found := reach.Of(command, files)
		all.Commands, all.Recipes, all.Scripts = append(all.Commands, found.Commands...), append(all.Recipes, found.Recipes...), append(all.Scripts, found.Scripts...)
	}
	return all
}

// scriptPaths leaves out tests, which change with the code that they test. The test guard watches those.
func scriptPaths(found reach.Reach) []string {
	return slices.DeleteFunc(each(found.Scripts, func(s reach.Script) string { return s.Path }), testfile.Is)
}
