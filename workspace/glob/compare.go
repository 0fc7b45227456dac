package glob

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// Covers reports whether outer surely matches every path that inner matches.
func Covers(outer, inner string) bool {
	if outer == "" || inner == "" || outer == inner || TooWide(outer) {
		return outer == inner
	}
	if Literal(inner) {
		name := Clean(inner)
		if name != "." && !strings.HasSuffix(inner, "/") && Match(outer, name) {
			return true
		}
		if Literal(outer) && !Overlap(outer, inner) {
			return false
		}
	}
	return !slices.ContainsFunc(alternatives(inner), func(in []string) bool {
		return !slices.ContainsFunc(alternatives(outer), func(out []string) bool { return covers(out, in) })
	})
}

// Overlap reports whether some path may match both patterns. It errs towards true, except that
// it takes a name with an extension, such as main.go or *.md, for a file and not a folder.
func Overlap(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	if TooWide(a) || TooWide(b) {
		return true
	}
	if Literal(a) && Literal(b) {
		a, b = Clean(a), Clean(b)
		return a == b || below(a, b) || below(b, a)
	}
	if Match(a, Clean(b)) || Match(b, Clean(a)) {
		return true
	}
	return slices.ContainsFunc(alternatives(a), func(x []string) bool {
		return slices.ContainsFunc(alternatives(b), func(y []string) bool { return overlap(open(x), open(y)) })
	})
}

// maxAlternatives bounds the expansion of braces. Braces past it stay as they are.
const maxAlternatives = 64

// alternatives returns the segments of each pattern that the braces in pattern stand for.
func alternatives(pattern string) [][]string {
	glob := strings.Join(segments(pattern), "/")
	if strings.HasSuffix(pattern, "/") && Clean(pattern) != "." {
		glob += "/*"
	}
	var done [][]string
	for todo := []string{glob}; len(todo) > 0; todo = todo[1:] {
		head, tail, closed := strings.Cut(todo[0], "}")
		start := strings.LastIndexByte(head, '{')
		if !closed || start < 0 || strings.Contains(head, `\`) || anyClass(todo[0], holdsBrace) || len(done)+len(todo) > maxAlternatives {
			done = append(done, strings.Split(todo[0], "/"))
			continue
		}
		for option := range strings.SplitSeq(head[start+1:], ",") {
			todo = append(todo, head[:start]+option+tail)
		}
	}
	return done
}

// covers reports whether outer matches inner or a folder above it, whatever inner stands for.
func covers(outer, inner []string) bool {
	if slices.Equal(outer, []string{"*"}) {
		return true
	}
	// A slash within a class or braces, or after a backslash, leaves pieces that are no segments.
	if i := slices.IndexFunc(inner, func(piece string) bool { return !Valid(piece) }); i >= 0 {
		inner = append(inner[:i:i], "*", "**")
	}
	return walk(len(outer), len(inner), func(o, i int, next func(o, i int) bool) bool {
		switch {
		case o == len(outer):
			return true
		case outer[o] == "**":
			return next(o+1, i) || i < len(inner) && next(o, i+1)
		case i == len(inner) || inner[i] == "**":
			return false
		case outer[o] == "*" && o < len(outer)-1 && anyClass(inner[i], matchesSlash):
			return false
		}
		return segmentCovers(outer[o], inner[i]) && next(o+1, i+1)
	})
}

var classOrEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\\.|\[[!^]?\]?(\\.|[^\]])*\]`) })

// anyClass reports whether something holds for one of the character classes in a glob.
func anyClass(glob string, holds func(class string) bool) bool {
	return strings.Contains(glob, "[") && slices.ContainsFunc(classOrEscape().FindAllString(glob, -1), func(found string) bool {
		return found[0] == '[' && holds(found)
	})
}

func holdsBrace(class string) bool { return strings.ContainsAny(class, "{}") }

func matchesSlash(class string) bool { return doublestar.MatchUnvalidated(class, "/") }

func segmentCovers(outer, inner string) bool {
	if outer == inner || outer == "*" {
		return true
	}
	// A star in inner can be matched only by a star in outer, unless outer has other wildcards.
	onlyStars := !strings.ContainsAny(outer, `?[{\`) && !strings.ContainsAny(inner, `[{\`)
	return (onlyStars || !wild(inner)) && doublestar.MatchUnvalidated(outer, inner)
}

// open lets segments that may name a folder match what lies below it.
func open(segments []string) []string {
	if strings.LastIndexByte(segments[len(segments)-1], '.') > 0 {
		return segments
	}
	return append(segments, "**")
}

func overlap(a, b []string) bool {
	return walk(len(a), len(b), func(i, j int, next func(i, j int) bool) bool {
		switch {
		case i < len(a) && a[i] == "**":
			return next(i+1, j) || j < len(b) && next(i, j+1)
		case j < len(b) && b[j] == "**":
			return next(i, j+1) || i < len(a) && next(i+1, j)
		case i == len(a) || j == len(b):
			return i == len(a) && j == len(b)
		case strings.Contains(a[i]+b[j], "{"): // braces that were left may hold slashes
			return true
		}
		return segmentsOverlap(a[i], b[j]) && next(i+1, j+1)
	})
}

// segmentsOverlap compares two globs by the text before their first wildcard and after their last.
func segmentsOverlap(a, b string) bool {
	switch {
	case !wild(a):
		return doublestar.MatchUnvalidated(b, a)
	case !wild(b):
		return doublestar.MatchUnvalidated(a, b)
	}
	const special = `*?[]\`
	headA, headB := a[:strings.IndexAny(a, special)], b[:strings.IndexAny(b, special)]
	tailA, tailB := a[strings.LastIndexAny(a, special)+1:], b[strings.LastIndexAny(b, special)+1:]
	return (strings.HasPrefix(headA, headB) || strings.HasPrefix(headB, headA)) &&
		(strings.HasSuffix(tailA, tailB) || strings.HasSuffix(tailB, tailA))
}

// walk searches the pairs of positions in two lists from their starts, trying each pair once.
func walk(rows, columns int, step func(i, j int, next func(i, j int) bool) bool) bool {
	tried := make([]bool, (rows+1)*(columns+1))
	var next func(i, j int) bool
	next = func(i, j int) bool {
		at := i*(columns+1) + j
		if tried[at] {
			return false
		}
		tried[at] = true
		return step(i, j, next)
	}
	return next(0, 0)
}
