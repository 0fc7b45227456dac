package contract

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"centaur/contract/reach"
	"centaur/workspace/git"
	"centaur/workspace/text"
)

// Counting is the stage of a run whose output the guard needs, so no cache can answer for it.
const Counting Stage = "count"

// A summary is how one test runner says how much it ran. A match counts as the sum of its groups, or else as one.
type summary struct {
	tool     string   // as reach names it
	hints    []string // its output has one of these; they spare a long output the patterns
	unit     string   // what it counts, if not tests
	ran      *regexp.Regexp
	less     *regexp.Regexp // what ran counts, though it is no test
	started  *regexp.Regexp // shows that the runner ran, where ran need not match
	filtered *regexp.Regexp // shows that a filter left tests out
}

var summaries = sync.OnceValue(func() []summary {
	lines := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?m)` + pattern) }
	return []summary{
		{
			tool: "go test", hints: []string{"ok  ", "FAIL", "no test", "coverage: "}, unit: "package",
			ran:      lines(`(?:^|"Output":")(?:ok  |FAIL)(?:\t|\\t| +)\S+(?:\t|\\t| +)[\d(\[]`),
			less:     lines(`\[no tests to run\]|warning: no tests to run\nPASS\n(?:coverage.*\n)?ok .*\ds$`),
			started:  lines(`\[no test files\]|^\s+\S+\s+coverage: 0\.0%`),
			filtered: lines(`\[no tests to run\]|warning: no tests to run`),
		},
		{
			tool: "cargo test", hints: []string{"test result: "},
			ran:      lines(`^test result: \w+\. (\d+) passed; (\d+) failed`),
			filtered: lines(`; [1-9]\d* filtered out`),
		},
		{
			tool: "pytest", hints: []string{" passed", " failed", " deselected"},
			ran:      lines(`^[= ]*(?:(\d+) failed(?:, (\d+) passed)?|(\d+) passed)\b.* in [\d.]+s`),
			filtered: lines(`\d+ deselected.* in [\d.]+s`),
		},
		{ // unittest
			tool: "pytest", hints: []string{"Ran "},
			ran: lines(`^Ran (\d+) tests? in [\d.]+s`),
		},
		{
			tool: "jest", hints: []string{"Tests: ", "No tests found"},
			ran:      lines(`^Tests: +(?:(\d+) failed, )?(?:\d+ skipped, )?(?:\d+ todo, )?(?:(\d+) passed, )?\d+ total`),
			started:  lines(`^No tests found, exiting with code 0`),
			filtered: lines(`^Ran all test suites.* matching`),
		},
		{
			tool: "vitest", hints: []string{" Tests  ", "No test files found"},
			ran:     lines(`^ +Tests  (?:(\d+) failed[ |]+)?(?:(\d+) passed)?.*\(\d+\)$`),
			started: lines(`^No test files found, exiting with code 0`),
		},
		{
			tool: "mocha", hints: []string{" passing ("},
			ran: lines(`^  (\d+) (?:passing \(|failing$)`),
		},
		{
			tool: "node --test", hints: []string{" pass "},
			ran:      lines(`^[#ℹ] (?:pass|fail) (\d+)$`),
			less:     lines(`^(?:ok \d+ -|✔) \S+\.[cm]?[jt]s(?: \([\d.]+ms\))?$`), // a file in which no test ran passes as one
			filtered: lines(`test name does not match pattern`),
		},
		{
			tool: "bun test", hints: []string{" pass\n"},
			ran: lines(`^ (\d+) (?:pass|fail)$`),
		},
		{
			tool: "deno test", hints: []string{" passed"},
			ran:      lines(`^(?:ok|FAILED) \| (\d+) passed.*\| (\d+) failed`),
			filtered: lines(`\| [1-9]\d* filtered out`),
		},
		{
			tool: "mvn test", hints: []string{"Tests run: ", "BUILD SUCCESS"},
			ran:     lines(`Tests run: (\d+), Failures: \d+, Errors: \d+, Skipped: \d+$`),
			started: lines(`^\[INFO\] BUILD SUCCESS`),
		},
		{
			tool: "gradle test", hints: []string{"> Task "},
			started: lines(`^> Task \S*:test NO-SOURCE`),
			ran:     lines(`^> Task \S*:test(?: UP-TO-DATE| FROM-CACHE| FAILED)?$`), unit: "project",
		},
		{
			tool: "dotnet test", hints: []string{"Passed: ", "Failed: ", "Test summary: ", "No test matches"},
			ran:      lines(`^\w+! +- Failed: +(\d+), Passed: +(\d+)|^ +(?:Passed|Failed): (\d+)$|^Test summary: .*succeeded: (\d+)`),
			filtered: lines(`No test matches the given testcase filter`),
		},
		{
			tool: "rspec", hints: []string{" example"},
			ran:      lines(`^(\d+) examples?, \d+ failures?`),
			filtered: lines(`^All examples were filtered out$`),
		},
		{
			tool: "rake test", hints: []string{" assertions", "Nothing ran"},
			ran:      lines(`^(\d+) (?:runs|tests), \d+ assertions`),
			filtered: lines(`^Nothing ran for filter`),
		},
		{
			tool: "ctest", hints: []string{"tests failed out of", "No tests were found"},
			ran:     lines(`tests failed out of (\d+)`),
			started: lines(`^No tests were found!!!`),
		},
		{
			tool: "googletest", hints: []string{"[======"},
			ran:      lines(`^\[=+\] (\d+) tests? from \d+ test \w+ ran`),
			filtered: lines(`^Note: Google Test filter = `),
		},
		{
			tool: "phpunit", hints: []string{"OK (", "Assertions", "No tests executed"},
			ran:     lines(`^OK \((\d+) tests?,|^Tests: (\d+), Assertions`),
			started: lines(`^No tests executed!`),
		},
		{
			tool: "swift test", hints: []string{"Executed ", "Test run with", "No matching test"},
			ran:      lines(`Executed (\d+) tests?, with|Test run with (\d+) tests?`),
			filtered: lines(`No matching test cases were run`),
		},
		{
			tool: "bats", hints: []string{"1.."},
			ran: lines(`^1\.\.(\d+)$`),
		},
	}
})

func matches(pattern *regexp.Regexp, output string) bool {
	return pattern != nil && pattern.MatchString(output)
}

func total(pattern *regexp.Regexp, output string) (n int) {
	if pattern == nil {
		return 0
	}
	for _, groups := range pattern.FindAllStringSubmatch(output, -1) {
		if len(groups) == 1 {
			n++
		}
		for _, group := range groups[1:] {
			count, _ := strconv.Atoi(group) // one that took no part is empty
			n += count
		}
	}
	return n
}

// testCounts holds how much each runner that an output shows has run.
type testCounts map[*summary]int

func countTests(output string) testCounts {
	counts := testCounts{}
	for i := range summaries() {
		s := &summaries()[i]
		if !slices.ContainsFunc(s.hints, func(hint string) bool { return strings.Contains(output, hint) }) {
			continue
		}
		if matches(s.ran, output) || matches(s.started, output) || matches(s.filtered, output) {
			counts[s] = max(0, total(s.ran, output)-total(s.less, output))
		}
	}
	return counts
}

func plainOutput(result Result) string { return text.LF(text.Plain(result.Output)) }

// RanNoTests reports whether a check that ran on a tree gave a test runner a filter that matched nothing.
// A suite that has no tests yet is no such case, nor is a run that is meant only to build or to benchmark.
func RanNoTests(repo *git.Repo, tree string, result Result) bool {
	return ranNoTests(plainOutput(result), func() []reach.Command { return reach.Of(result.Run, filesOf(repo, tree)).Commands })
}

func ranNoTests(output string, commands func() []reach.Command) bool {
	for s, count := range countTests(output) {
		full, empty := s.reports(output)
		if count > 0 && !empty {
			continue
		}
		own := slices.DeleteFunc(commands(), func(c reach.Command) bool { return c.Tool() != s.tool })
		switch {
		case count > 0:
			if oneRanNothing(s, own, full, output) {
				return true
			}
		case len(own) == 0: // something else has started the runner
			if matches(s.filtered, output) || matches(s.ran, output) && slices.ContainsFunc(commands(), func(c reach.Command) bool { return c.Tool() == "" && c.Filters() }) {
				return true
			}
		case slices.ContainsFunc(own, func(c reach.Command) bool { return c.Filters() && !c.RunsNoTestsOnPurpose() }):
			return true
		}
	}
	return false
}

// reports returns how many of the runner's reports in an output show tests that ran, and whether any shows none.
func (s *summary) reports(output string) (full int, empty bool) {
	if s.ran == nil {
		return 0, false
	}
	for _, report := range s.ran.FindAllString(output, -1) {
		if total(s.ran, report) > 0 {
			full++
		} else {
			empty = true
		}
	}
	less := total(s.less, output)
	if s.unit == "package" {
		full -= less
	}
	return full, empty || less > 0
}

// oneRanNothing reports whether a filter matched nothing in one of several commands, of which others ran tests.
// Their outputs cannot be told apart, so it goes by the number of full reports, of which each command owes one.
func oneRanNothing(s *summary, commands []reach.Command, full int, output string) bool {
	filtering := slices.DeleteFunc(slices.Clone(commands), func(c reach.Command) bool { return !c.Filters() })
	if len(filtering) == 0 || slices.ContainsFunc(commands, reach.Command.RunsNoTestsOnPurpose) {
		return false
	}
	if full < len(commands) {
		return true
	}
	// Go reports on each package, and a command that names just one must find its tests there.
	return s.unit == "package" && !slices.ContainsFunc(filtering, func(c reach.Command) bool { return c.Package() == "" }) &&
		slices.ContainsFunc(filtering, func(c reach.Command) bool {
			return regexp.MustCompile(`/` + regexp.QuoteMeta(c.Package()) + `\s.*\[no tests to run\]`).MatchString(output)
		})
}

// A checkRun names a run of a command on a tree.
type checkRun struct{ tree, command string }

// Remembered returns what a cache keeps of a pass, for a whole run: how many tests ran, and the output if it is short.
func (r Result) Remembered() Result {
	kept := Result{counts: countTests(plainOutput(r))}
	if len(r.Output) <= 8<<10 {
		kept.Output = r.Output
	}
	return kept
}

func (j *judging) noteCounts(tree string, result Result) {
	counts := result.counts
	if counts == nil {
		if result.Output == "" && result.Took == 0 { // a cache has answered for an earlier run
			return
		}
		counts = countTests(plainOutput(result))
	}
	if j.counts == nil {
		j.counts = map[checkRun]testCounts{}
	}
	j.counts[checkRun{tree, result.Run}] = counts
}

// countOn returns how much a check runs on a tree.
func (j *judging) countOn(tree string, d duty) (testCounts, error) {
	for _, stage := range []Stage{Guarding, Counting} {
		if counts, known := j.counts[checkRun{tree, d.Run}]; known {
			return counts, nil
		}
		result, err := j.run(stage, tree, d.Check)
		if err != nil {
			return nil, err
		}
		result.Check = d.Check
		j.noteCounts(tree, result)
	}
	return j.counts[checkRun{tree, d.Run}], nil
}
