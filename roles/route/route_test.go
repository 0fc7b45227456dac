package route

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"centaur/prompts"
	"centaur/workspace"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func builtInChains(t testing.TB) []prompts.Chain {
	return must(prompts.Open(workspace.Workspace{Dir: t.TempDir()}, workspace.DefaultConfig()).Chains())
}

// TestRequests scores each file of labelled requests; -v prints the misses. A request that leads
// to a question counts as right only if the first choice offered is the right one.
func TestRequests(t *testing.T) {
	chains := builtInChains(t)
	for _, file := range must(filepath.Glob("testdata/*.tsv")) {
		var all, right, asked, wrongUnasked int
		for line := range strings.Lines(string(must(os.ReadFile(file)))) {
			columns := strings.Split(strings.TrimSpace(line), "\t")
			if len(columns) != 3 {
				continue
			}
			d := decide(chains, Position{Stage: Stage(columns[0])}, columns[2])
			isRight := d.Chain == columns[1] || d.GoOn && d.Chain == "" && columns[1] == "continue"
			if all++; isRight {
				right++
			}
			if !d.Clear {
				asked++
			} else if !isRight {
				wrongUnasked++
			}
			if !isRight || !d.Clear {
				t.Logf("%s: want %s, got %v", columns[2], columns[1], d.Candidates)
			}
		}
		t.Logf("%s: %d of %d right; %d asked; %d wrong without asking", file, right, all, asked, wrongUnasked)
		if filepath.Base(file) == "requests.tsv" && right*100 < all*90 {
			t.Errorf("%s: short of 90%%", file)
		}
	}
}

func TestDecide(t *testing.T) {
	chains := builtInChains(t)
	for _, c := range []struct {
		stage          Stage
		request, chain string
		clear, think   bool
	}{
		{Existing, "add a profile endpoint", "feature", true, false},
		{Empty, "add a profile endpoint", "new-project", true, false},
		{Existing, "fix it", "debug", true, false},
		{Existing, "we need webhooks", "feature", true, false},
		{Existing, "the token outlives a logout", "debug", false, false},
		{Existing, "that thing from yesterday", "feature", false, false},
		{Failing, "that thing from yesterday", "debug", false, false},
		{Existing, "crash slow", "debug", true, false},
		{Existing, "it is slow and crashes", "debug", false, false},
		{Existing, "How would you refactor the parser?", "refactor", true, true},
		{Existing, "请你会怎么重构解析器", "refactor", true, true},
		{Existing, "add a flag that shows what would be deleted", "feature", true, false},
		{MidPlan, "Please continue.", "", true, false},
		{MidPlan, "请继续", "", true, false},
		{MidPlan, "continue to add endpoints", "feature", true, false},
		{Existing, "", "feature", false, false},
	} {
		if d := decide(chains, Position{Stage: c.stage}, c.request); d.Chain != c.chain || d.Clear != c.clear || d.ThinkOnly != c.think {
			t.Errorf("%s, %q: %+v", c.stage, c.request, d)
		}
	}
}

func BenchmarkRoute(b *testing.B) {
	for b.Loop() {
		decide(builtInChains(b), Position{Stage: Existing}, "review the cache layer and fix whatever you find")
	}
}
