package graph

import (
	"cmp"
	"strings"
)

// variables reads n and reports true if it declares or assigns variables or fields.
func (f *syntaxFile) variables(n *syntax) bool {
	switch n.kind {
	case "lexical_declaration", "variable_declaration", "local_variable_declaration", "declaration", "field_declaration":
		f.walk(n.get("type"))
		for _, d := range n.children {
			if d.field == "declarator" || d.field == "name" || d.is("variable_declarator") {
				f.declarator(d, n)
			}
		}
	case "let_declaration", "const_item", "static_item", "public_field_definition", "property_signature", "assignment", "assignment_expression":
		f.variable(n.get("pattern", "name", "left"), n.get("type"), n.get("value", "right"), n)
	case "for_statement", "for_in_statement", "for_in_clause", "for_expression", "enhanced_for_statement", "for_range_loop", "catch_clause":
		f.bindPattern(n.get("left", "pattern", "name", "declarator", "parameter"), f.expression(n.get("type")))
		return false
	case "as_pattern": // Python's with … as
		f.bindPattern(n.get("alias"), f.expression(n.child()))
		return false
	case "block_parameters", "let_condition", "match_pattern":
		f.bindPattern(cmp.Or(n.get("pattern"), n), 0)
		return false
	default:
		return false
	}
	return true
}

// declarator reads one of the names of a declaration.
func (f *syntaxFile) declarator(d, declaration *syntax) {
	switch {
	case d.is("variable_declarator"):
		f.variable(d.get("name"), cmp.Or(d.get("type"), declaration.get("type")), d.get("value"), d)
	case !f.inBody && (d.is("function_declarator") || d.declarator("function_declarator") != nil) && !strings.Contains(d.text, "(*"):
		f.symbol(d, declaration, f.owner, KindPrototype, 0)
	default:
		f.variable(d, declaration.get("type"), d.get("value"), declaration)
	}
}

// variable reads the declaration of target, or an assignment to it.
func (f *syntaxFile) variable(target, typ, value, whole *syntax) {
	if target == nil || f.requires(target, value) || !f.inBody && f.assignedFunction(target, value) {
		return
	}
	ref := cmp.Or(f.expression(typ), f.expression(value))
	if whole.is("assignment_expression") && f.language != script { // the variable keeps its declared type
		f.walk(target, value)
		return
	}
	switch object, member := selection(target); {
	case target.is("instance_variable"):
		f.field(target.text, ref)
	case member != nil:
		if f.isSelf(object) {
			f.field(member.text, ref)
		}
		f.walk(object)
	case f.inBody || whole.is("assignment_expression"):
		f.walk(value)
		if !whole.is("assignment_expression") {
			f.bindPattern(target, ref)
		}
		return
	case f.owner != "":
		f.field(target.name(), ref)
	case target.name() != "":
		f.within(func() {
			if f.from = f.symbol(target, whole, "", KindValue, ref); value.is("object") {
				f.owner = target.name()
			}
			f.walk(value)
		})
		return
	}
	f.walk(value)
}

// assignedFunction reads the ways in which JavaScript names a function by assigning it, and reports whether it found one.
func (f *syntaxFile) assignedFunction(target, value *syntax) bool {
	object, member := selection(target)
	switch {
	case target.text == "module.exports":
		return f.exportDefault(value)
	case !value.is("arrow_function", "function_expression", "generator_function"):
		return false
	case member == nil:
		f.function(target, value, f.owner)
	case object.String() == "exports" || object.String() == "module.exports":
		f.function(member, value, "")
	default:
		f.function(member, value, strings.TrimSuffix(object.String(), ".prototype"))
	}
	return true
}

func (f *syntaxFile) bind(name string, ref Ref) {
	if name != "" && f.inBody {
		f.locals = append(f.locals, local{name, ref})
	}
}

// bindPattern makes local the name that a pattern is, or each that it takes apart, whose types are unknown.
func (f *syntaxFile) bindPattern(pattern *syntax, ref Ref) {
	if name := pattern.name(); name != "" {
		f.bind(name, ref)
		return
	}
	for _, part := range pattern.all() {
		if part.field != "type" && part.field != "key" {
			f.bindPattern(part, 0)
		}
	}
}
