package graph

import (
	"go/ast"
	"go/token"
	"slices"
)

func (g *goFile) declaredType(spec *ast.ValueSpec, i int) Ref {
	if spec.Type != nil {
		return g.expression(spec.Type)
	}
	return g.assigned(spec.Values, i)
}

// assigned returns what values give to the name at position i.
func (g *goFile) assigned(values []ast.Expr, i int) Ref {
	if i < len(values) {
		return g.expression(values[i])
	}
	if len(values) == 1 {
		if call, ok := values[0].(*ast.CallExpr); ok {
			return g.ref(opResult, "", g.expression(call.Fun), i)
		}
	}
	return 0
}

// expression returns the symbolic form of a value or a type.
func (g *goFile) expression(e ast.Expr) Ref {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if ref, isLocal := findLocal(g.locals, e.Name); isLocal {
			return ref
		}
		return g.ref(opName, e.Name, 0, 0)
	case *ast.SelectorExpr:
		return g.ref(opMember, e.Sel.Name, g.expression(e.X), 0)
	case *ast.CallExpr:
		if name, ok := e.Fun.(*ast.Ident); ok && len(e.Args) > 0 && slices.Contains([]string{"new", "make", "append", "min", "max"}, name.Name) {
			return g.expression(e.Args[0])
		}
		return g.ref(opResult, "", g.expression(e.Fun), 0)
	case *ast.IndexExpr:
		return g.ref(opElement, "", g.expression(e.X), 0)
	case *ast.UnaryExpr:
		if e.Op == token.ARROW {
			return g.ref(opElement, "", g.expression(e.X), 0)
		}
		return g.expression(e.X)
	case *ast.TypeAssertExpr:
		if e.Type == nil {
			return g.expression(e.X)
		}
		return g.expression(e.Type)
	case *ast.StarExpr:
		return g.expression(e.X)
	case *ast.SliceExpr:
		return g.expression(e.X)
	case *ast.BinaryExpr:
		return g.expression(e.X)
	case *ast.IndexListExpr:
		return g.expression(e.X)
	case *ast.CompositeLit:
		return g.expression(e.Type)
	case *ast.FuncLit:
		return g.expression(e.Type)
	default:
		return g.typeLiteral(e)
	}
}

func (g *goFile) typeLiteral(e ast.Expr) Ref {
	switch e := e.(type) {
	case *ast.ArrayType:
		return g.ref(opContainer, "", g.expression(e.Elt), 0)
	case *ast.Ellipsis:
		return g.ref(opContainer, "", g.expression(e.Elt), 0)
	case *ast.MapType:
		return g.ref(opContainer, "", g.expression(e.Value), g.expression(e.Key))
	case *ast.ChanType:
		element := g.expression(e.Value)
		return g.ref(opContainer, "", element, element)
	case *ast.StructType:
		return g.fields(e.Fields)
	case *ast.InterfaceType:
		return g.fields(e.Methods)
	case *ast.FuncType:
		return g.results(e.Results)
	}
	return 0
}

func (g *goFile) fields(list *ast.FieldList) (rest Ref) {
	for _, field := range slices.Backward(list.List) {
		typ := g.expression(field.Type)
		if field.Names == nil {
			rest = g.ref(opEmbedded, typeName(field.Type), typ, rest)
		}
		for _, name := range field.Names {
			rest = g.ref(opField, name.Name, typ, rest)
		}
	}
	return rest
}

func (g *goFile) results(list *ast.FieldList) (rest Ref) {
	if list == nil {
		return 0
	}
	for _, field := range slices.Backward(list.List) {
		for range max(1, len(field.Names)) {
			rest = g.ref(opFunction, "", g.expression(field.Type), rest)
		}
	}
	return rest
}
