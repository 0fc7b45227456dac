package testfile

import (
	"regexp"
	"strings"
	"sync"
)

// A syntax is how the tests of a family of languages are written. A nil pattern matches nothing.
type syntax struct {
	comment *regexp.Regexp // a comment or, if it starts with a quote, a string
	header  *regexp.Regexp // the line that starts a case or a group of them; its groups add up to the name
	marked  *regexp.Regexp // an annotation that makes the next function a case
	skip    *regexp.Regexp // switches off the case in or above which it stands
	skipAll *regexp.Regexp // outside any case, switches off the whole file
	focus   *regexp.Regexp // switches off all other cases
	found   *regexp.Regexp // the paths in which runners look by default; nil for all

	needsClass bool // a method is a case only in a class that header matches
	functions  bool // cases are functions: a later one replaces one of its name, and one inside another does not run
}

const (
	doubleQuoted = `"(?:[^"\\\n]|\\.)*"`
	singleQuoted = `'(?:[^'\\\n]|\\.)*'`
	backQuoted   = "`[^`]*`"
	quotedName   = `(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|` + "`([^`]*)`)"
	slashComment = `//.*|(?m:^|\s)/\*(?s:.*?)\*/|`
	hashComment  = `(?m:^|\s)#.*|`
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)` + strings.Join(patterns, "|"))
}

// syntaxes holds the syntax for each extension.
var syntaxes = sync.OnceValue(func() map[string]*syntax {
	byExtension := map[string]*syntax{}
	for extensions, s := range map[string]*syntax{
		".go": {
			found:   anyOf(`_test\.go$`),
			comment: anyOf(slashComment+doubleQuoted, singleQuoted, backQuoted),
			header: anyOf(`^func (?:\([^)]*\) )?((?:Test|Fuzz|Example)(?:[^a-z(]\w*)?)\(`,
				`^\s*(?:var _ = )?[FPX]?(?:It|Describe|Context|Entry)\(`+quotedName),
			skip:  anyOf(`\b(?:t|tb|tt|f|s|c|suite|T\(\))\.Skip(?:f|Now)?\(`, `\b\w*[Ss]kip\w*\(t[,)]`, `^\s*(?:Skip|[PX](?:It|Describe|Context|Entry))\(`),
			focus: anyOf(`\bF(?:It|Describe|Context|Entry)\(`),
		},
		".py": {
			found: anyOf(`(^|/)test[^/]*\.py$`, `_test\.py$`), needsClass: true, functions: true,
			comment: anyOf(hashComment+`"""(?s:.*?)"""`, `'''(?s:.*?)'''`, doubleQuoted, singleQuoted),
			header:  anyOf(`^\s*(?:async )?def (test\w*)\(`, `^\s*class (Test\w*)`, `^\s*class (\w+)\(.*Test\w*\)`),
			skip: anyOf(`@[\w.]*\b(?:skip\w*|xfail|expectedFailure|fixture)\b`, `\bparametrize\([^,]*,\s*\[\s*\]\s*[,)]`,
				`\bmark\.(?:skip\w*|xfail)\b`, `\b(?:pytest\.(?:skip|xfail|importorskip)|skipTest|SkipTest)\b`, `\b__test__ *= *False`),
			skipAll: anyOf(`^pytestmark\b.*\b(?:skip\w*|xfail)`, `^(?:\w+ = )?pytest\.(?:skip|importorskip)\(`, `\ballow_module_level\b`, `^\s*raise [\w.]*SkipTest`, `^__test__ *= *False`, `^collect_ignore`),
		},
		".js .jsx .mjs .cjs .ts .tsx .mts .cts .dart": {
			found:   anyOf(`[._-](test|spec|cy)\.\w+$`, `(^|/)__tests__/`),
			comment: anyOf(slashComment+doubleQuoted, singleQuoted, backQuoted),
			header:  anyOf(`^\s*(?:await )?(?:Deno\.|t\.)?[xf]?(?:it|test|testWidgets|specify|describe|context|suite|group)(?:\.\w+(?:\(.*?\))?)*\(\s*` + quotedName),
			skip: anyOf(`\b(?:it|test|specify|describe|context|suite|this|t|ctx)(?:\.\w+)*\.(?:skip|skipIf|runIf|todo|failing|fails|fixme)\b`,
				`\bx(?:it|test|specify|describe|context)\b[.(]`, `^.*\b(?:it|test|describe)\(.*\b(?:skip|todo|ignore): *[^f\s]`, `^\s*(?:\}, )?skip: *(?:true|['"])`, `^\s*pending\(`),
			skipAll: anyOf(`^@Skip\b`, `^test\.(?:skip|fixme)\(\)`, `^process\.exit\(`),
			focus:   anyOf(`\b(?:it|test|specify|describe|context|suite)(?:\.\w+)*\.only\b`, `^\s*f(?:it|describe)\(`),
		},
		".rs": {
			comment: anyOf(slashComment+`"(?s:[^"\\]|\\.)*"`, `'(?:[^'\\]|\\.)'`),
			marked:  anyOf(`#\[(?:\w+::)*(?:test|rstest|test_case)\b`),
			skip:    anyOf(`#\[(?:ignore|should_panic|cfg_attr\(.*\bignore)\b`, `#\[cfg\(.*\)\]`),
			skipAll: anyOf(`^#!\[cfg\(.*`, `^#\[cfg\((?:[^t].*|t[^e].*)\)\]\s+(?:#.*\s+)*(?:pub )?mod tests?\b`),
		},
		".java .kt .groovy .scala": {
			found:   anyOf(`(Tests?|TestCase|IT|Spec|Suite)\.\w+$`, `(^|/)Test[^/]*$`),
			comment: anyOf(slashComment+`"""(?s:.*?)"""`, doubleQuoted, `'(?:[^'\\]|\\.)'`),
			header:  anyOf(`^\s*public void (test\w*)\(`, `^\s*(?:test|it)\(`+quotedName, `^\s*def `+quotedName),
			marked:  anyOf(`@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b`),
			skip:    anyOf(`@(?:[\w.]+\.)?(?:Disabled\w*|Enabled\w+|Ignore\w*|PendingFeature)\b`, `\bassume(?:True|False|That)\(`, `\benabled *= *false`, `\bSkipException\b`),
			skipAll: anyOf(`@(?:[\w.]+\.)?(?:Disabled\w*|Enabled\w+|Ignore\w*)\b`, `\babstract class \w+Tests?\b`),
		},
		".cs": {
			comment: anyOf(slashComment+doubleQuoted, `'(?:[^'\\]|\\.)'`),
			marked:  anyOf(`\[(?:Fact|Theory|Test|TestCase|TestMethod|DataTestMethod)\b`),
			skip:    anyOf(`\bSkip *= *"`, `[\[,] *(?:Ignore|Explicit)\b`, `\bAssert\.(?:Ignore|Inconclusive|Skip\w*|Pass)\(`, `\bSkip\.If`),
			skipAll: anyOf(`[\[,] *(?:Ignore|Explicit)\b`, `^\s*#if\b.*`),
		},
		".swift": {
			comment: anyOf(slashComment + doubleQuoted),
			header:  anyOf(`^\s*func (test\w*)\(`),
			marked:  anyOf(`@Test\b`),
			skip:    anyOf(`\bXCT(?:Skip\w*|ExpectFailure)\b`, `\.disabled\(`, `\bwithKnownIssue\b`),
			skipAll: anyOf(`\bXCTSkip\w*`, `\.disabled\(`, `^\s*#if\b.*`),
		},
		".php": {
			found:   anyOf(`Test\.php$`),
			comment: anyOf(`//.*`, `(?:^|\s)/\*[^*](?s:.*?)\*/`, doubleQuoted, singleQuoted),
			header:  anyOf(`^\s*(?:public )?function (test\w*)\(`, `^\s*(?:it|test)\(`+quotedName),
			marked:  anyOf(`#\[Test\]`, `@test\b`),
			skip:    anyOf(`\bmarkTest(?:Skipped|Incomplete)\(`, `\)->(?:skip|todo)\(`),
			skipAll: anyOf(`\bmarkTest(?:Skipped|Incomplete)\(`),
		},
		".rb .exs .cr": {
			found:   anyOf(`_(test|spec)\.\w+$`, `(^|/)test_[^/]*$`),
			comment: anyOf(`^=begin(?s:.*?)^=end`, hashComment+doubleQuoted, singleQuoted),
			header:  anyOf(`^\s*def (test_\w+)`, `^\s*(?:RSpec\.)?[xf]?(?:it|test|specify|scenario|describe|context)[ (]+(?:`+quotedName+`|([A-Z][\w:]*))`),
			skip:    anyOf(`^\s*(?:skip|pending|omit)\b`, `^\s*(?:RSpec\.)?x(?:it|specify|scenario|describe|context)\b`, `, *(?::(?:skip|pending)\b|(?:skip|pending):)`, `@(?:describe)?tag :skip`),
			skipAll: anyOf(`@moduletag :skip`, `^\s*skip\b`),
			focus:   anyOf(`^\s*f(?:it|describe|context)\b`, `, *(?::focus\b|focus: true)`),
		},
		".c .cc .cpp .cxx .zig": {
			comment: anyOf(slashComment+doubleQuoted, `'(?:[^'\\]|\\.)'`),
			header: anyOf(`^\s*(?:TYPED_)?TEST(?:_[FP])?\((\w+, *)(?:DISABLED_)?(\w+)`, `^\s*(?:TEST_CASE|SCENARIO)\(`+quotedName,
				`^\s*(?:BOOST_AUTO_TEST_CASE|START_TEST)\((\w+)`, `^(?:static )?(?:void|int) (test_\w+)\(`, `^test `+quotedName),
			skip:    anyOf(`\bDISABLED_`, `\b(?:GTEST_SKIP|SKIP|TEST_IGNORE\w*)\(`, `\bSkipZigTest\b`),
			skipAll: anyOf(`^\s*#if 0`),
		},
		".sh .bash .bats": {
			functions: true,
			comment:   anyOf(hashComment+doubleQuoted, singleQuoted),
			header:    anyOf(`^@test `+quotedName, `^(?:function )?(test\w+) *\(\)`),
			skip:      anyOf(`^\s*(?:skip|startSkipping)\b`),
			skipAll:   anyOf(`^exit(?: 0| 77)?[ ;]*\n\s*\S`, `^\s*skip\b`),
		},
		".t": {
			comment: anyOf(hashComment+doubleQuoted, singleQuoted),
			skipAll: anyOf(`\bskip_all\b`, `^\s*(?:SKIP|TODO):`),
		},
		".feature": {
			comment: anyOf(`^\s*#.*`),
			header:  anyOf(`^\s*(?:Scenario(?: Outline)?|Example): *(.*\S)`),
			skip:    anyOf(`@(?:skip|ignore|wip|pending|disabled)\b`),
			skipAll: anyOf(`@(?:skip|ignore|wip|pending|disabled)\b`),
		},
	} {
		for extension := range strings.FieldsSeq(extensions) {
			byExtension[extension] = s
		}
	}
	return byExtension
})

// Patterns that hold for every language.
var (
	// function finds the name in the line that a marked case starts with.
	function = sync.OnceValue(func() *regexp.Regexp { return anyOf("(\\w+|`[^`]+`) *(?:<[^(]*>)?\\(") })
	// annotation matches the lines above a function that belong to it, and those at its start.
	annotation = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*(?:(?:@[\w.]+(?:\(.*?\))?|#?\[.*?\]|/?\*.*)\s*)+`)
	})
	// returnsAtOnce matches a case whose body starts by leaving it.
	returnsAtOnce = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\A[^\n]*(?:[{:]|\n\s*\{)\s*(?:return(?: 0)?|if (?:true|True|\(true\)) *[{:]?\s*return)[ \t]*[;\n}]`)
	})
	definition = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:async|export|pub) )*(?:func(?: \([^)]*\))?|type|def|function|class|fn) (\w+)`)
	})
	goMain = sync.OnceValue(func() *regexp.Regexp { return anyOf(`^func TestMain\((\w*) ?\*testing\.M\)`) })
	// goPlatform matches a file name that is a build constraint.
	goPlatform = sync.OnceValue(func() *regexp.Regexp {
		return anyOf(`_(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows|386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)_test\.go$`)
	})
)
