package contract

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"centaur/workspace"
	"centaur/workspace/glob"
	"centaur/workspace/testfile"
)

// What the test guard watches besides tests. Names are in lower case, and match in any folder and any case.
var (
	// runnerNames say what a check's command does.
	runnerNames = []string{"makefile", "*.mk", "justfile", ".justfile", "taskfile.y*ml", "rakefile", "noxfile.py", "gradlew", "mvnw"}
	// switchNames are runners' settings that take effect just by being there.
	switchNames = []string{
		"gnumakefile", "conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "sitecustomize.py", "pytest.py", "unittest.py",
		"pyvenv.cfg", ".coveragerc", "jest.config.*", "jest.setup.*", "vitest.config.*", "vitest.workspace.*", "vitest.setup.*", ".mocharc*", "ava.config.*",
		"playwright.config.*", "cypress.config.*", ".c8rc*", ".nycrc*", "karma.conf.*", "jasmine.json", ".taprc", "bunfig.toml", ".npmrc",
		"nextest.toml", "junit-platform.properties", "maven.config", "testng.xml", ".rspec", "cucumber.y*ml", "behave.ini", ".proverc",
		"phpunit.xml*", "phpunit.dist.xml", "*.runsettings", "xunit.runner.json", "*.xctestplan", "dart_test.yaml", "ctestcustom.cmake", ".bazelignore",
	}
	// lintNames are the settings of compilers, type checkers, linters and formatters.
	lintNames = []string{
		".golangci.*", "staticcheck.conf", "revive.toml",
		"tsconfig*.json", "jsconfig.json", "eslint.config.*", ".eslintrc*", ".eslintignore", "biome.json*", ".oxlintrc*", ".flowconfig",
		".prettierrc*", "prettier.config.*", ".prettierignore", ".stylelintrc*", "stylelint.config.*", ".stylelintignore", ".markdownlint*",
		"ruff.toml", ".ruff.toml", ".flake8", "mypy.ini", ".mypy.ini", "pyrightconfig.json", "ty.toml", "pylintrc", ".pylintrc", ".isort.cfg", ".bandit",
		"clippy.toml", ".clippy.toml", "rustfmt.toml", ".rustfmt.toml", "deny.toml", ".rubocop*.yml", ".standard.yml",
		"checkstyle*.xml", "spotbugs*.xml", "detekt.y*ml", ".scalafmt.conf", "directory.build.props", "*.ruleset", ".globalconfig",
		"phpstan*.neon*", "psalm.xml*", "phpcs.xml*", ".php-cs-fixer*.php", ".swiftlint.yml", "analysis_options.yaml", ".credo.exs",
		".clang-tidy", ".clang-format", ".shellcheckrc", ".yamllint*", ".hadolint.y*ml", ".editorconfig", ".pre-commit-config.yaml",
	}
	// manifestNames make their folder a project of its own, which the tools of the one around it may pass over.
	manifestNames = []string{"go.mod", "go.work", "cargo.toml", "package.json", "deno.json", "pyproject.toml", "package.swift", "pubspec.yaml"}
)

// IsTest reports whether a path within the workspace is a test or a test's data:
// by the project's `tests` list or, without one, by the conventions of each language.
func IsTest(config workspace.Config, name string) bool {
	if len(config.Tests) > 0 {
		return glob.Any(config.Tests, name)
	}
	return testfile.Is(name)
}

func named(patterns []string, name string) bool {
	return glob.AnyName(patterns, strings.ToLower(path.Base(name)))
}

func isSwitch(name string) bool {
	return named(switchNames, name) || strings.HasSuffix("/"+name, "/.cargo/config.toml")
}

func isLintSettings(name string) bool { return named(lintNames, name) }

// takesOver matches the code with which a test file can end a whole run before any other test starts.
var takesOver = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`func (TestMain|init)\(|\b(os|syscall)\.Exit\(|\bos\._exit\(|\bpytest\.exit\(|\bprocess\.exit\(|\.only\(|\bSystem\.exit\(|\bexit!`)
})

// nothingToRun matches how runners say that what a command selects does not exist.
var nothingToRun = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)` + strings.Join([]string{
		`^ERROR: (file or directory )?not found: `, `^[= ]*(\d+ deselected|no tests ran) in `, // pytest
		`^NO TESTS RAN`, `^ERROR: \S+ \(unittest\.loader\._FailedTest\S*\)\s+-+\s+AttributeError: `, // unittest
		`^(Error: )?No test(s| files) found`, `(?i:missing script): `, `^error Command ".+" not found`, // JavaScript
		`^error: no test target named`, `No tests (found for given includes|matching pattern|were executed)`, // Rust, Java
		`No rule to make target \S+\.  Stop`, `^Don't know how to build task`, // Make, Rake
	}, "|"))
})
