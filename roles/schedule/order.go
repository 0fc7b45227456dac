package schedule

import (
	"slices"

	"centaur/workspace/glob"
	"centaur/workspace/plan"
)

// A graph holds the open leaves of a plan and the dependencies among them.
type graph struct {
	open   []*plan.Item // in document order
	wave   map[*plan.Item]int
	height map[*plan.Item]int        // the length of the longest path that starts at an item
	next   map[*plan.Item]*plan.Item // the second item of that path
}

func newGraph(p *plan.Plan) graph {
	g := graph{wave: map[*plan.Item]int{}, height: map[*plan.Item]int{}, next: map[*plan.Item]*plan.Item{}}
	var sorted []*plan.Item // dependencies first; a parsed plan has no cycle
	var visit func(item *plan.Item)
	visit = func(item *plan.Item) {
		if g.height[item] > 0 {
			return
		}
		g.height[item] = 1
		for _, before := range item.After {
			if before.Mark == plan.Open {
				visit(before)
				g.wave[item] = max(g.wave[item], g.wave[before]+1)
			}
		}
		sorted = append(sorted, item)
	}
	for _, item := range p.Items {
		if item.Mark == plan.Open && len(item.Children) == 0 {
			g.open = append(g.open, item)
			visit(item)
		}
	}
	for _, item := range slices.Backward(sorted) {
		for _, before := range item.After {
			if before.Mark == plan.Open && g.height[before] <= g.height[item]+1 {
				g.height[before], g.next[before] = g.height[item]+1, item
			}
		}
	}
	return g
}

func (g graph) order() []*plan.Item {
	slices.SortStableFunc(g.open, func(a, b *plan.Item) int { return g.height[b] - g.height[a] })
	return g.open
}

// Order returns the open leaves, longest remaining path first, then in document order.
// Every item comes after the open ones that it waits for.
func Order(p *plan.Plan) []*plan.Item { return newGraph(p).order() }

// Waves groups the open leaves by how many open items stand in a row before them.
func Waves(p *plan.Plan) [][]*plan.Item {
	g := newGraph(p)
	var waves [][]*plan.Item
	for _, item := range g.open {
		for len(waves) <= g.wave[item] {
			waves = append(waves, nil)
		}
		waves[g.wave[item]] = append(waves[g.wave[item]], item)
	}
	return waves
}

// CriticalPath returns the longest row of open leaves that wait for each other.
func CriticalPath(p *plan.Plan) []*plan.Item {
	g := newGraph(p)
	var path []*plan.Item
	if len(g.open) > 0 {
		for item := g.order()[0]; item != nil; item = g.next[item] {
			path = append(path, item)
		}
	}
	return path
}

// disjoint reports whether no path can lie in both scopes. An empty scope is any path.
func disjoint(a, b []string) bool {
	for _, x := range a {
		if slices.ContainsFunc(b, func(y string) bool { return glob.Overlap(x, y) }) {
			return false
		}
	}
	return len(a) > 0 && len(b) > 0
}
