package graph

import (
	"cmp"
	"slices"
	"strings"
)

// selection returns the two sides of a.b, a->b or a::b, or nil.
func selection(n *syntax) (object, member *syntax) {
	if n.is("attribute", "member_expression", "field_expression", "field_access", "scoped_identifier", "scoped_type_identifier",
		"nested_type_identifier", "scope_resolution", "method_invocation") || n.is("call") && n.get("method") != nil {
		object = n.get("object", "value", "argument", "path", "scope", "module", "receiver")
		if member = n.get("attribute", "property", "field", "name", "method"); member == nil && len(n.children) == 2 {
			return n.children[0], n.children[1]
		}
	}
	return object, member
}

func (f *syntaxFile) isSelf(n *syntax) bool {
	name := n.String()
	return n.is("this", "self") || f.language == python && (name == "self" || name == "cls") || f.language == rust && name == "Self"
}

func (f *syntaxFile) self() Ref {
	if f.owner == "" {
		return 0
	}
	return f.ref(opName, f.owner, 0, 0)
}

// identifier returns what a name stands for. Some languages look in the class before the file.
func (f *syntaxFile) identifier(name string) Ref {
	if ref, isLocal := findLocal(f.locals, name); isLocal {
		return ref
	}
	return f.global(name)
}

func (f *syntaxFile) global(name string) Ref {
	if name != f.owner && (f.language == java || f.language == clike || f.language == ruby) {
		return f.ref(opName, name, f.self(), 0)
	}
	return f.ref(opName, name, 0, 0)
}

// expression returns the symbolic form of a value or a type.
func (f *syntaxFile) expression(n *syntax) Ref {
	switch {
	case n == nil, n.text == "var", n.text == "any", n.text == "Any":
		return 0
	case f.isSelf(n):
		return f.self()
	case n.text == "super" && f.language != rust, n.text == "super()":
		return f.super
	case isCall(n):
		return f.result(n)
	}
	if object, member := selection(n); member != nil {
		return f.selected(n, object, member)
	}
	switch n.kind {
	case "identifier", "type_identifier", "constant", "namespace_identifier", "crate", "super":
		return f.identifier(n.text)
	case "instance_variable":
		return f.ref(opMember, n.text[1:], f.self(), 0)
	case "qualified_identifier": // of a class or of a namespace
		if n.get("scope").String() == "std" {
			return f.generic(n.get("name"), f.ref(opForeign, "", 0, 0))
		}
		return f.ref(opName, n.name(), f.expression(n.get("scope")), 0)
	case "generic_type", "template_type", "subscript":
		return f.generic(n, f.expression(n.child()))
	case "cast_expression", "struct_expression", "struct_specifier", "reference_type", "pointer_type", "type_descriptor":
		return f.expression(n.get("type", "name"))
	case "as_expression", "reference_expression", "dynamic_type", "abstract_type":
		return f.expression(n.children[len(n.children)-1])
	case "parenthesized_expression", "await", "await_expression", "try_expression", "non_null_expression", "pointer_expression",
		"type", "type_annotation", "union_type", "generic_function", "template_function":
		return f.expression(n.child())
	case "string", "string_literal", "template_string", "list", "dictionary", "array", "hash", "regex", "predefined_type", "array_type":
		return f.ref(opForeign, "", 0, 0)
	}
	return 0
}

func (f *syntaxFile) selected(n, object, member *syntax) Ref {
	switch {
	case object == nil:
		return f.global(member.name())
	case object.is("self") && n.is("scoped_identifier"), object.is("super") && f.inModule != "": // Rust's way to say this file
		return f.ref(opName, member.text, 0, 0)
	case f.language == ruby && member.text == "new":
		return f.expression(object)
	}
	return f.ref(opMember, member.name(), f.expression(object), 0)
}

// generic returns the argument of a type that merely wraps another, and otherwise base.
func (f *syntaxFile) generic(n *syntax, base Ref) Ref {
	if !slices.Contains([]string{"Box", "Rc", "Arc", "Option", "Result", "Optional", "Promise", "unique_ptr", "shared_ptr"}, n.child().String()) || f.language == java {
		return base
	}
	return f.expression(cmp.Or(n.child("type_arguments", "type_parameter", "template_argument_list").child(), n.get("subscript")))
}

func isCall(n *syntax) bool {
	return n.is("call", "call_expression", "new_expression", "method_invocation", "object_creation_expression")
}

// callee returns what a call calls.
func (f *syntaxFile) callee(call *syntax) Ref {
	if object, member := selection(call); member != nil {
		return f.selected(call, object, member)
	}
	called := call.get("function", "constructor", "type")
	if _, isLocal := findLocal(f.locals, called.String()); isLocal && !f.isSelf(called) {
		return 0
	}
	return f.expression(called)
}

func (f *syntaxFile) result(call *syntax) Ref {
	if object, member := selection(call.get("function")); f.language == rust && slices.Contains([]string{"unwrap", "expect", "clone"}, member.String()) {
		return f.expression(object)
	}
	return f.ref(opResult, "", f.callee(call), 0)
}

// calls records the call that n is, if it is one.
func (f *syntaxFile) calls(n *syntax) {
	switch {
	case f.language == python && n.text == "super()":
	case isCall(n):
		f.call(f.from, f.callee(n), f.line(cmp.Or(n.get("arguments"), n).start))
	case n.is("jsx_opening_element", "jsx_self_closing_element") && n.get("name").String() != strings.ToLower(n.get("name").String()):
		f.call(f.from, f.expression(n.get("name")), f.line(n.start))
	case n.is("decorator") && !isCall(n.child()):
		f.call(f.from, f.expression(n.child()), f.line(n.start))
	case n.is("identifier") && f.language == ruby && n.field != "method": // a name that is not a variable is a call
		if _, isLocal := findLocal(f.locals, n.text); !isLocal {
			f.call(f.from, f.global(n.text), f.line(n.start))
		}
	case n.is("token_tree"):
		f.macroCalls(n)
	}
}

// macroCalls finds the calls among the arguments of a Rust macro, which the grammar leaves as tokens.
func (f *syntaxFile) macroCalls(tokens *syntax) {
	var ref Ref
	end, named := tokens.start, false
	for _, token := range tokens.children {
		gap := strings.TrimSpace(f.src[end:token.start])
		switch {
		case token.is("token_tree") && named && gap == "" && strings.HasPrefix(token.text, "("):
			f.call(f.from, ref, f.line(token.start))
			ref = f.ref(opResult, "", ref, 0)
		case token.is("identifier") && (gap == "." || gap == "::"):
			ref = f.ref(opMember, token.text, ref, 0)
		default:
			ref = f.expression(token)
		}
		end, named = token.start+len(token.text), token.is("identifier")
	}
}
