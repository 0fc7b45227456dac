package lint

import (
	"path"
	"strings"

	"centaur/workspace/glob"
)

// checkNearMisses warns of a pattern that matches nothing while a slightly different one does.
// Matching nothing is no fault by itself: a task may add files.
func checkNearMisses(p *pass) {
	for _, pattern := range p.patterns {
		if p.files == nil || faultOf(pattern.text) != "" {
			continue
		}
		if meant := p.files.meant(pattern.text); meant != "" {
			p.warnf("near-miss", pattern.at, "%q matches nothing; did you mean %q?", pattern.text, meant)
		}
	}
}

// meant returns what a pattern that matches nothing was probably meant to be, or "".
func (l *listing) meant(pattern string) string {
	names := strings.Split(glob.Clean(pattern), "/")
	dir, fixed := ".", 0
	for ; fixed < len(names) && glob.Literal(names[fixed]); fixed++ {
		if !l.folder(dir).has(names[fixed]) {
			return l.meantName(dir, names[fixed], strings.Join(names[fixed+1:], "/"))
		}
		dir = path.Join(dir, names[fixed])
	}
	if fixed == len(names) || l.search(dir, pattern) != none {
		return ""
	}
	folder, name := path.Split(pattern)
	for _, candidate := range []string{
		folder + "**/" + name,
		folder + strings.ToLower(name),
		strings.NewReplacer(".yml", ".yaml", ".yaml", ".yml").Replace(pattern),
		pattern + "x",
	} {
		if l.search(dir, candidate) == some {
			return candidate
		}
	}
	return ""
}

// meantName looks for the name that is missing from dir: under another spelling, or in another folder.
func (l *listing) meantName(dir, name, rest string) string {
	if near := l.folder(dir).near(name); near != "" {
		return path.Join(dir, near, rest)
	}
	if first, _, several := strings.Cut(name, " "); several && l.folder(dir).has(first) { // a list that lacks its commas
		return strings.Join(strings.Fields(path.Join(dir, name, rest)), ", ")
	}
	if dir == "." && rest == "" {
		return l.onlyPathNamed(name)
	}
	return ""
}
