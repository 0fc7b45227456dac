package sandbox

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A cache is a folder in which a build tool keeps downloads or results. A step never writes to the person's.
// It gets a layer over that or, where none can be mounted, a folder of Centaur's in its place.
type cache struct {
	path string
	// users are the programs, and the files in a tree, that show that it is needed. None means that it always is.
	users string
	// redirect tells the tool of another folder: NAME, or NAME=VALUE with {} for the folder. += adds to a value.
	redirect string
	// linked are the entries of the person's folder that are settings or programs, and are linked into the other folder.
	linked string
	// mirrored is a subfolder of archives that are linked into the other folder one by one, to be used offline.
	mirrored string
	// unverified says that the tool uses dependencies here without checking them. See Caches.AddOnly.
	unverified bool
}

func toolCaches(env environment, f folders) []cache {
	goSettings := settingsIn(cmp.Or(env.get("GOENV"), f.config+"/go/env"))
	at := func(name, fallback string) string { return f.expand(cmp.Or(env.get(name), goSettings[name], fallback)) }
	goPath, _, _ := strings.Cut(at("GOPATH", "~/go"), ":")
	npmCache := cmp.Or(env.get("NPM_CONFIG_CACHE"), settingsIn(f.home + "/.npmrc")["cache"], "~/.npm")
	return []cache{
		{path: f.xdgCache, redirect: "XDG_CACHE_HOME", linked: "ms-playwright Cypress huggingface torch"},

		{path: goPath, users: "go", redirect: "GOPATH", linked: "bin src", mirrored: "pkg/mod/cache/download", unverified: true},
		{path: at("GOMODCACHE", ""), users: "go", redirect: "GOMODCACHE", mirrored: "cache/download", unverified: true},
		{path: at("GOCACHE", f.cache+"/go-build"), users: "go", redirect: "GOCACHE"},
		{path: at("GOTMPDIR", ""), users: "go", redirect: "GOTMPDIR"},
		{path: at("GOLANGCI_LINT_CACHE", f.cache+"/golangci-lint"), users: "go", redirect: "GOLANGCI_LINT_CACHE"},
		{path: at("STATICCHECK_CACHE", f.cache+"/staticcheck"), users: "go", redirect: "STATICCHECK_CACHE"},

		{path: at("npm_config_cache", npmCache), users: "npm", redirect: "npm_config_cache"},
		{path: at("COREPACK_HOME", f.xdgCache+"/node/corepack"), users: "corepack", redirect: "COREPACK_HOME"},
		{path: at("PNPM_HOME", f.data+"/pnpm"), users: pnpmUsers, redirect: "PNPM_HOME"},
		{path: f.expand(pnpmStore(env, f)), users: pnpmUsers, redirect: pnpmStoreVariables},
		{path: at("YARN_CACHE_FOLDER", ""), users: "yarn.lock", redirect: "YARN_CACHE_FOLDER", unverified: true},
		{path: at("YARN_GLOBAL_FOLDER", "~/.yarn/berry"), users: "yarn.lock", redirect: "YARN_GLOBAL_FOLDER"},
		{path: at("BUN_INSTALL_CACHE_DIR", "~/.bun/install/cache"), users: "bun", redirect: "BUN_INSTALL_CACHE_DIR", unverified: true},
		{path: at("DENO_DIR", f.cache+"/deno"), users: "deno", redirect: "DENO_DIR"},

		{path: at("PIP_CACHE_DIR", f.cache+"/pip"), users: "pip pip3", redirect: "PIP_CACHE_DIR"},
		{path: at("UV_CACHE_DIR", f.xdgCache+"/uv"), users: "uv", redirect: "UV_CACHE_DIR", unverified: true},
		{path: at("UV_PYTHON_INSTALL_DIR", f.xdgData+"/uv/python"), users: "uv", redirect: "UV_PYTHON_INSTALL_DIR", linked: "[a-z]*"},
		{path: at("UV_TOOL_DIR", f.xdgData+"/uv/tools"), users: "uv", redirect: "UV_TOOL_DIR", linked: "[a-z]*", unverified: true},
		{path: at("POETRY_CACHE_DIR", f.cache+"/pypoetry"), users: "poetry", redirect: "POETRY_CACHE_DIR"},
		{path: at("PRE_COMMIT_HOME", f.xdgCache+"/pre-commit"), users: "pre-commit", redirect: "PRE_COMMIT_HOME"},
		{path: at("VIRTUALENV_OVERRIDE_APP_DATA", f.data+"/virtualenv"), users: "pre-commit tox poetry", redirect: "VIRTUALENV_OVERRIDE_APP_DATA"},
		{path: at("PYTHONPYCACHEPREFIX", ""), redirect: "PYTHONPYCACHEPREFIX"},

		{path: at("CARGO_HOME", "~/.cargo"), users: "cargo", redirect: "CARGO_HOME", linked: "bin config* credentials*", unverified: true},
		{path: at("CARGO_TARGET_DIR", ""), users: "cargo", redirect: "CARGO_TARGET_DIR"},

		{
			path: f.home + "/.m2", users: "mvn mvnw", linked: "*.xml", unverified: true,
			redirect: "MAVEN_USER_HOME MAVEN_OPTS+=-Dmaven.repo.local={}/repository MAVEN_OPTS+=-Dmaven.repo.local.tail=" + f.home + "/.m2/repository",
		},
		{path: at("GRADLE_USER_HOME", "~/.gradle"), users: "gradle gradlew", redirect: "GRADLE_USER_HOME", linked: "gradle.properties init.*"},
		{path: at("NUGET_PACKAGES", "~/.nuget/packages"), users: "dotnet", redirect: "NUGET_PACKAGES", unverified: true},

		{path: at("CCACHE_DIR", f.cache+"/ccache"), users: "ccache", redirect: "CCACHE_DIR", linked: "ccache.conf"},
		{path: at("SCCACHE_DIR", f.cache+"/sccache"), users: "sccache", redirect: "SCCACHE_DIR"},
		{
			path: at("MISE_STATE_DIR", at("XDG_STATE_HOME", "~/.local/state")+"/mise"), users: "mise", redirect: "MISE_STATE_DIR",
			linked: "trusted-configs ignored-configs",
		},
		{path: at("ZIG_GLOBAL_CACHE_DIR", f.xdgCache+"/zig"), users: "zig", redirect: "ZIG_GLOBAL_CACHE_DIR"},
	}
}

const (
	pnpmUsers          = "pnpm pnpm-lock.yaml pnpm-workspace.yaml"
	pnpmStoreVariables = "npm_config_store_dir pnpm_config_store_dir" // before and from pnpm 11
)

// pnpmStore returns the folder that the person has named as pnpm's store, or "".
func pnpmStore(env environment, f folders) string {
	return cmp.Or(env.get("pnpm_config_store_dir"), env.get("npm_config_store_dir"), env.get("NPM_CONFIG_STORE_DIR"),
		settingsIn(f.home + "/.npmrc")["store-dir"], settingsIn(f.xdgConfig + "/pnpm/rc")["store-dir"], settingsIn(f.home + "/Library/Preferences/pnpm/rc")["store-dir"])
}

// withoutHardLinks returns an environment for tools that cannot link files from a layered cache into a tree, which
// is another mount. uv would warn of that each time, and pnpm would start a store in the tree unless one is named.
func withoutHardLinks(env environment, f folders, dirs ...string) environment {
	if env.get("UV_LINK_MODE") == "" {
		env = append(env, "UV_LINK_MODE=copy")
	}
	usesNpm := slices.ContainsFunc(dirs, func(dir string) bool { return exists(dir + "/package-lock.json") }) // which warns of pnpm's variables
	if usesNpm || !(cache{users: pnpmUsers}).needed(dirs...) || pnpmStore(env, f) != "" {
		return env
	}
	for name := range strings.FieldsSeq(pnpmStoreVariables) {
		env = append(env, name+"="+cmp.Or(env.get("PNPM_HOME"), f.data+"/pnpm")+"/store")
	}
	return env
}

// onPath remembers which programs are installed, by name and PATH.
var onPath sync.Map

// needed reports whether a step may use the cache.
func (c cache) needed(dirs ...string) bool {
	return c.users == "" || slices.ContainsFunc(strings.Fields(c.users), func(user string) bool {
		key := user + ":" + os.Getenv("PATH")
		found, known := onPath.Load(key)
		if !known {
			_, err := exec.LookPath(user)
			found = err == nil
			onPath.Store(key, found)
		}
		return found == true || slices.ContainsFunc(dirs, func(dir string) bool { return exists(filepath.Join(dir, user)) })
	})
}

// prepared holds the folders that redirectTo has filled in this process.
var prepared sync.Map

// redirectTo makes dir stand in for the cache, and returns the environment that tells its tool.
func (c cache) redirectTo(dir string, env environment) environment {
	once, _ := prepared.LoadOrStore(dir, new(sync.Once))
	once.(*sync.Once).Do(func() { c.link(dir) })
	for setting := range strings.FieldsSeq(c.redirect) {
		name, value, hasValue := strings.Cut(setting, "=")
		value = strings.ReplaceAll(value, "{}", dir)
		if !hasValue {
			value = dir
		}
		if name, adds := strings.CutSuffix(name, "+"); adds {
			env = env.extend(name, value)
		} else {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// link fills dir with links to the person's files. What fails is only downloaded again, or reported by its tool.
func (c cache) link(dir string) {
	_ = os.MkdirAll(dir, 0o777)
	root, err := os.OpenRoot(dir) // steps write here, so their links must not lead outside
	if err != nil {
		return
	}
	defer root.Close()
	for pattern := range strings.FieldsSeq(c.linked) {
		names, _ := fs.Glob(os.DirFS(c.path), pattern)
		for _, name := range names {
			_ = root.Symlink(filepath.Join(c.path, name), name)
		}
	}
	if c.mirrored == "" {
		return
	}
	_ = fs.WalkDir(os.DirFS(c.path), c.mirrored, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir():
			_ = root.MkdirAll(name, 0o777)
		case slices.Contains([]string{".zip", ".ziphash", ".mod", ".info"}, filepath.Ext(name)):
			_ = root.Symlink(filepath.Join(c.path, name), name)
		}
		return nil
	})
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
