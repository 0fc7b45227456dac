package contract

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"centaur/workspace"
	"centaur/workspace/proc"
	"centaur/workspace/sandbox"
	"centaur/workspace/shell"
	"centaur/workspace/text"
)

// A Stage says why a check was run.
type Stage string

// The stages.
const (
	OnTree     Stage = "tree"    // on the files that would land
	OnBase     Stage = "base"    // before any work
	BeforeWork Stage = "before"  // on the base plus the diff's tests, where it has to fail
	WithHidden Stage = "hidden"  // with the hidden tests laid over the tree
	Guarding   Stage = "guard"   // with the tests as they were at the base
	Building   Stage = "build"   // for what it leaves to a later check, so no cache can answer for it
	Rebuilding Stage = "rebuild" // the same, as the first check in a clean tree
	Formatting Stage = "format"  // a formatter or a hook, for what it does to the files
	InHook     Stage = "hook"    // a hook, for its verdict
)

// OnlyBuilds reports whether a check is run for what it leaves to a later one.
func (s Stage) OnlyBuilds() bool { return s == Building || s == Rebuilding }

// Rewrites reports whether a command may change files. It then finds the change staged on the base.
func (s Stage) Rewrites() bool { return s == Formatting || s == InHook }

// Outcome says how a run at this stage ended, and what it ran on unless that is the files that would land.
func (s Stage) Outcome(outcome string) string {
	return outcome + map[Stage]string{
		OnBase:     " on the base, before any work",
		BeforeWork: " without the change, where it has to fail",
		WithHidden: " with the hidden tests",
		Guarding:   " under the test guard, with the tests as they were",
		Counting:   " once more, for the test guard to count its tests",
		Building:   " for the sake of a later check",
		Rebuilding: " for the sake of a later check",
		Formatting: " while formatting",
	}[s]
}

// A Result is one run of a check.
type Result struct {
	workspace.Check `json:"check"`

	Evidence string        `json:"evidence,omitempty"` // the Runner's name for this run
	Machine  string        `json:"machine,omitempty"`  // where it ran, if not here
	Setup    string        `json:"setup,omitempty"`    // the setup command that failed; the rest is then about that
	Series   []string      `json:"series,omitempty"`   // the checks whose output its tree holds, itself last; nil where the tree is not private
	Exit     int           `json:"exit"`
	TimedOut bool          `json:"timed_out,omitempty"`
	Output   string        `json:"output,omitempty"`  // bounded
	Changed  []string      `json:"changed,omitempty"` // the tracked files that it changed
	Report   []byte        `json:"report,omitempty"`  // its JUnit XML files, one after another
	Took     time.Duration `json:"took"`

	// A formatter or a hook has these in the place of Changed.
	Left     string   `json:"left,omitempty"`     // the tree of the files that it left
	Restaged []string `json:"restaged,omitempty"` // the paths at which it staged something else
	Message  string   `json:"message,omitempty"`  // the commit's message, as commit-msg left it

	// Repeated says that the Runner has already tried a failing check a second time.
	Repeated bool `json:"repeated,omitempty"`

	Refusals []sandbox.Refusal `json:"refusals,omitempty"`

	// A Verification fills these in.
	Stage   Stage    `json:"stage,omitempty"`
	Failure string   `json:"failure,omitempty"` // why the run counts against the work; "" if it does not
	Tests   []string `json:"tests,omitempty"`   // the tests to blame, where they are known

	counts testCounts // of a remembered pass, whose output may be gone
}

// UnmarshalJSON reads all of a Result, where the method of the embedded Check would read only that.
func (r *Result) UnmarshalJSON(data []byte) error {
	type fields Result
	return json.Unmarshal(data, &struct {
		*fields
		UnmarshalJSON struct{} `json:"-"`
	}{fields: (*fields)(r)})
}

// Passed reports whether the command exited 0 in time and left the tracked files alone.
func (r Result) Passed() bool { return r.Fault() == "" }

// Fault says why the command has not passed, or returns "".
func (r Result) Fault() string {
	switch {
	case r.Setup != "":
		return fmt.Sprintf("could not run: the project's setup `%s` %s", r.Setup, Result{Exit: r.Exit, TimedOut: r.TimedOut}.Fault())
	case r.TimedOut:
		return "timed out"
	case r.Exit != 0:
		return fmt.Sprintf("failed with exit code %d", r.Exit)
	case len(r.Changed) > 0:
		return "changed tracked files, which a check must not do: " + some(r.Changed)
	}
	return ""
}

// A Runner runs one check on exactly the files of a git tree. It may answer from a cache.
type Runner func(ctx context.Context, stage Stage, tree string, check workspace.Check) (Result, error)

// RunCheck runs a check in dir, as [shell.Argv] says. base carries the environment, the sandbox, the log
// folder, and the time-out of a check that states none. Changed is left for the caller to measure.
func RunCheck(ctx context.Context, dir string, check workspace.Check, base proc.Cmd) (Result, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Result{}, err
	}
	defer root.Close()
	var stale []string
	if check.JUnit != "" {
		stale, base.Env = removeReports(root, check.JUnit), append(slices.Clip(base.Env), reportEnv)
	}
	base.Argv, base.Dir = shell.Argv(check.Run), dir
	base.Timeout = cmp.Or(time.Duration(check.Timeout), base.Timeout)
	ran, err := proc.Run(ctx, base)
	result := Result{Check: check, Exit: ran.Exit, TimedOut: ran.TimedOut, Output: ran.Output, Refusals: ran.Refusals, Took: ran.Took}
	if check.JUnit != "" {
		result.Report = readReports(root, check.JUnit, stale) // without one, the check fails
	}
	return result, err
}

// some lists the first few names.
func some(names []string) string { return text.List(names, 10) }
