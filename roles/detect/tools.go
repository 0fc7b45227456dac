package detect

import (
	"regexp"
	"sync"
)

// A kind is what a command checks.
type kind int

const (
	formatKind kind = iota
	lintKind
	typeKind
	buildKind
	testKind
)

// A tool is a program that checks a project.
type tool struct {
	kind     kind
	language string // whose toolchain installs it or, for a compiler, is it; "" if it must be on PATH
	command  string // a regular expression for the start of its command line
	needs    string // a program that must be on PATH beside the toolchain's
	// skipsSetup are the arguments without which it would also check what setup has installed in the tree.
	skipsSetup string

	// A formatter only checks if it has an argument that matches verifies. With writes in place of those, it rewrites.
	verifies, writes string
}

// tools are tried in order. A tool that fits several kinds has the last of them.
var tools = []tool{
	{kind: formatKind, language: node, command: `prettier|oxfmt`, verifies: `--check|-c|--list-different|-l`, writes: "--write"},
	{kind: formatKind, language: node, command: `biome format`, verifies: `format`, writes: "format --write"},
	{kind: formatKind, language: node, command: `dprint`, verifies: `check`, writes: "fmt"},
	{kind: formatKind, language: python, command: `ruff format|black|isort`, verifies: `--check|--check-only|--diff|-c`},
	{kind: formatKind, command: `gofmt|gofumpt|goimports`, verifies: `-l|-d`, writes: "-w"},
	{kind: formatKind, language: golang, command: `go fmt`},
	{kind: formatKind, language: rust, command: `cargo fmt`, needs: "cargo-fmt", verifies: `--check`},
	{kind: formatKind, language: jvm, command: `mvnw? .*spotless:(check|apply)$`, verifies: `spotless:check`, writes: "spotless:apply"},
	{kind: formatKind, language: jvm, command: `gradlew? .*spotless(Check|Apply)$`, verifies: `spotlessCheck`, writes: "spotlessApply"},
	{kind: formatKind, language: dotnet, command: `dotnet format`, verifies: `--verify-no-changes`},
	{kind: formatKind, command: `deno fmt|terraform fmt|mix format|zig fmt|stylua`, verifies: `-?-check|--check-formatted`},

	{kind: lintKind, language: node, command: `eslint|xo|standard|oxlint|stylelint|biome (check|ci|lint)|knip|publint`},
	{kind: lintKind, language: python, command: `flake8`, skipsSetup: "--extend-exclude .venv"},
	{kind: lintKind, language: python, command: `ruff|pylint|pycodestyle|pyflakes`},
	{kind: lintKind, language: golang, command: `go vet`},
	{kind: lintKind, language: rust, command: `cargo clippy`, needs: "cargo-clippy"},
	{kind: lintKind, command: `golangci-lint run|staticcheck|revive|shellcheck|deno lint|rubocop|phpstan`},

	{kind: typeKind, language: node, command: `tsc|tsgo|vue-tsc|svelte-check|tsd|flow`},
	{kind: typeKind, language: python, command: `mypy|pyright|basedpyright|ty check|pyrefly check`},

	{kind: testKind, language: node, command: `jest|vitest|mocha|ava|tap|tape|uvu|jasmine|borp|node (\S+ )*--test|react-scripts test`},
	{kind: testKind, language: python, command: `pytest|py\.test|unittest`},
	{kind: testKind, language: golang, command: `go test`},
	{kind: testKind, language: rust, command: `cargo test`},
	{kind: testKind, language: rust, command: `cargo nextest run`, needs: "cargo-nextest"},
	{kind: testKind, language: jvm, command: `mvnw? (\S+ )*(test|verify|package|install)`},
	{kind: testKind, language: jvm, command: `gradlew? (\S+ )*(test|check|build)`},
	{kind: testKind, language: dotnet, command: `dotnet test`},
	{kind: testKind, command: `gotestsum|bun test|deno test|rspec|rake (test|spec)|phpunit|mix test|swift test|zig build test|bats`},

	{kind: buildKind, language: node, command: `tsup|tsdown|unbuild|rollup|webpack|esbuild|(vite|next|nuxt|astro) build`},
	{kind: buildKind, language: golang, command: `go build`},
	{kind: buildKind, language: rust, command: `cargo (build|check)`},
	{kind: buildKind, language: dotnet, command: `dotnet build`},
}

// kindNames tell what a script or a target checks by its name, where it leads to no tool above.
var kindNames = map[kind]string{
	formatKind: `(format|fmt|prettier)[:_-]?check|(check|test)[:_-]?(format|fmt)`,
	lintKind:   `(\w+:)?(es)?lint|vet|check`,
	typeKind:   `(\w+:)?(type-?check|(check-)?types?|tsc)`,
	buildKind:  `build|compile`,
	testKind:   `tests?|unit`,
}

// runners start a script or a target by its name.
const runners = `npm|pnpm|yarn|bun|turbo|nx|lerna|make|just|task|composer`

// actions are the GitHub Actions that stand for a command. {name} is an input of the action, and {name=text} has a default.
var actions = map[string]string{
	"golangci/golangci-lint-action": "golangci-lint run {args}",
	"dominikh/staticcheck-action":   "staticcheck ./...",
	"astral-sh/ruff-action":         "ruff {args=check} {src}",
	"chartboost/ruff-action":        "ruff {args=check} {src}",
	"psf/black":                     "black {options=--check} {src=.}",
	"actions-rs/cargo":              "cargo {command} {args}",
	"actions-rs/clippy-check":       "cargo clippy {args}",
	"actions-rust-lang/rustfmt":     "cargo fmt --all --check",
	"gradle/gradle-build-action":    "./gradlew {arguments}",
	"pre-commit/action":             "pre-commit run {extra_args=--all-files}",
	"j178/prek-action":              "prek run {extra-args=--all-files}",
}

// preCommitHooks are the hooks of pre-commit that stand for a command, whose program is also the name of its Python package.
var preCommitHooks = map[string]string{
	"ruff":        "ruff check --no-fix",
	"ruff-check":  "ruff check --no-fix",
	"ruff-format": "ruff format --check",
	"black":       "black --check",
	"isort":       "isort --check",
	"flake8":      "flake8",
}

// An obstacle is why a command is not proposed. Its pattern is tried on the command, and on each that this leads to.
type obstacle struct{ reason, pattern string }

const (
	deploys     = "it publishes or deploys"
	notFollowed = "init does not read what it runs"
	clonesHooks = "it clones its hooks; init takes only those of ruff, black, isort and flake8"
)

// unfollowed matches the commands that run checks from settings of their own, in environments that they install.
const (
	unfollowed = `tox|nox|` + runsHooks
	runsHooks  = `(pre[-_]commit|prek) run`
)

var obstacles = []obstacle{
	{deploys, `(^|[ :/])(publish\w*|deploy\w*|upload|semantic-release|release:\w+)($|[ :.])|^(git|docker) push|^(gh|aws|gcloud|az|kubectl|helm|twine|goreleaser|codecov|coveralls|goveralls)\b`},
	{"it needs a container", `^(docker|docker-compose|podman|cross) `},
	{"it needs a browser", `^(playwright|cypress|karma|wdio|wasm-pack test)\b|--browser\b`},
	{"it downloads or installs something", `^(sudo|curl|wget|apt|apt-get|brew|rustup)\b|^(go|cargo|pip3?|pipx|gem) (install|get)\b|^(pre-commit|prek) |^go run \S+@`},
	{"it is for another platform or compiler", `^cargo (.* )?(\+\S+|-Z\s*\S+|--target)($|[ =])|\bGO(OS|ARCH)=|-Zsanitizer|--cfg\b`},
	{"it depends on what CI compares the branch with", `^nx affected|--(affected|since|changed|new-from-rev)\b`},
	{"it runs only a part of the tests, or none", `--shard\b|-D ?(skipTests|maven\.test\.skip)($| |=true)|-x test\b|--no-run\b|^mvnw? .*(--projects|-pl) [^'"!]|^(pytest|unittest) .*/test_\w+\.py`},
	{"it is slow", `^(` + runners + `) (run )?(\S*[:_-])?(e2e|bench|benchmarks?|fuzz|mutation)\b|^go test .*-(bench|fuzz)\b`},
}

// Jobs and workflows with such names do other work than to check a change, or do it in an unusual setting.
const otherWork = `(?i)(^|[^a-z])(release|publish|deploy|pages|docs?|documentation|website|bench\w*|perf|fuzz\w*|codeql|nightly|beta|miri|msrv|minimal|sanitizers?|[at]san|` +
	`cross|wasm\w*|windows|macos|android|e2e|integration|downstream|examples?|preview|size)($|[^a-z])`

var compiled sync.Map

// pattern compiles an expression of the tables, once.
func pattern(expression string) *regexp.Regexp {
	found, ok := compiled.Load(expression)
	if !ok {
		found, _ = compiled.LoadOrStore(expression, regexp.MustCompile(expression))
	}
	return found.(*regexp.Regexp)
}

// startsWith reports whether the first words of a command line match an expression.
func startsWith(line, expression string) bool {
	return pattern(`^(` + expression + `)( |$)`).MatchString(line)
}
