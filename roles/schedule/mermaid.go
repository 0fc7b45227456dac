package schedule

import (
	"fmt"
	"strings"
	"unicode"

	"centaur/workspace/plan"
	"centaur/workspace/text"
)

// Mermaid draws the unfinished leaves of a plan as a flowchart, with the critical path in thick arrows.
func Mermaid(p *plan.Plan) string {
	critical := map[*plan.Item]*plan.Item{}
	path := CriticalPath(p)
	for i := 1; i < len(path); i++ {
		critical[path[i]] = path[i-1]
	}
	var nodes, arrows strings.Builder
	for _, item := range p.Items {
		if item.Mark.Finished() || len(item.Children) > 0 {
			continue
		}
		fmt.Fprintf(&nodes, "  n%d[\"%s\"]\n", item.Line, label(item))
		for _, before := range item.After {
			switch {
			case critical[item] == before:
				fmt.Fprintf(&arrows, "  n%d ==> n%d\n", before.Line, item.Line)
			case !before.Mark.Finished():
				fmt.Fprintf(&arrows, "  n%d --> n%d\n", before.Line, item.Line)
			}
		}
	}
	return "flowchart LR\n" + nodes.String() + arrows.String()
}

// label names an item, with whatever Mermaid might read as markup written as an entity.
func label(item *plan.Item) string {
	name := text.Line(strings.TrimPrefix(item.ID+": "+item.Title, ": "), 60)
	if item.Mark == plan.Blocked {
		name += " (blocked)"
	}
	var b strings.Builder
	for _, r := range name {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" :.,-/()'", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
