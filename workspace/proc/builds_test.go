//go:build integration

package proc

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// TestBuildsWorkInTheSandbox runs the script at the top of each archive in testdata/builds, among its
// files, with an empty HOME and no settings. Each fetches a local dependency, so as to fill its caches.
func TestBuildsWorkInTheSandbox(t *testing.T) {
	tools := os.Getenv("CENTAUR_TOOLS")
	archives, _ := filepath.Glob("testdata/builds/*.txtar")
	if _, ok := Confinement(); !ok || tools == "" || len(archives) == 0 {
		t.Fatal("this needs a sandbox, and CENTAUR_TOOLS set to the folder that the scripts in .ci/install filled")
	}
	bins, _ := filepath.Glob(filepath.Join(tools, "*", "bin"))
	t.Setenv("PATH", os.Getenv("PATH")+":"+strings.Join(bins, ":"))
	t.Setenv("RUSTUP_HOME", cmp.Or(os.Getenv("RUSTUP_HOME"), os.Getenv("HOME")+"/.rustup"))
	for _, name := range strings.Fields("GOCACHE GOMODCACHE GOPATH GOBIN CARGO_HOME XDG_CACHE_HOME XDG_CONFIG_HOME npm_config_cache") {
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
	for _, file := range archives {
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			home, err := os.MkdirTemp(tools, "home-") // under /tmp it would be open anyway
			if err != nil {
				t.Fatal(err)
			}
			defer removeTemp(home)
			tree := filepath.Join(home, "tree")
			if err := txtar.Write(archive, tree); err != nil {
				t.Fatal(err)
			}
			c := sh("set -ex\n" + string(archive.Comment))
			c.Dir, c.Env = tree, []string{"HOME=" + home}
			c.Sandbox = &Sandbox{Write: []string{tree}, Protect: []string{t.TempDir()}}
			if r := run(t, c); r.Exit != 0 {
				t.Errorf("exit code %d:\n%s", r.Exit, r.Output)
			}
		})
	}
}
