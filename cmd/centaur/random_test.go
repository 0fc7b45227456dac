package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

var soak = flag.Int("soak", 8, "how many times TestRandomPlansAndKills kills a run")

// A randomTask appends its id to some shared files, after the tasks that it depends on.
type randomTask struct {
	id           string
	after, files []string
	failure      string // what goes wrong at its first attempt
}

func randomTasks(r *rand.Rand) (tasks []randomTask) {
	for n := range 4 + r.IntN(5) {
		task := randomTask{id: fmt.Sprint("T", n+1), failure: []string{"", "", "", "check", "scope", "verdict"}[r.IntN(6)]}
		for _, other := range tasks {
			if r.IntN(4) == 0 {
				task.after = append(task.after, other.id)
			}
		}
		task.files = []string{task.id + ".txt"}
		for _, shared := range []string{"a.txt", "b.txt", "c.txt"} {
			if r.IntN(4) == 0 {
				task.files = append(task.files, shared)
			}
		}
		tasks = append(tasks, task)
	}
	return tasks
}

// worker returns the task's script. It notes in the file "faults" a dependency whose work it
// cannot see, and a file whose scope another worker of the same run holds.
func (task randomTask) worker() string {
	return fmt.Sprintf(`for other in %s; do grep -q done $other.txt || echo "$CENTAUR_TASK started before $other" >>"$AGENT/faults"; done
trap 'for file in %[2]s; do : >"$AGENT/$RUN-$file"; done' EXIT
trap 'exit 143' TERM
for file in %[2]s; do
	[ -s "$AGENT/$RUN-$file" ] && echo "$CENTAUR_TASK shares $file" >>"$AGENT/faults"
	echo held >"$AGENT/$RUN-$file"
	grep -qsx "$CENTAUR_TASK" $file || echo "$CENTAUR_TASK" >>$file
done
sleep 0.05
rm -f stray
case $CENTAUR_ATTEMPT-%[3]s in
1-check) ;;
1-scope) touch stray ;;
*) grep -q done $CENTAUR_TASK.txt || echo done >>$CENTAUR_TASK.txt ;;
esac
finish
`, strings.Join(task.after, " "), strings.Join(task.files, " "), task.failure)
}

// TestRandomPlansAndKills runs seeded random graphs, with overlapping scopes and failures, under kill -9
// at random instants. For a soak: go test ./cmd/centaur -run RandomPlans -timeout 1h -soak 500
func TestRandomPlansAndKills(t *testing.T) {
	t.Parallel()
	const first = 30 // in which a task that starts again competes for the scope of one between two attempts
	kills, seed := 0, uint64(first)
	for ; kills < *soak && !t.Failed(); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { kills += runRandomPlan(t, rand.New(rand.NewPCG(seed, 1))) })
	}
	t.Logf("%d kills of %d plans", kills, seed-first)
}

func runRandomPlan(t *testing.T, r *rand.Rand) (kills int) {
	tasks, files, want := randomTasks(r), map[string]string{}, []string{}
	for _, task := range tasks {
		after := strings.Join(task.after, ", ")
		if after == "" {
			after = "none"
		}
		files["app/PLAN.md"] += fmt.Sprintf("- [ ] %s: Append\n  - after: %s\n  - files: %s\n  - check: grep done %[1]s.txt\n", task.id, after, strings.Join(task.files, ", "))
		files["agent/worker-"+task.id] = task.worker()
		if task.failure == "verdict" {
			files["agent/validator-"+task.id+"-1"] = "verdict fail"
		}
		for _, file := range task.files {
			want = append(want, file+":"+task.id)
		}
		want = append(want, task.id+".txt:done")
	}
	tr := newTrial(t, fmt.Sprintf(`{"jobs": %d, "human_gate_policy": "off"}`, 1+r.IntN(4)), files)
	t.Cleanup(func() {
		if t.Failed() {
			for _, event := range tr.events() {
				t.Log(event.Seq, event.Task, event.Kind, event.Text)
			}
		}
	})
	for range 5 {
		doomed := tr.command("centaur", "run")
		doomed.Env = append(doomed.Env, fmt.Sprint("RUN=", kills))
		tr.check(doomed.Start())
		timer := time.AfterFunc(time.Duration(r.IntN(600_000))*time.Microsecond, func() { _ = doomed.Process.Kill() })
		_ = doomed.Wait()
		if timer.Stop(); doomed.ProcessState.Exited() {
			break
		}
		kills++
	}
	tr.centaur("run")
	tr.requireFinished(len(tasks))
	tr.centaur("audit", "--replay")
	if faults := tr.sh(`cat "$AGENT/faults" 2>/dev/null || true`); faults != "" {
		t.Error(faults)
	}
	got := strings.Fields(tr.sh("git grep . -- '*.txt' stray"))
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("the files hold %v, want %v", got, want)
	}
	return kills
}
