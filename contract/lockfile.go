package contract

import (
	"path"
	"strings"

	"centaur/workspace/glob"
)

// IsLockfile reports whether a path is one in which a package manager pins dependencies.
func IsLockfile(name string) bool {
	return named([]string{"*.lock", "*.lockb", "*.lockfile", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json", "go.sum", "go.work.sum"}, name)
}

// isSharedLockfile reports whether a clean path names a lockfile in a folder above the workspace, such as
// ../../pnpm-lock.yaml. A package of a monorepo cannot change its dependencies without it.
func isSharedLockfile(name string) bool {
	folder, file := path.Split(name)
	return folder != "" && strings.ReplaceAll(folder, "../", "") == "" && IsLockfile(file)
}

// InReach reports whether any contract could allow a clean path: one in the workspace, or a shared lockfile.
func InReach(name string) bool { return covers(".", name) }

// covers is [glob.Match], except that a shared lockfile matches its own path, and as if it lay at the workspace's top.
func covers(pattern, name string) bool {
	if isSharedLockfile(name) {
		return glob.Clean(pattern) == name || glob.Match(pattern, path.Base(name))
	}
	return glob.Match(pattern, name)
}
