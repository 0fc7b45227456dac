package contract

import (
	"bytes"
	"encoding/json"
	"path"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"centaur/workspace"
	"centaur/workspace/git"
)

// A graft returns the text of into with its tests, or its test runner's settings, as they are in from.
// It serves files that also hold what the work needs, such as code or dependencies.
type graft func(into, from []byte) []byte

// grafts holds the graft for each such file, by its name or its extension.
var grafts = sync.OnceValue(func() map[string]graft {
	const section = `.*\n?(?:(?:[^\[\n].*)?\n|[^\[\n].*\z)*` // the rest of a TOML or INI section
	gradle := graftMatches(`(?m)^(?:test|tasks\.\S*[Tt]est\S*)\s*\{(?:.*\}$|(?s:.*?)^\})|^(?:tasks\.)?test\..*`)
	return map[string]graft{
		"package.json":     graftKeys("scripts", "jest", "mocha", "ava", "c8", "nyc", "eslintConfig", "eslintIgnore", "prettier", "stylelint"),
		"composer.json":    graftKeys("scripts"),
		"deno.json":        graftKeys("tasks", "test", "lint", "exclude", "compilerOptions"),
		"vite.config":      graftMatches(`(?m)` + viteTests(`  `) + `|` + viteTests(`    `) + `|` + viteTests(`\t`)),
		"pyproject.toml":   graftMatches(`(?m)^\[\[?tool\.(?:pytest|tox|coverage|mypy|pyright|basedpyright|ty|ruff|pylint|flake8|black|isort|poe)\b` + section),
		"setup.cfg":        graftMatches(`(?m)^\[(?:tool:pytest|flake8|mypy|pycodestyle|coverage:)` + section),
		"Cargo.toml":       graftMatches(`(?m)^\[(?:\[test\]\]|(?:workspace\.)?lints)` + section + `|^(?:autotests|test|doctest|harness) *=.*|^default-members *= *\[[^\]]*\]`),
		"go.mod":           graftMatches(`(?m)^ignore (?:\((?s:.*?)^\)|.*)`),
		".rs":              graftMatches(`(?m)^#\[cfg\(test\)\]\s*(?:pub )?mod \w+(?:;| \{\r?\n(?s:.*?)^\})`),
		"pom.xml":          graftMatches(`(?s)<artifactId>maven-(?:surefire|failsafe|checkstyle)-plugin<.*?</plugin>|<(?:skipTests|maven\.test\.[\w.]+)>[^<]*</[\w.]+>`),
		"build.gradle":     gradle,
		"build.gradle.kts": gradle,
	}
})

// viteTests matches Vitest's block among Vite's settings, at one indentation.
func viteTests(margin string) string {
	return `^` + margin + `test: *\{(?:.*\},?\r?$|(?s:.*?)^` + margin + `\},?\r?$)\n?`
}

func graftFor(name string) graft {
	if named([]string{"vite.config.*"}, name) {
		name = "vite.config"
	}
	if g := grafts()[path.Base(name)]; g != nil {
		return g
	}
	return grafts()[path.Ext(name)]
}

// graftKeys grafts top-level keys of a JSON object. The rest stays as typed: the order of a package's exports has a meaning.
func graftKeys(keys ...string) graft {
	return func(into, from []byte) []byte {
		const bom = "\ufeff" // npm reads past one
		var target, source map[string]json.RawMessage
		if json.Unmarshal(bytes.TrimPrefix(into, []byte(bom)), &target) != nil || target == nil {
			return into
		}
		_ = json.Unmarshal(bytes.TrimPrefix(from, []byte(bom)), &source) // what is missing or unreadable has none of the keys
		for _, key := range keys {
			if !sameJSON(target[key], source[key]) {
				grafted, _ := workspace.EditJSON(strings.TrimPrefix(string(into), bom), source[key], key) // it was an object a moment ago
				into = []byte(grafted)
			}
		}
		return into
	}
}

func sameJSON(a, b json.RawMessage) bool {
	var first, second any
	_, _ = json.Unmarshal(a, &first), json.Unmarshal(b, &second) // a missing value is nil
	return reflect.DeepEqual(first, second)
}

// graftMatches puts the matches in from in the places of those in into, and any others at its end.
func graftMatches(pattern string) graft {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	return func(into, from []byte) []byte {
		parts := compiled().FindAll(from, -1)
		grafted := compiled().ReplaceAllFunc(into, func(old []byte) (part []byte) {
			if len(parts) > 0 {
				blanks := old[len(bytes.TrimRight(old, " \r\n")):]
				part, parts = append(bytes.Clone(bytes.TrimRight(parts[0], " \r\n")), blanks...), parts[1:]
			}
			return part
		})
		for _, part := range parts {
			grafted = append(append(append(grafted, '\n'), part...), '\n')
		}
		return grafted
	}
}

// withTestsOf returns the entry that a path gets when into takes its tests from from. For a test or
// a runner that is from itself, and for a file that has nothing to do with tests it is into.
func (j *judging) withTestsOf(name string, into, from git.Entry) (git.Entry, error) {
	if local := j.local(name); IsTest(j.Config, local) || j.isRunner(local) {
		return from, nil
	}
	if isLintSettings(name) {
		if into.Exists() && !from.Exists() && !j.hadFolder(name) { // a new package brings its own
			return into, nil
		}
		return from, nil
	}
	if !from.Exists() && j.takesFolderOut(name) {
		return from, nil
	}
	g := graftFor(name)
	if g == nil || !into.IsFile() || j.Repo.IsLarge(into) || j.Repo.IsLarge(from) {
		return into, nil
	}
	target, err := j.Repo.Read(into.ID)
	if err != nil {
		return into, err
	}
	var source []byte
	if from.IsFile() {
		if source, err = j.Repo.Read(from.ID); err != nil {
			return into, err
		}
	}
	grafted := g(target, source)
	if bytes.Equal(grafted, target) {
		return into, nil
	}
	entry, err := j.Repo.WriteFile(grafted)
	entry.Mode = into.Mode
	return entry, err
}

// testsOntoBase returns the changes that give the base the diff's tests, and nothing else of it.
func (j *judging) testsOntoBase() (changes []git.Change, err error) {
	for _, c := range j.report.Changes {
		if c.New, err = j.withTestsOf(c.Path, c.Old, c.New); err != nil {
			return nil, err
		}
		if c.New != c.Old {
			changes = append(changes, c)
		}
	}
	return changes, nil
}
