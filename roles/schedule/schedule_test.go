package schedule

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"centaur/workspace/plan"
)

const diamond = `- after: none
- [x] T0: done
- [ ] T1: alone <b>"
- [ ] T2: root
  - after: T0
- [ ] T3: parent
  - after: T2
  - [ ] T4: first
  - [ ] T5: second
- [ ] T6: side
  - after: T2
- [!] T7: stuck
  - after: T6
`

func ids(items []*plan.Item) (all []string) {
	for _, item := range items {
		all = append(all, item.ID)
	}
	return all
}

func TestGraph(t *testing.T) {
	p := plan.Parse(diamond)
	got := fmt.Sprint(ids(Order(p)), ids(CriticalPath(p)))
	for _, wave := range Waves(p) {
		got += fmt.Sprint(ids(wave))
	}
	if want := "[T2 T4 T1 T5 T6] [T2 T4 T5][T1 T2][T4 T6][T5]"; got != want {
		t.Errorf("got %s", got)
	}
	for _, want := range []string{`n3["T1: alone #60;b#62;#34;"]`, "n4 ==> n8", "n4 --> n10", `"T7: stuck (blocked)"`} {
		if got := Mermaid(p); !strings.Contains(got, want) || strings.Contains(got, "n2") {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
}

func randomPlan(r *rand.Rand, n int) *plan.Plan {
	var src strings.Builder
	for i := range n {
		fmt.Fprintf(&src, "- [%c] T%d: item\n", "   x~!"[r.IntN(6)], i)
		if i > 0 && r.IntN(2) == 0 {
			fmt.Fprintf(&src, "  - after: T%d, T%d\n", r.IntN(i), r.IntN(i))
		}
	}
	return plan.Parse(src.String())
}

func TestOrderRespectsDependencies(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		p := randomPlan(r, 30)
		order := Order(p)
		for i, item := range order {
			if slices.ContainsFunc(item.After, func(before *plan.Item) bool { return slices.Index(order, before) > i }) {
				t.Fatalf("%s comes before what it waits for in %v", item.ID, ids(order))
			}
		}
		if len(CriticalPath(p)) != len(Waves(p)) {
			t.Fatalf("the critical path %v does not cross all %d waves", ids(CriticalPath(p)), len(Waves(p)))
		}
	}
}

func TestDisjoint(t *testing.T) {
	for scopes, want := range map[string]bool{"a/x.go|a/y.go b": true, "a/**|b a/y.go": false, "*.md|docs/a.md": false, "|a": false, "a|": false} {
		a, b, _ := strings.Cut(scopes, "|")
		if disjoint(strings.Fields(a), strings.Fields(b)) != want {
			t.Errorf("disjoint(%s) is not %v", scopes, want)
		}
	}
}

func BenchmarkOrder(b *testing.B) {
	for _, n := range []int{100, 1000, 10000} {
		p := randomPlan(rand.New(rand.NewPCG(1, 2)), n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				Order(p)
			}
		})
	}
}
