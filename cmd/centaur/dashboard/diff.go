package dashboard

import (
	"strings"

	"centaur/workspace/text"
)

const maxDiffLines, maxLineBytes = 3000, 2000

// A diff is a patch, sorted for colouring.
type diff struct {
	Files []*diffFile
	Cut   int // lines that are not shown
}

type diffFile struct {
	Name           string
	Added, Removed int
	Lines          []diffLine
}

type diffLine struct{ Kind, Text string }

func diffOf(patch string) (d diff) {
	var file *diffFile
	inHunk, room := false, maxDiffLines
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		if names, ok := strings.CutPrefix(line, "diff --git "); ok || file == nil {
			_, name, _ := strings.Cut(strings.ReplaceAll(names, `"`, ""), " b/")
			file, inHunk = &diffFile{Name: name}, false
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
