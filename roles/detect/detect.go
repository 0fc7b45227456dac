// Package detect reads a project's setup, formatters and checks off its files. It runs nothing.
//
// [Commands] takes the checks from the jobs that CI runs for a change (github.go, gitlab.go), and follows each
// with [reach.Of] to the tools that it starts; tox.go and precommit.go go on from there.
// Where that gives no tests, it turns to the package's scripts and
// to its toolchain. What it knows of package managers is in toolchains.go, and of other tools in tools.go.
package detect

import (
	"cmp"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"centaur/workspace"
	"centaur/workspace/shell"
)

// A Proposal is the commands for a workspace's project.json. They run in the workspace's folder.
type Proposal struct {
	Setup, Format, Checks []string
	LeftOut               []Omission
}

// An Omission is a check of the project's CI that is not proposed.
type Omission struct {
	Command string `json:"command"`
	File    string `json:"file"`
	Reason  string `json:"reason"`
}

// Commands returns what a workspace's project runs. It proposes no check that would fail merely because there are no tests yet.
func Commands(w workspace.Workspace) Proposal {
	return commandsWith(w, func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	})
}

func commandsWith(w workspace.Workspace, onPath func(program string) bool) Proposal {
	top := topOf(w.Dir)
	d := detector{repo: &repository{top, map[string]string{}}, dir: relative(top, w.Dir), onPath: onPath, doneBy: map[string]string{}}
	d.own = d.repo.packages(d.dir)
	d.fromCI()
	d.fromPackages()
	proposal := Proposal{Setup: d.setup(), Format: d.format()}
	for _, c := range d.chosen {
		proposal.Checks = appendNew(proposal.Checks, d.from(c.dir, d.withSourcePath(c).inEnvironment()))
	}
	for _, c := range d.refused {
		isDone := !slices.ContainsFunc(c.work(), func(work string) bool { return d.doneBy[work] == "" })
		if !isDone || slices.Contains([]string{needsServices, needsSecrets, notFollowed, clonesHooks}, c.obstacle) {
			proposal.LeftOut = appendNew(proposal.LeftOut, Omission{d.from(c.dir, c.text), c.file, c.obstacle})
		}
	}
	return proposal
}

// topOf returns the top of the repository around a folder, or else the folder.
func topOf(dir string) string {
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top
		}
	}
	return dir
}

// A detector gathers the commands of one workspace.
type detector struct {
	repo   *repository
	dir    string
	own    []pkg
	onPath func(program string) bool

	chosen     []candidate
	doneBy     map[string]string // for each piece of work, the job whose command does it
	refused    []refusal
	formatters []candidate
	installs   []statement // of the jobs that have given a command
}

type refusal struct {
	candidate
	file string
}

// A ciJob is a job's statements that concern the workspace.
type ciJob struct {
	job
	candidates []candidate
	installs   []statement
	special    bool // it tries other versions of the dependencies
}

// otherVersions matches a command that changes what the project depends on.
const otherVersions = `^(pnpm|yarn|bun|uv|poetry|cargo) (add|remove|up|update|upgrade|generate-lockfile)\b|^npm (i|install) .*\w@|--resolution\b`

// rank puts the jobs that only read the code first, since in CI they do not see what a build leaves; and those with special settings last.
func (j ciJob) rank() int {
	switch {
	case j.special || slices.ContainsFunc(j.candidates, candidate.isNarrowed):
		return 2
	case slices.ContainsFunc(j.candidates, func(c candidate) bool { return c.kind >= buildKind }):
		return 1
	}
	return 0
}

func (d *detector) fromCI() {
	var jobs []ciJob
	for _, j := range d.repo.jobs() {
		jobs = append(jobs, d.read(j))
	}
	slices.SortStableFunc(jobs, func(a, b ciJob) int { return cmp.Compare(a.rank(), b.rank()) })
	for _, j := range jobs {
		before := len(d.chosen)
		for _, c := range j.candidates {
			if c.obstacle = cmp.Or(c.obstacle, d.missingProgram(c, j.installs != nil)); c.obstacle != "" && !c.rewrites() {
				d.refused = append(d.refused, refusal{c, j.file})
			}
			d.consider(c, j.file+" "+j.name)
		}
		if len(d.chosen) > before {
			d.installs = append(d.installs, j.installs...)
		}
	}
}

func (d *detector) read(j job) ciJob {
	read := ciJob{job: j}
	for _, step := range j.steps {
		for _, s := range step.statements() {
			read.special = read.special || pattern(otherVersions).MatchString(s.text)
			if slices.ContainsFunc(d.own, func(p pkg) bool {
				return s.dir == p.root && p.root != p.dir && p.inherited != "" && pattern(p.inherited).MatchString(s.text)
			}) {
				s.dir, s.text = d.dir, pattern(` --(all|workspace)( |$)`).ReplaceAllString(s.text, "$2")
			}
			if _, exists := d.repo.read(s.dir); !exists || !filepath.IsLocal(relative(d.dir, s.dir)) {
				continue
			}
			if slices.ContainsFunc(toolchains, func(t toolchain) bool { return t.installs != "" && pattern(t.installs).MatchString(s.text) }) {
				read.installs = append(read.installs, s)
			} else if c, ok := d.repo.examine(s); ok {
				read.candidates = append(read.candidates, d.withPlainGofmt(c))
			}
		}
	}
	if d.dir == "." && slices.ContainsFunc(read.candidates, func(c candidate) bool { return c.hooks }) {
		for _, s := range d.repo.hookStatements() {
			c, _ := d.repo.examine(s)
			read.candidates = append(read.candidates, c)
		}
	}
	return read
}

// withPlainGofmt replaces the many ways of making gofmt fail, most of which take several statements, with one.
func (d *detector) withPlainGofmt(c candidate) candidate {
	if len(c.uses) != 1 || c.uses[0].name() != "gofmt" || !strings.Contains(c.text, "gofmt ") || c.rewrites() {
		return c
	}
	flags := "-l"
	if slices.Contains(c.uses[0].Words, "-s") {
		flags += " -s"
	}
	files := "."
	if _, vendors := d.repo.read(path.Join(c.dir, "vendor")); vendors || !slices.Contains(c.uses[0].Words, ".") {
		files = "$(go list -f '{{.Dir}}/*.go' ./...)"
	}
	plain, _ := d.repo.examine(statement{text: `test -z "$(gofmt ` + flags + " " + files + `)"`, dir: c.dir})
	return plain
}

// withSourcePath has Python's tests import the package from src, where CI installs it and setup does not.
func (d *detector) withSourcePath(c candidate) candidate {
	p, known := c.packageOf(python)
	_, hasSource := d.repo.read(path.Join(c.dir, "src"))
	isSet := strings.Contains(strings.Join(c.env, " ")+" "+c.text, "PYTHONPATH=")
	if known && p.exec == "" && c.tests(p) && hasSource && !isSet {
		c.env = append(slices.Clone(c.env), "PYTHONPATH=src")
	}
	return c
}

// consider takes a candidate unless its work is done already. Only for tests does one job give several commands of one tool.
func (d *detector) consider(c candidate, job string) {
	switch {
	case c.obstacle != "" || c.kind < 0:
	case c.onlyFormats():
		d.formatters = append(d.formatters, c)
	case c.rewrites() || !c.canFail():
	case slices.ContainsFunc(d.chosen, func(other candidate) bool {
		return other.dir == c.dir && withoutReports(other.text) == withoutReports(c.text)
	}):
	case slices.ContainsFunc(c.work(), func(work string) bool { return d.doneBy[work] == "" || d.doneBy[work] == job && c.kind == testKind }):
		d.take(c, job)
	}
}

// withoutReports returns a command without the flags that only add to its output.
func withoutReports(command string) string {
	return pattern(` (--?cov\S*|--reporters?[ =]\S+|--verbose|-v\b)`).ReplaceAllString(command, "")
}

func (d *detector) take(c candidate, job string) {
	d.chosen = append(d.chosen, c)
	for _, work := range c.work() {
		d.doneBy[work] = cmp.Or(d.doneBy[work], job)
	}
}

// from returns a command for the folder dir as one that starts in the workspace.
func (d *detector) from(dir, command string) string {
	if dir == d.dir {
		return command
	}
	return "cd " + shell.Quote(relative(d.dir, dir)) + " && " + command
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
