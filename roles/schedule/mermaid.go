package schedule

import (
	"fmt"
	"slices"
	"strings"

	"centaur/workspace/plan"
	"centaur/workspace/text"
)

// maxArrows keeps a flowchart within what Mermaid agrees to draw.
const maxArrows = 450

// Mermaid draws the unfinished leaves of a plan as a flowchart, with the critical path in thick arrows.
func Mermaid(p *plan.Plan) string {
	unfinished := slices.DeleteFunc(slices.Clone(p.Items), func(item *plan.Item) bool { return item.Mark.Finished() || len(item.Children) > 0 })
	return Flowchart(p, unfinished, func(item *plan.Item) string {
		if item.Mark == plan.Blocked {
			return "blocked"
		}
		return ""
	})
}

// Flowchart draws some leaves of a plan and the arrows among them. The word that state returns
// for an item, if any, is added to its label and is its class.
func Flowchart(p *plan.Plan, items []*plan.Item, state func(*plan.Item) string) string {
	critical := map[*plan.Item]*plan.Item{}
	path := CriticalPath(p)
	for i := 1; i < len(path); i++ {
		critical[path[i]] = path[i-1]
	}
	drawn := map[*plan.Item]bool{}
	var nodes strings.Builder
	for _, item := range items {
		drawn[item] = true
		if word := state(item); word != "" {
			fmt.Fprintf(&nodes, "  n%d[\"%s (%s)\"]:::%[3]s\n", item.Line, label(item), word)
		} else {
			fmt.Fprintf(&nodes, "  n%d[\"%s\"]\n", item.Line, label(item))
		}
	}
	var arrows []string
	for _, item := range items {
		for _, before := range item.After {
			switch {
			case !drawn[before]:
			case critical[item] == before:
				arrows = append(arrows, fmt.Sprintf("  n%d ==> n%d\n", before.Line, item.Line))
			default:
				arrows = append(arrows, fmt.Sprintf("  n%d --> n%d\n", before.Line, item.Line))
			}
		}
	}
	if extra := len(arrows) - maxArrows; extra > 0 {
		arrows = append(arrows[:maxArrows], fmt.Sprintf("  more[\"%d more arrows are left out\"]\n", extra))
	}
	return "flowchart LR\n" + nodes.String() + strings.Join(arrows, "")
}

func label(item *plan.Item) string {
	return text.Mermaid(text.Line(strings.TrimPrefix(item.ID+": "+item.Title, ": "), 60), " :.,-/()'")
}
