package index

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"centaur/workspace"
	"centaur/workspace/git"
)

// The benchmarks run on a repository of your choice, and replace its .centaur/index:
//
//	go test ./workspace/index -run '^$' -bench . -args -repo FOLDER -file net/http/server.go
var (
	repoFlag = flag.String("repo", "", "the repository to measure on")
	fileFlag = flag.String("file", "net/http/server.go", "the file in it that a task changes")
)

const benchTask = "Close idle connections when the server shuts down"

func openMeasured(b testing.TB) (workspace.Workspace, *git.Repo) {
	if *repoFlag == "" {
		b.Skip("needs -args -repo FOLDER")
	}
	w := must(workspace.At(*repoFlag))
	repo := must(git.Open(w.Dir))
	b.Cleanup(repo.Close)
	return w, repo
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func BenchmarkFromNothing(b *testing.B) {
	w, repo := openMeasured(b)
	for b.Loop() {
		if err := os.RemoveAll(w.Path(workspace.IndexDir)); err != nil {
			b.Fatal(err)
		}
		must(Open(w, repo).Fresh(b.Context()))
	}
}

func BenchmarkFreshSearch(b *testing.B) {
	w, repo := openMeasured(b)
	must(Open(w, repo).Fresh(b.Context()))
	for b.Loop() {
		must(Open(w, repo).Fresh(b.Context())).Search(Query{Text: benchTask, Limit: 10})
	}
}

// BenchmarkTask is what the engine asks for one task: the worker's hints, and the validator's
// on a tree in which one file is new to the index.
func BenchmarkTask(b *testing.B) {
	w, repo := openMeasured(b)
	x, tree := Open(w, repo), must(repo.TreeOf("HEAD"))
	src := must(repo.Read(tree + ":" + *fileFlag))
	must(x.At(b.Context(), tree))
	for n := 0; b.Loop(); n++ {
		b.StopTimer()
		middle := len(src)/2 + slices.Index(src[len(src)/2:], '\n')
		edited := must(repo.WriteFile(slices.Concat(src[:middle], fmt.Appendf(nil, " // %d %d", os.Getpid(), n), src[middle:])))
		next := must(repo.Edit(tree, []git.Change{{Path: *fileFlag, New: edited}}))
		b.StartTimer()
		base := must(x.At(b.Context(), tree))
		hints := slices.Concat(base.WorkerHints([]string{*fileFlag}, benchTask), must(x.At(b.Context(), next)).ValidatorHints(base))
		if tree = next; n == 0 && testing.Verbose() {
			b.Logf("%s", hints)
		}
	}
}

func BenchmarkSupervisor(b *testing.B) {
	w, repo := openMeasured(b)
	x := Open(w, repo)
	must(x.At(b.Context(), "HEAD"))
	for b.Loop() {
		must(x.At(b.Context(), "HEAD")).SupervisorHints([]Item{{"T1", benchTask}})
	}
}
