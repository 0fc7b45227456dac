package dashboard

import (
	"strconv"
	"strings"

	"centaur/workspace/text"
)

const maxLineBytes = 2000

// A diff is a patch, sorted for colouring.
type diff struct {
	Intro string // what stands before the first file, as in the test guard's finding
	Files []*diffFile
	Cut   int // lines that are not shown
}

type diffFile struct {
	Name           string
	Added, Removed int
	Lines          []diffLine
}

type diffLine struct{ Kind, Text string }

// diffOf reads a patch, and keeps so many of its lines.
func diffOf(room int, patch string) (d diff) {
	var file *diffFile
	inHunk, start := false, strings.Index("\n"+patch, "\ndiff --git ")
	if start < 0 {
		start = len(patch)
	}
	d.Intro = strings.Trim(patch[:start], "\n")
	for line := range strings.Lines(patch[start:]) {
		line = strings.TrimRight(line, "\r\n")
		if names, ok := strings.CutPrefix(line, "diff --git "); ok {
			file, inHunk = &diffFile{Name: strings.TrimPrefix(unquote(names[min(len(names), len(names)/2+1):]), "b/")}, false // unless it is renamed, it is named twice
			if room > 0 {
				d.Files = append(d.Files, file)
			}
			continue
		}
		kind := ""
		switch {
		case strings.HasPrefix(line, "@@"):
			kind, inHunk = "hunk", true
		case !inHunk && (strings.HasPrefix(line, "index ") || strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")):
			continue
		case !inHunk && strings.HasPrefix(line, "rename to "):
			kind, file.Name = "hunk", unquote(strings.TrimPrefix(line, "rename to "))
		case !inHunk:
			kind = "hunk"
		case strings.HasPrefix(line, "+"):
			kind, file.Added = "added", file.Added+1
		case strings.HasPrefix(line, "-"):
			kind, file.Removed = "removed", file.Removed+1
		}
		if room--; room >= 0 {
			file.Lines = append(file.Lines, diffLine{kind, text.Clip(line, maxLineBytes)})
		}
	}
	d.Cut = max(0, -room)
	return d
}

// unquote returns a path that git may have quoted.
func unquote(path string) string {
	if plain, err := strconv.Unquote(path); err == nil && path[0] == '"' {
		return plain
	}
	return path
}
