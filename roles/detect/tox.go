package detect

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"centaur/contract/reach"
	"centaur/workspace/shell"
)

// withTox returns a candidate that starts tox with the kind of what its environments run. It reports false if that is not known.
// tox installs those tools itself, so the candidate uses tox alone. Tests are left to the toolchain's
// own command, which needs no second environment and no particular Python.
func (r *repository) withTox(c candidate, tox reach.Command) (candidate, bool) {
	var lines, deps []string
	if named := pattern(` -e ?([\w.,-]+)($| )`).FindStringSubmatch(line(tox)); named != nil {
		for name := range strings.SplitSeq(named[1], ",") {
			commands, installed := r.toxEnvironment(tox.Dir, name)
			lines, deps = append(lines, commands...), append(deps, installed...)
		}
	}
	inner := r.follow(statement{text: strings.Join(lines, "\n"), dir: tox.Dir})
	c.hooks = c.hooks || inner.hooks
	if inner.kind < 0 {
		return c, false
	}
	c.kind = inner.kind
	switch {
	case inner.kind == testKind:
		c.uses, c.obstacle = inner.uses, "it runs the tests in an environment of its own"
		return c, true
	case strings.Contains(strings.Join(deps, " "), "://"):
		c.obstacle = "it installs from outside the registries"
	case inner.rewrites():
		c.obstacle = "it rewrites files"
	case slices.ContainsFunc(inner.uses, use.checksSetup):
		c.obstacle = "it would also check what setup installs"
	}
	c.uses, c.others = []use{{tool{kind: inner.kind, language: python, command: `tox .*`}, tox}}, nil
	c.obstacle = cmp.Or(c.obstacle, inner.findObstacle())
	return c, true
}

// checksSetup reports whether the tool is pointed at the whole folder, and would not skip what setup has installed there.
func (u use) checksSetup() bool {
	return u.skipsSetup != "" && !slices.ContainsFunc(u.Words[1:], func(word string) bool { return word != "." && !strings.HasPrefix(word, "-") })
}

// toxSettings are those of tox.toml, or of the table tool.tox in pyproject.toml.
type toxSettings struct {
	Base   toxEnvironment `toml:"env_run_base"`
	Env    map[string]toxEnvironment
	Legacy string `toml:"legacy_tox_ini"`
}

type toxEnvironment struct {
	Commands [][]toxWord
	Deps     []toxWord
}

// A toxWord is an argument. One that tox fills in, such as the arguments of its own command line, is empty.
type toxWord string

// UnmarshalTOML implements toml.Unmarshaler.
func (w *toxWord) UnmarshalTOML(value any) error {
	word, _ := value.(string)
	*w = toxWord(word)
	return nil
}

// toxEnvironment returns the commands of one of a folder's tox environments, as lines of shell, and what it installs.
func (r *repository) toxEnvironment(dir, env string) (lines, deps []string) {
	read := func(name string) string {
		content, _ := r.read(path.Join(dir, name))
		return content
	}
	var project struct{ Tool struct{ Tox toxSettings } }
	settings := &project.Tool.Tox
	_, _ = toml.Decode(read("pyproject.toml"), &project) // what cannot be read has no environments
	_, _ = toml.Decode(read("tox.toml"), settings)
	ini := cmp.Or(read("tox.ini"), settings.Legacy, read("setup.cfg"))
	if lines = iniSetting(ini, env, "commands"); lines != nil {
		return lines, iniSetting(ini, env, "deps")
	}
	for _, dep := range slices.Concat(settings.Base.Deps, settings.Env[env].Deps) {
		deps = append(deps, string(dep))
	}
	commands := settings.Env[env].Commands
	if commands == nil {
		commands = settings.Base.Commands
	}
	for _, command := range commands {
		var words []string
		for _, word := range command {
			if filled := withToxValues(string(word)); filled != "" {
				words = append(words, shell.Quote(filled))
			}
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines, deps
}

// iniSetting returns the lines of an environment's setting in tox.ini: those of its own section, or else those that apply to it in the common one.
func iniSetting(ini, env, key string) (lines []string) {
	setting := `\][ \t]*\n(?:[^\[\n].*\n|\n)*?` + key + ` *=(.*(?:\n[ \t#].*|\n$)*)`
	own := `(?m)^\[testenv:(?:` + regexp.QuoteMeta(env) + `|\{(?:.*, *)?` + regexp.QuoteMeta(env) + `(?:,.*)?\})`
	found := pattern(own + setting).FindStringSubmatch(ini)
	if found == nil {
		found = pattern(`(?m)^\[testenv` + setting).FindStringSubmatch(ini)
	}
	if found == nil {
		return nil
	}
	factors := strings.Split(env, "-")
	for text := range strings.Lines(strings.ReplaceAll(found[1], "\\\n", " ")) {
		parts := pattern(`^\s*(?:([\w!.,{}-]+): )?(.*)`).FindStringSubmatch(text)
		condition, command := parts[1], parts[2]
		applies := condition == "" || slices.ContainsFunc(strings.Split(condition, ","), func(factor string) bool {
			name, negated := strings.CutPrefix(factor, "!")
			return slices.Contains(factors, name) != negated
		})
		if applies && !strings.HasPrefix(command, "-") { // a command whose failure tox ignores, or an option of pip
			lines = append(lines, withToxValues(command))
		}
	}
	return lines
}

// withToxValues fills in tox's substitutions: its Python, the project's folder, and the defaults of the rest.
func withToxValues(command string) string {
	command = pattern(`\{env_?python\}`).ReplaceAllString(command, "python")
	command = pattern(`\{(toxinidir|tox_root)\}`).ReplaceAllString(command, ".")
	return pattern(`\{(?:posargs:([^{}]*)|[^{}]*)\}`).ReplaceAllString(command, "$1")
}
