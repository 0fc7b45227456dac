package graph

import (
	"path"
	"strings"
)

// A language is a way of reading files and finding their imports.
type language int

const (
	noLanguage language = iota
	golang
	python
	script // JavaScript and TypeScript
	rust
	java
	clike // C and C++
	ruby
)

func languageOf(file string) language {
	switch path.Ext(file) {
	case ".go":
		return golang
	case ".py", ".pyi":
		return python
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return script
	case ".rs":
		return rust
	case ".java":
		return java
	case ".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx":
		return clike
	case ".rb", ".rake":
		return ruby
	}
	return noLanguage
}

// Parse returns the facts of a file. Of a file with syntax errors it returns what can be
// read, and of a file in no language that it knows, none.
func Parse(file, src string) *Facts {
	switch language := languageOf(file); {
	case path.Base(file) == "go.mod":
		return &Facts{Package: setting(src, "module")}
	case path.Base(file) == "Cargo.toml":
		return &Facts{Package: strings.ReplaceAll(setting(src, "name"), "-", "_")}
	case isMarkdown(file):
		return parseDocument(file, src)
	case language == golang:
		return parseGo(file, src)
	case language != noLanguage:
		return parseWithGrammar(file, src)
	}
	return &Facts{}
}

// setting returns the value on the first line of a manifest that starts with key.
func setting(src, key string) string {
	for line := range strings.Lines(src) {
		if words := strings.Fields(strings.Replace(line, "=", " ", 1)); len(words) > 1 && words[0] == key {
			return strings.Trim(words[1], `"'`)
		}
	}
	return ""
}

// IsCode reports whether a path names source code, in any common language.
func IsCode(file string) bool {
	const others = " .asm .bash .clj .cs .css .dart .erl .ex .exs .fish .hs .jl .kt .lua .m .ml .mm .php .pl .proto .ps1 .r .s .scala .scss .sh .sql .svelte .swift .vue .zig .zsh "
	return languageOf(file) != noLanguage || strings.Contains(others, " "+strings.ToLower(path.Ext(file))+" ")
}

// IsTest reports whether a path names a test or a test's data, by the customs of the languages.
func IsTest(file string) bool {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		switch folder {
		case "testdata", "__tests__", "__mocks__", "__snapshots__", "fixtures":
			return true
		case "test", "tests", "spec", "e2e":
			if languageOf(file) != golang {
				return true
			}
		}
	}
	name := stem(file)
	if languageOf(file) == golang {
		return strings.HasSuffix(name, "_test")
	}
	for _, suffix := range []string{"_test", "_tests", "_unittest", "_spec", ".test", ".spec", ".test-d", "Test", "Tests"} {
		if strings.HasSuffix(name, suffix) {
			return IsCode(file)
		}
	}
	return IsCode(file) && (strings.HasPrefix(name, "test_") || name == "conftest" || name == "tests" || name == "test")
}
