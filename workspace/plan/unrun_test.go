package plan

import (
	"slices"
	"strings"
	"testing"

	"centaur/workspace/text"
)

// beneath returns a plan of one item with these lines beneath it. G stands for a command.
func beneath(lines string) string {
	return md(strings.ReplaceAll("- [ ] T1: Make it good\n  "+strings.ReplaceAll(lines, "\n", "\n  ")+"\n", "G", "grep -qx good v.txt"))
}

func TestWhatLooksLikeACheckIsAnError(t *testing.T) {
	var plans []string
	for _, lines := range []string{
		"- test: ´G´", "- Tests: ´G´", "- **Verify**: ´G´", "- **Verification:** ´G´.", "- VALIDATE: G", "- run: ´mytool´", "- cmd = ´G´", "test: G",
		"- Acceptance: ´G´", "- Acceptance criteria: ´go test ./...´ passes on Linux", "- Done when: ´G´", "- Done when ´make test´ is green", "- how_to_test: pytest",
		"- test：´G´", "- 验证：´G´", "- 验收标准：G", "- Prüfung: ´G´", "- verfy: ´G´", `- test: "go test ./..."`, "- tests: [npm test]", "- verify: <code>G</code>",
		"- Expected: ´G´ exits 0", "- test: make good", `- verify: test "$(cat v.txt)" = good`, "- test: {run: go test, before: fail}", "- verify: grep -q the v.txt",
		"- verify: for f in a b; do test -s $f; done", "- verify: “go test ./...”",
		"- Check ´G´", "- check G", "- check - ´G´", "- check — G", "- check -> ´G´", "- Verify with ´G´", "- Run ´go test ./...´", "- ✅ ´G´", "| check | ´G´ |",
		"- ´go test ./...´ must pass", "Make sure that ´npm run lint´ passes before you finish.", "Run ´./smoke.sh´ to verify the change", "- ´G´ should exit 0",
		"- ´G´", "- G", "- test -s v.txt", "- go test ./...", "$ G", "- $ mytool", "- ´$ G´", "1. ´G´", "- ´G´ (the value)", "- verify: CI=1 npm test", "- test: [ -f v.txt ]",
		"- Tests:\n  - ´G´", "- verify:\n  ´´´\n  G\n  ´´´", "Verify with:\n\n´´´sh\nmytool\n´´´", "**Verification**\n- ´G´", "´´´sh\nG\n´´´", "- test:\n  G",
		"Parse the days. These have to pass:\n- ´G´", "- verify: |\n    G", "´´´console\n$ go test\nok\n´´´",
		"- check: ´true´\n  - ´mytool´", "- check: ´true´\n- ´G´", "- check: ´true´\n  ´´´\n  G\n  ´´´", "- check: ´true´\n\n´´´sh\nmytool\n´´´", "- check: ´true´\n- and ´G´",
		"- check:\n  ´´´\n  true\n  ´´´\n  ´´´\n  G\n  ´´´", "- check: test -s v.txt\n  G", "- check: ´true´\n´G´",
		"- files: v.txt, check: ´G´", "- files: v.txt check: G", "- files: v.txt; test: G", "- files: v.txt，check：´G´", "- files: v.txt ´G´", "- unit: set_plus | check: x", "- Acceptance: ´app --json´ prints JSON", "- check: ´true´\n- ´mytool all´",
		"- files:\n  - v.txt\n  - test: ´G´", "- check: G, files: v.txt", "- check: true; check: G", "- files: v.txt, forbidden_delta: go.mod",
		"Write good. Check: ´G´", "Write good (verify with ´G´)", "Write good, then check: G",
	} {
		plans = append(plans, beneath(lines))
	}
	for _, src := range []string{
		"- [ ] T1: a, check: ´go vet´", "- [ ] a (verify: go test ./...)", "- [ ] a — ´go test´", "- [ ] a check: ´go vet´", "- [ ] a (files: x)", "- [ ] a\n  - [ ] test: ´go test´",
		"- [ ] a\n- test: ´go test´", "# Plan\n- check: ´go test´\n## A\n- [ ] a", "- [ ] a\n\ncheck: ´go test´", "- [ ] a\n## Verification\n- ´go test´", "- [ ] p\n  - test: ´go test´\n  - [ ] a",
	} {
		plans = append(plans, md(src))
	}
	for _, src := range plans {
		if got := Parse(src).Problems; len(got) != 1 || got.Err() == nil || !strings.Contains(got.Error(), `"- `) {
			t.Errorf("%s\ngot %v", src, got)
		}
	}
}

func TestNotesStayNotes(t *testing.T) {
	var plans []string
	for _, lines := range []string{
		"Use ´strings.Cut´ here.", "- ´parse()´ returns an error", "- ´duration.go´", "- ´--json´", "- ´ParseDays´", "- ´func parse(s string) error´", "- ´x = 1´",
		"Run ´go generate ./...´ after you edit the schema.", "Check ´git log´ for the history.", "The suite (´go test ./...´) is slow.", "- Note: ´go test´ caches results",
		"- Tests: add a table in ´parse_test.go´", "- tests: ´parse_test.go´", "- Test: ´parse(\"3d\")´ is 72h", "- Tests: make sure that it works", "- test: go through every unit",
		"- Verify: find the cause first", "- test the parser", "- make config.go smaller", "- Check that ´--json´ works", "- Acceptance: days parse",
		"- Example: ´app --days 3´", "- Repro: ´go test -run Days´", "- Usage:\n  - ´app --days 3´", "Today this crashes:\n´´´sh\ngo test -run Days\n´´´",
		"´´´go\ngo test()\n´´´", "- Tests:\n  ´´´go\n  parse(x)\n  ´´´", "´´´json\n{}\n´´´", "> test: ´G´", "<!-- test: ´G´ -->", "- test: ´G´ <!-- not a check -->",
		"- check: ´G´\n- Make sure that ´G´ passes", "- check: ´G´\n- ´parse´ is the place", "- check: ´G´\n  - covers the ´good´ case", "It costs $ 5.", "| Build | 0.8 s | 1.7 s |", "- Tests: cover --json too", "- check: ´G´\nKeep ´git log´ tidy.",
		"- check: grep -q 'a, files: b' v.txt", "- check: ´echo a; grep check: v.txt´", "- files: test/a.go, ´my file.txt´, check.go, ´./run me.sh´", "- baseline: ´go test´ passes",
		"- check: {run: go test, before: fail, timeout: 5m}", "- why blocked: a failure, check: ´G´", "´npm test´ fails on Windows.", "- ´go test´ uses the cache", "- Run ´go mod tidy´",
	} {
		plans = append(plans, beneath(lines))
	}
	for _, src := range []string{
		"- [ ] Make ´go test ./...´ pass", "- [ ] Run ´go test´", "- [ ] Fix the flaky test: ´pytest -k a´ hangs", "- [ ] test: cover the parser", "- [ ] Rename files: a to b",
		"- [x] a\n  - test: ´go test´", "- [~] p\n  - [ ] a\n    - test: ´go test´", "Build it with ´make´.\n- [ ] a", "- [x] a\n## Verification\n- ´go test´",
		"- [ ] CI: run ´go test´ on every push", "- [ ] a\n## Usage\n´´´sh\nmake test\n´´´",
	} {
		plans = append(plans, md(src))
	}
	for _, src := range plans {
		if got := Parse(src).Problems; got != nil {
			t.Errorf("%s\ngot %v", src, got)
		}
	}
}

func TestEveryLineOfACheckIsRead(t *testing.T) {
	for lines, want := range map[string][]string{
		"- check: |\n    a\n    b":                {"a\nb"},
		"- check:\n    a\n    b":                  {"a\nb"},
		"- check:\n\n  ´´´sh\n  a\n  b\n  ´´´":    {"a\nb"},
		"- check: a &&\n    b\n    --flag\n- c d": {"a && b --flag"},
		"- checks:\n  - a\n  - b":                 {"a", "b"},
	} {
		if p := Parse(beneath(lines)); !slices.Equal(values(p.Items[0], "check"), want) || p.Problems != nil {
			t.Errorf("%q: got %q, %v", lines, values(p.Items[0], "check"), p.Problems)
		}
	}
}

func TestForeignTextIsNoCheck(t *testing.T) {
	for _, foreign := range []string{"Verify: `go test`", "Parse days (check: `go vet`)", "a, files: b", "`mytool`", "```sh\nmytool\n```", "$ make"} {
		draft := Draft{ID: "T1", Title: foreign, Section: "Imported", Intro: foreign, Context: foreign, Fields: []Field{{Key: "check", Value: "x"}}}
		if p := Parse(Parse("").Append(draft)); p.Problems != nil || p.Items[0].Title != text.OneLine(foreign) {
			t.Errorf("%s\n%v", p.src, p.Problems)
		}
	}
}
