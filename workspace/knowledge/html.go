package knowledge

import (
	"net/url"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"centaur/workspace/markdown"
	"centaur/workspace/text"
)

// SectionPrefix opens the id of each heading in an entry's HTML, so that none is taken for a part of the page around it.
const SectionPrefix = "section-"

// HTML renders up to limit bytes of the entry's text. HTML in it stays text, and an image becomes a link to it.
// address returns the address of the page for a link within the workspace, or "" if there is none; the link is then only its text.
func (e Entry) HTML(limit int, address func(Link) string) string {
	src := []byte(e.Text[:min(len(e.Text), limit)])
	document := markdown.Document(src, wikiParser{})
	var links []ast.Node
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.Heading:
			node.SetAttributeString("id", SectionPrefix+Slug(string(node.Lines().Value(src))))
		case *wikiLink, *ast.Link, *ast.Image, *ast.AutoLink:
			if !entering {
				links = append(links, node)
			}
		}
		return ast.WalkContinue, nil
	})
	for _, node := range links {
		relink(node, e.destination(node, src, address), src)
	}
	return markdown.HTML(document, src)
}

// Excerpt returns the start of the entry's text as one line, without its markup.
func (e Entry) Excerpt() string {
	src := []byte(e.Text[:min(len(e.Text), 400)])
	var words strings.Builder
	_ = ast.Walk(markdown.Document(src, wikiParser{}), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch part, isText := node.(*ast.Text); {
		case !entering:
		case isText && part.SoftLineBreak():
			words.Write(append(slices.Clip(part.Value(src)), ' '))
		case isText:
			words.Write(part.Value(src))
		case node.Type() == ast.TypeBlock:
			words.WriteByte(' ')
		case node.Kind() == wikiKind():
			words.WriteString(node.(*wikiLink).label())
		}
		return ast.WalkContinue, nil
	})
	return text.Line(words.String(), 100)
}

func (n *wikiLink) label() string { return n.name[strings.LastIndexByte(n.name, '|')+1:] }

// destination returns where a link leads in a browser, or "".
func (e Entry) destination(node ast.Node, src []byte, address func(Link) string) string {
	var written string
	switch node := node.(type) {
	case *wikiLink:
		name, _, _ := strings.Cut(node.name, "|")
		_, section, _ := strings.Cut(name, "#")
		return withSection(address(Link{To: ToEntry, Target: EntryName(node.name)}), section)
	case *ast.AutoLink:
		if written = string(node.URL(src)); node.AutoLinkType == ast.AutoLinkEmail {
			written = "mailto:" + written
		}
	case *ast.Link:
		written = string(node.Destination)
	case *ast.Image:
		written = string(node.Destination)
	}
	switch u, err := url.Parse(written); {
	case err != nil:
	case u.Scheme == "http" || u.Scheme == "https" || u.Scheme == "mailto":
		return written
	case u.Scheme == "" && u.Host == "" && u.Path == "":
		return withSection(address(Link{To: ToFile, Target: e.Path}), u.Fragment)
	case u.Scheme == "":
		return withSection(address(Link{To: ToFile, Target: localFile(e.Path, []byte(written))}), u.Fragment)
	}
	return ""
}

func withSection(address, section string) string {
	if address == "" || section == "" {
		return address
	}
	return address + "#" + SectionPrefix + Slug(section)
}

// relink puts a plain link to a destination in the place of a link of any kind or, with "", only its text.
func relink(node ast.Node, destination string, src []byte) {
	var replacement ast.Node = ast.NewEmphasis(1)
	if destination != "" {
		link := ast.NewLink()
		link.Destination, replacement = []byte(destination), link
	}
	switch node := node.(type) {
	case *wikiLink:
		replacement.AppendChild(replacement, ast.NewString([]byte(node.label())))
	case *ast.AutoLink:
		replacement.AppendChild(replacement, ast.NewString(node.Label(src)))
	}
	for node.HasChildren() {
		replacement.AppendChild(replacement, node.FirstChild())
	}
	node.Parent().ReplaceChild(node.Parent(), node, replacement)
}
