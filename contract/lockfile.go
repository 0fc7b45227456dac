package contract

// IsLockfile reports whether a path is one in which a package manager pins dependencies.
func IsLockfile(name string) bool {
	return named([]string{"*.lock", "*.lockb", "*.lockfile", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json", "go.sum", "go.work.sum"}, name)
}
