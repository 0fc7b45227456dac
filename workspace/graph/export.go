package graph

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"

	"centaur/workspace/text"
)

// WriteJSONL writes an edge to a line.
func WriteJSONL(w io.Writer, edges iter.Seq[Edge]) error {
	out := bufio.NewWriter(w)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for e := range edges {
		if err := encoder.Encode(e); err != nil {
			return err
		}
	}
	return out.Flush()
}

// WriteDot draws edges for Graphviz. Guesses are dashed.
func WriteDot(w io.Writer, edges iter.Seq[Edge]) error {
	return drawing{
		start: "digraph centaur {\n  rankdir=LR;\n  node [shape=box];\n", end: "}\n",
		node: "  n%d [label=\"%s\"];\n", sure: "  n%d -> n%d [label=\"%s\"];\n", guess: "  n%d -> n%d [label=\"%s\", style=dashed];\n",
		escape: strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace,
	}.write(w, edges)
}

// WriteMermaid draws edges as a Mermaid flowchart. Guesses are dotted.
func WriteMermaid(w io.Writer, edges iter.Seq[Edge]) error {
	return drawing{
		start: "flowchart LR\n", node: "  n%d[\"%s\"]\n", sure: "  n%d -->|%[3]s| n%[2]d\n", guess: "  n%d -.->|%[3]s| n%[2]d\n",
		escape: func(label string) string { return text.Mermaid(label, " ./:-_") },
	}.write(w, edges)
}

// A drawing is the syntax of a language for pictures of graphs.
type drawing struct {
	start, end  string
	node        string // takes a number and a label
	sure, guess string // take two numbers and a kind
	escape      func(label string) string
}

func (d drawing) write(w io.Writer, edges iter.Seq[Edge]) error {
	out, numbers := bufio.NewWriter(w), map[Node]int{}
	number := func(n Node) int {
		if numbers[n] == 0 {
			numbers[n] = len(numbers) + 1
			fmt.Fprintf(out, d.node, numbers[n], d.escape(text.Line(n.String(), 200)))
		}
		return numbers[n]
	}
	fmt.Fprint(out, d.start)
	for e := range edges {
		switch {
		case e.Kind == Declares: // a symbol's label names its file
		case e.Guess:
			fmt.Fprintf(out, d.guess, number(e.From), number(e.To), e.Kind)
		default:
			fmt.Fprintf(out, d.sure, number(e.From), number(e.To), e.Kind)
		}
	}
	fmt.Fprint(out, d.end)
	return out.Flush()
}
