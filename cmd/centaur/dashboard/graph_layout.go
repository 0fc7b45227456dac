package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/d2lang/dagro"
)

// The size of a task's card, in pixels, which pages.css has too.
const nodeWidth, nodeHeight = 164, 78

// A picture is a group of tasks, each below those that it waits for.
type picture struct {
	Nodes         []placedNode
	Edges         []edge
	Width, Height int
}

type placedNode struct {
	*node
	X, Y int // of its top left corner
}

type edge struct {
	Path     string
	From, To *node
}

func draw(group []*node) (picture, error) {
	var p picture
	in := dagro.DefaultLayoutInput()
	in.RankSep, in.NodeSep, in.EdgeSep = 32, 16, 12
	for to, n := range group {
		in.Nodes = append(in.Nodes, dagro.LayoutNode{ID: strconv.Itoa(to), Parent: -1, Width: nodeWidth, Height: nodeHeight})
		for _, before := range distinct(n.before) {
			if from := slices.Index(group, before); from >= 0 {
				in.Edges, p.Edges = append(in.Edges, dagro.NewLayoutEdge(from, to)), append(p.Edges, edge{From: before, To: n})
			}
		}
	}
	slices.Reverse(in.Edges) // so that strands stand in the plan's order
	slices.Reverse(p.Edges)
	in.RankSep += 5 * float64(min(12, widestFan(in.Edges))) // for arrows that travel far sideways
	var out dagro.LayoutOutput
	if err := dagro.LayoutTyped(&in, &out); err != nil {
		return p, err
	}
	p.Width, p.Height = int(out.Width), int(out.Height)
	for i, at := range out.Nodes {
		p.Nodes = append(p.Nodes, placedNode{group[i], int(at.X - nodeWidth/2), int(at.Y - nodeHeight/2)})
	}
	routes := make([][]dagro.Point, len(out.Edges))
	for i, e := range in.Edges {
		routes[i] = route(out.Nodes[e.V], out.Edges[i].Points, out.Nodes[e.W])
	}
	spreadEnds(routes)
	for i := range routes {
		p.Edges[i].Path = curve(routes[i])
	}
	return p, nil
}

// widestFan returns the most arrows that start or end at one task.
func widestFan(edges []dagro.LayoutEdge) (widest int) {
	starts, ends := map[int]int{}, map[int]int{}
	for _, e := range edges {
		starts[e.V]++
		ends[e.W]++
		widest = max(widest, starts[e.V], ends[e.W])
	}
	return widest
}

// route returns where an arrow leaves a row of tasks and where it enters the next, for each gap that it crosses.
// The layout's points lie in the gaps and the rows by turns.
func route(from dagro.NodeLayout, points []dagro.Point, to dagro.NodeLayout) []dagro.Point {
	crossings := []dagro.Point{{X: from.X, Y: from.Y + nodeHeight/2}}
	for i := 2; i < len(points)-1; i += 2 {
		crossings = append(crossings, dagro.Point{X: points[i].X, Y: points[i].Y - nodeHeight/2}, dagro.Point{X: points[i].X, Y: points[i].Y + nodeHeight/2})
	}
	return append(crossings, dagro.Point{X: to.X, Y: to.Y - nodeHeight/2})
}

// spreadEnds gives each of the arrows that share an end a place of its own along that side of the card, so that they do not merge.
func spreadEnds(routes [][]dagro.Point) {
	type end struct {
		at      *dagro.Point
		towards float64
	}
	shared := map[dagro.Point][]end{}
	for _, r := range routes {
		last := len(r) - 1
		shared[r[0]], shared[r[last]] = append(shared[r[0]], end{&r[0], r[1].X}), append(shared[r[last]], end{&r[last], r[last-1].X})
	}
	for _, ends := range shared {
		slices.SortStableFunc(ends, func(a, b end) int { return cmp.Compare(a.towards, b.towards) })
		for i, e := range ends {
			e.at.X += nodeWidth * (float64(i+1)/float64(len(ends)+1) - 0.5)
		}
	}
}

// curve returns the SVG path of a route: bent in the gaps, and straight through the rows and under its head.
func curve(route []dagro.Point) string {
	const head = 8
	var path strings.Builder
	fmt.Fprintf(&path, "M%.0f %.0f", route[0].X, route[0].Y)
	for i := 0; i < len(route); i += 2 {
		from, to := route[i], route[i+1]
		middle := (from.Y + to.Y - head) / 2
		fmt.Fprintf(&path, "V%.0fC%.0f %.0f %.0f %.0f %.0f %.0fV%.0f", from.Y, from.X, middle, to.X, middle, to.X, to.Y-head, to.Y)
	}
	return path.String()
}
