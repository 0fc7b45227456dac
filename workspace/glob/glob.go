// Package glob gives the patterns of a contract their meaning.
//
// A pattern is a path, a folder or a glob, relative to the workspace. Whatever it matches, it
// also matches everything below. A name with no slash is at the workspace's top; a glob with no
// slash matches at any depth. A leading "./" or "/" pins a pattern to the top, and a trailing "/"
// restricts it to folders. Every pattern also matches the path that it spells, and brackets that
// fill a whole segment are a name, so that app/[id]/page.tsx needs no escapes.
package glob

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Match reports whether pattern matches a clean, slash-separated path.
// A path outside the workspace matches nothing.
func Match(pattern, path string) bool {
	if pattern == "" || path == ".." || strings.HasPrefix(path, "../") {
		return false
	}
	name, folder := Clean(pattern), strings.HasSuffix(pattern, "/")
	if below(name, path) || name == path && !folder {
		return true
	}
	if Literal(pattern) || TooWide(pattern) {
		return false
	}
	glob := strings.Join(segments(pattern), "/")
	return doublestar.MatchUnvalidated(glob+"/*/**", path) || !folder && doublestar.MatchUnvalidated(glob, path)
}

// Any reports whether one of the patterns matches path.
func Any(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, path) })
}

// AnyName reports whether a name, such as a file's or a variable's, matches one of some patterns of [path.Match].
// The rules of a contract's patterns do not apply.
func AnyName(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // a bad pattern matches nothing
		return matched
	})
}

// Clean returns pattern without "./" and needless slashes. The whole workspace is ".".
func Clean(pattern string) string { return path.Clean(strings.TrimLeft(pattern, "/")) }

// Literal reports whether pattern names one path or folder, and so is no glob.
func Literal(pattern string) bool {
	for segment := range strings.SplitSeq(pattern, "/") {
		if wild(segment) {
			return false
		}
	}
	return true
}

// Valid reports whether pattern closes its brackets and braces.
func Valid(pattern string) bool { return doublestar.ValidatePattern(pattern) }

// MaxWidth is how many patterns the braces of one may stand for. Matching tries each.
const MaxWidth = 4096

// TooWide reports whether a pattern is past MaxWidth, and so matches only the path that it spells.
func TooWide(pattern string) bool {
	type group struct{ before, options int }
	var open []group
	width := 1 // of the option being read
	for i := 0; i < len(pattern) && width <= MaxWidth; i++ {
		switch last := len(open) - 1; {
		case pattern[i] == '\\':
			i++
		case pattern[i] == '{':
			open, width = append(open, group{before: width}), 1
		case pattern[i] == ',' && last >= 0:
			open[last].options, width = open[last].options+width, 1
		case pattern[i] == '}' && last >= 0:
			open, width = open[:last], open[last].before*(open[last].options+width)
		}
	}
	return width > MaxWidth
}

func below(folder, path string) bool {
	return folder == "." || strings.HasPrefix(path, folder) && strings.HasPrefix(path[len(folder):], "/")
}

func wild(segment string) bool {
	return strings.ContainsAny(segment, `*?{\`) || strings.Contains(segment, "[") && !bracketName(segment)
}

// bracketName reports whether the brackets in segment are those of a route, as in [id] and [slug].tsx.
func bracketName(segment string) bool {
	end := strings.LastIndexByte(segment, ']')
	return strings.HasPrefix(segment, "[") && end > 0 && !strings.ContainsAny(segment, `*?{\`) &&
		(end == len(segment)-1 || segment[end+1] == '.')
}

// segments returns pattern as doublestar segments that are matched from the workspace's top.
func segments(pattern string) []string {
	name := Clean(pattern)
	if name == "." || name == "**" {
		return []string{"*"}
	}
	parts := strings.Split(name, "/")
	if !strings.Contains(strings.TrimRight(pattern, "/"), "/") && wild(name) {
		return []string{"**", name}
	}
	if last := len(parts) - 1; parts[last] == "**" {
		parts[last] = "*" // the same, since a match includes what lies below it
	}
	for i, part := range parts {
		if bracketName(part) {
			parts[i] = strings.ReplaceAll(strings.ReplaceAll(part, "[", `\[`), "]", `\]`)
		}
	}
	return parts
}
