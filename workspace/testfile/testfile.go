// Package testfile knows tests by the conventions of the common languages: which paths are tests
// or their data, and which cases a test file defines.
package testfile

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The lists are in lower case, and a path is matched in any case.
var (
	// dataFolders hold what tests read.
	dataFolders = []string{"testdata", "test-data", "test_data", "fixtures", "__fixtures__", "testfixtures", "test-fixtures", "__snapshots__", "__mocks__"}
	// testFolders hold tests and their helpers, as does a folder with the name of a test, such as Calc.Tests.
	testFolders = []string{"__tests__", "__test__", "spec", "e2e", "cypress", "testthat", "testsuite", "step_definitions", "androidtest", "integrationtest", "commontest", "jvmtest"}
	// testExtensions are for tests alone.
	testExtensions = []string{".bats", ".feature", ".t", ".phpt", ".robot", ".snap", ".golden"}
	// codeExtensions are those of the languages in which tests are written.
	codeExtensions = strings.Fields(`.bash .c .cc .cjs .clj .cljc .cljs .coffee .cpp .cr .cs .cts .cxx .d .dart .el .elm .erl .ex .exs .f90 .fish .fs .gd .gleam
		.groovy .h .hcl .hpp .hs .java .jl .js .jsx .kt .kts .lua .m .mjs .ml .mm .mts .nim .php .pl .pm .ps1 .py .r .rb .rego .rs .scala .sh .sol .sql .svelte .swift
		.ts .tsx .vb .vim .vue .zig .zsh`)
	// specExtensions are those of the languages in which CalcSpec and CalcSuite are tests, and not designs.
	specExtensions = []string{".scala", ".groovy", ".hs"}
)

// The words that make a name a test's. They stand apart from the rest of it, by a separator or by their case.
var (
	separated = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(conftest|tests?)$|^(tests?|tst)[_-]|(^|[._-])(unit|e2e|tf)?tests?$|[._-](specs?|cy|e2e|test-d)$|\.(test|spec)\.`)
	})
	capitalised = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[A-Za-z0-9](Tests?|TestCase)$|[a-z0-9]IT$|^[Tt]est[A-Z0-9]|_SUITE$`)
	})
)

// Is reports whether a slash-separated path is a test, a test's helper or a test's data.
func Is(name string) bool {
	return Named(name) || IsData(name) || inFolder(name, isTestFolder) || isExpectation(name) || inTestLayout(name)
}

// IsData reports whether a path lies in a folder of data for tests.
func IsData(name string) bool {
	return inFolder(name, func(folder string) bool { return slices.Contains(dataFolders, strings.ToLower(folder)) })
}

// Named reports whether a file has the kind of name by which a test runner finds it, in whatever folder.
func Named(name string) bool {
	stem, extension := split(name)
	switch {
	case extension == ".go":
		return strings.HasSuffix(strings.ToLower(stem), "_test")
	case slices.Contains(testExtensions, extension):
		return true
	case slices.Contains(specExtensions, extension) && (strings.HasSuffix(stem, "Spec") || strings.HasSuffix(stem, "Suite")):
		return true
	case !slices.Contains(codeExtensions, extension):
		return false
	}
	return separated().MatchString(stem) || capitalised().MatchString(stem)
}

// split returns a file's name without its extension, and the extension in lower case.
func split(name string) (stem, extension string) {
	extension = path.Ext(name)
	return strings.TrimSuffix(path.Base(name), extension), strings.ToLower(extension)
}

func inFolder(name string, matches func(folder string) bool) bool {
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if matches(folder) {
			return true
		}
	}
	return false
}

func isTestFolder(folder string) bool {
	lower := strings.ToLower(folder)
	if slices.Contains(testFolders, lower) || strings.HasSuffix(folder, "Tests") {
		return true
	}
	last := lower[strings.LastIndexAny(lower, "._-")+1:]
	return slices.Contains([]string{"test", "tests", "unittest", "unittests"}, last)
}

// isExpectation reports whether a file is data that is named after its test, such as calc_test.json.
func isExpectation(name string) bool {
	lower := strings.ToLower(path.Base(name))
	return strings.Contains(lower, "_test.") || strings.Contains(lower, ".test.") || strings.Contains(lower, ".spec.")
}

// inTestLayout knows the folders whose names are too common to mean tests everywhere: Perl's t, Cucumber's features, and specs.
func inTestLayout(name string) bool {
	lower := "/" + strings.ToLower(name)
	_, extension := split(name)
	return strings.HasPrefix(lower, "/t/") || strings.HasPrefix(lower, "/xt/") ||
		strings.Contains(lower, "/features/steps/") || strings.HasPrefix(lower, "/features/support/") ||
		strings.Contains(lower, "/specs/") && slices.Contains(codeExtensions, extension)
}
