package lint

import (
	"io/fs"
	"path"
	"strings"
	"unicode"

	"centaur/workspace/glob"
)

// The bounds on looking around a workspace. Past them the near-miss rule says nothing,
// so that a huge repository or plan does not slow lint down.
const (
	maxListed  = 5_000   // entries that one walk visits
	maxVisited = 500_000 // entries that all walks visit together
)

// A listing is a workspace's folders, each read once and only if a rule asks. It is not safe for concurrent use.
type listing struct {
	fsys    fs.FS
	folders map[string]*folder
	found   map[string]finding // by pattern
	named   map[string]string  // the path with each base name, or "" if there are several
	visited int
}

func newListing(fsys fs.FS) *listing {
	return &listing{fsys: fsys, folders: map[string]*folder{}, found: map[string]finding{}}
}

type folder struct {
	entries []fs.DirEntry
	names   map[string]bool
	typos   map[string]string // each name, by each of its typos
}

func (l *listing) folder(dir string) *folder {
	if l.folders[dir] == nil {
		entries, _ := fs.ReadDir(l.fsys, dir) // what cannot be read gives no advice
		f := &folder{entries: entries, names: map[string]bool{}}
		for _, entry := range entries {
			f.names[entry.Name()] = true
		}
		l.folders[dir] = f
	}
	return l.folders[dir]
}

func (f *folder) has(name string) bool { return name == "." || f.names[name] }

// near returns an entry that differs from name by letter case, or by one letter that is
// missing, extra, wrong or swapped.
func (f *folder) near(name string) string {
	if f.typos == nil {
		f.typos = map[string]string{}
		for _, entry := range f.entries {
			for _, typo := range typos(entry.Name()) {
				f.typos[typo] = entry.Name()
			}
		}
	}
	for _, typo := range typos(name) {
		if near := f.typos[typo]; near != "" {
			return near
		}
	}
	return ""
}

// typos returns name in lower case, whole and with each letter of its stem left out in turn.
// Short stems, digits and extensions stay whole, since a.go and b.go, v1 and v2, or util.c and util.h are all meant.
func typos(name string) []string {
	name = strings.ToLower(name)
	all, ext := []string{name}, path.Ext(name)
	stem := []rune(strings.TrimSuffix(name, ext))
	for i, r := range stem {
		if len(stem) > 4 && r < unicode.MaxASCII && !unicode.IsDigit(r) {
			all = append(all, string(stem[:i])+string(stem[i+1:])+ext)
		}
	}
	return all
}

// A finding says whether a pattern matches any file.
type finding int

const (
	unknown finding = iota
	none
	some
)

// search looks for a match of pattern below dir.
func (l *listing) search(dir, pattern string) finding {
	if _, asked := l.found[pattern]; !asked {
		matched := false
		complete := l.walk(dir, func(name string) bool { matched = glob.Match(pattern, name); return !matched })
		switch l.found[pattern] = unknown; {
		case matched:
			l.found[pattern] = some
		case complete:
			l.found[pattern] = none
		}
	}
	return l.found[pattern]
}

// onlyPathNamed returns the one path whose base name this is, or "".
func (l *listing) onlyPathNamed(name string) string {
	if l.named == nil {
		l.named = map[string]string{}
		l.walk(".", func(found string) bool {
			base := path.Base(found)
			if _, again := l.named[base]; again {
				found = ""
			}
			l.named[base] = found
			return true
		})
	}
	return l.named[name]
}

// walk visits the paths below dir, nearest first, until visit returns false or a bound is reached.
// It reports whether it saw them all, hidden folders and dependencies aside.
func (l *listing) walk(dir string, visit func(name string) bool) bool {
	limit := min(l.visited+maxListed, maxVisited)
	for todo := []string{dir}; len(todo) > 0; todo = todo[1:] {
		for _, entry := range l.folder(todo[0]).entries {
			name := path.Join(todo[0], entry.Name())
			if l.visited++; l.visited > limit || !visit(name) {
				return false
			}
			if entry.IsDir() && entry.Name() != "node_modules" && (entry.Name()[0] != '.' || entry.Name() == ".github") {
				todo = append(todo, name)
			}
		}
	}
	return true
}
