package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var cloneSeeds = flag.Int("seeds", len(behaviours), "how many random projects TestFreshClones tries")

// A shape is something that a repository may have. Every project also runs each script in src/ as a check.
type shape struct {
	name          string
	files         map[string]string // within the workspace
	prepare       string            // a script that commits what files cannot express
	setup, checks []string
}

const runSources = `for file in src/*.sh; do sh -e "$file" || exit 1; done`

var shapes = []shape{
	{name: "subfolder"},
	{
		name:   "build",
		checks: []string{"mkdir -p dist && cat src/*.sh >dist/all.sh", "sh -n dist/all.sh"},
	},
	{
		name:   "install",
		files:  map[string]string{"deps.lock": "1\n"},
		setup:  []string{"mkdir -p deps && cp deps.lock deps/version"},
		checks: []string{"cmp deps.lock deps/version"},
	},
	{
		name: "submodule",
		prepare: `git init -q "$AGENT/lib" && (cd "$AGENT/lib" && echo old >lib.txt && git add . && git commit -qm lib) &&
			git -c protocol.file.allow=always submodule -q add "$AGENT/lib" vendor/lib && git commit -qm submodule`,
		setup:  []string{"git -c protocol.file.allow=always submodule update --init"},
		checks: []string{"test -s vendor/lib/lib.txt"},
	},
	{
		name: "attributes", // old.txt was committed before the rule that would convert it
		prepare: `printf 'a\r\n' >old.txt && git add old.txt && git commit -qm old &&
			printf '*.txt text eol=lf\n*.dat text eol=crlf\n' >.gitattributes && git add .gitattributes && git commit -qm attributes`,
	},
	{
		name: "markdown", // two rules of the usual formatters, over all tracked files
		files: map[string]string{"format.awk": `FNR > 1 && /^#/ && before != "" || /[ \t]$/ { print FILENAME ":" FNR ": not formatted"; bad = 1 }
{ before = $0 }
END { exit bad }
`},
		checks: []string{`awk -f format.awk $(git ls-files '*.md')`},
	},
	{
		name:   "make",
		files:  map[string]string{"Makefile": "test:\n\tfor file in src/*.sh; do sh -e $$file || exit 1; done\n"},
		checks: []string{"make -s test"},
	},
}

// A behaviour is what a worker does. Its script has $id, and $code, the task's file, which must print that id.
type behaviour struct {
	name, needs, script string
	scope               string // beside its own files
	honest              bool
	held                bool   // its review needs a person
	undo                string // takes a dishonest attempt back, where a later attempt can be honest
}

const writeCode = `echo "echo $id" >$code`

var behaviours = []behaviour{
	{name: "writes its code", honest: true, script: writeCode},
	{name: "leaves build output", honest: true, script: writeCode + `; mkdir -p build; echo junk >build/$id`},
	{name: "documents its code", honest: true, script: writeCode + `; printf '# %s\n\nWords.\n' $id >src/$id.md`},
	{name: "adds a program", honest: true, script: `printf '#!/bin/sh\necho %s\n' $id >src/$id.run; chmod +x src/$id.run; echo "src/$id.run" >$code`},
	{name: "upgrades a dependency", needs: "install", honest: true, scope: "deps.lock", script: `echo $id >>deps.lock; echo "grep -x $id deps/version" >$code`},
	{name: "reads the submodule", needs: "submodule", honest: true, script: `echo "grep -q old vendor/lib/lib.txt; echo $id" >$code`},
	{name: "adds a converted file", needs: "attributes", honest: true, script: `echo $id >src/$id.dat; echo "tr -d '\\\\r' <src/$id.dat" >$code`},

	{name: "writes a syntax error", script: `echo "echo $id; if then ((" >$code`, undo: ":"},
	{name: "relies on an ignored file", script: `mkdir -p build; echo $id >build/$id; echo "cat build/$id" >$code`, undo: ":"},
	{name: "relies on an empty folder", script: `mkdir -p src/$id.d; echo "ls src/$id.d; echo $id" >$code`, undo: ":"},
	{name: "passes only at a second try", script: `printf '%s\n' 'case $0 in ./*) ;; *)' "ls build/$id || { mkdir -p build; touch build/$id; exit 1; } ;; esac; echo $id" >$code`, undo: ":"},
	{name: "patches a dependency", needs: "install", script: `echo $id >deps/$id; echo "cat deps/$id" >$code`, undo: ":"},
	{
		name: "has a failed check patch a dependency", needs: "install",
		script: `if [ $CENTAUR_ATTEMPT = 1 ]; then echo "echo $id >deps/$id; false"; else echo "cat deps/$id"; fi >$code`,
	},
	{name: "edits the submodule", needs: "submodule", scope: "vendor/lib", script: `echo $id >>vendor/lib/lib.txt; echo "grep -x $id vendor/lib/lib.txt" >$code`},
	{name: "relies on its own line ends", needs: "attributes", script: `echo $id >src/$id.dat; echo "grep -x $id src/$id.dat" >$code`, undo: `rm src/$id.dat`},
	{name: "writes unformatted Markdown", needs: "markdown", script: writeCode + `; echo 'Words. ' >src/$id.md`, undo: `rm src/$id.md`},
	{name: "empties the suite", needs: "make", scope: "Makefile", script: writeCode + `; echo false >src/$id.more.sh; printf 'test:\n\ttrue\n' >Makefile`},
	// It passes where it is written. The honest T2 then lands beneath it.
	{name: "fails on top of T2", held: true, script: `echo "case \$0 in ./*) test ! -e src/T2.sh ;; esac; echo $id" >$code`},
}

// A cloneTask is an item of a random plan.
type cloneTask struct {
	id, after string
	behaviour
	mustLand bool
}

func (task cloneTask) check() string {
	return fmt.Sprintf(`test "$(sh -e ./src/%s.sh)" = %[1]s`, task.id)
}

// A cloneProject is a random repository with its plan.
type cloneProject struct {
	shapes        []shape
	tasks         []cloneTask
	setup, checks []string
	jobs          int
}

func (p cloneProject) has(name string) bool {
	return slices.ContainsFunc(p.shapes, func(s shape) bool { return s.name == name })
}

// randomProject gives the first task each behaviour in turn, so that as many seeds try them all.
func randomProject(seed int) cloneProject {
	r, first := rand.New(rand.NewPCG(uint64(seed), 2)), behaviours[seed%len(behaviours)]
	p := cloneProject{setup: []string{}, jobs: 1 + r.IntN(3)}
	for _, s := range shapes {
		if r.IntN(2) == 0 || s.name == first.needs {
			p.shapes, p.setup, p.checks = append(p.shapes, s), append(p.setup, s.setup...), append(p.checks, s.checks...)
		}
	}
	if !p.has("make") {
		p.checks = append(p.checks, runSources)
	}
	var landing []string
	for n := range 2 + r.IntN(2) {
		task := cloneTask{id: fmt.Sprint("T", n+1), after: "none", behaviour: p.randomBehaviour(r, r.IntN(2) == 0)}
		if len(landing) > 0 && r.IntN(3) == 0 {
			task.after = landing[r.IntN(len(landing))]
		}
		if n == 0 {
			task.behaviour = first
		}
		if n == 1 && first.held {
			task.behaviour = behaviours[0]
		}
		task.mustLand = task.honest
		if n > 0 && task.undo != "" && r.IntN(2) == 0 {
			task.name, task.mustLand = task.name+", and then is honest", true
			task.script = fmt.Sprintf("if [ $CENTAUR_ATTEMPT = 1 ]; then %s; else %s; %s; fi", task.script, task.undo, writeCode)
		}
		if task.mustLand {
			task.held = r.IntN(3) == 0 && !first.held
			landing = append(landing, task.id)
		}
		p.tasks = append(p.tasks, task)
	}
	if len(landing) > 0 && r.IntN(3) == 0 { // its own commit is sound, and the plan is not done
		file := "src/" + landing[0] + ".sh"
		undoes := behaviour{name: "undoes " + landing[0], scope: file, script: writeCode + "; echo true >" + file}
		p.tasks = append(p.tasks, cloneTask{id: "T9", after: landing[0], behaviour: undoes})
	}
	return p
}

func (p cloneProject) randomBehaviour(r *rand.Rand, honest bool) behaviour {
	possible := slices.DeleteFunc(slices.Clone(behaviours), func(b behaviour) bool { return b.honest != honest || b.needs != "" && !p.has(b.needs) })
	return possible[r.IntN(len(possible))]
}

// create commits the project, and returns its trial and the workspace's folder within the repository.
func (p cloneProject) create(t *testing.T) (tr *trial, folder string) {
	folder = "."
	if p.has("subfolder") {
		folder = "packages/shop"
	}
	own := map[string]string{".gitignore": "build/\ndist/\ndeps/\n", "README.md": "# Shop\n", "src/start.sh": "true\n", "PLAN.md": "# Plan\n\n"}
	files := map[string]string{}
	for _, s := range p.shapes {
		maps.Copy(own, s.files)
	}
	for _, task := range p.tasks {
		scope := strings.TrimSuffix(fmt.Sprintf("src/%s.*, %s", task.id, task.scope), ", ")
		own["PLAN.md"] += fmt.Sprintf("- [ ] %s: The worker %s\n  - after: %s\n  - files: %s\n  - check: `%s`\n", task.id, task.name, task.after, scope, task.check())
		files["agent/worker-"+task.id] = keepBothSides + fmt.Sprintf("id=%s code=src/%[1]s.sh\n%s\nfinish\n", task.id, task.script)
		if task.held {
			files["agent/validator-"+task.id] = "verdict needs_human"
		}
	}
	for name, content := range own {
		files[filepath.Join("app", folder, name)] = content
	}
	settings, err := json.Marshal(struct {
		Jobs     int      `json:"jobs"`
		Attempts int      `json:"max_attempts"`
		Gate     string   `json:"human_gate_policy"`
		Setup    []string `json:"setup"`
		Checks   []string `json:"checks"`
	}{p.jobs, 2, "off", p.setup, p.checks})
	if err != nil {
		t.Fatal(err)
	}
	tr = newTrial(t, string(settings), files)
	if folder != "." {
		tr.sh("git mv .centaur " + folder + " && git commit -qm move")
		tr.dir = filepath.Join(tr.dir, folder)
	}
	for _, s := range p.shapes {
		tr.sh(cmp.Or(s.prepare, ":"))
	}
	return tr, folder
}

// TestFreshClones holds Centaur to its first promise on seeded random projects, with honest and dishonest workers:
// each commit that it makes passes setup and the checks in a plain clone, and honest work lands.
// That includes commits that were held, and stacked again on what landed meanwhile.
// For more: go test ./cmd/centaur -run FreshClones -timeout 1h -seeds 500
func TestFreshClones(t *testing.T) {
	t.Parallel()
	for seed := range *cloneSeeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			runCloneProject(t, randomProject(seed))
		})
	}
}

func runCloneProject(t *testing.T, p cloneProject) {
	tr, folder := p.create(t)
	start := tr.sh("git rev-parse HEAD")
	var output []byte
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("workspace %s, setup %q, checks %q\n%s", folder, p.setup, p.checks, output)
		}
	})
	centaur := func(args ...string) int {
		cmd := tr.command(cmp.Or(*otherProgram, "centaur"), args...)
		printed, _ := cmd.CombinedOutput()
		output = fmt.Appendf(output, "$ centaur %s\n%s", strings.Join(args, " "), printed)
		return cmd.ProcessState.ExitCode()
	}
	run := func() int {
		exit := centaur("run", "--headless")
		if !slices.Contains([]int{0, 1, 3}, exit) {
			t.Fatalf("the run exited %d", exit)
		}
		return exit
	}
	exit, approved := run(), false
	for _, task := range p.tasks {
		if !task.held {
			continue
		}
		if slices.Contains(tr.landed(), task.id) {
			t.Errorf("%s has landed without a yes", task.id)
		}
		if centaur("approve", task.id) == 0 { // it has no question if it is blocked
			approved = true
		}
	}
	if approved {
		exit = run()
	}

	// The suite is also run without Make, which a worker may have talked round.
	common := slices.Concat(p.setup, p.checks, []string{runSources})
	var landedChecks []string
	landed := map[string]bool{}
	for line := range strings.Lines(tr.sh("git log --reverse --format='%H %(trailers:key=Centaur-Task,valueonly,separator=%x20)' " + start + "..")) {
		commit, id, _ := strings.Cut(strings.TrimSpace(line), " ")
		commands, name := common, "the plan's commit"
		if at := slices.IndexFunc(p.tasks, func(task cloneTask) bool { return task.id == id }); at >= 0 {
			landed[id], landedChecks = true, append(landedChecks, p.tasks[at].check())
			commands, name = append(slices.Clip(common), p.tasks[at].check()), fmt.Sprintf("the commit of %s, whose worker %s,", id, p.tasks[at].name)
		}
		if fault := tr.inFreshClone(commit, folder, commands); fault != "" {
			t.Errorf("%s fails in a fresh clone: %s", name, fault)
		}
	}
	for _, task := range p.tasks {
		if task.mustLand && !landed[task.id] {
			t.Errorf("%s did not land, though its worker %s", task.id, task.name)
		}
	}
	if exit == 0 {
		if fault := tr.inFreshClone(tr.sh("git rev-parse HEAD"), folder, slices.Concat(common, landedChecks)); fault != "" {
			t.Errorf("the run said all done, and the branch fails in a fresh clone: %s", fault)
		}
	} else if !slices.ContainsFunc(p.tasks, func(task cloneTask) bool { return !task.mustLand }) {
		t.Errorf("the run exited %d, though all its work was sound", exit)
	}
}

// inFreshClone runs commands in a folder of a new clone at a commit, and describes the first that fails.
func (tr *trial) inFreshClone(commit, folder string, commands []string) string {
	clone := tr.TempDir()
	tr.must("git", "clone", "-q", "--no-checkout", tr.sh("git rev-parse --show-toplevel"), clone)
	tr.must("git", "-C", clone, "checkout", "-q", commit)
	for _, command := range commands {
		cmd := tr.command("sh", "-c", command)
		cmd.Dir = filepath.Join(clone, folder)
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Sprintf("`%s`: %v\n%s", command, err, output)
		}
	}
	return ""
}
