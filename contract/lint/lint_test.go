package lint

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"centaur/workspace"
	"centaur/workspace/diagnostic"
	"centaur/workspace/textfile"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/rules")

// library has the one chain and role "quick".
func library(workspace.Config) Library {
	return Library{Problems: func() diagnostic.Problems { return nil }, Resolve: func(key, name string) error {
		if name != "quick" {
			return fmt.Errorf(`unknown %s %q; did you mean "quick"?`, key, name)
		}
		return nil
	}}
}

func write(t testing.TB, files ...txtar.File) workspace.Workspace {
	t.Helper()
	w := workspace.Workspace{Dir: t.TempDir()}
	if err := txtar.Write(&txtar.Archive{Files: files}, w.Dir); err != nil {
		t.Fatal(err)
	}
	return w
}

func lintAll(t testing.TB, w workspace.Workspace) *Report {
	t.Helper()
	report := &Report{Dir: w.Dir}
	if err := report.Open(w, library).Workspace(true); err != nil {
		t.Fatal(err)
	}
	return report
}

// Each archive in testdata/rules is a workspace, below the problems that are expected in it.
func TestRules(t *testing.T) {
	names, _ := filepath.Glob("testdata/rules/*.txtar")
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			var got strings.Builder
			for _, f := range lintAll(t, write(t, archive.Files...)).Findings {
				fmt.Fprintln(&got, f.Error())
			}
			if *update {
				archive.Comment = []byte(got.String())
				err = os.WriteFile(name, txtar.Format(archive), 0o666)
			}
			if err != nil || got.String() != string(archive.Comment) {
				t.Errorf("got\n%swant\n%s%v", &got, archive.Comment, err)
			}
		})
	}
}

// testdata/cases holds tasks as the Python Centaur's users write them, with the exit code that each deserves.
func TestCases(t *testing.T) {
	table, err := os.ReadFile("testdata/cases/expected.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		cells := strings.Split(row, "\t")
		report := &Report{}
		err := report.Open(workspace.Workspace{Dir: t.TempDir()}, library).File("testdata/cases/" + cells[0] + ".md")
		if err != nil || report.Passed() != (cells[1] == "0") {
			t.Errorf("%s: %v %v", row, report.Findings, err)
		}
	}
}

// Each rule is listed in the manual, and has an example in testdata/rules.
func TestManual(t *testing.T) {
	manual, examples := readAll(t, "../../docs/lint.md"), readAll(t, "testdata/rules/*.txtar")
	for _, m := range regexp.MustCompile(`(?:errorf|warnf)\("([a-z-]+)"`).FindAllStringSubmatch(readAll(t, "rule_*.go"), -1) {
		if !strings.Contains(manual, "`"+m[1]+"`") {
			t.Errorf("the manual does not list %s", m[1])
		}
		if !strings.Contains(examples, " ["+m[1]+"]\n") {
			t.Errorf("testdata/rules has no example of %s", m[1])
		}
	}
}

// readAll returns the text of the files that match a pattern, of which there must be some.
func readAll(t *testing.T, pattern string) string {
	names, _ := filepath.Glob(pattern)
	if len(names) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	var all strings.Builder
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		all.Write(data)
	}
	return all.String()
}

func BenchmarkStoredTasks(b *testing.B) {
	var files []txtar.File
	for i := range 1000 {
		src := fmt.Sprintf("---\nid: T%d\nallowed_delta: [src/part%[1]d.go, 'docs/%[1]d/*.md']\nforbidden_delta: [go.mod]\nchecks: [go test -run Part%[1]d ./...]\n---\n# Part %[1]d\nWrite it.\n", i)
		files = append(files, txtar.File{Name: workspace.Workspace{}.TaskPath(fmt.Sprint("T", i)), Data: []byte(src)}, txtar.File{Name: fmt.Sprintf("src/old%d.go", i)})
	}
	w := write(b, files...)
	for b.Loop() {
		lintAll(b, w)
	}
}

func BenchmarkPlan(b *testing.B) {
	for _, items := range []int{100, 1000, 10000} {
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			var src []byte
			for i := range items {
				src = fmt.Appendf(src, "- [ ] T%d: Part %[1]d\n  - files: src/part%[1]d.go, part%[1]d_*.md\n  - check: `go test -run Part%[1]d ./...`\n", i)
			}
			w := write(b, txtar.File{Name: workspace.PlanFile, Data: src}, txtar.File{Name: "src/old.go"})
			for b.Loop() {
				lintAll(b, w)
			}
		})
	}
}

func FuzzLint(f *testing.F) {
	names, _ := filepath.Glob("testdata/rules/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			f.Fatal(err)
		}
		for _, file := range archive.Files {
			f.Add(file.Data)
		}
	}
	files := os.DirFS(write(f, txtar.File{Name: "src/duration.go"}).Dir)
	f.Fuzz(func(t *testing.T, raw []byte) {
		src, err := textfile.Decode("", raw)
		if err != nil {
			return
		}
		env, report := Env{files: newListing(files)}, &Report{}
		report.add(workspace.TaskFile, src, taskFile(src, env))
		report.add(workspace.PlanFile, src, planFile(src, env))
		report.add(workspace.ConfigFile, src, Config(src, env))
		for _, found := range report.Findings {
			if found.Line < 1 || found.Col < 1 || found.Rule == "" || found.Message == "" {
				t.Errorf("%+v has no place, rule or message", found)
			}
		}
		var shown strings.Builder
		if report.WriteText(&shown); strings.Count(shown.String(), "\n") > 3*len(report.Findings)+1 {
			t.Errorf("a problem takes more than its three lines in %q", &shown)
		}
	})
}
