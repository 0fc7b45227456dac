package reach

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"centaur/workspace/glob"
)

// A Command is a program with its arguments, without what merely starts it, such as npx or env.
type Command struct {
	Dir     string
	Words   []string
	Ignored bool     // its failure does not count
	started []string // the scripts that it starts, from the top folder
	tests   []string // those of them that are tests, or check something themselves
}

func (c Command) String() string { return strings.ReplaceAll(strings.Join(c.Words, " "), top, ".") }

// wrappers start the command that follows them, their own flags and their own numbers.
var wrappers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:env|exec|time|timeout|nice|command|xargs|npx|bunx|pnpx|uvx|cross-env|nyc|c8|xvfb-run|` +
		`(?:uv|poetry|pipenv|pdm|hatch|pixi|pipx|coverage) run|(?:npm|pnpm|yarn|bundle) exec|go tool|python[\d.]* -m)(?: |$)`)
})

// wrapperOptions are the wrappers' flags whose value is the next word.
var wrapperOptions = strings.Fields("--with --with-editable --with-requirements --from --spec --group --only-group --no-group --extra --python --package --env-file")

func unwrap(words []string) []string {
	for len(words) > 0 {
		head := path.Base(words[0])
		if len(words) > 1 {
			head += " " + words[1]
		}
		wrapper := wrappers().FindString(head)
		if wrapper == "" || strings.EqualFold(head, "command -v") { // that only looks for a program
			break
		}
		words = words[len(strings.Fields(wrapper)):]
		for len(words) > 0 && (isFlag(words[0]) || strings.Contains(words[0], "=") || strings.Trim(words[0], "0123456789.smh") == "") {
			if len(words) > 1 && slices.Contains(wrapperOptions, words[0]) {
				words = words[1:]
			}
			words = words[1:]
		}
	}
	return words
}

// The tools that run tests, and those that lint. A second word must be among the tool's arguments.
var (
	runners = strings.Split("go test,gotestsum,ginkgo,cargo test,cargo nextest,pytest,py.test,unittest,tox,nox,"+
		"jest,vitest,mocha,ava,tap,jasmine,playwright test,cypress run,node --test,bun test,deno test,rspec,cucumber,rake test,rake spec,rails test,"+
		"mvn test,mvn verify,mvnw test,mvnw verify,gradle test,gradle check,gradlew test,gradlew check,sbt test,dotnet test,ctest,"+
		"phpunit,pest,swift test,mix test,dart test,flutter test,zig test,bazel test,prove,bats", ",")
	linters  = strings.Split("go vet,staticcheck,golangci-lint,cargo clippy,mypy,pyright,ruff,flake8,pylint,tsc,eslint,biome,prettier --check,rubocop,phpstan,shellcheck", ",")
	checkers = slices.Concat(runners, linters)
)

func (c Command) lints() bool { return slices.Contains(linters, c.checker()) }

// checker returns the name of the checking tool that the command runs, or "".
func (c Command) checker() string {
	for _, checker := range checkers {
		tool, word, _ := strings.Cut(checker, " ")
		if path.Base(c.Words[0]) == tool && (word == "" || slices.Contains(c.Words[1:], word)) {
			return checker
		}
	}
	return ""
}

// Checks reports whether the command runs tests or a linter.
func (c Command) Checks() bool { return c.checker() != "" || c.tests != nil }

// filterFlags select some of the tests, by tool. Those under "" do for every tool.
var filterFlags = map[string]string{
	"":        "--filter --grep --fgrep --exclude --skip --ignore --ignore-glob --ignore-pattern --deselect --tests --only --testNamePattern --test-name-pattern",
	"go":      "-run --run -test.run -skip -short",
	"pytest":  "-k -m --collect-only --co --lf",
	"py.test": "-k -m", "unittest": "-k", "gotestsum": "-run -skip -short",
	"jest":   "-t --testPathPattern --testPathPatterns --testPathIgnorePatterns --onlyChanged --findRelatedTests",
	"vitest": "-t --changed", "bun": "-t", "mocha": "-g -f", "playwright": "-g --grep-invert", "ava": "-m --match",
	"node":  "--test-skip-pattern --test-only",
	"cargo": "--lib --doc --bins --test --no-run -p --package",
	"rspec": "-e --example -t --tag", "ctest": "-R -E -L -LE --tests-regex --exclude-regex --label-regex", "bats": "-f",
	"mvn": "-Dtest -DskipTests -Dmaven.test.skip -Dgroups", "mvnw": "-Dtest -DskipTests -Dmaven.test.skip -Dgroups",
	"gradle": "-x", "gradlew": "-x", "phpunit": "--group --exclude-group",
}

// switches are the filter flags that take no value.
var switches = strings.Fields("-short --collect-only --co --lf --onlyChanged --changed --test-only --lib --doc --bins --no-run -DskipTests -Dmaven.test.skip")

// valueFlags are other flags whose value could be taken for a target or a filter.
var valueFlags = strings.Fields("-c --config --project --cov -coverpkg --manifest-path --features --target -j --jobs --profile --color --test-threads --reporter --maxWorkers")

// arguments divides the arguments into the filters, each as flag=value, and the other operands.
func (c Command) arguments() (filters, others []string) {
	tool := path.Base(c.Words[0])
	flags := strings.Fields(filterFlags[""] + " " + filterFlags[tool])
	for i := 1; i < len(c.Words); i++ {
		word := c.Words[i]
		name, _, joined := strings.Cut(word, "=")
		switch {
		case slices.Contains(flags, name) && (joined || slices.Contains(switches, name) || i+1 == len(c.Words)):
			filters = append(filters, word)
		case slices.Contains(flags, name):
			i++
			filters = append(filters, name+"="+c.Words[i])
		case slices.Contains(valueFlags, word):
			i++
		case isFlag(word) || slices.Contains(strings.Fields(c.checker()), word):
		case tool == "cargo" && word != "run" && !strings.ContainsAny(word[:min(1, len(word))], "$+"):
			filters = append(filters, word)
		default:
			others = append(others, word)
		}
	}
	return filters, others
}

// Filters reports whether the command asks for some of the tests by name.
func (c Command) Filters() bool {
	filters, others := c.arguments()
	switch c.checker() {
	case "": // a script around some runner
		return slices.Contains(c.Words, "-k") || slices.ContainsFunc(filters, func(filter string) bool { return strings.HasPrefix(filter, "--filter=") })
	case "jest", "vitest": // their operands are patterns
		if slices.ContainsFunc(others, func(word string) bool { return word != "run" }) {
			return true
		}
	}
	return slices.ContainsFunc(filters, func(filter string) bool {
		return !slices.Contains(switches, strings.Split(filter, "=")[0]) && !strings.HasPrefix(filter, "-p=") && !strings.HasPrefix(filter, "--package=")
	})
}

// Package returns the last part of the path of the one Go package that the command names, or "".
func (c Command) Package() string {
	_, operands := c.arguments()
	operands = slices.DeleteFunc(operands, func(word string) bool { return !strings.HasPrefix(word, ".") })
	if len(operands) != 1 || strings.HasSuffix(path.Clean(operands[0]), ".") {
		return ""
	}
	return path.Base(operands[0])
}

// Tool returns the checking tool that the command runs, such as "go test", or "". Tools that run the same tests share a name.
func (c Command) Tool() string { return family(c.checker()) }

// RunsNoTestsOnPurpose reports whether the command is meant only to build, list, fuzz or benchmark.
func (c Command) RunsNoTestsOnPurpose() bool {
	filters, _ := c.arguments()
	return slices.ContainsFunc(filters, func(filter string) bool {
		_, pattern, _ := strings.Cut(filter, "=")
		return slices.Contains([]string{"^$", "$^", "-"}, pattern)
	}) || c.checker() != "" && slices.ContainsFunc(c.Words, func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.Contains([]string{"-bench", "-test.bench", "-fuzz", "-list", "--list", "--bench", "--benches", "--no-run", "--dry-run", "-DskipTests"}, name)
	})
}

// targets returns the files and folders to which the command is applied, from the top folder.
func (c Command) targets(files Files) (targets []string) {
	if c.checker() == "" {
		return c.tests
	}
	_, operands := c.arguments()
	for _, operand := range operands {
		target := resolve(c.Dir, operand)
		if strings.Contains(operand, "$(") && !strings.Contains(operand, "|") && strings.Contains(operand, "./...") {
			target = path.Join(c.Dir, "...") // $(go list ./...)
		}
		if _, exists := files(fixedPart(target)); exists || strings.Contains(operand, "$(") {
			targets = append(targets, target)
		}
	}
	if targets == nil {
		return []string{c.Dir}
	}
	return targets
}

// fixedPart returns the file or folder that a target names, without a pattern or a test's name.
func fixedPart(target string) string {
	target, _, _ = strings.Cut(target, "::")
	for strings.Contains(target, "*") || strings.HasSuffix(target, "...") {
		target = path.Dir(target)
	}
	return target
}

// covers reports whether c checks a target as old did, and leaves out no tests that old ran.
func (c Command) covers(old Command, target string, files Files) bool {
	if !c.Ignored && old.checker() == "" && slices.Contains(c.started, target) {
		return true
	}
	if c.Ignored || !c.Checks() || old.checker() != "" && c.Tool() != old.Tool() {
		return false
	}
	filters, _ := c.arguments()
	oldFilters, _ := old.arguments()
	if slices.ContainsFunc(filters, func(filter string) bool { return !slices.Contains(oldFilters, filter) }) {
		return false
	}
	if old.checker() == "" && c.checker() != "" && slices.Equal(c.targets(files), []string{c.Dir}) {
		return false // nothing says that this tool runs that script
	}
	return c.appliesTo(target, files)
}

func (c Command) appliesTo(target string, files Files) bool {
	return slices.ContainsFunc(c.targets(files), func(own string) bool {
		if c.Words[0] == "go" && !strings.HasSuffix(own, "...") { // one package
			return own == target || path.Ext(target) == ".go" && own == path.Dir(target)
		}
		own = path.Clean(strings.TrimSuffix(own, "..."))
		return own == target || own == "." && !strings.Contains(target, "$(") || glob.Match(own, target) || strings.HasPrefix(target, own+"::")
	})
}

// Runs reports whether one of the commands is pointed at a test file, or at a folder that holds it.
func Runs(commands []Command, name string, files Files) bool {
	return slices.ContainsFunc(commands, func(c Command) bool { return c.Checks() && !c.lints() && c.appliesTo(name, files) })
}

// family gives one name to tools that run the same tests.
func family(checker string) string {
	switch checker {
	case "gotestsum":
		return "go test"
	case "cargo nextest":
		return "cargo test"
	case "py.test", "unittest":
		return "pytest"
	case "mvn verify", "mvnw test", "mvnw verify":
		return "mvn test"
	case "gradle check", "gradlew test", "gradlew check":
		return "gradle test"
	}
	return checker
}

// Dropped returns the checking commands of before whose work no command of after does in full.
// files are those of after: a target that is gone from them does not count.
func Dropped(before, after []Command, oldFiles, files Files) (dropped []Command) {
	for _, old := range before {
		if old.Ignored || !old.Checks() {
			continue
		}
		if slices.ContainsFunc(old.targets(oldFiles), func(target string) bool {
			_, exists := files(fixedPart(target))
			return (exists || strings.Contains(target, "$(")) && !slices.ContainsFunc(after, func(c Command) bool { return c.covers(old, target, files) })
		}) {
			dropped = append(dropped, old)
		}
	}
	return dropped
}
