package shell

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// A Likeness says how much a piece of text looks like a command.
type Likeness int

// The degrees of likeness. Each includes those before it.
const (
	NoCommand Likeness = iota // a file's name, an identifier, an expression
	Possible                  // it starts with a word that could name a program
	Likely                    // and has options or operators
	Known                     // it runs a well-known program or a script
	Judging                   // whose job is to pass or fail
)

const (
	// standalone are the programs that judge, even with no arguments.
	standalone = "pytest tox nox jest vitest mocha rspec phpunit ctest bats tsc mypy pyright eslint flake8 pylint ruff rubocop shellcheck golangci-lint staticcheck"
	programs   = "go gofmt cargo rustc npm npx pnpm yarn bun deno node python python3 uv poetry pip ruby bundle rake rails php composer perl mvn gradle java dotnet " +
		"swift zig mix dart flutter sbt stack cabal make cmake ninja bazel just task gcc cc clang prettier black docker kubectl helm terraform git curl wget " +
		"sh bash env timeout cd ls cat find wc jq awk sed rg grep egrep diff cmp test [ psql sqlite3 centaur"
	judgingWords  = "test tests check lint vet verify validate clippy typecheck unittest e2e spec"
	otherCommands = "run build exec compile fmt"
	keywords      = "func def fn class type var let const return import package struct interface new async await pub public static select nil null none true false"
)

// Recognize says how much a piece of code, such as the text between backticks, looks like a command.
func Recognize(code string) Likeness {
	args := commandWords(code)
	if len(args) == 0 || len(args) > 1 && among(args[1], "= := == != => -> + - * /") {
		return NoCommand
	}
	if args[0] == "[" && slices.Index(args, "]") < 2 { // such as a checkbox
		return NoCommand
	}
	name, base := args[0], path.Base(args[0])
	isScript := strings.HasPrefix(name, "./") && (len(args) > 1 || among(path.Ext(name), ".sh .py") || path.Ext(name) == "" && !strings.HasSuffix(name, "/")) ||
		strings.Contains(name, "/") && path.Ext(name) == ".sh"
	judges := func(arg string) bool {
		return slices.ContainsFunc(strings.FieldsFunc(arg, func(r rune) bool { return strings.ContainsRune("-_:./", r) }), func(part string) bool {
			return among(part, judgingWords) || among(part, standalone)
		})
	}
	known := isScript || among(base, programs) && (len(args) > 1 || name == "make")
	switch {
	case among(base, standalone), known && (among(base, "grep egrep diff cmp [") || slices.ContainsFunc(args, judges)):
		return Judging
	case known:
		return Known
	case !isProgramName(name) || among(name, keywords) || len(args) == 1 && (strings.Contains(name, ".") || strings.HasSuffix(name, "/") || strings.Contains(name, "_")):
		return NoCommand
	case slices.ContainsFunc(args[1:], isSyntax):
		return Likely
	}
	return Possible
}

// RecognizeInProse is Recognize for text that is not marked as code, where "make sure" and "go through it" are no commands.
func RecognizeInProse(s string) Likeness {
	args, likeness := commandWords(s), Recognize(s)
	switch {
	case likeness == NoCommand:
		return NoCommand
	case strings.Contains(s, "$(") || strings.Contains(s, "; do ") || strings.Contains(s, "; then "): // No sentence has these.
		return max(likeness, Known)
	case likeness == Possible:
		return NoCommand
	case likeness >= Known && len(args) > 2 && hasOption(args[1:2]) && path.Ext(args[len(args)-1]) > ".":
		return likeness
	case len(args) == 2 && args[0] == "make" && !among(args[1], "sure it"):
		return likeness
	}
	if likeness == Likely && (!hasOption(args[1:min(3, len(args))]) || among(args[0], "use add cover pass try run see")) {
		return NoCommand
	}
	unquoted := args
	if i := slices.IndexFunc(args, func(arg string) bool { return strings.ContainsAny(arg[:1], `"'`) }); i >= 0 {
		unquoted = args[:i]
	}
	const english = "the an is are was be that sure it to of on in for with when if and or not should must has have its this by from as"
	if slices.ContainsFunc(unquoted, func(arg string) bool { return among(arg, english) }) {
		return NoCommand
	}
	hasSubcommand := len(args) > 1 && args[0] != "test" && (among(args[1], judgingWords) || among(args[1], otherCommands))
	runsFile := len(args) == 2 && strings.ContainsAny(args[1], "./") && among(args[0], "sh bash python python3 node ruby perl php "+standalone)
	searches := len(args) > 2 && among(args[0], "grep diff cmp") && strings.ContainsAny(args[len(args)-1], "./")
	if len(args) == 1 || hasSubcommand || runsFile || searches || strings.HasPrefix(args[0], "./") || slices.ContainsFunc(args[1:], isSyntax) {
		return likeness
	}
	return NoCommand
}

// commandWords splits text into words, from the name of its program on.
func commandWords(code string) []string {
	args := strings.Fields(strings.TrimLeft(code, "( \t"))
	for len(args) > 0 {
		name, _, assigns := strings.Cut(args[0], "=")
		if !among(args[0], "$ ! sudo time") && (!assigns || name != strings.ToUpper(name)) {
			break
		}
		args = args[1:]
	}
	return args
}

func isProgramName(s string) bool {
	return s[0] >= 'a' && s[0] <= 'z' && !strings.ContainsFunc(s, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLower(r) && !unicode.IsDigit(r) && !strings.ContainsRune("./_+-", r)
	})
}

func hasOption(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return arg[0] == '-' && isSyntax(arg) })
}

// isSyntax reports whether a word is an option or an operator of the shell.
func isSyntax(word string) bool {
	option := strings.TrimLeft(word, "-")
	return option != word && option != "" && unicode.IsLetter(rune(option[0])) || among(word, "| && || ./...")
}
