//go:build measure

package index

import (
	"flag"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"

	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/search"
)

var commitsFlag = flag.Int("commits", 300, "how many of the latest commits to ask about")

// A question is a commit's subject, and the source files that it changed.
type question struct {
	commit, subject string
	files           []string
}

// TestFindsChangedFiles asks for each commit's subject, on the tree and the history from before it,
// and counts how often the top 5 source files hold all that it changed. It does so once from each
// commit's own parent, and once for all from before the oldest, where history is as stale as can be.
//
//	go test -tags measure ./workspace/index -run FindsChangedFiles -v -args -repo FOLDER
func TestFindsChangedFiles(t *testing.T) {
	x := cloneMeasured(t)
	questions := latestQuestions(x, *commitsFlag)
	for _, mode := range []string{"from each parent", "from before all"} {
		plain, split := newBM25(plainWords), newBM25(search.Terms)
		var asked, ours, byPlain, bySplit float64
		for _, q := range questions {
			before := q.commit + "^"
			if mode == "from before all" {
				before = questions[0].commit + "^"
			}
			v := viewBefore(t, x, before)
			if !holdsAll(v.Paths, q.files) {
				continue
			}
			var top []string
			for _, hit := range v.Search(Query{Text: q.subject, Kinds: []string{KindCode}, Limit: 5}) {
				top = append(top, hit.Path)
			}
			asked++
			ours, byPlain, bySplit = ours+points(top, q), byPlain+points(plain.top(v, q.subject), q), bySplit+points(split.top(v, q.subject), q)
		}
		t.Logf("%s, %.0f commits: Centaur %.1f%%, plain BM25 %.1f%%, BM25 on Centaur's terms %.1f%%", mode, asked, ours/asked, byPlain/asked, bySplit/asked)
		if ours/asked < byPlain/asked+8 {
			t.Errorf("%s: want 8 points more than plain BM25", mode)
		}
	}
}

func holdsAll(all, some []string) bool {
	return !slices.ContainsFunc(some, func(file string) bool { return !slices.Contains(all, file) })
}

func points(top []string, q question) float64 {
	if holdsAll(top, q.files) {
		return 100
	}
	return 0
}

// cloneMeasured returns the index of a clone of -repo, whose HEAD may be moved.
func cloneMeasured(t *testing.T) *Index {
	_, original := openMeasured(t)
	w := must(workspace.At(t.TempDir()))
	must(original.Run("clone", "--quiet", "--shared", "--no-checkout", ".", w.Dir))
	repo := must(git.Open(w.Dir))
	t.Cleanup(repo.Close)
	return Open(w, repo)
}

func viewBefore(t *testing.T, x *Index, commit string) *View {
	must(x.repo.Run("update-ref", "--no-deref", "HEAD", commit))
	return must(x.At(t.Context(), commit))
}

// latestQuestions returns, oldest first, the latest commits that changed from 1 to 5 existing source files.
func latestQuestions(x *Index, count int) (questions []question) {
	log := must(x.repo.Run("log", "--topo-order", "--no-merges", "--min-parents=1", "--no-renames", "--diff-filter=M", "--name-only", "--format=%x00%H %s", "-n", "10000"))
	for _, entry := range strings.Split(log, "\x00")[1:] {
		lines := strings.Split(entry, "\n")
		commit, subject, _ := strings.Cut(lines[0], " ")
		files := slices.DeleteFunc(lines[1:], func(file string) bool { return file == "" || kindOf(file) != KindCode })
		if len(files) >= 1 && len(files) <= 5 && len(questions) < count {
			questions = append(questions, question{commit, subject, files})
		}
	}
	slices.Reverse(questions)
	return questions
}

// plainWords splits as SQLite's FTS5 does by default.
func plainWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// bm25 is the textbook ranking, with k1 = 1.2 and b = 0.75, of the path and text of source files.
type bm25 struct {
	split  func(string) []string
	counts map[string]map[string]float64 // by path and blob, then by word; "" has the length
}

func newBM25(split func(string) []string) bm25 { return bm25{split, map[string]map[string]float64{}} }

func (b bm25) count(v *View, file int) map[string]float64 {
	key := v.Paths[file] + v.files[file].blob
	if b.counts[key] == nil {
		b.counts[key] = map[string]float64{}
		for _, word := range b.split(v.Paths[file] + " " + v.source(file)) {
			b.counts[key][word]++
			b.counts[key][""]++
		}
	}
	return b.counts[key]
}

func (b bm25) top(v *View, query string) (paths []string) {
	documents, length := map[int]map[string]float64{}, 0.0
	for file := range v.files {
		if v.kind(file) == KindCode {
			documents[file] = b.count(v, file)
			length += documents[file][""]
		}
	}
	r, all := ranking{scores: make([]float64, len(v.files))}, float64(len(documents))
	for _, word := range slices.Compact(slices.Sorted(slices.Values(b.split(query)))) {
		having := 0.0
		for _, counts := range documents {
			having += min(1, counts[word])
		}
		for file, counts := range documents {
			r.scores[file] += math.Log(1+(all-having+0.5)/(having+0.5)) * counts[word] * 2.2 / (counts[word] + 1.2*(0.25+0.75*counts[""]*all/length))
		}
	}
	for _, file := range r.best(5, func(int) bool { return true }) {
		paths = append(paths, v.Paths[file])
	}
	return paths
}
