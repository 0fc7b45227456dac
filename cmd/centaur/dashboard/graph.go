package dashboard

import (
	"cmp"
	"net/http"
	"slices"

	"centaur/roles/status"
)

const (
	maxNodes, maxEdges = 100, 300
	maxFinished        = 10 // of a plan that is shown in part
	maxNamed           = 20 // in each list about the chosen task
)

type graph struct {
	Pictures []picture
	Hidden   int // tasks that are not shown

	Chosen            *node
	WaitsFor, HoldsUp []*node
	MoreWaits         int // than are named
	MoreHeld          int
}

// A node is a task among those that it waits for, and those that wait for it.
type node struct {
	status.Task
	Holds  int  // how many unfinished tasks wait for it, directly or not; known if it is chosen or needs a person
	Chosen bool // by the reader
	Apart  bool // it has nothing to do with the chosen one

	index         int // in the plan
	before, after []*node
}

func (n *node) finished() bool { return n.State == status.StateDone || n.State == status.StateDropped }

func (n *node) needsPerson() bool {
	return n.State == status.StateBlocked || n.State == status.StateWaiting
}

// graphOf reads task, the id of the chosen one.
func graphOf(r *http.Request, now status.Reading) (any, error) {
	var g graph
	nodes, id := link(now.Tasks), r.URL.Query().Get("task")
	if at := slices.IndexFunc(nodes, func(n *node) bool { return n.ID == id }); at >= 0 && id != "" {
		g.choose(nodes[at], nodes)
	}
	shown := fit(nodes)
	if len(shown) < len(nodes) {
		shown = fit(mostRelevant(nodes, g.Chosen))
	}
	for _, n := range shown {
		if n.needsPerson() {
			n.Holds = len(heldUpBy(n))
		}
	}
	g.Hidden = len(nodes) - len(shown)
	for _, group := range connected(shown) {
		p, err := draw(group)
		if err != nil {
			return nil, err
		}
		g.Pictures = append(g.Pictures, p)
	}
	return g, nil
}

func link(tasks []status.Task) (nodes []*node) {
	byName := map[string]*node{}
	for i, task := range tasks {
		nodes = append(nodes, &node{Task: task, index: i})
		byName[cmp.Or(task.ID, task.Title)] = nodes[i]
	}
	for _, n := range nodes {
		for _, name := range n.After {
			if before := byName[name]; before != nil && before != n {
				n.before, before.after = append(n.before, before), append(before.after, n)
			}
		}
	}
	return nodes
}

func (g *graph) choose(chosen *node, nodes []*node) {
	for _, n := range nodes {
		n.Apart = true
	}
	for _, n := range slices.Concat(reach(up, chosen), reach(down, chosen)) {
		n.Apart = false
	}
	held := heldUpBy(chosen)
	chosen.Chosen, chosen.Holds = true, len(held)
	g.Chosen, g.WaitsFor, g.HoldsUp = chosen, first(chosen.before, maxNamed), first(held, maxNamed)
	g.MoreWaits, g.MoreHeld = len(chosen.before)-len(g.WaitsFor), len(held)-len(g.HoldsUp)
}

// heldUpBy returns the unfinished tasks that wait for an unfinished one, nearest first.
func heldUpBy(n *node) []*node {
	if n.finished() {
		return nil
	}
	return reach(func(n *node) []*node { return unfinished(n.after) }, n)[1:]
}

func up(n *node) []*node   { return n.before }
func down(n *node) []*node { return n.after }

func unfinished(nodes []*node) []*node {
	return slices.DeleteFunc(slices.Clone(nodes), (*node).finished)
}

// reach returns some nodes and all to which next leads from them, each once, nearest first.
func reach(next func(*node) []*node, from ...*node) (reached []*node) {
	seen := map[*node]bool{}
	add := func(nodes []*node) {
		for _, n := range nodes {
			if !seen[n] {
				seen[n], reached = true, append(reached, n)
			}
		}
	}
	add(from)
	for i := 0; i < len(reached); i++ {
		add(next(reached[i]))
	}
	return reached
}

// mostRelevant orders what is worth showing of a plan that is too large: the chosen task and those around it, or else
// the tasks that need a person or are under way, what they hold up, and the other unfinished ones. Of the finished
// tasks it has only a few that those follow directly, or the last ones if there are no others.
func mostRelevant(nodes []*node, chosen *node) []*node {
	var order []*node
	if chosen != nil {
		order = reach(func(n *node) []*node {
			return slices.DeleteFunc(slices.Concat(n.after, n.before), func(other *node) bool { return other.Apart || other.finished() && n != chosen })
		}, chosen)
	} else {
		left := unfinished(nodes)
		needy := slices.DeleteFunc(slices.Clone(left), func(n *node) bool { return !n.needsPerson() })
		underWay := slices.DeleteFunc(slices.Clone(left), func(n *node) bool { return n.State == status.StateOpen })
		order = distinct(reach(func(n *node) []*node { return unfinished(n.after) }, append(needy, underWay...)...), left)
	}
	if len(order) == 0 {
		return nodes[max(0, len(nodes)-maxNodes):]
	}
	order = first(order, maxNodes-maxFinished)
	var behind []*node
	for _, n := range order {
		behind = append(behind, slices.DeleteFunc(slices.Clone(n.before), func(before *node) bool { return !before.finished() })...)
	}
	return distinct(order, first(distinct(behind), maxFinished))
}

// distinct joins some lists, and keeps the first of each node.
func distinct(lists ...[]*node) []*node {
	return reach(func(*node) []*node { return nil }, slices.Concat(lists...)...)
}

// fit returns as many of the first nodes as the picture has room for, in the plan's order.
func fit(order []*node) (shown []*node) {
	taken, edges := map[*node]bool{}, 0
	for _, n := range first(order, maxNodes) {
		for _, other := range slices.Concat(n.before, n.after) {
			if taken[other] {
				edges++
			}
		}
		if edges > maxEdges {
			break
		}
		taken[n], shown = true, append(shown, n)
	}
	slices.SortFunc(shown, byIndex)
	return shown
}

func byIndex(a, b *node) int { return a.index - b.index }

// connected splits nodes into the groups that no arrow joins. Those with a task that needs a person come first, and finished ones last.
func connected(nodes []*node) (groups [][]*node) {
	left := map[*node]bool{}
	for _, n := range nodes {
		left[n] = true
	}
	neighbours := func(n *node) []*node {
		delete(left, n)
		return slices.DeleteFunc(slices.Concat(n.before, n.after), func(other *node) bool { return !left[other] })
	}
	for _, n := range nodes {
		if left[n] {
			groups = append(groups, slices.SortedFunc(slices.Values(reach(neighbours, n)), byIndex))
		}
	}
	rank := func(group []*node) int {
		if slices.ContainsFunc(group, (*node).needsPerson) {
			return 0
		}
		return 2 - min(1, len(unfinished(group)))
	}
	slices.SortStableFunc(groups, func(a, b []*node) int { return rank(a) - rank(b) })
	return groups
}
