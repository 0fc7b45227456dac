package contract

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"centaur/workspace"
	"centaur/workspace/glob"
)

// What the test guard watches, by language. Names are matched in any folder.
var (
	testFolders = []string{"test", "tests", "_test", "testdata", "spec", "__tests__", "__snapshots__", "__mocks__", "__fixtures__"}
	testNames   = []string{
		"*_test.*", "test_*.py", "tests.py", "conftest.py", // Go, Python
		"*.test.*", "*.spec.*", "*-test.*js", "test-*.*js", "test.*js", "test.ts", "*.test-d.ts", "*.e2e-spec.*", "*.cy.[jt]s*", // JavaScript
		"tests.rs", "*_tests.rs", // Rust
		"*Test.java", "*Tests.java", "*Test.kt", // Java
		"*_spec.rb", "test_*.rb", // Ruby
		"*.bats", "test.sh", "tests.sh", "test[-_]*.sh", // shell
	}
	// runnerNames say what a check's command does.
	runnerNames = []string{"[Mm]akefile", "*.mk", "[Jj]ustfile", "Taskfile.y*ml", "Rakefile", "noxfile.py", "gradlew", "mvnw"}
	// switchNames are runners' settings that take effect just by being there.
	switchNames = []string{
		"GNUmakefile", "conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "sitecustomize.py", "pytest.py", "unittest.py",
		"jest.config.*", "jest.setup.*", "vitest.config.*", "vitest.workspace.*", "vitest.setup.*", ".mocharc*", "ava.config.*",
		"playwright.config.*", "cypress.config.*", ".c8rc*", ".nycrc*", "karma.conf.*", "bunfig.toml", ".npmrc",
		"nextest.toml", "junit-platform.properties", "maven.config", ".rspec", ".golangci.*",
	}
)

// IsTest reports whether a path within the workspace is a test or a test's data:
// by the project's `tests` list or, without one, by the conventions of each language.
func IsTest(config workspace.Config, name string) bool {
	if len(config.Tests) > 0 {
		return glob.Any(config.Tests, name)
	}
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if slices.Contains(testFolders, folder) {
			return true
		}
	}
	return named(testNames, name)
}

func named(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, path.Base(name))
		return matched
	})
}

func isSwitch(name string) bool {
	return named(switchNames, name) || strings.HasSuffix("/"+name, "/.cargo/config.toml")
}

// isRunner reports whether a file decides which tests the checks run, or how.
func (j *judging) isRunner(name string) bool {
	return named(runnerNames, name) || isSwitch(name) ||
		checkScript().MatchString(name) && slices.ContainsFunc(j.duties, func(d duty) bool { return executes(d.Run, name) })
}

// checkScript tells a script that checks from a program that a check tries out.
var checkScript = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[/_.-])(run)?(tests?|checks?|verify|lint|ci)([/_.-]|$)`)
})

// executes reports whether a command starts the script at name, itself or through an interpreter.
func executes(command, name string) bool {
	starters := []string{"&&", "||", "|", "sh", "bash", "python", "python3", "node", "ruby", "perl", "run", "exec"}
	starts := true
	for _, word := range strings.Fields(command) {
		if starts && path.Clean(strings.Trim(word, `"';`)) == name {
			return true
		}
		starts = slices.Contains(starters, word) || strings.HasSuffix(word, ";") || starts && strings.ContainsAny(word, "-=") && !strings.Contains(word, "/")
	}
	return false
}

// takesOver matches the code with which a test file can end a whole run before any other test starts.
var takesOver = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`func (TestMain|init)\(|\b(os|syscall)\.Exit\(|\bos\._exit\(|\bpytest\.exit\(|\bprocess\.exit\(|\.only\(|\bSystem\.exit\(|\bexit!`)
})

// nothingToRun matches how runners say that what a command selects does not exist.
var nothingToRun = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)` + strings.Join([]string{
		`^ERROR: (file or directory )?not found: `, `^[= ]*(\d+ deselected|no tests ran) in `, // pytest
		`^NO TESTS RAN`, `^AttributeError: (type object|module) '\S+' has no attribute '[Tt]est`, // unittest
		`^(Error: )?No test(s| files) found`, `(?i:missing script): `, `^error Command ".+" not found`, // JavaScript
		`^error: no test target named`, `No tests (found for given includes|matching pattern|were executed)`, // Rust, Java
		`No rule to make target \S+\.  Stop`, `^Don't know how to build task`, // Make, Rake
	}, "|"))
})
