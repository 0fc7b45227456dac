package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Document parses all of src, with tables, bare web addresses and what own finds before links. It reads HTML as text.
func Document(src []byte, own ...parser.InlineParser) ast.Node {
	blocks := slices.DeleteFunc(shallowBlocks(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewHTMLBlockParser() })
	inlines := append(linkParsers(own), util.Prioritized(parser.NewEmphasisParser(), 6), util.Prioritized(extension.NewLinkifyParser(), 7))
	paragraphs := append(parser.DefaultParagraphTransformers(), util.Prioritized(fullTables{extension.NewTableParagraphTransformer()}, 200))
	return parser.NewParser(
		parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...), parser.WithParagraphTransformers(paragraphs...),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	).Parse(text.NewReader(src))
}

// fullTables reads no table that has more cells than bytes. Short rows are filled up, so such a table grows with the square of its text.
type fullTables struct{ parser.ParagraphTransformer }

func (t fullTables) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	lines, columns := node.Lines().Value(reader.Source()), 0
	for line := range bytes.Lines(lines) {
		columns = max(columns, bytes.Count(line, []byte("|")))
	}
	if columns*node.Lines().Len() <= len(lines) {
		t.ParagraphTransformer.Transform(node, reader, pc)
	}
}

// HTML renders a Document.
func HTML(document ast.Node, src []byte) string {
	var out strings.Builder
	nodes := renderer.WithNodeRenderers(util.Prioritized(html.NewRenderer(), 1000), util.Prioritized(extension.NewTableHTMLRenderer(), 500))
	_ = renderer.NewRenderer(nodes).Render(&out, src, document) // only writing can fail
	return out.String()
}
