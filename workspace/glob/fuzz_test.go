package glob

import (
	"io/fs"
	"testing"
)

// A wrong yes from Covers would let an agent widen its scope without a person.
func FuzzCoversAgreesWithMatch(f *testing.F) {
	f.Add("src/**", "src/{a,b}/*.go", "src/a/x.go")
	f.Add("*.{js,ts}", "app/[id]/page.ts", "app/[id]/page.ts")
	f.Add("./a*/", "a?/**/[b-d]x", "ab/c/dx")
	f.Fuzz(func(t *testing.T, outer, inner, path string) {
		if !Valid(outer) || !Valid(inner) || !fs.ValidPath(path) || path == "." || len(path) > 200 {
			return
		}
		Overlap(outer, inner)
		if Covers(outer, inner) && Match(inner, path) && !Match(outer, path) {
			t.Errorf("%q is said to cover %q, but only the latter matches %q", outer, inner, path)
		}
	})
}
