package graph

import "slices"

// maxDepth bounds chains of definitions, which broken or hostile code can make endless.
const maxDepth = 200

// A value is what an expression turns out to be.
type value struct {
	is       int
	id       id    // isSymbol; for isShape, a file and a Ref
	variants []id  // isSymbol: declarations of the same name that other builds would use
	unsure   bool  // isSymbol: an overload is as likely
	files    []int // isModule
}

const (
	isUnknown = iota
	isForeign // declared outside the tree
	isModule
	isSymbol
	isShape // an opContainer, opFunction, opField or opEmbedded
)

// evaluate returns the value of one of a file's expressions.
func (g *Graph) evaluate(file int, ref Ref) value {
	key := id{file, ref}
	if v, known := g.values[key]; known || ref == 0 {
		return v
	}
	if g.open[key] || len(g.open) >= maxDepth {
		g.cuts++
		return value{}
	}
	g.open[key] = true
	cuts := g.cuts
	v := g.compute(file, ref)
	delete(g.open, key)
	if g.cuts == cuts { // or the value would depend on which question came first
		g.values[key] = v
	}
	return v
}

func (g *Graph) compute(file int, ref Ref) value {
	e := g.Facts(file).expr(ref)
	switch e.Op {
	case opForeign:
		return value{is: isForeign}
	case opName:
		if v := g.member(file, g.evaluate(file, e.A), e.Name); v.is == isSymbol {
			return v
		}
		return g.lookUp(file, e.Name)
	case opMember:
		return g.member(file, g.evaluate(file, e.A), e.Name)
	case opResult:
		return g.result(g.called(file, e.A), e.B)
	case opElement, opKey:
		return g.element(g.evaluate(file, e.A), e.Op == opKey)
	}
	return value{is: isShape, id: id{file, ref}}
}

// called evaluates the callee of a call. A CommonJS module that is called is what it exports.
func (g *Graph) called(file int, ref Ref) value {
	v := g.evaluate(file, ref)
	if v.is == isModule {
		return g.exported(file, v.files, "default", visited{})
	}
	return v
}

// definition returns a symbol's type, or what a type is defined as.
func (g *Graph) definition(v value) value { return g.evaluate(v.id.file, g.symbol(v.id).Type) }

// shape follows definitions from v to an expression that spells out a structure.
func (g *Graph) shape(v value) (value, Expr) {
	for depth := 0; v.is == isSymbol && depth < 10; depth++ {
		v = g.definition(v)
	}
	if v.is != isShape {
		return v, Expr{}
	}
	return v, g.Facts(v.id.file).expr(v.id.index)
}

// opaque is the value of an unknown part of v: foreign if v is.
func opaque(v value) value {
	if v.is == isForeign {
		return v
	}
	return value{}
}

func (g *Graph) result(callee value, number int) value {
	shape, e := g.shape(callee)
	if e.Op != opFunction {
		if callee.is == isSymbol && slices.Contains([]string{KindType, KindClass}, g.symbol(callee.id).Kind) {
			return callee // a conversion, or a new object
		}
		return opaque(shape)
	}
	for range number {
		e = g.Facts(shape.id.file).expr(e.B)
	}
	return g.evaluate(shape.id.file, e.A)
}

func (g *Graph) element(of value, key bool) value {
	shape, e := g.shape(of)
	switch {
	case e.Op == opContainer && key:
		return g.evaluate(shape.id.file, e.B)
	case e.Op == opContainer:
		return g.evaluate(shape.id.file, e.A)
	case of.is == isSymbol && !key && g.symbol(of.id).Kind != KindValue && shape.is != isForeign:
		return of // a generic type or function, with its argument
	}
	return value{}
}

// member returns of.name, as the file from sees it. Embedded types and base classes are searched
// level by level, so the nearest declaration wins.
func (g *Graph) member(from int, of value, name string) value {
	if of.is == isModule {
		return g.exported(from, of.files, name, visited{})
	}
	missing := value{}
	for queue, steps := []value{of}, 0; len(queue) > 0 && steps < maxDepth; queue, steps = queue[1:], steps+1 {
		v := queue[0]
		for ; v.is == isSymbol && steps < maxDepth; v, steps = g.definition(v), steps+1 {
			if method := g.method(from, v.id, name); method.is == isSymbol {
				return method
			}
		}
		if v.is == isForeign {
			missing = v
		}
		if v.is != isShape {
			continue
		}
		facts := g.Facts(v.id.file)
		if e := facts.expr(v.id.index); e.Op == opFunction { // a property, or a field named as its getter is
			queue = append(queue, g.evaluate(v.id.file, e.A))
		}
		for e := facts.expr(v.id.index); e.Op == opField || e.Op == opEmbedded; e = facts.expr(e.B) {
			if e.Name == name {
				return g.evaluate(v.id.file, e.A)
			}
			if e.Op == opEmbedded {
				queue = append(queue, g.evaluate(v.id.file, e.A))
			}
		}
	}
	return missing
}

// method returns the method that a type itself declares under a name.
func (g *Graph) method(from int, owner id, name string) value {
	s := g.symbol(owner)
	language := languageOf(g.Paths[owner.file])
	if s.Kind != KindType && s.Kind != KindClass && language != script { // where any object may have methods
		return value{}
	}
	full := s.Name + "." + name
	if language == golang {
		return g.choose(from, g.declared(full, g.siblings(owner.file)))
	}
	found := g.declared(full, []int{owner.file})
	if found == nil && (language == rust || language == clike || language == ruby) { // where a type's methods may be in any file
		if found = g.declaredIn(language, full); len(found) > 1 {
			return value{}
		}
	}
	return g.choose(from, found)
}
