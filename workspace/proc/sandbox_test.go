package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// folders makes folders in a new temporary one, which it returns. It skips the test without a sandbox.
func folders(t *testing.T, names ...string) string {
	t.Helper()
	if name, ok := Confinement(); !ok {
		t.Skip("no " + name)
	}
	root := t.TempDir()
	for _, name := range names {
		if err := os.MkdirAll(filepath.Join(root, name), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestSandboxProtects(t *testing.T) {
	root := folders(t, "repo/.git", "repo/out", "tree", "beside")
	setup := sh("echo kept > repo/file; echo > log; ln -s repo link; ln -s ../repo tree/link")
	setup.Dir = root
	run(t, setup)
	box := &Sandbox{Write: []string{root + "/tree", root + "/repo/out", root + "/new/folder"}, Protect: []string{root + "/link"}}
	for script, allowed := range map[string]bool{
		"touch tree/a beside/a repo/out/a new/folder/a": true,
		"echo >> log; cat repo/file > /dev/null":        true,
		`mkdir "$TMPDIR/d" && mv "$TMPDIR/d" tree/`:     true,
		`touch "$TMPDIR/f" && ln "$TMPDIR/f" tree/f`:    true,
		"mkfifo tree/fifo && echo > /dev/stderr":        true,

		"echo > repo/file":       false,
		"echo > repo/.git/HEAD":  false,
		"echo > link/file":       false,
		"echo > tree/link/file":  false,
		"rm repo/file":           false,
		"mv repo/file tree/":     false,
		"mv repo gone":           false,
		"ln repo/file tree/hard": false,
	} {
		c := sh(script)
		c.Dir, c.Sandbox = root, box
		if r := run(t, c); (r.Exit == 0) != allowed {
			t.Errorf("%s: got %+v", script, r)
		}
	}
	if got := read(t, root, "repo/file"); got != "kept\n" {
		t.Errorf("the protected file holds %q", got)
	}
	if err := os.WriteFile(root+"/repo/file", nil, 0o666); err != nil {
		t.Errorf("Centaur itself is confined: %v", err)
	}
}

func TestCrowdedFolderOpensItsNewestEntries(t *testing.T) {
	root := folders(t, "repo")
	fill := sh("mkdir $(seq 1000); sleep 0.05; mkdir later; touch repo")
	fill.Dir = root
	run(t, fill)
	c := sh("touch later/file && ! touch repo/file")
	c.Dir, c.Sandbox = root, &Sandbox{Protect: []string{root + "/repo"}}
	if r := run(t, c); r.Exit != 0 {
		t.Errorf("got %+v", r)
	}
}

func TestDeniedWriteNamesWritable(t *testing.T) {
	root := folders(t)
	for script, want := range map[string]bool{"touch file": true, "touch file; true": false, "false": false} {
		c := sh(script)
		c.Dir, c.Sandbox = root, &Sandbox{Protect: []string{root}}
		if r := run(t, c); strings.Contains(r.Output, "writable") != want || strings.Contains(r.Stderr, "writable") != want {
			t.Errorf("%s: got %+v", script, r)
		}
	}
}

func TestPnpmGetsAHomeThatItCanLinkInto(t *testing.T) {
	root := folders(t, "tree", "home/.cache/pnpm", "home/Library/Caches/pnpm", "home/programs")
	c := sh(`touch probe && mkdir -p "$PNPM_HOME/tmp" && ln probe "$PNPM_HOME/tmp/" && test "$PNPM_HOME" != "$HOME/programs"`)
	t.Setenv("PNPM_HOME", root+"/home/programs")
	c.Dir, c.Env = root+"/tree", []string{"HOME=" + root + "/home", "XDG_CACHE_HOME="}
	c.Sandbox = &Sandbox{Write: []string{c.Dir}, Protect: []string{root + "/home/programs"}}
	if r := run(t, c); r.Exit != 0 {
		t.Errorf("got %+v", r)
	}
}

func TestOnlyCachesAreOpenInHome(t *testing.T) {
	c := Cmd{Sandbox: &Sandbox{}, Env: []string{"HOME=/nowhere", "GOCACHE=/elsewhere/go"}}
	for _, name := range []string{"GOPATH", "GOMODCACHE", "GOENV", "CARGO_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "npm_config_cache", "NPM_CONFIG_CACHE"} {
		c.Env = append(c.Env, name+"=")
	}
	caches := c.caches()
	for path, want := range map[string]bool{
		"/elsewhere/go/x": true, "/nowhere/go/pkg/mod/x": true, "/nowhere/.cargo/registry/x": true, "/nowhere/.npm/x": true,
		"/nowhere/go/bin/x": false, "/nowhere/.cargo/bin/x": false, "/nowhere/.cargo/config.toml": false, "/nowhere/.gitconfig": false,
		"/nowhere/.config/go/env": false, "/nowhere/.cache/centaur/x": false, "/nowhere/.local/bin/x": false,
	} {
		if got := slices.ContainsFunc(caches, func(c cache) bool { return inside(path, c.path) }); got != want {
			t.Errorf("%s is open: %v", path, got)
		}
	}
}
