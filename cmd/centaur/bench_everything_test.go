package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/creack/pty"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/txtar"
)

// A size says how much a workspace holds. Its tasks have really run, so each has its events, logs and commit.
type size struct {
	name                  string
	files, tasks, entries int
}

var sizes = []size{{"small", 12, 10, 10}, {"large", 1100, 200, 1000}, {"ten-times", 11000, 2000, 10000}}

var pages = []string{"", "timeline", "graph", "table", "task/H1", "issues", "knowledge", "knowledge?q=parse", "injection"}

// toolArguments has a call for each MCP tool.
var toolArguments = map[string]map[string]string{
	"status": {}, "search": {"query": "parse"}, "graph": {"name": "Parse"}, "specs": {"text": "parse"}, "lint": {}, "show": {"id": "H1"}, "verify": {},
	"add_lesson": {"text": "Parse once."}, "add_issue": {"title": "Parsing is slow"}, "tell": {"id": "T2", "message": "hello"},
}

// A stopwatch keeps, for each thing timed and each size, the times of all rounds.
type stopwatch struct {
	rows  []string
	times map[[2]string][]time.Duration
	size  string
}

func (s *stopwatch) time(row string, do func()) {
	began := time.Now()
	do()
	if !slices.Contains(s.rows, row) {
		s.rows = append(s.rows, row)
	}
	s.times[[2]string{row, s.size}] = append(s.times[[2]string{row, s.size}], time.Since(began))
}

func (s *stopwatch) print() {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprint(table, "median ms")
	for _, size := range sizes {
		fmt.Fprint(table, "\t", size.name)
	}
	for _, row := range s.rows {
		fmt.Fprint(table, "\n", row)
		for _, size := range sizes {
			fmt.Fprint(table, "\t")
			if times := s.times[[2]string{row, size.name}]; len(times) > 0 {
				fmt.Fprintf(table, "%.0f", medianMilliseconds(times))
			}
		}
	}
	fmt.Fprintln(table)
}

// BenchmarkEverything times each command, page and MCP tool, and the peers' like commands, and prints one table.
// The commands are the rows of uses, which TestSurface keeps complete. Each round starts from the same files.
func BenchmarkEverything(b *testing.B) {
	watch := &stopwatch{times: map[[2]string][]time.Duration{}}
	for _, size := range sizes {
		b.Run(size.name, func(b *testing.B) {
			watch.size = size.name
			tr := grown(b, size)
			tr.sh("cp -a . ../grown")
			for range 3 {
				tr.sh("rm -rf ../all .[a-z]* * && cp -a ../grown/. . && sleep 1 && git status")
				watch.time("index, from nothing", func() { tr.centaur("index") })
				tr.timeCommands(watch)
				tr.timeView(watch)
				tr.timePages(watch)
				tr.timeTools(watch)
			}
			tr.timePeers(watch)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(tr.events())), "events")
		})
	}
	watch.print()
}

// grown returns the workspace of TestSurface with a history, code and knowledge of a size.
func grown(b *testing.B, s size) *trial {
	tr := built(b, map[string]string{"app/PLAN.md": strings.ReplaceAll(strands(1, s.tasks), "T", "H")})
	tr.withMockForge()
	megabytes := tr.peakMemory("run")
	b.Cleanup(func() { b.Logf("the run of %d tasks took %.0f MB", s.tasks, megabytes) })

	files := map[string]string{}
	for _, file := range txtar.Parse([]byte(surfaceFiles)).Files {
		files[strings.Replace(file.Name, "project/", "app/", 1)] = string(file.Data)
	}
	// The landed items lose their checks. Otherwise run and undo would be timed running each of those again.
	files["app/PLAN.md"] = tr.sh("grep -v check: PLAN.md") + "\n" + files["app/PLAN.md"]
	words := strings.Fields("parse store token cache render route queue index stream merge")
	for n := range s.files {
		name := fmt.Sprintf("app/part%d/file%d.go", n/20, n)
		files[name] = fmt.Sprintf("package part%d\n", n/20)
		for i, word := range words {
			files[name] += fmt.Sprintf("\n// %[1]s%[2]d does its step, and then the next file's.\nfunc %[1]s%[2]d(n int) int {\n\treturn n + %[3]s%[4]d(n-1)\n}\n", word, n, words[(i+n)%10], n/20*20+(n+1)%20)
		}
	}
	for n := range s.entries { // seven specs, two lessons and one issue in ten
		word, code := words[n/10%10], fmt.Sprintf("part%d/file%d.go", n%s.files/20, n%s.files)
		switch n % 10 {
		case 0:
			files[fmt.Sprintf("app/.centaur/issues/ISS-%03d.md", n/10+1)] = fmt.Sprintf("# The %s step drops case %d\nSee `%s`.\n", word, n, code)
		case 1, 2:
			files["app/LESSONS.md"] += fmt.Sprintf("- The %s step of %s fails on case %d.\n", word, code, n)
		default:
			files["app/.centaur/specs/coding-conventions.md"] += fmt.Sprintf("<spec-entry category=\"coding\" keywords=%q>\n### Rule %d\nA %[1]s step reports its errors. See [[Rule 3]].\n</spec-entry>\n\n", word, n)
		}
	}
	tr.write(files)
	tr.sh(`sed -i.old 's/^{/{"human_gate_policy": "always",/' .centaur/project.json && rm -r .centaur/project.json.old .centaur/index
		git add -A && git -c gc.auto=0 commit -q -m grow && git gc -q`)
	return tr
}

// withMockForge gives a trial a remote on the mock of GitHub, and a branch of its own.
func (tr *trial) withMockForge() {
	for _, name := range []string{"forge", "gh"} {
		path, err := exec.LookPath(name) // TestMain has put ours first
		tr.check(err)
		tr.check(os.Symlink(path, filepath.Join(strings.TrimPrefix(tr.env[0], "PATH="), name)))
	}
	tr.env = append(tr.env, mockedServices[0].environment(filepath.Join(tr.dir, "..", "forge"))...)
	tr.sh("forge start github && git switch -q -c work")
}

func (tr *trial) timeCommands(watch *stopwatch) {
	for _, u := range append(uses, use{command: "completion", args: "bash"}) {
		line := strings.TrimSpace(u.command + " " + u.args)
		cmd := tr.command(tr.program, split(line)...)
		var out []byte
		watch.time(line, func() { out, _ = cmd.CombinedOutput() })
		switch {
		case cmd.ProcessState.ExitCode() == u.code:
		case *otherProgram != "": // which may lack the command
			delete(watch.times, [2]string{line, watch.size})
		default:
			tr.Fatalf("centaur %s: %v\n%.2000s", line, cmd.ProcessState, out)
		}
	}
}

// stop ends a server of the trial's.
func (tr *trial) stop(cmd *exec.Cmd) {
	tr.check(cmd.Process.Signal(syscall.SIGTERM))
	_ = cmd.Wait() // its exit code says that it was interrupted
}

func (tr *trial) timeView(watch *stopwatch) {
	cmd := tr.command(tr.program, "view")
	watch.time("view, first screen", func() {
		terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 150})
		tr.check(err)
		tr.Cleanup(func() { terminal.Close() })
		for screen, more := "", make([]byte, 4096); !strings.Contains(screen, "T2"); {
			n, err := terminal.Read(more)
			tr.check(err)
			screen += string(more[:n])
		}
		go func() { _, _ = io.Copy(io.Discard, terminal) }()
	})
	tr.stop(cmd)
}

func (tr *trial) timePages(watch *stopwatch) {
	cmd, address := tr.command(tr.program, "serve", "--port", "0"), ""
	printed, err := cmd.StdoutPipe()
	tr.check(err)
	watch.time("serve, until it listens", func() {
		tr.check(cmd.Start())
		address, err = bufio.NewReader(printed).ReadString('\n')
		tr.check(err)
	})
	defer tr.stop(cmd)
	for _, page := range pages {
		watch.time("page /"+page, func() {
			response, err := http.Get(strings.TrimSpace(address) + page)
			tr.check(err)
			defer response.Body.Close()
			if body, err := io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusOK {
				tr.Fatalf("/%s: %s, %v\n%.2000s", page, response.Status, err, body)
			}
		})
	}
}

func (tr *trial) timeTools(watch *stopwatch) {
	var session *sdk.ClientSession
	watch.time("mcp, until it answers", func() {
		var err error
		session, err = sdk.NewClient(&sdk.Implementation{Name: "benchmark"}, nil).Connect(tr.Context(), &sdk.CommandTransport{Command: tr.command(tr.program, "mcp")}, nil)
		tr.check(err)
	})
	defer session.Close()
	for tool, err := range session.Tools(tr.Context(), nil) {
		tr.check(err)
		watch.time("tool "+tool.Name, func() {
			result, err := session.CallTool(tr.Context(), &sdk.CallToolParams{Name: tool.Name, Arguments: toolArguments[tool.Name]})
			if tr.check(err); result.IsError {
				tr.Fatalf("%s: %+v", tool.Name, result.Content[0])
			}
		})
	}
}
