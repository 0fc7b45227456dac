package detect

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"centaur/contract/reach"
	"centaur/workspace/shell"
)

// A candidate is a statement that checks or formats the project, with all that it leads to.
type candidate struct {
	statement
	packages []pkg // of its folder
	uses     []use
	others   []reach.Command // what it runs besides known tools
	kind     kind            // the last of those that it checks
	complete bool            // it finds its programs as it is written
	hooks    bool            // it runs the hooks of .pre-commit-config.yaml
}

// A use is a known tool, as a candidate runs it.
type use struct {
	tool
	reach.Command
}

// line returns a command without the folder of its program.
func line(c reach.Command) string {
	return strings.Join(append([]string{path.Base(c.Words[0])}, c.Words[1:]...), " ")
}

// name is the same for all uses of one tool.
func (u use) name() string {
	if u.language == jvm || u.Words[0] == "node" {
		return fmt.Sprint(u.language, u.kind)
	}
	return pattern(`^(` + u.command + `)`).FindString(line(u.Command))
}

func (u use) isVerifyFlag(word string) bool { return u.verifies != "" && startsWith(word, u.verifies) }

// rewrites reports whether the tool changes files, and so is no check.
func (u use) rewrites() bool {
	return slices.ContainsFunc(u.Words, func(word string) bool {
		return startsWith(word, `--fix|--write`) || u.kind == formatKind && word == "-w"
	}) ||
		u.kind == formatKind && !slices.ContainsFunc(u.Words, u.isVerifyFlag)
}

// follow returns a statement with the commands that it leads to.
func (r *repository) follow(s statement) candidate {
	c := candidate{statement: s, packages: r.packagesAbove(s.dir), kind: -1}
	for _, command := range reach.Of("cd "+shell.Quote(s.dir)+"\n"+s.text, r.read).Commands {
		if len(command.Words) > 1 && strings.HasPrefix(command.Words[1], "+") { // cargo +stable test
			command.Words = slices.Delete(slices.Clone(command.Words), 1, 2)
		}
		at := slices.IndexFunc(tools, func(t tool) bool { return startsWith(line(command), t.command) })
		switch {
		case at < 0 || slices.Contains(command.Words, "--version"):
			c.others = append(c.others, command)
			c.hooks = c.hooks || !command.Ignored && startsWith(line(command), runsHooks)
		case !command.Ignored:
			c.uses = append(c.uses, use{tools[at], command})
			c.kind = max(c.kind, tools[at].kind)
		}
	}
	return c
}

// examine follows a statement, and judges whether it can be proposed. It reports false for one that neither checks nor formats.
func (r *repository) examine(s statement) (candidate, bool) {
	c := r.follow(s)
	if named := kindByName(s.text); s.simple && (c.uses == nil || named == testKind && c.others != nil) {
		c.kind = named
	}
	c.obstacle = cmp.Or(c.findObstacle(), s.obstacle)
	if c.kind < 0 && len(c.others) == 1 && startsWith(line(c.others[0]), unfollowed) {
		var followed bool
		if startsWith(line(c.others[0]), "tox") {
			c, followed = r.withTox(c, c.others[0])
		}
		if !followed {
			c.kind, c.obstacle = lintKind, notFollowed
		}
	}
	if c.hooks && c.obstacle == notFollowed {
		c.obstacle = clonesHooks
	}
	if !s.simple && c.kind != formatKind {
		c.obstacle = cmp.Or(c.obstacle, "it is part of a longer script")
	}
	return c, c.kind >= 0
}

// packagesAbove returns the packages of the nearest folder that has any.
func (r *repository) packagesAbove(dir string) []pkg {
	for ; ; dir = path.Dir(dir) {
		if found := r.packages(dir); found != nil || dir == "." {
			return found
		}
	}
}

// kindByName returns what the script or the target that a command starts checks, by its name; or -1.
func kindByName(command string) kind {
	command = pattern(`^(npx|pnpm exec|pnpm dlx|bunx) `).ReplaceAllString(command, "")
	if !startsWith(command, runners) || pattern(`\b(install|add|audit|exec|dlx|config|fix|watch)\b`).MatchString(command) {
		return -1
	}
	found := kind(-1)
	for _, word := range pattern(`[ =,]+`).Split(command, -1) {
		for k := range testKind + 1 {
			if pattern(`^(` + kindNames[k] + `)($|:)`).MatchString(word) {
				found = max(found, k)
				break
			}
		}
	}
	return found
}

func (c candidate) findObstacle() string {
	lines := []string{c.text, strings.Join(c.env, " ")}
	for _, u := range c.uses {
		lines = append(lines, line(u.Command))
	}
	for _, other := range c.others {
		if !startsWith(line(other), harmless) {
			lines = append(lines, line(other))
		}
	}
	for _, o := range obstacles {
		if slices.ContainsFunc(lines, pattern(o.pattern).MatchString) {
			return o.reason
		}
	}
	return ""
}

// harmless are the commands that every shell has, and whose arguments say nothing of what a script does.
const harmless = `echo|printf|test|\[|set|exit|true|false|:|cd|\.|source|export|trap|shift|return|read|unset|eval|wait|type|which|rm|mkdir|cp|grep`

func (c candidate) rewrites() bool {
	return c.kind != testKind && slices.ContainsFunc(c.uses, use.rewrites)
}

// onlyFormats reports whether all that the candidate does is to have formatters rewrite files.
func (c candidate) onlyFormats() bool {
	return c.kind == formatKind && c.rewrites() && !slices.ContainsFunc(c.others, func(other reach.Command) bool { return !startsWith(line(other), "echo") })
}

// canFail is false for such as `gofmt -l .`, which only lists, and for `lint || true`.
func (c candidate) canFail() bool {
	return !startsWith(c.text, "gofmt|gofumpt|goimports") && !strings.Contains(c.text, " --exit-zero") && shell.HiddenFailures(c.text) == nil
}

// work names what the candidate does, so that a second one for the same work can be left out.
func (c candidate) work() (names []string) {
	for _, u := range c.uses {
		names = append(names, c.dir+" "+u.name())
	}
	if !slices.ContainsFunc(c.uses, func(u use) bool { return u.kind == c.kind }) {
		names = append(names, fmt.Sprint(c.dir, " ", c.kind))
	}
	return names
}

func (c candidate) isNarrowed() bool {
	return c.env != nil || slices.ContainsFunc(c.uses, func(u use) bool { return u.kind == testKind && u.Filters() })
}

// packageOf returns the candidate's package in a language, if it has one.
func (c candidate) packageOf(language string) (pkg, bool) {
	at := slices.IndexFunc(c.packages, func(p pkg) bool { return p.language == language })
	if at < 0 {
		return pkg{toolchain: &toolchain{}}, false
	}
	return c.packages[at], true
}

// tests reports whether the candidate runs the tests of a package. A script that is not followed to its tool is taken at its name.
func (c candidate) tests(p pkg) bool {
	isTest := func(u use) bool { return u.kind == testKind }
	if !slices.ContainsFunc(c.uses, isTest) {
		return c.kind == testKind && c.dir == p.dir && (p.language == node) == startsWith(c.text, "npm|npx|pnpm|yarn|bun")
	}
	return slices.ContainsFunc(c.uses, func(u use) bool {
		return isTest(u) && (u.language == p.language || u.language == "") && (c.dir == p.dir || u.Dir == p.dir)
	})
}

// inEnvironment returns the statement so that it finds the programs that setup has installed.
func (c candidate) inEnvironment() string {
	if c.complete {
		return c.text
	}
	env, text := strings.Join(append(slices.Clone(c.env), ""), " "), c.text
	if env != "" && !c.simple {
		env = "export " + env + "&& "
	}
	for _, u := range c.uses {
		p, _ := c.packageOf(u.language)
		if u.skipsSetup != "" && p.exec != "" && strings.HasSuffix(text, line(u.Command)) && !strings.Contains(text, "--extend-exclude") {
			text += " " + u.skipsSetup
		}
		switch {
		case p.exec == "" && u.language == python:
			return env + pattern(`^python `).ReplaceAllString(text, "python3 ")
		case p.exec == "" || startsWith(text, "uv|uvx|poetry") || u.language == node && (u.Words[0] == "node" || !strings.HasPrefix(text, u.Words[0])):
		case strings.HasSuffix(p.exec, "&&"):
			return p.exec + " " + env + text
		default:
			return env + p.exec + " " + text
		}
	}
	return env + text
}

// formatters returns, for each formatter that the candidate runs as a check, the statement that has it rewrite the same files.
func (c candidate) formatters() (all []statement) {
	for _, u := range c.uses {
		if u.kind != formatKind || strings.Contains(line(u.Command), "$") {
			continue
		}
		var words []string
		writes := u.writes
		for _, word := range u.Words {
			if !u.isVerifyFlag(word) {
				words = append(words, shell.Quote(word))
			} else if writes != "" {
				words, writes = append(words, writes), ""
			}
		}
		text := strings.TrimSuffix(strings.Join(words, " "), " --")
		if c.simple && c.others == nil && len(c.uses) == 1 { // keep what starts it, such as uvx
			if launcher, _, found := strings.Cut(c.text, " "+u.Words[0]+" "); found {
				text = launcher + " " + text
			}
		}
		all = append(all, statement{text: text, dir: u.Dir, simple: true})
	}
	return all
}
