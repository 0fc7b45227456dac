package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"centaur/roles"
	"centaur/roles/state"
	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/journal"
	"centaur/workspace/knowledge/store"
	"centaur/workspace/knowledge/wiki"
	"centaur/workspace/textfile"
)

// The large workspace. Its first task has been blocked since the log began, and its last hundred are open.
const benchTasks, benchBegun, benchEvents = 2000, 1900, 100_000

// Its 10,000 entries: specs in files of 100, lessons in one file, and a file for each page of knowhow and each issue.
const benchSpecs, benchLessons, benchKnowhow, benchIssues = 4000, 3000, 2000, 1000

// benchHeld is how many of its last begun tasks are held, each with a diff of 200 lines.
const benchHeld = 8

// prose returns about 40 words, of which some are rare.
func prose(n int) string {
	return fmt.Sprintf("A parser reports its errors with the line of part%d. Each caller of `parse%d.go` wraps them, adds what it was doing, "+
		"and never logs them twice. Authentication of topic%d comes before any of that. See [[Rule %d]].", n, n%50, n%300, n%benchSpecs/2)
}

func writeKnowledge(write func(name, format string, args ...any)) {
	for file := range benchSpecs / 100 {
		var specs strings.Builder
		for n := file * 100; n < file*100+100; n++ {
			fmt.Fprintf(&specs, "<spec-entry category=%q keywords=\"topic%d\">\n### Rule %d\n%s\n</spec-entry>\n\n", []string{"coding", "test", "arch", "review"}[file%4], n%300, n, prose(n))
		}
		write(fmt.Sprintf("%s/part%d.md", workspace.SpecsDir, file), "%s", &specs)
	}
	var lessons strings.Builder
	for n := range benchLessons {
		fmt.Fprintf(&lessons, "- %s\n", prose(n))
	}
	write(workspace.LessonsFile, "%s", &lessons)
	for n := range benchKnowhow {
		write(fmt.Sprintf("%s/page%d.md", workspace.KnowhowDir, n), "# Page %d\n%s\n", n, prose(n))
	}
	for n := range benchIssues {
		write(fmt.Sprintf("%s/ISS-%03d.md", workspace.IssuesDir, n), "# The parser drops part %d\n%s\n", n, prose(n))
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// writeLarge writes the files of the large workspace, and commits them with a change for its tasks to show.
func writeLarge(b *testing.B, w workspace.Workspace) (commit string) {
	write := func(name, format string, args ...any) {
		must(b, textfile.Write(w.Path(name), fmt.Appendf(nil, format, args...)))
	}
	var plan strings.Builder
	for n := 1; n <= benchTasks; n++ {
		mark := " "
		if n > 1 && n <= benchBegun-benchHeld {
			mark = "x"
			write(workspace.Workspace{}.TaskPath(fmt.Sprint("T", n)), "---\nid: T%d\nallowed_delta: [part%[1]d.go]\n---\n# Parse part %[1]d\n%s", n, strings.Repeat("The worker changed the parser, and the checks passed.\n", 15))
		}
		fmt.Fprintf(&plan, "- [%s] T%d: Parse part %[2]d\n  - files: part%[2]d.go\n  - check: `go test ./...`\n", mark, n)
	}
	writeKnowledge(write)
	write(workspace.PlanFile, "%s", &plan)
	write(workspace.ConfigFile, `{"schema_version": 4}`)
	must(b, w.Prepare())
	run := func(args ...string) string {
		out, err := (&git.Repo{Root: w.Dir}).Run(append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false", "-c", "gc.auto=0"}, args...)...)
		must(b, err)
		return strings.TrimSpace(out)
	}
	run("init", "--quiet", "--initial-branch=main")
	for _, lines := range []int{0, 200} {
		write("part.go", "%s", strings.Repeat("// a line of code\n", lines))
		run("add", "--all")
		run("commit", "--quiet", "--message=Change")
	}
	return run("rev-parse", "HEAD")
}

// eventsOf returns the events of the nth task. A real run's take about 850 bytes each, and so do these.
func eventsOf(n int, offset int64, commit string) (events []journal.Event) {
	id, now := fmt.Sprint("T", n), time.Now()
	p := journal.Task{ID: id, Execution: id, Started: now, Offset: offset, Position: journal.Position{Attempt: 1}, Account: journal.Account{Summary: strings.Repeat("Changed it. ", 25)}}
	for i := range benchEvents / benchBegun {
		event := journal.Event{Kind: journal.Called, Branch: "main", Task: id, Text: "worker: done", Progress: &p}
		if i%4 == 0 {
			event.Evidence = &journal.Evidence{ID: fmt.Sprint(id, "-", i), Role: "worker", Agent: "claude", Outcome: "answered", Took: time.Millisecond, Usage: workspace.Usage{Calls: 1}}
		}
		events = append(events, event)
	}
	if n == 1 {
		p.Blocked = "it needs a key"
		return events
	}
	if n > benchBegun-benchHeld {
		p.Phase, p.Base, p.Tree, p.Diff.Any = journal.Held, commit+"^", commit, true
		p.Question = &journal.Question{Kind: journal.AskVerdict, Summary: "it needs a person", Reasons: []journal.Reason{{Kind: journal.AskVerdict, Summary: "it needs a person"}}}
		return events
	}
	landed := journal.Landed{ID: id, Execution: id, Commit: commit, Attempts: 1, Started: now, Ended: time.Now(), Offset: offset}
	return append(events, journal.Event{Kind: journal.OnBranch, Branch: "main", Task: id, Text: "Parse a part", Ends: true, Landed: &landed})
}

// serveLarge serves the large workspace on loopback, and returns its address, its journal and itself.
func serveLarge(b *testing.B) (string, *journal.Journal, workspace.Workspace) {
	b.Setenv("HOME", b.TempDir())
	w, err := workspace.At(b.TempDir())
	must(b, err)
	commit := writeLarge(b, w)
	events, err := journal.Open(w)
	must(b, err)
	_, err = events.Append(func(*journal.State) ([]journal.Event, error) {
		return []journal.Event{{Kind: journal.Started, Branch: "main", Run: &journal.Run{Branch: "main", Started: time.Now()}}}, nil
	})
	must(b, err)
	for n := 1; n <= benchBegun; n++ {
		_, err := events.Append(func(s *journal.State) ([]journal.Event, error) { return eventsOf(n, s.Offset, commit), nil })
		must(b, err)
	}
	must(b, events.Save())
	info, err := os.Stat(w.Path(workspace.EventsFile))
	must(b, err)
	s, err := events.State()
	must(b, err)
	engine, err := state.Open(w)
	must(b, err)
	b.Cleanup(engine.Close)
	k, err := wiki.Open(store.Open(w, workspace.Config{}), engine.Repo, w.TasksDir())
	must(b, err)
	b.Logf("%d tasks, %d entries, %d events, %d MB", benchTasks, len(k.Entries), s.Seq, info.Size()/1e6)
	server, err := Listen(b.Context(), engine, 0, roles.Options{})
	must(b, err)
	go func() { _ = server.Serve() }()
	return server.URL, events, w
}

// fetch asks for a page as its script does, with the version that it has.
func fetch(ctx context.Context, address, version string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	if version != "" {
		request.URL.RawQuery = versionKey + "=" + version
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, page)
	}
	return string(page), err
}

func versionOf(page string) string {
	return regexp.MustCompile(`data-version="(\w+)"`).FindStringSubmatch(page)[1]
}

// cpu returns the processor time of this process and its ended children.
func cpu() (total time.Duration) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage)
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}

func BenchmarkLarge(b *testing.B) {
	address, events, w := serveLarge(b)
	get := func(b *testing.B, path string) string {
		page, err := fetch(b.Context(), address+path, "")
		must(b, err)
		return page
	}
	for _, path := range []string{"", "timeline", "graph", "graph?task=T1", "table", "table?sort=-Title", "task/T1", "task/T900", "task/T2000", "issues", "knowledge", "knowledge?q=auth+errors", "injection", "injection?text=parse+errors"} {
		b.Run(cmp.Or(strings.ReplaceAll(path, "/", "-"), "board"), func(b *testing.B) {
			start := time.Now()
			get(b, path)
			firstTime, began := time.Since(start), cpu()
			for b.Loop() {
				get(b, path)
			}
			b.ReportMetric(float64(firstTime.Milliseconds()), "first-ms")
			b.ReportMetric(float64((cpu()-began).Microseconds())/1e3/float64(b.N), "cpu-ms/op")
		})
	}

	// The first search after an entry has changed, which indexes them all again.
	b.Run("edited", func(b *testing.B) {
		for n := 0; b.Loop(); n++ {
			b.StopTimer()
			must(b, textfile.Write(w.Path(workspace.KnowhowDir, "page0.md"), []byte(prose(n))))
			b.StartTimer()
			get(b, "knowledge?q=auth")
		}
	})

	// From recording an event until a waiting browser has the board that shows it.
	b.Run("change", func(b *testing.B) {
		page := get(b, "")
		for n := 0; b.Loop(); n++ {
			b.StopTimer()
			answer, news := make(chan string), fmt.Sprintf("news %d.", n)
			go func() {
				page, _ := fetch(b.Context(), address, versionOf(page))
				answer <- page
			}()
			time.Sleep(time.Duration(20+n*7%50) * time.Millisecond) // at any phase of the server's looking
			b.StartTimer()
			_, err := events.Append(func(*journal.State) ([]journal.Event, error) {
				return []journal.Event{{Kind: journal.Told, Branch: "main", Text: news}}, nil
			})
			must(b, err)
			if page = <-answer; !strings.Contains(page, news) {
				b.Fatalf("the board does not show %q", news)
			}
		}
	})

	// With a board open and nothing happening, long enough to include a refresh.
	b.Run("idle", func(b *testing.B) {
		version, began := versionOf(get(b, "")), cpu()
		for b.Loop() {
			_, err := fetch(b.Context(), address, version)
			must(b, err)
		}
		b.ReportMetric(100*float64(cpu()-began)/float64(b.Elapsed()), "%cpu")
	})
}
