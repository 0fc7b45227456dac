// Package markdown is goldmark, bounded so that its time does not grow with the square of a text.
package markdown

import (
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// The limits, past which markup is read as text.
const (
	maxDepth       = 64   // lists and quotations within one another
	maxFalseStarts = 1000 // in one paragraph: a ], ! or < that turns out to be no link or tag
)

// Blocks returns the headings, lists, code and other blocks of src, and does not look inside them.
func Blocks(src []byte) ast.Node {
	return parser.NewParser(parser.WithBlockParsers(shallowBlocks()...)).Parse(text.NewReader(src))
}

// InlineParser returns a parser that also finds code spans and links, and what own finds before links.
func InlineParser(own ...parser.InlineParser) parser.Parser {
	inlines := append(linkParsers(own), util.Prioritized(tiring{parser.NewRawHTMLParser()}, 5))
	return parser.NewParser(parser.WithBlockParsers(shallowBlocks()...), parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...), parser.WithInlineParsers(inlines...))
}

func linkParsers(own []parser.InlineParser) []util.PrioritizedValue {
	inlines := []util.PrioritizedValue{
		util.Prioritized(parser.NewCodeSpanParser(), 1),
		util.Prioritized(tiring{parser.NewLinkParser()}, 3),
		util.Prioritized(tiring{parser.NewAutoLinkParser()}, 4),
	}
	for _, p := range own {
		inlines = append(inlines, util.Prioritized(p, 2))
	}
	return inlines
}

func shallowBlocks() []util.PrioritizedValue {
	all := parser.DefaultBlockParsers()
	for i, p := range all {
		if p.Value == parser.NewListParser() || p.Value == parser.NewBlockquoteParser() {
			all[i].Value = shallow{p.Value.(parser.BlockParser)}
		}
	}
	return all
}

// shallow opens no block below maxDepth.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for above := parent; above != nil; above = above.Parent() {
		if above.Kind() == ast.KindList || above.Kind() == ast.KindBlockquote {
			depth++
		}
	}
	if depth >= maxDepth {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

// tiring gives up on a paragraph after maxFalseStarts, each of which may have read to its end.
type tiring struct{ parser.InlineParser }

var falseStarts = parser.NewContextKey()

func (t tiring) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	failed, _ := pc.Get(falseStarts).(int)
	if failed >= maxFalseStarts {
		return nil
	}
	node := t.InlineParser.Parse(parent, block, pc)
	if node == nil {
		pc.Set(falseStarts, failed+1)
	}
	return node
}

func (t tiring) CloseBlock(parent ast.Node, block text.Reader, pc parser.Context) {
	pc.Set(falseStarts, 0)
	if closer, ok := t.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}
