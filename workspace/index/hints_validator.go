package index

import (
	"slices"
	"strings"

	"centaur/workspace/graph"
)

// maxCompared is how many changed files the validator's hints look into.
const maxCompared = 20

// ValidatorHints returns the callers that a diff left as they were although it changed or removed
// what they call. The view is of the tree after the diff, and base of the tree before.
func (v *View) ValidatorHints(base *View) []Hint {
	d := difference{base, v, map[int]map[graph.Node]bool{}}
	var removed, changed []graph.Edge
	compared := 0
	for file := range base.files {
		if d.same(file) || base.kind(file) != KindCode {
			continue
		}
		if compared++; compared > maxCompared {
			break
		}
		altered := slices.DeleteFunc(base.Symbols(file), func(s graph.Node) bool { return !d.altered(file)[s] })
		for _, call := range base.callersInOrder(altered) {
			switch now, stays := d.untouched(call); {
			case !stays:
			case d.stillDeclared(call):
				changed = append(changed, now)
			default:
				removed = append(removed, now)
			}
		}
	}
	// Tests come last: the checks have run them.
	slices.SortStableFunc(changed, func(a, b graph.Edge) int { return strings.Compare(base.kind(a.From.File()), base.kind(b.From.File())) })
	hints := appendHint(nil, "Untouched callers of what the diff removed or moved", "they may no longer find it", describeCalls(removed), maxListed)
	return appendHint(hints, "Untouched callers of what the diff changed", "they may rely on the old behaviour", describeCalls(changed), maxListed)
}

// A difference compares the files of one view with those of a later one.
type difference struct {
	before, after *View
	symbols       map[int]map[graph.Node]bool // what altered has found
}

func (d difference) later(file int) (int, bool) {
	return slices.BinarySearch(d.after.Paths, d.before.Paths[file])
}

func (d difference) same(file int) bool {
	later, exists := d.later(file)
	return exists && d.after.files[later].blob == d.before.files[file].blob
}

// altered returns the symbols of a file whose text is no longer in it.
func (d difference) altered(file int) map[graph.Node]bool {
	if d.symbols[file] != nil || d.same(file) {
		return d.symbols[file]
	}
	kept := map[string]bool{}
	if later, exists := d.later(file); exists {
		for _, body := range d.after.bodies(later) {
			kept[body] = true
		}
	}
	d.symbols[file] = map[graph.Node]bool{}
	for s, body := range d.before.bodies(file) {
		d.symbols[file][s] = !kept[body]
	}
	return d.symbols[file]
}

// bodies returns the text of each symbol of a file.
func (v *View) bodies(file int) map[graph.Node]string {
	lines, bodies := strings.Split(v.source(file), "\n"), map[graph.Node]string{}
	for _, s := range v.Symbols(file) {
		bodies[s] = strings.Join(lines[min(len(lines), s.Line-1):min(len(lines), s.End)], "\n")
	}
	return bodies
}

// untouched reports whether the diff left a call's caller alone, and returns the call at the line that it has now.
func (d difference) untouched(call graph.Edge) (graph.Edge, bool) {
	if d.same(call.From.File()) {
		return call, true
	}
	now, exists := d.counterpart(call.From)
	call.At += now.Line - call.From.Line
	return call, exists && !d.altered(call.From.File())[call.From]
}

func (d difference) stillDeclared(call graph.Edge) bool {
	_, exists := d.counterpart(call.To)
	return exists
}

// counterpart returns the symbol of the same name in the same file after the diff.
func (d difference) counterpart(s graph.Node) (graph.Node, bool) {
	if later, exists := d.later(s.File()); exists {
		for _, now := range d.after.Symbols(later) {
			if now.Name == s.Name {
				return now, true
			}
		}
	}
	return graph.Node{}, false
}
