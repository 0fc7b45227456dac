package detect

// A toolchain is a package manager or a build tool. Of each language, a folder has the first whose signs it shows.
type toolchain struct {
	language string
	program  string
	manifest string // the patterns, with blanks between them, of which a package has one
	signs    []sign // one of these is in the package or in the root of its monorepo; none means that the manifest is enough
	members  string // the files in which the root of a monorepo lists its packages

	setup   []choice // runs in that root
	prepare []choice // runs in the package after that, if it is not the root or there is no setup
	test    []choice // for a project whose CI shows no tests that can run here
	script  string   // starts a script of package.json
	exec    string   // starts a program that setup has installed

	lockfile string // names the programs that setup installs
	// installs matches CI's own form of the setup command, and options those of its arguments that setup takes over.
	installs, options string
	// inherited matches the commands of a monorepo's CI that also serve for one package, in its folder.
	inherited string
}

// A sign is a file, by patterns with blanks between them, and a regular expression that its text matches.
type sign struct{ files, holds string }

// A choice is a command for a package that shows all of some signs. The first choice that fits is taken.
// In the command, {file} is the file that showed the last sign, and {1} what its expression captured.
type choice struct {
	command string
	signs   []sign
}

func when(command string, signs ...sign) choice { return choice{command, signs} }
func always(command string) []choice            { return []choice{{command: command}} }
func file(patterns string) sign                 { return sign{files: patterns} }

const (
	golang = "Go"
	node   = "JavaScript"
	python = "Python"
	rust   = "Rust"
	jvm    = "Java"
	dotnet = ".NET"
)

const (
	workflows       = ".github/workflows/*.y*ml .gitlab-ci.yml"
	pythonManifests = "pyproject.toml setup.py setup.cfg pytest.ini tox.ini requirements.txt conftest.py test_*.py tests/test_*.py"
	gradleFiles     = "build.gradle build.gradle.kts settings.gradle settings.gradle.kts"
	gradleSettings  = "settings.gradle settings.gradle.kts"

	newVenv     = "python3 -m venv --upgrade-deps .venv && .venv/bin/pip install"
	activate    = ". .venv/bin/activate &&"
	pipInstalls = `^(python3? -m |uv )?pip3? install\b`
	// buildInPlace has a Python package's build write its generated files into the tree. The installed copy
	// is thrown away, so it needs no environment that it may change.
	buildInPlace = `python3 -m pip install --no-deps --target "$(mktemp -d)" -e .`
)

var (
	nodeDependencies = sign{"package.json", `"(dependencies|devDependencies|workspaces)"\s*:\s*[{\[]\s*"`}

	pythonTests   = file("**/test_*.py **/*_test.py")
	pythonPackage = sign{"pyproject.toml setup.py", `(?m)^\[(project|build-system)\]|\bsetup\(`}
	pythonExtras  = sign{"pyproject.toml", `\[project.optional-dependencies\]`}
	// The places where a project declares what its tests need.
	testExtra        = sign{"pyproject.toml setup.cfg", `(?m)^\[(?:project.optional-dependencies|options.extras_require)\]\n(?:[^\[\n].*\n|\n)*?(test|tests|testing) *=`}
	dottedTestExtra  = sign{"pyproject.toml setup.py", `(?ms)(?:^optional-dependencies\.|extras_require.*?["'])(test|tests|testing)["']? *[=:]`}
	devExtra         = sign{"pyproject.toml setup.cfg", `(?m)^\[(?:project.optional-dependencies|options.extras_require)\]\n(?:[^\[\n].*\n|\n)*?(dev) *=`}
	testGroup        = sign{"pyproject.toml", `(?m)^\[dependency-groups\]\n(?:[^\[\n].*\n|\n)*?(test|tests|testing) *=`}
	devGroup         = sign{"pyproject.toml", `(?m)^\[dependency-groups\]\n(?:[^\[\n].*\n|\n)*?(dev) *=`}
	testRequirements = sign{"*test*requirements*.txt requirements*test*.txt requirements/test*.txt test*/requirements.txt *dev*requirements*.txt requirements*dev*.txt requirements/dev*.txt requirements.txt", `(?m)^pytest`}
	ciInstallsTests  = sign{workflows, `pip3? install .*\bpytest`}
	toxDependencies  = sign{"tox.ini", `(?m)^\[testenv\]\n(?:[^\[\n].*\n|\n)*?deps *=`}
	// versionFile is a module that the build writes, as setuptools-scm, hatch-vcs and PDM can. Git ignores it.
	versionFile = sign{"pyproject.toml setup.py", `(?m)^[^#\n]*\b(version[-_]file|write_to)["']?\s*[=:]`}
)

func packageManager(name string) sign {
	return sign{"package.json", `"packageManager"\s*:\s*"` + name + `@`}
}

// nodeToolchain returns the row of a package manager, which differs from the others in little but its setup.
func nodeToolchain(program, exec string, signs []sign, setup ...choice) toolchain {
	return toolchain{
		language: node, program: program, manifest: "package.json", signs: signs, members: "pnpm-workspace.yaml package.json",
		setup: setup, prepare: buildSiblings[program], script: program + " run", exec: exec,
	}
}

// buildSiblings builds the packages of a monorepo that a package depends on, since it imports what they build.
var buildSiblings = map[string][]choice{
	"pnpm": {when("pnpm --filter '{.}^...' --if-present run build", sign{"package.json", `"workspace:`})},
}

// Without a lockfile, setup must not write one: that would be a change to the tree.
var (
	pnpmSetup = []choice{when("pnpm install --frozen-lockfile", file("pnpm-lock.yaml")), when("pnpm install --no-lockfile", nodeDependencies)}
	yarnSetup = []choice{
		when("yarn install --immutable", file("yarn.lock"), file(".yarnrc.yml")),
		when("yarn install --frozen-lockfile", file("yarn.lock")),
		when("yarn install --no-lockfile", nodeDependencies),
	}
	bunSetup = []choice{when("bun install --frozen-lockfile", file("bun.lock bun.lockb")), when("bun install --no-save", nodeDependencies)}
	npmSetup = []choice{when("npm ci", file("package-lock.json npm-shrinkwrap.json")), when("npm install --no-package-lock", nodeDependencies)}
)

var toolchains = []toolchain{
	{
		language: golang, program: "go", manifest: "go.mod go.work", members: "go.work",
		test: []choice{
			when("go test $(go list -m -f '{{.Dir}}/...')", file("go.work"), file("**/*.go")),
			when("go test ./...", file("**/*.go")),
		},
		inherited: `^go vet \./\.\.\.$|^(golangci-lint run|staticcheck \./\.\.\.)$|gofmt -l( -s)? \.\)`,
	},

	// What package.json names comes before any lockfile.
	nodeToolchain("pnpm", "pnpm exec", []sign{packageManager("pnpm")}, pnpmSetup...),
	nodeToolchain("yarn", "yarn", []sign{packageManager("yarn")}, yarnSetup...),
	nodeToolchain("bun", "bunx", []sign{packageManager("bun")}, bunSetup...),
	nodeToolchain("npm", "npx", []sign{packageManager("npm")}, npmSetup...),
	nodeToolchain("pnpm", "pnpm exec", []sign{file("pnpm-lock.yaml pnpm-workspace.yaml")}, pnpmSetup...),
	nodeToolchain("yarn", "yarn", []sign{file("yarn.lock")}, yarnSetup...),
	nodeToolchain("bun", "bunx", []sign{file("bun.lock bun.lockb")}, bunSetup...),
	nodeToolchain("npm", "npx", nil, npmSetup...),

	{
		language: python, program: "poetry", manifest: "pyproject.toml",
		signs: []sign{file("poetry.lock"), {"pyproject.toml", `(?m)^\[tool\.poetry\.(dependencies|group\.)`}},
		// The environment is kept in the tree, and goes with it.
		setup: always("POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction"),
		test:  []choice{when("poetry run pytest", pythonTests, sign{"pyproject.toml", `\bpytest\b`}), when("poetry run python -m unittest", pythonTests)},
		exec:  "poetry run", lockfile: "poetry.lock",
		installs: `^poetry (install|sync)\b`, options: `--all-extras|--all-groups|(--with|--extras|-E)[ =]("[^"]*"|\S+)`,
	},
	{
		language: python, program: "uv", manifest: "pyproject.toml", members: "pyproject.toml",
		signs: []sign{file("uv.lock"), {workflows, `\buv (sync|run)\b`}},
		prepare: []choice{
			when("uv sync --locked --all-extras", file("uv.lock"), pythonExtras),
			when("uv sync --locked --group {1}", file("uv.lock"), testGroup),
			when("uv sync --locked", file("uv.lock")),
			when("uv sync --all-extras", pythonExtras),
			when("uv sync --group {1}", testGroup),
			when("uv sync"),
		},
		test: []choice{when("uv run pytest", pythonTests, sign{"uv.lock", `name = "pytest"`}), when("uv run --with pytest pytest", pythonTests)},
		exec: "uv run", lockfile: "uv.lock",
		installs: `^uv sync\b`, options: `--all-groups|--all-packages|--group[ =]\S+`,
	},
	{
		language: python, program: "python3", manifest: pythonManifests,
		signs: []sign{testExtra, dottedTestExtra, testGroup, testRequirements, devExtra, devGroup, ciInstallsTests},
		setup: []choice{
			when(newVenv+" -e '.[{1}]' pytest", testExtra),
			when(newVenv+" -e '.[{1}]' pytest", dottedTestExtra),
			when(newVenv+" -e . --group {1} pytest", pythonPackage, testGroup),
			when(newVenv+" -e . -r {file}", pythonPackage, testRequirements),
			when(newVenv+" -r {file}", testRequirements),
			when(newVenv+" -e '.[{1}]' pytest", devExtra),
			when(newVenv+" -e . --group {1} pytest", pythonPackage, devGroup),
			when(newVenv+" -e . pytest", pythonPackage),
			when(newVenv + " pytest"),
		},
		test:     []choice{when(activate+" python -m pytest", pythonTests)},
		exec:     activate,
		installs: pipInstalls,
		options:  `(-r|--requirement|--group)[ =]?\S+|["']?\.\[[\w, -]+\]["']?|["']?(pytest|tox|mypy|ruff|black|isort|flake8|pylint|pyright|coverage|hypothesis|mock|types-)[\w.=-]*["']?`,
	},
	{
		language: python, program: "python3", manifest: "tox.ini", signs: []sign{toxDependencies},
		setup: always(newVenv + " tox"), test: []choice{when(".venv/bin/tox -e py", pythonTests)}, exec: activate,
		installs: pipInstalls, options: `tox[\w.=-]+`,
	},
	{ // Nothing says what the tests need, so they run in the person's own Python.
		language: python, program: "python3", manifest: pythonManifests,
		setup: []choice{when(buildInPlace, versionFile)},
		test:  []choice{when("PYTHONPATH=src python3 -m pytest", pythonTests, file("src")), when("python3 -m pytest", pythonTests)},
	},

	{
		language: rust, program: "cargo", manifest: "Cargo.toml", members: "Cargo.toml",
		test:      []choice{when("cargo test --workspace", sign{"Cargo.toml", `(?m)^\[workspace[.\]]`}), when("cargo test")},
		inherited: `^cargo (fmt|clippy)( --(all|workspace|check|all-targets|all-features|tests|locked))*( -- .*)?$`,
	},

	{language: jvm, program: "./mvnw", manifest: "pom.xml", signs: []sign{file("mvnw")}, test: always("./mvnw -B verify")},
	{language: jvm, program: "mvn", manifest: "pom.xml", test: always("mvn -B verify")},
	{language: jvm, program: "./gradlew", manifest: gradleFiles, signs: []sign{file("gradlew")}, members: gradleSettings, test: always("{root}/gradlew --no-daemon check")},
	{language: jvm, program: "gradle", manifest: gradleFiles, test: always("gradle --no-daemon check")},

	{
		language: dotnet, program: "dotnet", manifest: "*.sln *.slnx *.csproj *.fsproj *.vbproj",
		setup: []choice{when("dotnet restore {file}", file("*.sln *.slnx")), when("dotnet restore")},
		test:  []choice{when("dotnet test {file}", file("*.sln *.slnx")), when("dotnet test")},
	},
}

// scriptNames are the scripts of package.json that are proposed where CI shows no tests: the first that exists of each row.
var scriptNames = []string{
	"format:check check:format format-check check-format fmt:check prettier:check test:format format",
	"lint lint:check check:lint test:lint test:eslint",
	"build",
	"typecheck type-check check-types check:types test:types types:check types",
}

// testNames are the scripts that may run a package's tests.
const testNames = "test test:unit test:lib"

// formatNames are the scripts, and the targets of a Makefile, that may run a formatter.
const formatNames = "format:fix fix:format format:write fmt:fix prettier:fix prettier:write format fmt prettier"
