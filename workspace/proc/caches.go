package proc

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

// A cache is a place where a build tool keeps downloads or results. The folders that hold a tool's
// installed programs and its settings are not among them.
type cache struct {
	tool string
	path string
	lock bool // a file, not a folder
}

// userFolders returns where this system's tools keep their caches, settings and data.
func (c Cmd) userFolders() (caches, config, data string) {
	home := c.Getenv("HOME")
	if runtime.GOOS == "darwin" {
		return home + "/Library/Caches", home + "/Library/Application Support", home + "/Library"
	}
	return cmp.Or(c.Getenv("XDG_CACHE_HOME"), home+"/.cache"), cmp.Or(c.Getenv("XDG_CONFIG_HOME"), home+"/.config"), cmp.Or(c.Getenv("XDG_DATA_HOME"), home+"/.local/share")
}

// pnpmHome returns the PNPM_HOME of a confined step. The user's holds programs, so it stays closed,
// and a pnpm that cannot write there downloads a store of its own into each tree.
func (c Cmd) pnpmHome() string {
	caches, _, _ := c.userFolders()
	return caches + "/pnpm/centaur"
}

func (c Cmd) caches() (found []cache) {
	home := c.Getenv("HOME")
	xdgCache := cmp.Or(c.Getenv("XDG_CACHE_HOME"), home+"/.cache")
	native, config, data := c.userFolders()
	goSettings := settingsIn(cmp.Or(c.Getenv("GOENV"), config+"/go/env"))
	goEnv := func(name string) string { return cmp.Or(c.Getenv(name), goSettings[name]) }
	goPath, _, _ := strings.Cut(cmp.Or(goEnv("GOPATH"), home+"/go"), ":")
	cargo := cmp.Or(c.Getenv("CARGO_HOME"), home+"/.cargo")
	gradle := cmp.Or(c.Getenv("GRADLE_USER_HOME"), home+"/.gradle")

	// add takes the first of the paths that is set.
	add := func(tool string, paths ...string) {
		if path := c.expand(cmp.Or(paths...)); filepath.IsAbs(path) {
			found = append(found, cache{tool: tool, path: path})
		}
	}
	add("go", goEnv("GOCACHE"), native+"/go-build")
	add("go", goEnv("GOMODCACHE"), goPath+"/pkg/mod")
	add("go", goEnv("GOTMPDIR"))
	add("go", goPath+"/pkg/sumdb")
	add("golangci-lint", c.Getenv("GOLANGCI_LINT_CACHE"), native+"/golangci-lint")
	add("staticcheck", c.Getenv("STATICCHECK_CACHE"), native+"/staticcheck")

	add("npm", c.Getenv("npm_config_cache"), c.Getenv("NPM_CONFIG_CACHE"), settingsIn(home + "/.npmrc")["cache"], home+"/.npm")
	add("npm", native+"/node-gyp")
	add("corepack", c.Getenv("COREPACK_HOME"), xdgCache+"/node/corepack")
	add("pnpm", cmp.Or(c.Getenv("PNPM_HOME"), data+"/pnpm")+"/store")
	add("pnpm", native+"/pnpm")
	add("corepack", c.pnpmHome()) // which may fetch pnpm during the step
	add("yarn", c.Getenv("YARN_CACHE_FOLDER"), native+"/yarn")
	add("yarn", c.Getenv("YARN_GLOBAL_FOLDER"), home+"/.yarn/berry")
	add("bun", c.Getenv("BUN_INSTALL_CACHE_DIR"), home+"/.bun/install/cache")
	add("deno", c.Getenv("DENO_DIR"), native+"/deno")

	add("pip", c.Getenv("PIP_CACHE_DIR"), native+"/pip")
	add("uv", c.Getenv("UV_CACHE_DIR"), xdgCache+"/uv")
	add("poetry", c.Getenv("POETRY_CACHE_DIR"), native+"/pypoetry")
	add("python3", c.Getenv("PYTHONPYCACHEPREFIX"))

	add("cargo", cargo+"/registry")
	add("cargo", cargo+"/git")
	add("cargo", c.Getenv("CARGO_TARGET_DIR"))
	found = append(found, cache{"cargo", cargo + "/.package-cache", true}, cache{"cargo", cargo + "/.package-cache-mutate", true})

	add("ccache", c.Getenv("CCACHE_DIR"), native+"/ccache")
	add("sccache", c.Getenv("SCCACHE_DIR"), native+"/sccache")
	add("zig", c.Getenv("ZIG_GLOBAL_CACHE_DIR"), xdgCache+"/zig")
	add("mvn", home+"/.m2/repository")
	for _, part := range []string{"caches", "wrapper", "daemon", "native", ".tmp"} {
		add("gradle", gradle+"/"+part)
	}
	return found
}

// lookups remembers what installed has found. Most caches belong to tools that a machine lacks.
var lookups sync.Map

func installed(tool string) bool {
	key := tool + ":" + os.Getenv("PATH")
	found, known := lookups.Load(key)
	if !known {
		_, err := exec.LookPath(tool)
		found = err == nil
		lookups.Store(key, found)
	}
	return found == true
}

// create makes a missing cache, which its tool could not do from inside the sandbox.
// If that fails, the tool says so itself.
func (c cache) create() {
	if !c.lock {
		_ = os.MkdirAll(c.path, 0o777)
	} else if os.MkdirAll(filepath.Dir(c.path), 0o777) == nil {
		_ = os.WriteFile(c.path, nil, 0o666)
	}
}

// settingsIn reads a file of name=value lines, as `go env -w` and `npm config set` write them.
func settingsIn(file string) map[string]string {
	data, _ := os.ReadFile(file)
	settings := map[string]string{}
	for line := range strings.Lines(string(data)) {
		name, value, _ := strings.Cut(line, "=")
		settings[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return settings
}
