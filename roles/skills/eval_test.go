package skills

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"centaur/workspace"
)

var public = flag.String("skills", "", "the skills folder of a checkout of anthropics/skills")

// TestPublicSkills scores the requests in testdata:
//
//	go test ./roles/skills -run TestPublicSkills -v -skills PATH/skills
func TestPublicSkills(t *testing.T) {
	if *public == "" {
		t.Skip("needs -skills")
	}
	w := project(t, map[string]string{".agents/keep": ""})
	if err := os.Symlink(must(filepath.Abs(*public)), w.Path(".agents/skills")); err != nil {
		t.Fatal(err)
	}
	right, all := 0, 0
	for _, file := range must(filepath.Glob("testdata/*.tsv")) {
		r, a := evaluate(t, w, file)
		right, all = right+r, all+a
	}
	if right*100 < all*85 {
		t.Errorf("the first skill is right for %d of %d, short of 85%%", right, all)
	}
}

// evaluate counts the requests of a file that some skill fits. The others must match nothing.
func evaluate(t *testing.T, w workspace.Workspace, file string) (rightFirst, fitting int) {
	right, all := map[bool]int{}, map[bool]int{} // by whether a skill fits
	for line := range strings.Lines(string(must(os.ReadFile(file)))) {
		want, request, ok := strings.Cut(strings.TrimSpace(line), "\t")
		if !ok {
			continue
		}
		got, matches := "none", find(w, request).Matches
		if len(matches) > 0 {
			got = matches[0].Name
		}
		if all[want != "none"]++; got == want {
			right[want != "none"]++
		} else {
			t.Logf("%s: got %s, want %s", request, got, want)
		}
	}
	t.Logf("%s: right first skill: %d of %d; nothing where none fits: %d of %d", file, right[true], all[true], right[false], all[false])
	if right[false] < all[false] {
		t.Error("a skill was matched where none fits")
	}
	return right[true], all[true]
}
