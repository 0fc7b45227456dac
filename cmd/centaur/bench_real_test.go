package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var (
	realRepo    = flag.String("repo", "", "a clone of a real project, whose last commits BenchmarkRealProject replays")
	realSuite   = flag.String("suite", "go test ./...", "that project's test command")
	realCommits = flag.Int("commits", 12, "how many commits to replay")
)

// BenchmarkRealProject replays a project's last commits as tasks, with no flags. For either tool, the agent takes five seconds
// a call, and for a task it applies the commit's patch and runs the suite. Centaur then also runs the suite itself.
func BenchmarkRealProject(b *testing.B) {
	if *realRepo == "" {
		b.Skip("no -repo")
	}
	const secondsPerCall = 5
	for _, order := range []string{"in-a-row", "by-shared-files"} {
		b.Run("centaur-"+order, func(b *testing.B) {
			suite, _ := json.Marshal(*realSuite)
			tr := builtWith(b, fmt.Sprintf(`{"checks": [%s]}`, suite), map[string]string{
				"agent/worker":    sleep(secondsPerCall) + "; " + applyPatch("${CENTAUR_TASK#T}") + "; finish",
				"agent/validator": sleep(secondsPerCall) + "; verdict pass",
			})
			tr.write(map[string]string{"app/PLAN.md": planOfCommits(tr.rewindRealProject(), order == "in-a-row")})
			tr.sh("git add -A && git commit -qm plan")
			b.ResetTimer()
			if tr.command(tr.program, "run").Run() != nil { // what is held lands after a person's yes
				tr.centaur("approve", "--all")
				tr.centaur("run")
			}
			b.StopTimer()
			b.ReportMetric(float64(len(strings.Split(tr.calls(), "\n"))), "calls")
			tr.must("git", "diff", "--exit-code", "upstream", "HEAD", "--", ":!PLAN.md", ":!.centaur")
		})
	}
	b.Run("ralphex", func(b *testing.B) {
		tr := newTrial(b, "{}", nil)
		tr.rewindRealProject()
		runRalphex(tr, *realCommits, secondsPerCall, applyPatch(`$(($(grep -c '\[x\]' plan.md) + 1))`))
	})
}

// applyPatch returns the script that does the task with a number.
func applyPatch(number string) string {
	return fmt.Sprintf(`git apply "$AGENT/%s.patch" && (%s) >/dev/null 2>&1`, number, *realSuite)
}

// rewindRealProject commits the project as it was before its last commits, and keeps each of those as a patch.
// It returns the files that each changes. The suite has run once, so its caches are as a person's would be.
func (tr *trial) rewindRealProject() (changed [][]string) {
	home, err := os.UserHomeDir()
	tr.check(err)
	tr.env = append(tr.env, "GOPROXY=off", "GOMODCACHE="+filepath.Join(home, "go", "pkg", "mod"))
	tr.must("git", "fetch", "-q", *realRepo, "HEAD:upstream")
	tr.sh(fmt.Sprintf("git checkout upstream~%d -- . && git commit -qm project && (%s)", *realCommits, *realSuite))
	for n := range *realCommits {
		span := fmt.Sprintf("upstream~%d upstream~%d", *realCommits-n, *realCommits-n-1)
		changed = append(changed, strings.Fields(tr.sh(fmt.Sprintf(`git diff --binary %s >"$AGENT/%d.patch"; git diff --name-only --no-renames %[1]s`, span, n+1))))
	}
	return changed
}

// planOfCommits returns a task for each commit. Unless they are in a row, each follows only those with which it shares a file.
func planOfCommits(changed [][]string, inARow bool) string {
	var plan strings.Builder
	for n, files := range changed {
		fmt.Fprintf(&plan, "- [ ] T%d: Apply patch %[1]d\n  - files: %s\n", n+1, strings.Join(files, ", "))
		var after []string
		for earlier := range n {
			if slices.ContainsFunc(changed[earlier], func(file string) bool { return slices.Contains(files, file) }) {
				after = append(after, fmt.Sprint("T", earlier+1))
			}
		}
		if after == nil {
			after = []string{"none"}
		}
		if !inARow {
			fmt.Fprintf(&plan, "  - after: %s\n", strings.Join(after, ", "))
		}
	}
	return plan.String()
}
