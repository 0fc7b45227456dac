package dashboard

import (
	"fmt"
	"net/http/httptest"
	"testing"

	"pgregory.net/rapid"

	"centaur/roles/status"
)

func TestGraphShowsWhatNeedsAPersonBelowWhatItWaitsFor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var now status.Reading
		for i := range rapid.IntRange(1, 150).Draw(t, "tasks") {
			task := status.Task{ID: fmt.Sprint("T", i), State: rapid.SampledFrom([]status.State{status.StateOpen, status.StateDone}).Draw(t, "state")}
			for _, back := range rapid.SliceOfN(rapid.IntRange(1, 12), 0, 3).Draw(t, "after") {
				task.After = append(task.After, fmt.Sprint("T", i-back))
			}
			now.Tasks = append(now.Tasks, task)
		}
		blocked := &now.Tasks[rapid.IntRange(0, len(now.Tasks)-1).Draw(t, "blocked")]
		blocked.State = status.StateBlocked
		page, err := graphOf(httptest.NewRequest("GET", "/graph?task="+rapid.SampledFrom([]string{"", blocked.ID}).Draw(t, "chosen"), nil), now)
		if err != nil {
			t.Fatal(err)
		}
		top, paths := map[string]int{}, map[string]bool{}
		for i, p := range page.(graph).Pictures {
			for _, n := range p.Nodes {
				top[n.ID] = n.Y
			}
			for _, e := range p.Edges {
				if path := fmt.Sprint(i, e.Path); paths[path] || top[e.From.ID]+nodeHeight >= top[e.To.ID] {
					t.Fatalf("the arrow from %s to %s is %s", e.From.ID, e.To.ID, e.Path)
				}
				paths[fmt.Sprint(i, e.Path)] = true
			}
		}
		if _, shown := top[blocked.ID]; !shown || len(top)+page.(graph).Hidden != len(now.Tasks) {
			t.Fatalf("it shows %v, and counts %d more", top, page.(graph).Hidden)
		}
	})
}
