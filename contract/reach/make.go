package reach

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A recipeBook is the targets of a Makefile or a justfile.
type recipeBook struct {
	name      string
	included  []string
	first     string // the target that runs if none is named
	needs     map[string][]string
	lines     map[string][]string
	variables map[string]string
}

func newRecipeBook(name string) *recipeBook {
	return &recipeBook{name: name, needs: map[string][]string{}, lines: map[string][]string{}, variables: map[string]string{}}
}

var (
	assignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*(?:(?:export|override) +)*([\w.-]+)\s*([:?+!]*)=\s*(.*)`)
	})
	// reference matches a variable of Make, just or Task, or Make's way of writing a dollar sign.
	reference = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\$\$|\$\([\w.-]+\)|\$\{[\w.-]+\}|\{\{ *\.?[\w-]+ *\}\}`)
	})
	inclusion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:-?include|sinclude|import\??) +(.*)`) })
)

func (w *walker) make(args []string, at place) {
	dir, args := option(args, "-C", "--directory")
	file, args := option(args, "-f", "--file", "--makefile")
	at.dir = resolve(at.dir, dir)
	names := []string{"GNUmakefile", "makefile", "Makefile"}
	if file != "" {
		names = []string{file}
	}
	w.recipes(names, args, at)
}

func (w *walker) just(args []string, at place) {
	file, args := option(args, "-f", "--justfile")
	names := []string{"justfile", "Justfile", ".justfile", "JUSTFILE"}
	if file != "" {
		at.dir, names = resolve(at.dir, path.Dir(file)), []string{path.Base(file)}
	}
	w.recipes(names, args, at)
}

// recipes follows the targets that args name, in the first of the files that is there.
func (w *walker) recipes(names, args []string, at place) {
	name, text := w.first(at.dir, names...)
	if name == "" {
		return
	}
	book := newRecipeBook(name)
	book.variables["MAKE"], book.variables["CURDIR"] = "make", "."
	w.readRecipes(book, name, text, at)
	for _, arg := range args {
		if variable, value, ok := strings.Cut(arg, "="); ok {
			book.variables[variable] = value
		}
	}
	targets := slices.DeleteFunc(operands(args), func(arg string) bool { return strings.Trim(arg, "0123456789") == "" }) // as in -j 4
	if len(targets) == 0 {
		targets = []string{cmp.Or(book.variables[".DEFAULT_GOAL"], book.first)}
	}
	for _, target := range targets {
		w.target(book, target, at.deeper())
	}
}

// readRecipes reads the syntax that Make and just share. It takes both sides of a condition.
func (w *walker) readRecipes(book *recipeBook, name, text string, at place) {
	w.Recipes = append(w.Recipes, name)
	isJust := strings.Contains(strings.ToLower(book.name), "just")
	var targets []string
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", " "), "\n") {
		if targets != nil && (strings.HasPrefix(line, "\t") || isJust && strings.HasPrefix(line, " ")) {
			book.add(targets, nil, line)
			continue
		}
		line, _, _ = strings.Cut(line, "#")
		if groups := assignment().FindStringSubmatch(line); groups != nil {
			book.assign(groups[1], groups[2], strings.TrimSpace(groups[3]), isJust)
			continue
		}
		if groups := inclusion().FindStringSubmatch(line); groups != nil {
			for included := range strings.FieldsSeq(expand(groups[1], book.variables)) {
				found, text := w.first(at.dir, strings.Trim(included, `"'`))
				if found != "" && found != book.name && at.depth < maxDepth && !slices.Contains(book.included, found) {
					book.included = append(book.included, found)
					w.readRecipes(book, found, text, at.deeper())
				}
			}
			continue
		}
		left, right, isRule := strings.Cut(expand(line, book.variables), ":")
		if !isRule || strings.TrimSpace(left) == "" {
			continue
		}
		if targets = strings.Fields(strings.TrimPrefix(left, "@")); isJust {
			targets = targets[:min(1, len(targets))] // the rest are parameters
		}
		needs, recipe, _ := strings.Cut(right, ";")
		book.add(targets, strings.FieldsFunc(needs, func(r rune) bool { return strings.ContainsRune(" \t:|()", r) }), recipe)
	}
}

func (b *recipeBook) add(targets, needs []string, line string) {
	for _, target := range targets {
		b.needs[target] = append(b.needs[target], needs...)
		b.lines[target] = append(b.lines[target], line)
		if b.first == "" && !strings.HasPrefix(target, ".") {
			b.first = target
		}
	}
}

func (b *recipeBook) assign(name, operator, value string, quoted bool) {
	if quoted {
		value = strings.Trim(value, `"'`)
	}
	old, isSet := b.variables[name]
	switch {
	case operator == "+":
		b.variables[name] = old + " " + value
	case operator != "?" || !isSet:
		b.variables[name] = value
	}
}

func (w *walker) target(book *recipeBook, target string, at place) {
	if !w.enter(at, book.name, target) {
		return
	}
	for _, need := range book.needs[target] {
		w.target(book, need, at)
	}
	for _, line := range book.lines[target] {
		line = strings.TrimSpace(expand(line, book.variables))
		command := strings.TrimLeft(line, "@+- ")
		own := at
		own.ignored = at.ignored || strings.Contains(line[:len(line)-len(command)], "-")
		w.shell(strings.ReplaceAll(command, "$$", "$"), own)
	}
}

// expand fills in the variables that are known. Those of the environment become the shell's.
func expand(text string, variables map[string]string) string {
	for range maxDepth {
		expanded := reference().ReplaceAllStringFunc(text, func(match string) string {
			name := strings.Trim(match, "$(){} ")
			if strings.HasPrefix(match, "{{") {
				name = strings.TrimPrefix(name, ".")
			}
			if value, ok := variables[name]; ok {
				return value
			}
			if name == "" {
				return match
			}
			return "$" + name
		})
		if expanded == text || len(expanded) > maxExpansion {
			break
		}
		text = expanded
	}
	return text
}
