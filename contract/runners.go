package contract

import (
	"path"
	"slices"
	"strings"

	"centaur/contract/reach"
	"centaur/workspace/git"
)

// maxSource is the size of the largest file whose text the guard reads, in bytes.
const maxSource = 2 << 20

// readText returns the text of a file, or "" if it is none, too large or unreadable.
func readText(repo *git.Repo, entry git.Entry) string {
	if !entry.IsFile() {
		return ""
	}
	size, err := repo.Size(entry.ID)
	if err != nil || size > maxSource {
		return ""
	}
	data, _ := repo.Read(entry.ID)
	return string(data)
}

// inRepo returns a path from the workspace as one from the top of the repository.
func inRepo(repo *git.Repo, name string) string { return path.Join(repo.Prefix, name) }

// filesOf returns the files of a tree, as seen from the workspace.
func filesOf(repo *git.Repo, tree string) reach.Files {
	files := rootFiles(repo, tree)
	return func(name string) (string, bool) { return files(inRepo(repo, name)) }
}

// rootFiles returns the files of a tree, as seen from the top of the repository.
func rootFiles(repo *git.Repo, tree string) reach.Files {
	return func(name string) (string, bool) {
		if name = path.Clean(name); name == "." {
			return "", true
		}
		entry, err := repo.Lookup(tree, name)
		return readText(repo, entry), err == nil && entry.Exists()
	}
}

// commandsOn returns all that the checks run in a tree.
func (j *judging) commandsOn(tree string) (commands []reach.Command) {
	for _, d := range j.duties {
		commands = append(commands, reach.Of(d.Run, filesOf(j.Repo, tree)).Commands...)
	}
	return commands
}

// isRunner reports whether a file decides which tests the checks run, or how.
func (j *judging) isRunner(name string) bool {
	if j.runners == nil {
		j.runners = j.findRunners(slices.Concat(j.duties, j.finalDuties()))
	}
	return named(runnerNames, name) || isSwitch(name) || j.runners[name]
}

// findRunners returns the recipes and the checking scripts that some checks lead to.
// A script is judged by its text before the work, and a new one by its name.
func (j *judging) findRunners(duties []duty) map[string]bool {
	runners := map[string]bool{}
	for _, tree := range slices.Compact([]string{j.Baseline, j.Base, j.Tree}) {
		if tree == "" {
			continue
		}
		for _, d := range duties {
			found := reach.Of(d.Run, filesOf(j.Repo, tree))
			for _, name := range found.Recipes {
				runners[name] = true
			}
			for _, script := range found.Scripts {
				if script.HasCheckName() || tree != j.Tree && d.checksWith(script) {
					runners[script.Path] = true
				}
			}
		}
	}
	return runners
}

// checksWith reports whether a script is part of the check, and not a program that the check tries out.
// In doubt, what a task's own check starts is taken for the task's product.
func (d duty) checksWith(script reach.Script) bool {
	return script.SurelyChecks() || d.ofProject && (!d.ofTask || !script.Direct) && script.MayCheck()
}

// hadFolder reports whether the base has the folder of a path of the repository.
func (j *judging) hadFolder(name string) bool {
	_, exists := filesOf(j.Repo, j.Base)(path.Dir(j.local(name)))
	return exists
}

// takesFolderOut reports whether a new file is a manifest that may take a folder out of the project around it:
// one that had tests or, for Go, which builds no nested module, any code.
func (j *judging) takesFolderOut(name string) bool {
	if !named(manifestNames, name) || !strings.Contains(j.local(name), "/") {
		return false
	}
	return slices.ContainsFunc(j.filesBeside(name), func(file string) bool {
		if path.Base(name) == "go.mod" {
			return path.Ext(file) == ".go"
		}
		return IsTest(j.Config, file)
	})
}

// filesBeside returns the base's files in and below the folder of a path of the repository, from the workspace.
func (j *judging) filesBeside(name string) []string {
	folder, err := j.Repo.Lookup(j.Base, path.Dir(name))
	if err != nil || folder.Mode != git.Folder {
		return nil
	}
	files, _ := j.Repo.Files(folder.ID)
	return each(files, func(f git.File) string { return j.local(path.Join(path.Dir(name), f.Path)) })
}
