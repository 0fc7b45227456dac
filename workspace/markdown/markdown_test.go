package markdown

import (
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

func count(document ast.Node, kind ast.NodeKind) (n int) {
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && node.Kind() == kind {
			n++
		}
		return ast.WalkContinue, nil
	})
	return n
}

func TestDeepMarkersAreText(t *testing.T) {
	for marker, kind := range map[string]ast.NodeKind{">": ast.KindBlockquote, "- ": ast.KindList} {
		document := Blocks([]byte(strings.Repeat(marker, 1000) + "x\n\n# After\n"))
		if depth, headings := count(document, kind), count(document, ast.KindHeading); depth != maxDepth || headings != 1 {
			t.Errorf("%q nests %d deep, with %d headings after it", marker, depth, headings)
		}
	}
}

func TestFalseStartsCostOnlyTheirParagraph(t *testing.T) {
	for starts, want := range map[int]int{maxFalseStarts - 1: 2, maxFalseStarts: 1} {
		src := strings.Repeat("a] ", starts) + "[b](c)\n\n[d](e)\n"
		if got := count(InlineParser().Parse(text.NewReader([]byte(src))), ast.KindLink); got != want {
			t.Errorf("after %d false starts there are %d links, want %d", starts, got, want)
		}
	}
}
