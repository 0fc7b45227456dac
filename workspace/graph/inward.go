package graph

import (
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"
)

// To returns the edges that end at a symbol or, from other files, anywhere in a file.
func (g *Graph) To(n Node) []Edge {
	if n.id.index != wholeFile {
		return distinct(slices.Concat(g.Callers([]Node{n}, len(g.Paths)), g.linksTo([]Node{n})))
	}
	symbols := g.Symbols(n.id.file)
	edges := slices.Concat(g.Importers(n.id.file, len(g.Paths)), g.Callers(symbols, len(g.Paths)), g.linksTo(append(symbols, n)))
	return distinct(slices.DeleteFunc(edges, func(e Edge) bool { return e.From.id.file == n.id.file }))
}

// Callers returns the calls to some symbols of one file. It reads at most limit files, the nearest.
func (g *Graph) Callers(symbols []Node, limit int) []Edge {
	wanted, names, candidates := map[id]bool{}, map[string]bool{}, map[int]bool{}
	for _, n := range symbols {
		if n.id.index == wholeFile || !g.symbol(n.id).callable() {
			continue
		}
		wanted[n.id] = true
		for _, name := range g.namesOf(n.id) {
			names[name] = true
			for _, file := range g.couldCall(n.id, name) {
				candidates[file] = true
			}
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	var edges []Edge
	for _, file := range g.nearest(symbols[0].id.file, candidates, limit) {
		facts := g.Facts(file)
		for _, call := range facts.Calls {
			name := facts.expr(call.Callee).Name
			if names[name] || slices.ContainsFunc(facts.Imports, func(i Import) bool { return i.Name == name }) {
				edges = g.appendCalls(edges, file, call)
			}
		}
	}
	return distinct(slices.DeleteFunc(edges, func(e Edge) bool { return !wanted[e.To.id] }))
}

// namesOf returns the names by which a symbol may be called: its own, and those that files export it under.
func (g *Graph) namesOf(at id) []string {
	s := g.symbol(at)
	names := []string{s.Name}
	if s.Owner != "" || languageOf(g.Paths[at.file]) == golang {
		return names
	}
	for i := 0; i < len(names); i++ {
		files := g.having(keyRenames + names[i])
		if names[i] == "default" { // which half of all files may import from somewhere
			files = slices.Sorted(maps.Keys(g.couldImport(at.file)))
		}
		for _, file := range files {
			for _, renamed := range g.Facts(file).Imports {
				if renamed.Member != names[i] || slices.Contains(names, renamed.Name) {
					continue
				}
				if v := g.imported(file, renamed.Name, visited{}); v.is == isSymbol && (v.id == at || slices.Contains(v.variants, at)) {
					names = append(names, renamed.Name)
				}
			}
		}
	}
	return names
}

// couldCall returns the files that call something of a name and can see the symbol.
func (g *Graph) couldCall(at id, name string) []int {
	files, p := g.having(keyCalls+name), g.Paths[at.file]
	if name == "default" {
		return slices.Concat(files, slices.Collect(maps.Keys(g.couldImport(at.file))))
	}
	if languageOf(p) != golang || token.IsExported(name) && g.symbol(at).Owner != "" {
		return files
	}
	words := g.moduleWords(at.file)
	return slices.DeleteFunc(slices.Clone(files), func(file int) bool {
		if _, beside := slices.BinarySearch(g.siblings(at.file), file); beside || !token.IsExported(name) {
			return !beside
		}
		return !slices.ContainsFunc(words, func(word string) bool {
			_, imports := slices.BinarySearch(g.having(keyImports+word), file)
			return imports
		})
	})
}

func (g *Graph) couldImport(file int) map[int]bool {
	candidates := map[int]bool{}
	for _, word := range g.moduleWords(file) {
		for _, other := range g.having(keyImports + word) {
			if other != file && languageOf(g.Paths[other]) == languageOf(g.Paths[file]) {
				candidates[other] = true
			}
		}
	}
	return candidates
}

// Importers returns the imports of a file, or of its package. It reads at most limit files, the nearest.
func (g *Graph) Importers(file, limit int) []Edge {
	var edges []Edge
	for _, other := range g.nearest(file, g.couldImport(file), limit) {
		for _, i := range g.Facts(other).Imports {
			if module := g.importedFiles(other, i); slices.Contains(module, file) {
				edges = append(edges, g.importEdge(other, module))
			}
		}
	}
	return distinct(edges)
}

// nearest returns at most limit of the candidates: those nearest to a file, by folder and then by name.
func (g *Graph) nearest(file int, candidates map[int]bool, limit int) []int {
	files := slices.Sorted(maps.Keys(candidates))
	if len(files) <= limit {
		return files
	}
	folder, far := path.Dir(g.Paths[file]), make(map[int]int, len(files))
	for _, other := range files {
		far[other] = distance(folder, g.Paths[other])*len(g.Paths) + max(other-file, file-other)
	}
	slices.SortStableFunc(files, func(a, b int) int { return far[a] - far[b] })
	return files[:limit]
}

// A Reach is a node that depends on another, through so many edges.
type Reach struct {
	Node
	Depth int  `json:"depth"`
	Test  bool `json:"test"`
	Guess bool `json:"guess"` // some edge on the way is
}

// Impact returns what calls, imports or links to a node, and what calls those, up to a depth.
func (g *Graph) Impact(n Node, depth int) []Reach {
	reached, guessed := []Reach{}, map[id]bool{n.id: false}
	edges := g.To(n)
	for level := 1; level <= depth && len(edges) > 0; level++ {
		callers := map[int][]Node{}
		for _, guesses := range []bool{false, true} {
			for _, e := range edges {
				if _, seen := guessed[e.From.id]; seen || guesses != (e.Guess || guessed[e.To.id]) {
					continue
				}
				guessed[e.From.id] = guesses
				reached = append(reached, Reach{e.From, level, e.From.IsTest(), guesses})
				callers[e.From.id.file] = append(callers[e.From.id.file], e.From)
			}
		}
		edges = nil
		for _, file := range slices.Sorted(maps.Keys(callers)) {
			if level < depth {
				edges = append(edges, g.Callers(callers[file], len(g.Paths))...)
			}
		}
	}
	return reached
}

// Prominence estimates from names alone, and so cheaply, how many files use a node.
// A type counts for more than its few calls, and a method, whose name others share, for less.
func (g *Graph) Prominence(n Node) int {
	if n.id.index == wholeFile {
		if languageOf(n.Path) == golang { // imports name packages; by custom the main file is named as its package is
			return strings.Count(stem(n.Path), path.Base(path.Dir(n.Path)))
		}
		return len(g.having(keyImports + stem(n.Path)))
	}
	s := g.symbol(n.id)
	callers := len(g.having(keyCalls + s.Name))
	switch {
	case s.Kind == KindType || s.Kind == KindClass:
		return callers + 2
	case s.Owner != "":
		return callers / 2
	}
	return callers
}
