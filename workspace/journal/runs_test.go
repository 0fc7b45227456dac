package journal

import (
	"fmt"
	"os"
	"testing"

	"centaur/workspace"
	"centaur/workspace/workspacetest"
)

func TestRunLogFollowsTheEvents(t *testing.T) {
	w := workspacetest.New(t, map[string]string{workspace.EventsFile: ""})
	var log RunLog
	expect := func(want string, events ...Event) {
		t.Helper()
		j, err := Open(w)
		if err == nil {
			_, err = j.Append(func(*State) ([]Event, error) { return events, nil })
		}
		if err != nil {
			t.Fatal(err)
		}
		runs, err := log.Runs(w, "main")
		got := ""
		for _, run := range runs {
			got += fmt.Sprintf("[%d steps, %d calls, %q, %t]", len(run.Steps), run.Usage.Calls, run.Reason, run.Answered)
		}
		if got != want || err != nil {
			t.Errorf("got %s and %v, want %s", got, err, want)
		}
	}
	started := func(branch string) Event { return Event{Kind: Started, Branch: branch, Run: &Run{Branch: branch}} }
	call := Event{Kind: Called, Branch: "main", Evidence: &Evidence{Role: "worker", Usage: workspace.Usage{Calls: 1}}}
	check := Event{Kind: Checked, Branch: "main", Evidence: &Evidence{Command: "true"}}

	expect(`[2 steps, 1 calls, "", false]`, started("main"), call, check)
	const first = `[3 steps, 2 calls, "waiting", false]`
	expect(first, call, Event{Kind: Stopped, Branch: "main", Run: &Run{Branch: "main", Reason: "waiting"}}, check)
	expect(first, Event{Kind: Approved, Branch: "main"}, started("other"), call)
	expect(first+`[0 steps, 0 calls, "", true]`, started("main"))
	if err := os.Remove(w.Path(workspace.EventsFile)); err != nil {
		t.Fatal(err)
	}
	expect(`[1 steps, 0 calls, "", false]`, started("old"), check, Event{Kind: Noted, Branch: "main", Renames: "old"})
}
