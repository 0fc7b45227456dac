package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"centaur/workspace/text"
	"centaur/workspace/textfile"
)

// An excess is a file past a limit of docs/limits.md, the command that reads it, and what that says.
type excess struct {
	file, head, repeated string
	times                int
	tail, command, want  string
}

func excesses() []excess {
	const (
		task, plan, config = "TASK.md", "PLAN.md", ".centaur/project.json"
		spec, role, chain  = ".centaur/specs/coding.md", ".centaur/roles/a.md", ".centaur/chains/a.md"
		lint, specLint     = "task lint", "spec lint"
		group              = "  - [ ] a\n    - after: none\n"
	)
	var stairs strings.Builder
	for depth := range 20 {
		fmt.Fprintf(&stairs, "%*s- [ ] a\n", 2*depth, "")
	}
	return []excess{
		{plan, "", "a", 17 << 20, "", "status", "larger than 16 MiB"},
		{"answer", "", "a", 17 << 20, "", "reply <answer", "larger than 16 MiB"},
		{task, "", "\n", 15 << 20, "", lint, "more than 1000000 lines"},
		{task, "---\na: [", "a,", 7 << 20, "]\n---\n", lint, "larger than 512 KiB"},
		{task, "---\na: " + strings.Repeat("[", 5000), "]", 5000, "\n---\n", lint, "nested more than 64 deep"},
		{task, "---\na: ", "[", 400_000, "\n---\n", lint, "max depth"},
		{task, "---\nallowed_delta: [", "a,", 100_000, "]\n---\n", lint, "at most 5000 entries"},
		{task, "---\nchecks: [", "a,", 100_000, "]\n---\n", lint, "at most 100 entries"},
		{task, "---\nallowed_delta: ['", "{", 100_000, "']\n---\n", lint, "at most 1024 characters"},
		{task, "---\nallowed_delta: ['", "{a,b}", 200, "']\n---\n", lint, "more than 4096 patterns"},
		{task, "---\nchecks: ['", "(", 400_000, "']\n---\n", lint, "longer than 16 KiB"},
		{task, "", "[CENTAUR_TASK_CONTRACT] {}\n", 500_000, "", lint, "errors: 200,"},
		{config, `{"setup": [`, "1,", 7 << 20, "1]}", lint, "more than 200000 keys and values"},
		{config, "", "[", 15 << 20, "", lint, "nested more than 64 deep"},
		{plan, "", stairs.String(), 1, "", lint, "nest more than 16"},
		{plan, "", "> - ", 3 << 20, "", lint, "more than 400 columns"},
		{plan, "", "- [ ] a\n", 900_000, "", lint, "more than 500000 items"},
		{plan, "", strings.Repeat("- ", 150) + "a\n", 50_000, "", lint, "more than 500000 items"},
		{plan, "- [ ] a\n  - files: ", "a,", 7 << 20, "", lint, "larger than 256 KiB"},
		{plan, "- [ ] a\n  - check: a\n", "    wrapped\n", 900_000, "", lint, "larger than 256 KiB"},
		{plan, "- [ ] a\n" + strings.Repeat(group, 3000) + "- [ ] b\n", group, 3000, "", lint, "more than 2000000 dependencies"},
		{role, "", "## a\n", 900_000, "", lint, "larger than 256 KiB"},
		{role, "---\nextends: r1\n---\n", "", 0, "", lint, "more than 8 files"},
		{chain, "---\nsteps: [", "worker,", 1000, "]\n---\n", lint, "at most 50 entries"},
		{spec, "", "a\n", 900_000, "", specLint, "more than 200000 lines"},
		{spec, "", "<spec-entry>a</spec-entry>", 600_000, "", specLint, "more than 200000 entries"},
		{spec, "---\na: [", "a,", 7 << 20, "]\n---\n", specLint, "larger than 512 KiB"},
		{task, "---\nchecks: [{run: 'dd of=r.xml bs=1048576 seek=4096 </dev/null', junit: r.xml}]\n---\n# A\n", "", 0, "", "verify", "at most 64 MiB"},
		{"tasks.json", `{"tasks": [`, "{},", 5 << 20, "{}]}", "import tasks.json", "more than 200000 keys and values"},
		{"tasks.json", "", `{"tasks": [`, 1 << 20, "", "import tasks.json", "nested more than 64 deep"},
	}
}

// withinLimits returns the files that lie beside every excess: the settings, a change to verify, and as many roles that extend one another as may.
func withinLimits() [][2]string {
	files := [][2]string{
		{".centaur/project.json", `{"schema_version": 4, "agent": "manual"}`},
		{"change.txt", "a\n"},
		{".centaur/roles/r8.md", "---\nwrites: nothing\n---\nLook.\n"},
	}
	for n := 1; n < 8; n++ {
		files = append(files, [2]string{fmt.Sprintf(".centaur/roles/r%d.md", n), fmt.Sprintf("---\nextends: r%d\n---\n", n+1)})
	}
	return files
}

// memoryCap returns the shell command that leaves a program about 1 GB beside what Go reserves.
// Only Linux enforces it, and the race detector reserves terabytes.
func memoryCap() string {
	build, _ := debug.ReadBuildInfo()
	if runtime.GOOS != "linux" || slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return "true"
	}
	return "ulimit -v 3000000"
}

func TestLimitsRefuseWithinLittleMemory(t *testing.T) {
	t.Parallel()
	for _, e := range excesses() {
		t.Run(e.want, func(t *testing.T) {
			dir := t.TempDir()
			for _, file := range append(withinLimits(), [2]string{e.file, e.head + strings.Repeat(e.repeated, e.times) + e.tail}) {
				if err := textfile.Write(filepath.Join(dir, file[0]), []byte(file[1])); err != nil {
					t.Fatal(err)
				}
			}
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
			defer cancel()
			cmd := exec.CommandContext(ctx, "sh", "-c", "git init -q && git -c user.name=Test -c user.email=test@example.com commit -qm start --allow-empty && "+memoryCap()+" && exec centaur "+e.command)
			// Each thread would take a stack and an arena from the cap.
			cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GOMAXPROCS=2", "MALLOC_ARENA_MAX=1"}
			out, err := cmd.CombinedOutput()
			if err == nil || !strings.Contains(string(out), e.want) || len(out) > 64<<10 {
				t.Errorf("%s: %v, and %d bytes of output:\n%s", e.command, err, len(out), text.Clip(string(out), 1000))
			}
		})
	}
}
