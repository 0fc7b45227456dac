package detect

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

type workflow struct {
	On       yaml.Node
	Env      map[string]string
	Defaults workflowDefaults
	Jobs     yaml.Node
}

type workflowDefaults struct {
	Run struct {
		Dir string `yaml:"working-directory"`
	}
}

type workflowJob struct {
	If, Uses              string
	RunsOn                texts  `yaml:"runs-on"`
	MayFail               string `yaml:"continue-on-error"`
	Services, Environment texts
	Env                   map[string]string
	Defaults              workflowDefaults
	Strategy              struct{ Matrix map[string]yaml.Node }
	Steps                 []workflowStep
}

type workflowStep struct {
	If, Run, Uses, Shell string
	Dir                  string `yaml:"working-directory"`
	MayFail              string `yaml:"continue-on-error"`
	Env, With            map[string]string
}

// unusual matches a runner, a compiler or a value of a matrix that a person's machine is unlikely to be.
const unusual = `(?i)windows|macos|nightly|beta|miri`

// workflowJobs returns the jobs of a workflow that runs for pull requests or for pushes to a branch, or that another calls.
func (r *repository) workflowJobs(name string, depth int) (jobs []job) {
	var w workflow
	r.decode(name, &w)
	if depth > maxNesting || depth == 0 && !runsForChanges(&w.On) || isNamedForOtherWork(path.Base(name), &w.On) {
		return nil
	}
	inOrder(&w.Jobs, func(id string, node *yaml.Node) {
		var j workflowJob
		_ = node.Decode(&j) // the fields that fit are enough
		values := matrixValues(j.Strategy.Matrix)
		for variable, value := range merged(w.Env, j.Env) {
			values["env."+variable] = []string{fill(value, values)}
		}
		switch {
		case isOtherWork(id) || !isForChanges(j.If) || j.MayFail == "true" || j.Environment != nil:
		case pattern(unusual).MatchString(fill(j.RunsOn.String(), values)):
		case slices.ContainsFunc(j.Steps, func(s workflowStep) bool { return s.installsUnusualCompiler(values) }):
		case strings.HasPrefix(j.Uses, "./"):
			jobs = append(jobs, r.workflowJobs(path.Clean(j.Uses), depth+1)...)
		default:
			common := step{dir: cmp.Or(j.Defaults.Run.Dir, w.Defaults.Run.Dir), env: j.Env}
			if j.Services != nil {
				common.obstacle = needsServices
			}
			jobs = append(jobs, job{name, id, r.workflowSteps(j.Steps, common, values, depth)})
		}
	})
	return jobs
}

func isOtherWork(job string) bool { return pattern(otherWork).MatchString(job) }

// isNamedForOtherWork judges a workflow by its file's name. One that releases and also runs for pull requests checks them too.
func isNamedForOtherWork(name string, on *yaml.Node) bool {
	var events texts
	if _ = on.Decode(&events); slices.Contains(events, "pull_request") {
		name = pattern(`release|publish|deploy`).ReplaceAllString(name, "")
	}
	return isOtherWork(name) && !pattern(`test|\bci\b|lint`).MatchString(name)
}

func runsForChanges(on *yaml.Node) bool {
	var events texts
	var filters struct {
		Push struct{ Tags, Branches texts }
	}
	_, _ = on.Decode(&events), on.Decode(&filters) // it is a map only if there are filters
	onlyTags := filters.Push.Tags != nil && filters.Push.Branches == nil
	return slices.Contains(events, "pull_request") || slices.Contains(events, "merge_group") || slices.Contains(events, "push") && !onlyTags
}

// isForChanges reports whether a condition may hold for an ordinary pull request, on Linux.
func isForChanges(condition string) bool {
	if pattern(`event_name *!= *'pull_request'`).MatchString(condition) && !strings.Contains(condition, "||") {
		return false
	}
	required := pattern(`!= *'[^']*'|!\s*\w*\([^)]*\)`).ReplaceAllString(condition, "")
	return !pattern(unusual + `|^\W*false\W*$|refs/(tags|heads)|\.labels|failure\(\)|'(schedule|release|workflow_dispatch)'`).MatchString(required)
}

// knownValues are the values that each name in an expression takes in a job. The first is the one that counts.
type knownValues map[string][]string

// matrixValues returns the values of a matrix, with those of its first ordinary combination first.
func matrixValues(matrix map[string]yaml.Node) knownValues {
	values := knownValues{"github.workspace": {"."}}
	isUnusual := pattern(unusual).MatchString
	for key, node := range matrix {
		var list []string
		if _ = node.Decode(&list); len(list) > 0 { // a list of maps gives no values
			values["matrix."+key] = append(slices.DeleteFunc(slices.Clone(list), isUnusual), list[0])
		}
	}
	var rows []map[string]string
	if include := matrix["include"]; len(matrix) == 1 && include.Decode(&rows) == nil && len(rows) > 0 {
		ordinary := slices.DeleteFunc(slices.Clone(rows), func(row map[string]string) bool {
			return slices.ContainsFunc(slices.Collect(maps.Values(row)), isUnusual)
		})
		rows = append(ordinary, rows[0])
		for key := range rows[0] {
			for _, row := range rows {
				values["matrix."+key] = append(values["matrix."+key], row[key])
			}
		}
	}
	return values
}

// forEachTask repeats each line whose script, target or tox environment is a value of the matrix, once for each of those values.
func forEachTask(run string, values knownValues) string {
	taskLine := pattern(`(?m)^(.*\b(?:(?:` + runners + `|poe) (?:run )?|tox (?:run )?-e ?))\$\{\{ *(matrix\.[\w-]+) *\}\}(.*)$`)
	return taskLine.ReplaceAllStringFunc(run, func(line string) string {
		groups := taskLine.FindStringSubmatch(line)
		var lines []string
		for _, task := range values[groups[2]] {
			lines = appendNew(lines, groups[1]+task+groups[3])
		}
		return cmp.Or(strings.Join(lines, "\n"), line)
	})
}

// fill replaces the expressions whose values are known, and leaves the others.
func fill(source string, values knownValues) string {
	return pattern(`\$\{\{.*?\}\}`).ReplaceAllStringFunc(source, func(expression string) string {
		choices := strings.Split(strings.Trim(expression, "${} "), "||")
		for i, choice := range choices {
			choice = strings.TrimSpace(choice)
			all := values[choice]
			switch {
			case pattern(`^'[^']*'$`).MatchString(choice):
				return strings.Trim(choice, "'")
			case all != nil && (all[0] != "" || i == len(choices)-1):
				return all[0]
			case !pattern(`^matrix\.[\w-]+$`).MatchString(choice):
				return expression
			}
		}
		return expression
	})
}

func (s workflowStep) installsUnusualCompiler(values knownValues) bool {
	if !isForChanges(s.If) {
		return false
	}
	if strings.Contains(s.Uses, "toolchain") {
		return pattern(unusual).MatchString(s.Uses + fill(s.With["toolchain"], values))
	}
	return pattern(`rustup (default|override set) \S*(nightly|beta)`).MatchString(fill(s.Run, values))
}

// workflowSteps returns the shell that steps run, also in the repository's own actions. common is what their job gives them all.
func (r *repository) workflowSteps(all []workflowStep, common step, values knownValues, depth int) (steps []step) {
	for _, s := range all {
		if !isForChanges(s.If) || s.MayFail == "true" || s.Shell != "" && !startsWith(s.Shell, "bash|sh") {
			continue
		}
		if strings.HasPrefix(s.Uses, "./") && depth < maxNesting {
			var action struct {
				Runs struct{ Steps []workflowStep }
			}
			for _, name := range r.find(path.Clean(s.Uses), "action.y*ml") {
				r.decode(path.Join(s.Uses, name), &action)
			}
			steps = append(steps, r.workflowSteps(action.Runs.Steps, step{env: common.env, obstacle: common.obstacle}, values, depth+1)...)
			continue
		}
		own := step{run: s.Run, dir: cmp.Or(s.Dir, common.dir), env: merged(common.env, s.Env), obstacle: common.obstacle}
		if s.Uses != "" {
			own.run, own.dir = s.actionCommand(), s.With["working-directory"]
			own.versions = s.versions(values)
		}
		own.run, own.dir = fill(forEachTask(own.run, values), values), path.Clean(fill(own.dir, values))
		for variable, value := range own.env {
			if strings.Contains(value, "secrets.") && !pattern(`^(GITHUB|GH|CODECOV|COVERALLS|TURBO|NX)_`).MatchString(variable) {
				own.obstacle = needsSecrets
			}
		}
		steps = append(steps, own)
	}
	return steps
}

// actionCommand returns the command that a step's action stands for, or "".
func (s workflowStep) actionCommand() string {
	action, _, _ := strings.Cut(s.Uses, "@")
	command := pattern(`\{.*?\}`).ReplaceAllStringFunc(actions[action], func(input string) string {
		name, fallback, _ := strings.Cut(strings.Trim(input, "{}"), "=")
		return cmp.Or(s.With[name], fallback)
	})
	return strings.Join(strings.Fields(command), " ")
}
