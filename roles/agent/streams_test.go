package agent

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"testing"

	"centaur/workspace/proc"
)

// TestRecordedStreams judges what the real CLIs printed against a mock server. In index.tsv, "killed"
// means that the CLI was still running; where it had by then reported no fault, only a time-out is left.
func TestRecordedStreams(t *testing.T) {
	index, err := os.ReadFile("testdata/streams/index.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(index)), "\n")[1:] {
		cells := strings.Split(row, "\t")
		name, exit, want := cells[0]+"/"+cells[1], cells[2], Outcome(cells[3])
		t.Run(name, func(t *testing.T) {
			got, _ := judgeRecorded(t, name, exit)
			if got.Outcome != want {
				t.Errorf("outcome %s (%s), want %s", got.Outcome, got.Detail, want)
			}
			if (got.Outcome == Answered) != (got.Detail == "") {
				t.Errorf("outcome %s with detail %q", got.Outcome, got.Detail)
			}
		})
	}
}

// judgeRecorded also returns how many lines were read before the call would have been ended.
func judgeRecorded(t *testing.T, name, exit string) (result Result, read int) {
	t.Helper()
	agent, _, _ := strings.Cut(name, "/")
	c, _ := cliNamed(agent)
	stderr, _ := os.ReadFile("testdata/streams/" + name + ".stderr.txt") // most have none
	script := transcript{show: func(string) {}}
	for line := range bytes.Lines(recorded(t, name)) {
		if !script.hopeless {
			read++
		}
		script.take(c.read, line)
	}
	for line := range bytes.Lines(stderr) {
		script.take(c.readNote, line)
	}
	ran := proc.Result{Stderr: string(stderr), TimedOut: exit == "killed" && !script.hopeless}
	ran.Exit, _ = strconv.Atoi(exit)
	return c.judge(Call{}, &script, ran, ran.TimedOut || script.hopeless), read
}

func recorded(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/streams/" + name + ".jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return data
}
