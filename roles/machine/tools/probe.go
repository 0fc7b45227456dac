package tools

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"centaur/workspace/proc"
	"centaur/workspace/sandbox"
)

// A probe has a package manager fetch one well-known package with an empty cache. The hosts that it reaches
// are its registries as the person has set them, with the hosts that those send downloads to.
type probe struct {
	program, script string
	prints          bool // it prints its registries, and fetches nothing
}

var probes = []probe{
	{program: "go", script: `GOMODCACHE="$PWD/mod" GOFLAGS=-modcacherw go mod download golang.org/x/text@latest`},
	{program: "npm", script: `npm pack --ignore-scripts --fetch-retries=0 --no-update-notifier is-number`},
	{program: "yarn", script: `yarn config get registry; yarn config get npmRegistryServer`, prints: true},
	{program: "python3", script: `PIP_FIND_LINKS= python3 -m pip download --no-deps --only-binary :all: --retries 0 --disable-pip-version-check six`},
	{program: "uv", script: `uv pip install --no-deps --only-binary :all: --no-python-downloads --target . six`},
	{program: "cargo", script: `printf '[package]\nname="p"\nversion="0.0.0"\n[lib]\npath="p.rs"\n[dependencies]\nitoa="1"\n[workspace]\n' >Cargo.toml; CARGO_NET_RETRY=0 cargo fetch`},
	{program: "mvn", script: `mvn --batch-mode org.apache.maven.plugins:maven-clean-plugin:0:clean`}, // there is no version 0, so it asks every repository
	{program: "gem", script: `gem sources --list`, prints: true},
	{program: "dotnet", script: `dotnet nuget list source --format short`, prints: true},
}

const probeTimeout = 30 * time.Second

// FindRegistries runs the probes of the installed package managers side by side under a policy,
// in folders below dir, and calls found with each host that they reach.
func FindRegistries(ctx context.Context, cmd proc.Cmd, dir string, found func(host string)) {
	var running sync.WaitGroup
	for _, p := range probes {
		if _, err := exec.LookPath(p.program); err == nil {
			running.Go(func() { p.run(ctx, cmd, dir, found) })
		}
	}
	running.Wait()
}

func (p probe) run(ctx context.Context, cmd proc.Cmd, parent string, found func(host string)) {
	dir, err := os.MkdirTemp(parent, "probe-")
	if err != nil {
		return
	}
	defer sandbox.RemoveAll(dir)
	policy := *cmd.Sandbox
	policy.Tree, policy.Caches = filepath.Join(dir, "work"), sandbox.Caches{Shared: filepath.Join(dir, "caches")}
	policy.AllowHost = func(host string) bool {
		found(host)
		return true
	}
	cmd.Argv, cmd.Dir, cmd.Sandbox, cmd.Timeout = []string{"sh", "-c", p.script}, policy.Tree, &policy, probeTimeout
	result, _ := proc.Run(ctx, cmd) // a probe that fails has still shown where it went
	if p.prints {
		for _, host := range hostsIn(result.Stdout) {
			found(host)
		}
	}
}
