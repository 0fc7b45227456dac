package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A peer whose path is not given is skipped. Its agent is a script, which is timed with it.
var (
	pythonPeer    = flag.String("python", "", "a checkout of the Python Centaur, to benchmark beside")
	ralphexPeer   = flag.String("ralphex", "", "a ralphex program, to benchmark beside")
	codegraphPeer = flag.String("codegraph", "", "a codegraph program, to benchmark beside")
)

// timePeers times those commands of the peers that do the job of one of ours. It spoils the workspace.
func (tr *trial) timePeers(watch *stopwatch) {
	timeEach := func(peer string, rounds int, command func(...string) *exec.Cmd, lines ...string) {
		for _, line := range slices.Repeat(lines, rounds) {
			cmd := command(strings.Fields(line)...)
			watch.time(peer+": "+line, func() {
				if out, err := cmd.CombinedOutput(); err != nil {
					tr.Fatalf("%s %s: %v\n%.2000s", peer, line, err, out)
				}
			})
		}
	}
	program := func(path string) func(...string) *exec.Cmd {
		return func(args ...string) *exec.Cmd {
			cmd := tr.command(path, args...)
			cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"), "DO_NOT_TRACK=1")
			return cmd
		}
	}
	if *ralphexPeer != "" {
		timeEach("ralphex", 3, program(*ralphexPeer), "--version")
	}
	if *codegraphPeer != "" {
		timeEach("codegraph", 1, program(*codegraphPeer), "init")
		timeEach("codegraph", 3, program(*codegraphPeer), "sync", "query parse", "callers Parse", "callees Parse", "impact Parse")
	}
	if *pythonPeer != "" {
		tr.sh("rm .centaur/project.json .centaur/state.json TASK.md")
		timeEach("python", 3, tr.python, "version", "init", "task lint", "task list")
	}
}

func megabytes(exited *os.ProcessState) float64 {
	peak := float64(exited.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "linux" { // which counts kilobytes
		peak *= 1024
	}
	return peak / 1e6
}

// impersonate puts a shell script on the trial's PATH.
func (tr *trial) impersonate(name, script string) {
	tools := strings.TrimPrefix(tr.env[0], "PATH=")
	tr.check(os.WriteFile(filepath.Join(tools, name), []byte("#!/bin/sh\n"+script), 0o777))
}

// python returns a command of the Python Centaur.
func (tr *trial) python(args ...string) *exec.Cmd {
	if *pythonPeer == "" {
		tr.Skip("no -python")
	}
	interpreter, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	tr.check(err)
	cmd := tr.command(strings.TrimSpace(string(interpreter)), append([]string{"-c", "import sys; from centaur.cli import main; sys.exit(main())"}, args...)...)
	cmd.Env = append(cmd.Env, "PYTHONPATH="+filepath.Join(*pythonPeer, "src"))
	return cmd
}

// runPython has the Python Centaur go through so many cycles, and returns when each ended.
// Each has a contract and commits a file, as a task of ours does; there the commit is the agent's to make.
func runPython(tr *trial, cycles, secondsPerCall int) (ends []time.Time) {
	tr.impersonate("codex", fmt.Sprintf(`read -r n <"$AGENT/count"
echo $((n + 1)) >"$AGENT/count"
[ "$n" -lt %d ] || exit 1
[ %d = 0 ] || sleep %[2]d
case $((n %% 3)) in
0) cat >TASK.md <<END ;;
# Task
## 任务目标
## 约束边界
## 验收标准
[CENTAUR_TASK_CONTRACT] {"version":1,"unit":"set_exact","allowed_delta":["T$((n + 1)).txt"]}
[CENTAUR_SUPERVISOR_DISPATCH_GATE] {"STATUS_CMD":"git status --short","STATUS_RC":0,"STATUS_HAS_UNSEALED_DIRTY":0,"TARGET_DIFF_CMD":"git diff","TARGET_DIFF_RC":0,"TARGET_DIFF_HAS_CHANGES":0,"TASK_KIND":"FEATURE","DISPATCH_DECISION":"ALLOW_FUNCTIONAL"}

---
## Worker 反馈区
END
1) echo part >T$n.txt; git add T$n.txt; git -c gc.auto=0 commit -qm part; cat >>TASK.md <<END ;;
### Worker 执行报告
[CENTAUR_WORKER_END_STATE] {"PATCH_APPLIED":1,"COMMIT_CREATED":1,"CARRYOVER_FILES":[],"SEAL_MODE":"UNSEALED","RELEASE_DECISION":"READY","commit_sha":"$(git rev-parse HEAD)","commit_files":["T$n.txt"]}
END
esac
`, 3*cycles, secondsPerCall))
	tr.sh(`rm -r .centaur; echo 0 >"$AGENT/count"`)
	tr.check(tr.python("init").Run())
	tr.sh(`sed -i.old 's/"always"/"off"/' .centaur/project.json; printf 'TASK.md\n.centaur\n' >>.gitignore; git rm -qr --cached .centaur; git add -A; git commit -qm init`)
	run := tr.python("run", "--headless", "--allow-repo-root")
	tr.TB.(*testing.B).ResetTimer()
	out, _ := run.CombinedOutput() // it ends only on an error
	for line := range strings.Lines(tr.sh("grep cycle_end .centaur/events.jsonl || true")) {
		var event struct{ Timestamp time.Time }
		tr.check(json.Unmarshal([]byte(line), &event))
		ends = append(ends, event.Timestamp)
	}
	if len(ends) != cycles {
		tr.Fatalf("%d cycles of %d:\n%s", len(ends), cycles, out)
	}
	return ends
}

// runRalphex has ralphex, with its sleep and its outside review off, go through so many tasks. work is a script that does one.
func runRalphex(tr *trial, tasks int, secondsPerCall float64, work string) {
	if *ralphexPeer == "" {
		tr.Skip("no -ralphex")
	}
	tr.impersonate("claude", fmt.Sprintf(`cat >/dev/null
echo call >>"$AGENT/calls"
%s
say=REVIEW_DONE
if grep -q '\[ \]' plan.md; then
	%s
	awk '!done && sub(/\[ \]/, "[x]") { done = 1 } 1' plan.md >"$AGENT/plan" && cp "$AGENT/plan" plan.md
	grep -q '\[ \]' plan.md && say= || say=ALL_TASKS_DONE
fi
echo "{\"type\":\"assistant\",\"message\":{\"content\":[{\"type\":\"text\",\"text\":\"<<<RALPHEX:$say>>>\"}]}}"
`, sleep(secondsPerCall), work))
	tr.sh(fmt.Sprintf(`mkdir .ralphex; printf 'iteration_delay_ms = 1\nmove_plan_on_completion = false\n' >.ralphex/config
for n in $(seq %d); do printf '### Task %%d: Part\n- [ ] write it\n\n' $n; done >plan.md; git add -A; git commit -qm plan`, tasks))
	b := tr.TB.(*testing.B)
	b.ResetTimer()
	tr.must(*ralphexPeer, "--external-review-tool=none", "plan.md")
	b.StopTimer()
	b.ReportMetric(float64(strings.Count(tr.sh(`cat "$AGENT/calls"`), "call")), "calls")
}
