package spec

import (
	"fmt"
	"slices"

	"centaur/workspace"
	"centaur/workspace/checksum"
	"centaur/workspace/diagnostic"
	"centaur/workspace/glob"
	"centaur/workspace/knowledge"
	"centaur/workspace/knowledge/store"
	"centaur/workspace/shell"
)

// Checks returns the checks that specs impose on a diff: those of entries that name no paths, or one that changed.
// Roles, keyword filters and the budget have no say in it.
func Checks(s *store.Store, changed []string) ([]workspace.Check, error) {
	found := DistinctChecks(s.Read(Format), func(e *knowledge.Entry) bool {
		return len(e.Paths) == 0 || slices.ContainsFunc(changed, func(file string) bool { return glob.Any(e.Paths, file) })
	})
	return found, s.Problems.Err()
}

// ChecksDigest changes whenever Checks may answer otherwise for the same diff.
func ChecksDigest(s *store.Store) string {
	var parts []string
	for _, e := range s.Read(Format) {
		if enforces(&e) {
			parts = append(parts, e.Check, checksum.Of(e.Paths...))
		}
	}
	return checksum.Of(append(parts, fmt.Sprint(s.Problems.Err()))...)
}

func enforces(e *knowledge.Entry) bool { return e.Check != "" && !e.Retired }

// DistinctChecks returns the enforced checks of the specs that apply, each once.
func DistinctChecks(specs []knowledge.Entry, applies func(*knowledge.Entry) bool) []workspace.Check {
	found, seen := []workspace.Check{}, map[string]bool{}
	for i := range specs {
		if e := &specs[i]; enforces(e) && !seen[e.Check] && applies(e) {
			found, seen[e.Check] = append(found, workspace.Check{Run: e.Check}), true
		}
	}
	return found
}

// HiddenFailures returns an error for each enforced check of a spec that throws a failure away.
func HiddenFailures(s *store.Store) (problems diagnostic.Problems) {
	for _, e := range s.Read(Format) {
		if !enforces(&e) {
			continue
		}
		if hidden := shell.HiddenFailures(e.Check); hidden != nil {
			problems = append(problems, diagnostic.Problem{File: e.Where(), Line: e.Line, Col: 1, Rule: "spec-entry", Message: hidden[0]})
		}
	}
	return problems
}
