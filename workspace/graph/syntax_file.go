package graph

import (
	"cmp"
	"slices"
	"strings"
)

// A syntaxFile turns the syntax of a file into facts. One serves every language but Go, since
// their grammars use the same name for the same thing, and seldom for another.
type syntaxFile struct {
	recorder
	language language
	src      string
	newlines []int // their offsets
	locals   []local
	where
}

// where is the part of a syntaxFile that changes inside a declaration.
type where struct {
	from     int    // the symbol being read
	class    int    // the symbol that fields belong to
	owner    string // the class that methods belong to
	super    Ref
	inBody   bool   // of a function, whose names are local
	inModule string // in Rust, the inline module
}

// minifiedLine is the average length of lines above which a file is taken to be generated.
const minifiedLine = 400

func parseWithGrammar(file, src string) *Facts {
	f := syntaxFile{recorder: newRecorder(), language: languageOf(file), src: src, where: where{from: wholeFile, class: wholeFile}}
	for at := range len(src) {
		if src[at] == '\n' {
			f.newlines = append(f.newlines, at)
		}
	}
	if len(src)/(len(f.newlines)+5) < minifiedLine {
		f.walk(readSyntax(file, src).all()...)
	}
	return &f.Facts
}

func (f *syntaxFile) line(offset int) int {
	before, _ := slices.BinarySearch(f.newlines, offset)
	return before + 1
}

// symbol declares a name, whose line is the symbol's, for the whole of some syntax.
func (f *syntaxFile) symbol(name, whole *syntax, owner, kind string, typ Ref) int {
	line := f.line(cmp.Or(name, whole).start)
	return f.declare(Symbol{cmp.Or(name.name(), "default"), owner, kind, line, max(line, f.line(whole.start+len(whole.text)-1)), typ})
}

// within runs read in a scope of its own.
func (f *syntaxFile) within(read func()) {
	outer, locals := f.where, len(f.locals)
	read()
	f.where, f.locals = outer, f.locals[:locals]
}

func (f *syntaxFile) walk(nodes ...*syntax) {
	for _, n := range nodes {
		if n != nil && !f.imports(n) && !f.declaration(n) {
			f.calls(n)
			f.walk(n.children...)
		}
	}
}

// declaration reads n and reports true if it declares something.
func (f *syntaxFile) declaration(n *syntax) bool {
	switch n.kind {
	case "function_definition", "function_declaration", "generator_function_declaration", "function_item", "method_definition",
		"method_declaration", "constructor_declaration", "method", "singleton_method",
		"method_signature", "abstract_method_signature", "function_signature_item":
		f.function(n.get("name", "declarator"), n, f.owner)
	case "arrow_function", "function_expression", "generator_function", "lambda", "lambda_expression", "closure_expression", "do_block":
		f.function(nil, n, "")
	case "class_definition", "class_declaration", "abstract_class_declaration", "class", "record_declaration", "struct_item":
		f.typeDeclaration(n.get("name"), n, KindClass)
	case "interface_declaration", "enum_declaration", "type_alias_declaration", "enum_item", "trait_item", "type_item", "module":
		f.typeDeclaration(n.get("name"), n, KindType)
	case "class_specifier", "struct_specifier", "union_specifier", "enum_specifier":
		if n.get("body") == nil || n.get("name") == nil {
			return false
		}
		f.typeDeclaration(n.get("name"), n, KindClass)
	case "type_definition":
		f.typedef(n)
	case "impl_item":
		f.within(func() {
			f.owner, f.class = n.get("type").name(), wholeFile
			f.walk(n.get("body"))
		})
	case "preproc_function_def":
		f.symbol(n.get("name"), n, "", KindFunction, 0)
	default:
		return f.variables(n)
	}
	return true
}

// function reads a function, which is a symbol if it has a name and is not within another.
func (f *syntaxFile) function(name, n *syntax, owner string) {
	if f.inBody && name != nil {
		f.bind(name.name(), 0)
	}
	f.within(func() {
		if qualified := n.declarator("qualified_identifier"); qualified != nil {
			owner = qualified.get("scope").name()
		}
		if name != nil && !f.inBody {
			f.owner = owner
			result := f.ref(opFunction, "", f.expression(n.get("return_type", "type")), 0)
			f.from = f.symbol(name, n, owner, f.functionKind(n), result)
		}
		f.inBody = true
		f.bind(n.get("parameter").name(), 0)
		for _, p := range cmp.Or(n.declarator("function_declarator"), n).get("parameters").all() {
			f.bindPattern(p, f.expression(p.get("type")))
			if p.child("accessibility_modifier") != nil { // TypeScript's constructor(private x: X)
				f.field(p.name(), f.expression(p.get("type")))
			}
		}
		f.walk(n.get("body"), n.child("field_initializer_list"))
	})
}

func (f *syntaxFile) functionKind(n *syntax) string {
	switch {
	case f.inModule == "tests" || f.inModule == "test":
		return KindTest
	case f.owner == "":
		return KindFunction
	case n.get("body") == nil && f.language != ruby:
		return KindAbstract
	}
	return KindMethod
}

// typeDeclaration reads a class or a type. One within another is known by its own name, and as a field of the outer.
func (f *syntaxFile) typeDeclaration(name, n *syntax, kind string) {
	if name != nil && !f.inBody {
		f.field(name.name(), f.ref(opName, name.name(), 0, 0))
	}
	f.within(func() {
		f.from = f.symbol(name, n, "", kind, 0)
		f.class, f.owner, f.inBody, f.super = f.from, f.Symbols[f.from].Name, false, 0
		for _, base := range slices.Backward(bases(n)) {
			f.super = f.expression(base)
			f.embed(f.super)
		}
		for _, component := range n.get("parameters").all() { // of a Java record
			f.field(component.name(), f.expression(component.get("type")))
		}
		if alias := n.get("value", "type"); alias != nil && !alias.is("object_type", "struct_specifier") {
			f.embed(f.expression(alias))
		}
		f.walk(n.get("body", "value"), n.get("type").get("body"))
	})
}

// bases returns the types that a class extends or implements.
func bases(n *syntax) (found []*syntax) {
	for _, c := range n.all() {
		switch {
		case c.field == "superclasses", c.is("superclass", "super_interfaces", "extends_interfaces", "type_list", "class_heritage",
			"extends_clause", "implements_clause", "extends_type_clause", "base_class_clause"):
			nested := bases(c)
			if nested == nil {
				nested = slices.DeleteFunc(slices.Clone(c.children), func(b *syntax) bool { return b.is("access_specifier", "type_arguments", "keyword_argument") })
			}
			found = append(found, nested...)
		}
	}
	return found
}

// typedef reads C's typedef, which may give a struct a second name or its only one.
func (f *syntaxFile) typedef(n *syntax) {
	name, defined := n.get("declarator"), n.get("type")
	switch own := defined.get("name").name(); {
	case own == "":
		f.typeDeclaration(name, n, KindType)
	case own == name.name():
		f.walk(defined)
	default:
		f.walk(defined)
		f.symbol(name, n, "", KindType, f.expression(defined))
	}
}

func (f *syntaxFile) embed(base Ref) { f.extend(opEmbedded, "", base) }

// field gives the class being read a field, if its type says anything.
func (f *syntaxFile) field(name string, typ Ref) {
	f.extend(opField, strings.TrimPrefix(name, "@"), typ)
}

func (f *syntaxFile) extend(op int, name string, typ Ref) {
	if f.class != wholeFile && typ != 0 {
		f.Symbols[f.class].Type = f.ref(op, name, typ, f.Symbols[f.class].Type)
	}
}
