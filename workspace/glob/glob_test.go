package glob

import (
	"math/rand/v2"
	"strings"
	"testing"
)

type pair struct {
	a, b string
	want bool
}

func check(t *testing.T, f func(a, b string) bool, pairs []pair) {
	t.Helper()
	for _, p := range pairs {
		if got := f(p.a, p.b); got != p.want {
			t.Errorf("(%q, %q) = %v, want %v", p.a, p.b, got, p.want)
		}
	}
}

func TestMatch(t *testing.T) {
	check(t, Match, []pair{
		{"a.go", "a.go", true}, {"a.go", "x/a.go", false}, {"./a.go", "a.go", true}, {"/a.go", "a.go", true},
		{"src", "src/x/a.go", true}, {"src", "src2/a.go", false}, {"src", "x/src/a.go", false},
		{"src/", "src/a.go", true}, {"src/", "src", false}, {".", "a/b", true}, {"./", "a", true}, {"", "a", false},
		{"*.go", "x/y/a.go", true}, {"./*.go", "x/a.go", false}, {"*.go", ".hidden.go", true},
		{"src/*.go", "src/x/a.go", false}, {"src/*", "src/x/a.go", true}, {"src/**", "src/x/a.go", true},
		{"test*/", "x/tests/a.go", true}, {"test*/", "x/test.go", false}, {"**/testdata", "x/testdata/a", true},
		{"*.{go,md}", "x/a.md", true}, {"v[12].txt", "x/v1.txt", true}, {"**", "../a", false},
		{"app/[id]/page.tsx", "app/[id]/page.tsx", true}, {"app/[id]/page.tsx", "app/i/page.tsx", false},
		{"app/[id]/*.tsx", "app/[id]/page.tsx", true}, {"app/[[...all]]", "app/[[...all]]/page.tsx", true},
		{"[id].tsx", "x/[id].tsx", false}, {"a[.txt", "a[.txt", true}, {"{{name}}/a.py", "{{name}}/a.py", true},
	})
}

func TestCovers(t *testing.T) {
	check(t, Covers, []pair{
		{"src", "./src/a.go", true}, {"src/**", "src/x/*.go", true}, {"src/", "src/**", true}, {"src", "src/**", true},
		{"*.go", "src/*_test.go", true}, {"*_test.go", "*.go", false}, {"src/*.go", "src/**/*.go", false},
		{"**", ".", true}, {".", "*.go", true}, {"src", "*.go", false}, {"src/*", "src/**", true},
		{"*.go", "{a,b}.go", true}, {"*.{go,md}", "x/*.md", true}, {"a?", "a*", false}, {"src/**", "src/", true},
		{"src/**", "src/[a-c]*.go", true}, {"app/*/*.tsx", "app/[id]/*.tsx", true},
		{"*.lock", "pkg[12]/a.lock", true}, {"*.lock", "pkg[!2]/{a,b}.lock", true}, {"*/a", "pkg[1-3]/a", true}, {"a[!x]/*", "a[!x]/b", true},
		{"d/*/c", "d/a[!x]b/c", false}, {"*/*", `\a{b/c,d}`, false}, {"x[!{a,b}]", "xa", false},
	})
}

func TestOverlap(t *testing.T) {
	check(t, Overlap, []pair{
		{"a.go", "./a.go", true}, {"a.go", "b.go", false}, {"src", "src/a.go", true}, {"src/**", "docs/**", false},
		{"*.go", "src", true}, {"*.go", "*.md", false}, {"*.go", "README.md", false}, {"a*", "*b", true},
		{"src/*.go", "src/a*", true}, {"{a,b}/x", "c/**", false}, {"app/[id]/*", "app/[id]/page.tsx", true},
	})
}

// Covers and Overlap must agree with Match on every path.
func TestComparisonsAgreeWithMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(most int, parts ...string) string {
		var picked []string
		for range 1 + random.IntN(most) {
			picked = append(picked, parts[random.IntN(len(parts))])
		}
		return strings.Join(picked, "/")
	}
	pattern := func() string {
		return join(3, "a", "b", "ab", "*", "**", "a*", "*b", "?", "{a,b}", "[ab]*", "[a]") + []string{"", "", "/"}[random.IntN(3)]
	}
	for range 3000 {
		a, b := pattern(), pattern()
		covers, overlap := Covers(a, b), Overlap(a, b)
		for range 40 {
			path := join(4, "a", "b", "ab", "c", "[a]")
			inA, inB := Match(a, path), Match(b, path)
			if covers && inB && !inA || !overlap && inA && inB {
				t.Fatalf("%q, %q: covers %v, overlap %v, but %q matches %v, %v", a, b, covers, overlap, path, inA, inB)
			}
		}
	}
}

func TestBracesAreBounded(t *testing.T) {
	widest := strings.Repeat("{a,b}", 12)
	for pattern, want := range map[string]bool{
		widest: false, "{" + widest + ",c}": true, strings.Repeat("{a,a}", 100) + "b": true, strings.Repeat(`\{a,a}`, 100): false,
	} {
		if TooWide(pattern) != want || Match(pattern, strings.Repeat("a", 100)) {
			t.Errorf("TooWide(%q) is not %v, or it matches", pattern, want)
		}
	}
}
