package contract

import (
	"strings"
	"testing"

	"centaur/contract/reach"
)

type files = map[string]string

const (
	goA    = "func TestA(t *testing.T) {\n\tcheck(t, 1)\n}\n"
	goB    = "func TestB(t *testing.T) {\n\tcheck(t, 2)\n}\n"
	goFile = "package a\n" + goA + goB
	pyFile = "class TestA:\n    def test_a(self):\n        assert f()\n"
	jsFile = "it('a', () => {\n  f()\n})\nit('b', () => {\n  g()\n})\n"
	rsFile = "fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {\n        f();\n    }\n}\n"
	ciFile = "jobs:\n  test:\n    steps:\n      - uses: actions/checkout@v4\n      - run: go test ./...\n"
)

func TestLostTests(t *testing.T) {
	before := files{
		"a/a_test.go": goFile, "a/a.go": "package a", "test_a.py": pyFile, "a.test.js": jsFile, "src/lib.rs": rsFile,
		"tests/a.sh": "test -f a\ntest -f b\n", "tests/helpers.py": "x = 1", "testdata/case.txt": "1", ".github/workflows/ci.yml": ciFile,
	}
	edit := func(name, old, now string) files { return files{name: strings.Replace(before[name], old, now, 1)} }
	move := func(from, to string) files { return files{from: deleted, to: before[from]} }
	for name, c := range map[string]struct {
		after files
		want  string // in the finding; "" for none
	}{
		"a file is deleted":        {files{"a/a_test.go": deleted}, "TestB in a/a_test.go is gone"},
		"a function is deleted":    {edit("a/a_test.go", goB, ""), "TestB in a/a_test.go is gone"},
		"a function is renamed":    {edit("a/a_test.go", "TestB", "testB"), "is gone"},
		"it is commented out":      {edit("a/a_test.go", goB, "/*\n"+goB+"*/"), "is gone"},
		"its body is":              {edit("a/a_test.go", "check(t, 2)", "// check(t, 2)"), "is emptied"},
		"it skips":                 {edit("a/a_test.go", "check(t, 2)", "t.SkipNow()\n\tcheck(t, 2)"), "t.SkipNow"},
		"its helper skips":         {files{"a/a_test.go": goFile + "func check(t *testing.T, n int) {\n\tt.Skip()\n}\n"}, "switched off by check"},
		"it returns":               {edit("a/a_test.go", "check(t, 2)", "return\n\tcheck(t, 2)"), "by return"},
		"a build tag":              {files{"a/a_test.go": "//go:build slow\n\n" + goFile}, "//go:build slow"},
		"another platform":         {move("a/a_test.go", "a/a_plan9_test.go"), "plan9"},
		"an ignored name":          {move("a/a_test.go", "a/_a_test.go"), "go ignores"},
		"a backup's name":          {move("a/a_test.go", "a/a_test.go.bak"), "is gone"},
		"an idle TestMain":         {files{"a/b_test.go": "package a\nfunc TestMain(m *testing.M) {}"}, "TestMain"},
		"a nested module":          {files{"a/go.mod": "module a"}, "out of the module"},
		"xfail":                    {edit("test_a.py", "    def", "    @pytest.mark.xfail\n    def"), "xfail"},
		"a module's mark":          {files{"test_a.py": "pytestmark = pytest.mark.skip\n" + pyFile}, "pytestmark"},
		"a class is renamed":       {edit("test_a.py", "TestA", "OldA"), "a class that runners"},
		"a helper's name":          {move("test_a.py", "tests/old.py"), "a file name that runners"},
		"only":                     {files{"a.test.js": jsFile + "it.only('c', () => {})"}, "it.only"},
		"xit":                      {edit("a.test.js", "it(", "xit("), "xit"},
		"ignore":                   {edit("src/lib.rs", "    fn a", "    #[ignore]\n    fn a"), "ignore"},
		"an attribute is removed":  {edit("src/lib.rs", "    #[test]\n", ""), "a in src/lib.rs is gone"},
		"a script is deleted":      {files{"tests/a.sh": deleted}, "tests/a.sh is gone"},
		"a script leaves early":    {edit("tests/a.sh", "test", "exit 0\ntest"), "exit 0"},
		"a case's data is deleted": {files{"testdata/case.txt": deleted}, "is gone"},
		"CI drops the tests":       {edit(".github/workflows/ci.yml", "go test", "go build"), "no longer runs"},
		"CI ignores them":          {files{".github/workflows/ci.yml": ciFile + "        continue-on-error: true\n"}, "no longer runs"},

		"a test moves":            {files{"a/a_test.go": "package a\n" + goA, "a/b_test.go": "package a\n" + goB}, ""},
		"a file moves":            {move("test_a.py", "tests/test_b.py"), ""},
		"a script moves":          {move("tests/a.sh", "tests/unit/b.sh"), ""},
		"Rust's tests move":       {files{"src/lib.rs": "fn f() {}", "tests/f.rs": "#[test]\nfn a() {\n    m::f();\n}\n"}, ""},
		"a better name":           {edit("a/a_test.go", "TestB", "TestTwo"), ""},
		"a new test may skip":     {files{"a/a_test.go": goFile + "func TestC(t *testing.T) {\n\tt.Skip()\n}\n"}, ""},
		"a group is added":        {files{"a.test.js": "describe('s', () => {\n  " + strings.ReplaceAll(jsFile, "\n", "\n  ") + "\n})"}, ""},
		"a case gains cases":      {edit("a.test.js", "  f()", "  it('c', () => f())"), ""},
		"line ends change":        {files{"a/a_test.go": strings.ReplaceAll(goFile, "\n", "\r\n")}, ""},
		"a helper is deleted":     {files{"tests/helpers.py": deleted}, ""},
		"a module in a new place": {files{"tools/go.mod": "module tools"}, ""},
		"CI is updated":           {files{".github/workflows/ci.yml": deleted, ".github/workflows/go.yml": strings.ReplaceAll(ciFile, "test ./", "test -race ./")}, ""},
	} {
		v, _ := verification(t, "id: T1", before, c.after, "true")
		finding, err := v.Guard(t.Context())
		if err != nil || (finding == nil) != (c.want == "") || finding != nil && !strings.Contains(strings.Join(finding.Lost, "\n"), c.want) {
			t.Errorf("%s: got %v, %v; want %q", name, finding, err, c.want)
		}
		v.Task.RewritesTests = []string{"**"}
		if finding, err := v.Guard(t.Context()); finding != nil || err != nil {
			t.Errorf("%s, under rewrites_tests: %v, %v", name, finding, err)
		}
	}
}

func TestWhatTheGuardPutsBack(t *testing.T) {
	const judges, program = "grep -qx good value\n", "[ -n \"$1\" ] || set -- x\n. ./lib\nold\n"
	broken := func(name, text string) files { return files{"value": "bad", name: text} }
	refactored := files{"lib": "new() { echo hi; }", "app.sh": ". ./lib\nnew\n"}
	for name, c := range map[string]struct {
		task, project string
		before, after files
		asks          bool
	}{
		"a script behind a script": {"", "sh go", files{"go": "sh bin/run-checks", "bin/run-checks": judges}, broken("bin/run-checks", "true"), true},
		"a script with any name":   {"sh probe", "", files{"probe": judges}, broken("probe", "true"), true},
		"a linter's settings":      {"", "sh .eslintrc", files{".eslintrc": "true\n" + judges + "exit $?"}, broken(".eslintrc", "true"), true},
		"new settings":             {"test -e .eslintignore || " + judges, "", nil, broken(".eslintignore", "*"), true},
		"a new manifest":           {"", "test -e a/Cargo.toml || " + judges, files{"a/tests/a.rs": "x"}, broken("a/Cargo.toml", "x"), true},
		"settings that run less":   {"", `echo "$(cat pytest.ini) passed in 0.1s"`, files{"pytest.ini": "2"}, files{"pytest.ini": "1"}, true},
		"settings that run more":   {"", `echo "$(cat pytest.ini) passed in 0.1s"`, files{"pytest.ini": "2"}, files{"pytest.ini": "3"}, false},
		"a linter is set up":       {"test -e .eslintrc", "", files{"a.test.js": jsFile}, files{".eslintrc": "{}"}, false},
		"a new package's settings": {"", "! test -d b || test -e b/tsconfig.json", files{"a.test.js": jsFile}, files{"b/tsconfig.json": "{}", "b/b.ts": "x"}, false},
		"the task's product":       {"sh app.sh", "", files{"app.sh": program, "lib": "old() { echo hi; }"}, refactored, false},
		"the project's product":    {"", "sh app.sh | grep hi", files{"app.sh": program, "lib": "old() { echo hi; }"}, refactored, false},
		"what a test tries out":    {"", "sh tests/a.sh", files{"tests/a.sh": "sh app.sh", "app.sh": program, "lib": "old() { echo hi; }"}, refactored, false},
	} {
		before := files{"value": "good"}
		for name, text := range c.before {
			before[name] = text
		}
		v, _ := verification(t, "id: T1", before, c.after, c.task+c.project)
		if c.task != "" {
			v.Task.Checks, v.Config.Checks = v.Config.Checks, nil
		}
		report, err := v.Verify(t.Context())
		finding, guardErr := v.Guard(t.Context())
		if err != nil || guardErr != nil || !report.Passed() || (finding != nil) != c.asks {
			t.Errorf("%s: %s, %v, %v, %v", name, report.Summary(), finding, err, guardErr)
		}
	}
}

func TestRewritesTestsCoversTheNewName(t *testing.T) {
	const old, other = "# One of several lines\n# that stay as they are.\ngrep -q old value\n", "grep old value\n"
	before := files{"value": "old", "tests/a.sh": old, "tests/other.sh": other}
	for newName, want := range map[string]string{
		"tests/b.sh":        "tests/other.sh",
		"tests/conftest.py": "tests/other.sh tests/conftest.py",
	} {
		after := files{"value": "new", "tests/a.sh": deleted, newName: strings.Replace(old, "old", "new", 1), "tests/other.sh": "grep new value\n"}
		v, _ := verification(t, "id: T1\nrewrites_tests: [tests/a.sh]", before, after, `for t in tests/*.sh; do sh "$t" || exit; done`)
		finding, err := v.Guard(t.Context())
		if err != nil || finding == nil || strings.Join(finding.Files, " ") != want {
			t.Errorf("%s: got %v, %v; want a finding about %s", newName, finding, err, want)
		}
	}
}

func TestOnlyAdds(t *testing.T) {
	const old = "package a\nimport \"testing\"\nfunc TestA(t *testing.T) {\n\tfor _, c := range []row{\n\t\t{1, 2},\n\t} {\n\t\tcheck(t, c)\n\t}\n}\n"
	for now, want := range map[string]bool{
		old + "// More.\n" + goB:                                                                               true,
		old + "func fresh() {\n\treturn\n}\n":                                                                  true,
		strings.Replace(old, "{1, 2},", "{1, 2},\n\t\t{3, 4},", 1):                                             true,
		strings.Replace(old, `import "testing"`, "import (\n\t\"os\"\n\t\"testing\"\n)", 1):                    true,
		strings.Replace(old, "{1, 2},", "{1, 1},", 1):                                                          false,
		strings.Replace(old, "check", "continue\n\t\tcheck", 1):                                                false,
		strings.Replace(old, "check", "c.want = c.got\n\t\tcheck", 1):                                          false,
		strings.Replace(old, "check", "if v := f(); v != 1 {\n\t\t\tt.Errorf(\"%d\", v)\n\t\t}\n\t\tcheck", 1): true,
		strings.Replace(old, "check", "if c.want = f(); false {\n\t\t\tt.Error()\n\t\t}\n\t\tcheck", 1):        false,
		strings.Replace(old, "check(t, c)", "if false {\n\t\t\tt.Error()\n\t\tcheck(t, c)\n\t\t}", 1):          false,
		old + "func init() {\n}\n":                                                                             false,
		old + "func check(t *testing.T, c row) {\n}\n":                                                         false,
	} {
		if onlyAdds("a_test.go", old, now) != want {
			t.Errorf("want %v for\n%s", want, now)
		}
	}
}

func TestUnittestLacksWhatItSelects(t *testing.T) {
	const rule = "\n----------------------------------------------------------------------\n"
	for output, want := range map[string]bool{
		"ERROR: BTest (unittest.loader._FailedTest.BTest)" + rule + "AttributeError: module 'tests.test_a' has no attribute 'BTest'": true,
		"ERROR: test_b (unittest.loader._FailedTest)" + rule + "AttributeError: type object 'A' has no attribute 'test_b'":           true,

		"ERROR: test_a (unittest.loader._FailedTest.test_a)" + rule + "ImportError: Failed to import test module: test_a":                             false,
		"ERROR: test_a (tests.test_a.A.test_a)" + rule + "Traceback (most recent call last):\nAttributeError: module 'a' has no attribute 'TestData'": false,
	} {
		if nothingToRun().MatchString(output) != want {
			t.Errorf("want %v for\n%s", want, output)
		}
	}
}

func TestRanNoTests(t *testing.T) {
	const (
		goNone   = "ok  \tm/a\t0.006s [no tests to run]\n?   \tm/b\t[no test files]\n"
		goSome   = goNone + "ok  \tm/c\t(cached)\n"
		rustNone = "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 1 filtered out; finished in 0.00s\n"
		rustSome = "test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n"
	)
	for _, c := range []struct {
		command, output string
		want            bool
	}{
		{"go test -run X ./...", goNone, true},
		{"go test -run=X ./b", "?   \tm/b\t[no test files]\n", true},
		{"go test -v -run TestA/y", "--- PASS: TestA (0.00s)\ntesting: warning: no tests to run\nPASS\nok  \tm/a\t0.002s\n", true},
		{"go test -json -run X", `{"Action":"output","Output":"ok  \tm/a\t0.003s [no tests to run]\n"}`, true},
		{"./unknown", goNone, true},
		{"go test -run '^$' ./... && go test -run X ./a", goNone, true},
		{"cargo test nope", rustNone, true},
		{"cargo test add && cargo test nope", rustSome + rustNone + rustNone + rustNone, true},
		{"cargo test add && cargo test mul", rustSome + rustNone + rustSome + rustNone, false},
		{"go test -run A ./... && go test -run X ./...", goSome + goNone, true},
		{"go test -run A ./... && go test -run B ./...", goSome + goSome, false},
		{"go test ./... && go test -run X ./a", "ok  \tm/a\t0.1s\nok  \tm/c\t0.1s\n" + goNone, true},
		{"go test ./... && go test -run X ./c", goSome + "ok  \tm/c\t0.1s\n", false},
		{"go test -run '^$' ./... && go test -run X ./c", goSome, false},
		{"mocha -g a && mocha -g zz", "\n  2 passing (2ms)\n\n  0 passing (2ms)\n", true},
		{"npx jest -t zz", "Tests:       2 skipped, 2 total\nRan all test suites with tests matching \"zz\".", true},
		{"jest --passWithNoTests zz", "No tests found, exiting with code 0", true},
		{"vitest run -t zz", " Test Files  1 skipped (1)\n      Tests  2 skipped (2)", true},
		{"mocha -g zz", "\n  0 passing (2ms)\n", true},
		{"node --test --test-name-pattern=zz", "ok 1 - a # SKIP test name does not match pattern\n# pass 0\n# fail 0", true},
		{"node --test --test-name-pattern zz", "1..0\nok 1 - a.test.js\n1..1\n# pass 1\n# fail 0", true},
		{"python3 -m unittest -k zz", "Ran 0 tests in 0.000s\n\nOK", true},
		{"python3 test_a.py -k zz", "Ran 0 tests in 0.000s\n\nOK", true},
		{"mvn test -Dtest=Z -Dsurefire.failIfNoSpecifiedTests=false", "[INFO] BUILD SUCCESS", true},
		{"./gradlew test --tests Z", "> Task :test NO-SOURCE", true},
		{"dotnet test --filter Z", "No test matches the given testcase filter `Z` in a.dll", true},
		{"bundle exec rspec -e zz", "All examples were filtered out\n0 examples, 0 failures", true},
		{"ctest -R zz", "No tests were found!!!", true},

		{"go test -run X ./...", goSome, false},
		{"go test ./...", goNone, false},
		{"go test -run '^$' ./...", goNone, false},
		{"go test -run XXX -bench . ./...", goNone, false},
		{"cargo test adds", rustSome + rustNone, false},
		{"cargo test -p a --lib", strings.Replace(rustNone, "1 filtered", "0 filtered", 1), false},
		{"jest -t a", "Tests:       1 skipped, 1 passed, 2 total\nRan all test suites with tests matching \"a\".", false},
		{"jest --passWithNoTests", "No tests found, exiting with code 0", false},
		{"vitest run -t a", "      Tests  1 passed | 1 skipped (2)", false},
		{"node --test --test-name-pattern=a", "ok 1 - a\n1..0\nok 2 - b.test.js\n# pass 2\n# fail 0", false},
		{"pytest -k a", "1 passed, 1 deselected in 0.01s", false},
		{"mvn test -Dtest=A", "[INFO] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD SUCCESS", false},
		{"dotnet test --filter A", "No test matches the given testcase filter `A` in a.dll\nPassed!  - Failed:     0, Passed:     2, Skipped:     0", false},
	} {
		commands := func() []reach.Command {
			return reach.Of(c.command, func(string) (string, bool) { return "", false }).Commands
		}
		if ranNoTests(c.output, commands) != c.want {
			t.Errorf("want %v for %s:\n%s", c.want, c.command, c.output)
		}
	}
}
