package contract

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"centaur/workspace/checksum"
	"centaur/workspace/git"
	"centaur/workspace/text"
)

// A Report is what a verification measured.
type Report struct {
	Changes    []git.Change `json:"changes,omitempty"` // control files aside; paths are the repository's
	Violations []Violation  `json:"violations,omitempty"`
	Results    []Result     `json:"results,omitempty"`
	Flaky      []string     `json:"flaky,omitempty"` // commands that failed, and passed on their second try
}

// The most of a failure that is passed on.
const (
	maxOutput     = 6 << 10
	maxViolations = 30
)

// Passed reports whether nothing counts against the work.
func (r Report) Passed() bool { return len(r.Violations) == 0 && r.failed() == nil }

func (r Report) failed() *Result {
	if i := slices.IndexFunc(r.Results, func(r Result) bool { return r.Failure != "" }); i >= 0 {
		return &r.Results[i]
	}
	return nil
}

// Summary returns the outcome in one line.
func (r Report) Summary() string {
	const width = 240
	switch failed := r.failed(); {
	case len(r.Violations) == 1:
		return text.Line(r.Violations[0].String(), width)
	case len(r.Violations) > 1:
		others := each(r.Violations[1:], func(v Violation) string { return cmp.Or(v.Path, v.Message) })
		return text.Line(fmt.Sprintf("%s; also %s", r.Violations[0], some(others)), width)
	case failed != nil:
		return text.Line(failed.String(), width)
	}
	commands := slices.Compact(slices.Sorted(slices.Values(each(r.Results, func(r Result) string { return r.Run }))))
	summary := fmt.Sprintf("%s changed, %s passed", text.Count(len(r.Changes), "file"), text.Count(len(commands), "check"))
	if len(r.Flaky) > 0 {
		summary += "; flaky: " + some(r.Flaky)
	}
	return text.Line(summary, width)
}

// Evidence returns, within bounds, what a worker needs to mend a failure, or how each check went.
// It holds nothing of a hidden test but its name.
func (r Report) Evidence() string {
	var b strings.Builder
	if len(r.Violations) > 0 {
		b.WriteString("The diff breaks the contract, so no check was run:\n")
	}
	for i, v := range r.Violations {
		if i == maxViolations {
			fmt.Fprintf(&b, "- and %d more\n", len(r.Violations)-i)
			break
		}
		fmt.Fprintf(&b, "- %s\n", text.Line(v.String(), 400))
	}
	for _, result := range r.Results {
		b.WriteString(result.evidence() + result.advice())
	}
	for _, command := range r.Flaky {
		fmt.Fprintf(&b, "`%s` is flaky: it failed, and then passed\n", text.Line(command, 200))
	}
	return b.String()
}

// String says in one line how a run went.
func (r Result) String() string {
	outcome := map[Stage]string{BeforeWork: "fails without the change, as it must", WithHidden: "passed with the hidden tests"}[r.Stage]
	switch {
	case r.Failure != "" && len(r.Tests) > 0:
		outcome = r.Failure + ": " + some(r.Tests)
	case r.Failure != "":
		outcome = r.Failure
	case outcome == "" && r.Exit != 0:
		outcome = "fails only the tests that fail on the base"
	case outcome == "":
		outcome = "passed"
	}
	return fmt.Sprintf("`%s` %s", text.Line(r.Run, 120), text.Line(outcome, 2000))
}

func (r Result) evidence() string {
	output := strings.TrimSpace(text.Plain(r.Output))
	if r.Failure == "" || output == "" {
		return r.String() + "\n"
	}
	return fmt.Sprintf("%s. Its output:\n%s\n", r, text.Clip(withoutPasses(output), maxOutput))
}

// advice says what a worker cannot tell from the output of a check or a hook that has refused its work.
func (r Result) advice() string {
	switch {
	case r.Stage != InHook && r.Failure != "" && r.Exit == 0 && len(r.Changed) > 0:
		return "If the command generates those files, run it and keep what it writes, so that it has nothing left to change.\n"
	case r.Stage != InHook || r.Failure == "" || r.Setup != "":
		return ""
	case r.Message != "":
		return "The files can stay as they are. Answer with another \"subject\" or, if the hook objects to the body, another \"summary\".\n"
	}
	return "The hook runs with the change staged, and as it was before the change, so editing it does not help.\n"
}

// passedTest matches the line by which a runner names a test that has passed.
var passedTest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:[✔✓√] |--- PASS: |ok \d+ |PASS +\S)|^test \S+ \.\.\. ok$|^\S+::.* PASSED\b`)
})

// withoutPasses leaves the passed tests out of a long output, where they would bury the failure or have it cut.
func withoutPasses(output string) string {
	const few = 20
	lines := strings.Split(output, "\n")
	kept := slices.DeleteFunc(slices.Clone(lines), passedTest().MatchString)
	if len(lines)-len(kept) <= few {
		return output
	}
	return fmt.Sprintf("[%d lines about passed tests are left out]\n%s", len(lines)-len(kept), strings.Join(kept, "\n"))
}

// incidental matches what differs between two runs that fail in the same way.
var incidental = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`\B/(?:[^\s/:'"]+/)+`, // the folders of an absolute path
		`\btmp\.?\w{6,}`,      // a temporary name
		`\d{4}[-/]\d\d[-/]\d\d|\d\d?:\d\d:\d\d(?:[.,]\d+)?`, // a date, a time of day
		`\b(?:\d+m)?\d+(?:\.\d+)? ?(?:[nµum]?s|sec|seconds)\b|duration_ms:? [\d.]+`,
		`\b[0-9a-f]{40}\b|(?:stash|backup) \([\w-]+\)`, // a commit, and lint-staged's names for one
		`\b0x[0-9a-f]{6,}|\b(?:goroutine|pid|seed)[ :=]+\d+`,
	}, "|"))
})

// Fingerprint is equal for two reports of the same failure, times and temporary paths aside.
func (r Report) Fingerprint() string {
	parts := each(r.Violations, Violation.String)
	if failed := r.failed(); failed != nil {
		lines := strings.Split(incidental().ReplaceAllString(text.Plain(failed.Output), ""), "\n")
		slices.Sort(lines) // parallel tests print in any order
		parts = append(append(parts, failed.String()), lines...)
		if failed.Message != "" {
			parts = append(parts, failed.Message)
		}
	}
	return checksum.Of(parts...)
}
