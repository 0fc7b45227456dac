package detect

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// starters are the programs that start another command. A step of CI that names one has it on PATH, and not from the project's packages.
const starters = runners + `|hatch|pdm|pipenv|pixi|uvx?|poetry|bundle|c8|nyc|cross-env|xvfb-run`

// missingProgram says which program a candidate needs that neither this machine nor setup has, or returns "".
// A toolchain's own program is not looked for: there is no doing without it, and the doctor says so.
func (d *detector) missingProgram(c candidate, jobInstalls bool) string {
	var needed []string
	for _, u := range c.uses {
		p, known := c.packageOf(u.language)
		lock, _ := d.repo.read(path.Join(p.root, cmp.Or(p.lockfile, ".")))
		switch {
		case u.needs != "":
			needed = append(needed, u.needs)
		case u.language == python && (strings.Contains(lock, `name = "`+u.Words[0]+`"`) || jobInstalls && p.installs != "" && lock == "" || u.Words[0] == "unittest"):
		case u.language == python && pattern(`^uvx |--with |^(uv|poetry) run `).MatchString(c.text):
		case u.language == python && p.exec != "":
			return "setup does not install " + u.Words[0]
		case u.language == python || !known && u.Dir == c.dir:
			needed = append(needed, u.Words[0])
		}
	}
	_, hasScripts := c.packageOf(node)
	for _, other := range c.others {
		if !hasScripts && !startsWith(line(other), harmless) {
			needed = append(needed, other.Words[0])
		}
	}
	if first, _, _ := strings.Cut(c.text, " "); startsWith(first, starters) {
		needed = append(needed, first)
	}
	for _, program := range needed {
		_, exists := d.repo.read(path.Join(c.dir, program))
		isFile := exists && strings.Contains(program, "/")
		isToolchain := slices.ContainsFunc(c.packages, func(p pkg) bool { return p.program == program || p.language == python && program == "python" })
		if !isToolchain && !isFile && !d.onPath(program) {
			return program + " is not on PATH"
		}
	}
	return ""
}
