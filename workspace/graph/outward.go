package graph

import (
	"go/token"
	"iter"
	"path"
	"slices"
	"sync"

	"centaur/workspace/parallel"
)

// maxGuesses is the most declarations that a call may be guessed to reach. A commoner name says nothing.
const maxGuesses = 4

// From returns the edges that start at a symbol, or anywhere in a file.
func (g *Graph) From(n Node) []Edge {
	file, all := n.id.file, n.id.index == wholeFile
	var edges []Edge
	if all {
		edges = g.ImportsOf(file)
	}
	for _, call := range g.Facts(file).Calls {
		if all || call.From == n.id.index {
			edges = g.appendCalls(edges, file, call)
		}
	}
	for _, link := range g.Facts(file).Links {
		if all || link.From == n.id.index {
			edges = g.appendLinks(edges, file, link)
		}
	}
	return distinct(edges)
}

// All yields every edge of the graph, file by file.
func (g *Graph) All() iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		graphs := sync.Pool{New: func() any { return New(g.Files) }}
		files := func(yield func(int) bool) {
			for file := 0; file < len(g.Paths) && yield(file); file++ {
			}
		}
		for edges := range parallel.Map(files, func(file int) []Edge {
			own := graphs.Get().(*Graph)
			defer graphs.Put(own)
			return own.allOf(file)
		}) {
			for _, e := range edges {
				if !yield(e) {
					return
				}
			}
		}
	}
}

func (g *Graph) allOf(file int) []Edge {
	edges := g.From(g.File(file))
	for _, e := range edges {
		if e.Kind == Calls && e.From.IsTest() && !e.To.IsTest() {
			edges = append(edges, Edge{Kind: Tests, From: g.File(file), To: g.File(e.To.id.file), Guess: e.Guess})
		}
	}
	for _, symbol := range g.Symbols(file) {
		edges = append(edges, Edge{Kind: Declares, From: g.File(file), To: symbol})
	}
	return distinct(edges)
}

// ImportsOf returns the edges from a file to the files and packages of the tree that it imports.
func (g *Graph) ImportsOf(file int) []Edge {
	var edges []Edge
	for _, i := range g.Facts(file).Imports {
		if module := g.importedFiles(file, i); module != nil && (languageOf(g.Paths[file]) == golang || !slices.Contains(module, file)) {
			edges = append(edges, g.importEdge(file, module))
		}
	}
	return distinct(edges)
}

func (g *Graph) importedFiles(file int, i Import) []int {
	if i.Member != "" {
		if files := g.module(file, submodule(g.Paths[file], i)); files != nil {
			return files
		}
	}
	return g.module(file, i.Module)
}

func (g *Graph) importEdge(file int, module []int) Edge {
	to := g.File(module[0])
	if len(module) > 1 || languageOf(to.Path) == golang {
		to.Path, to.Name, to.Kind = path.Dir(to.Path), path.Dir(to.Path), KindPackage
	}
	return Edge{Kind: Imports, From: g.File(file), To: to}
}

func (g *Graph) appendCalls(edges []Edge, file int, call Call) []Edge {
	add := func(callee id, guess bool) {
		if g.symbol(callee).callable() {
			edges = append(edges, Edge{Calls, g.node(id{file, call.From}), g.node(callee), guess, call.Line})
		}
	}
	v := g.called(file, call.Callee)
	guesses := v.variants
	if v.is == isSymbol {
		add(v.id, v.unsure)
	}
	if v.is == isUnknown || v.is == isSymbol && g.symbol(v.id).Kind == KindAbstract {
		guesses = slices.Concat(guesses, g.guess(file, g.Facts(file).expr(call.Callee)))
	}
	for _, callee := range guesses {
		add(callee, true)
	}
	return edges
}

// guess returns what a call could reach, going by its name alone.
func (g *Graph) guess(file int, callee Expr) (found []id) {
	language := languageOf(g.Paths[file])
	var names []string
	if callee.Op == opName {
		names = append(names, callee.Name)
	}
	if callee.Op == opMember || callee.A != 0 {
		names = append(names, "."+callee.Name)
	}
	for _, name := range names {
		files := g.having(keyDeclares + name)
		if language == golang && !token.IsExported(callee.Name) {
			files = g.siblings(file)
		} else if len(files) > 4*maxGuesses {
			return nil
		}
		found = append(found, g.declared(name, files)...)
	}
	found = slices.DeleteFunc(found, func(c id) bool {
		p := g.Paths[c.file]
		return languageOf(p) != language || g.symbol(c).Kind == KindAbstract || IsTest(p) && path.Dir(p) != path.Dir(g.Paths[file])
	})
	if len(found) > maxGuesses {
		return nil
	}
	return found
}
