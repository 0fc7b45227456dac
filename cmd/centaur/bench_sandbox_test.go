package main

import (
	"context"
	"flag"
	"os/exec"
	"path/filepath"
	"testing"

	"centaur/workspace/proc"
	"centaur/workspace/sandbox"
)

var srtProgram = flag.String("srt", "", "the program of @anthropic-ai/sandbox-runtime, to time beside our sandbox")

// BenchmarkSandbox times `sh -c true` with no sandbox, as a check in Centaur's with this user's real caches,
// and in that of sandbox-runtime if -srt names its program.
func BenchmarkSandbox(b *testing.B) {
	dir := b.TempDir()
	policy := &sandbox.Policy{
		Tree: filepath.Join(dir, "tree"), Repository: b.TempDir(),
		Caches: sandbox.Caches{Own: filepath.Join(dir, "own"), Shared: filepath.Join(dir, "shared"), AddOnly: true},
	}
	for name, policy := range map[string]*sandbox.Policy{"none": nil, sandbox.Machine().Name: policy} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if r, err := proc.Run(context.Background(), proc.Cmd{Argv: []string{"sh", "-c", "true"}, Dir: dir, Sandbox: policy}); err != nil || r.Exit != 0 {
					b.Fatal(err, r.Output)
				}
			}
		})
	}
	if *srtProgram != "" {
		b.Run("sandbox-runtime", func(b *testing.B) {
			for b.Loop() {
				cmd := exec.Command(*srtProgram, "-c", "true")
				cmd.Dir = policy.Tree
				if output, err := cmd.CombinedOutput(); err != nil {
					b.Fatal(err, string(output))
				}
			}
		})
	}
	sandbox.RemoveAll(dir)
}
