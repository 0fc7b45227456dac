// Package skills finds the skills and MCP servers that agents have, and matches them to a request.
//
// [List] reads their names and descriptions, and [Find] ranks them by words, with no model; related.txt
// says which words go together. The engine calls [Hints] for a worker's prompt and [Record] with the
// task's outcome, which later rankings take into account. match.go and conflict.go have the weights.
package skills

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"centaur/prompts"
	"centaur/workspace"
	"centaur/workspace/diagnostic"
	"centaur/workspace/parallel"
	"centaur/workspace/schema"
	"centaur/workspace/text"
	"centaur/workspace/textfile"
)

// A Skill is a folder with a SKILL.md, or an MCP server.
type Skill struct {
	Name        string `json:"name"`
	Kind        string `json:"kind"` // skill or mcp
	Path        string `json:"path"` // the SKILL.md, or the config that names the server
	Description string `json:"description"`

	keywords []string
}

// The format allows a name 64 characters, and a description 1,024.
const (
	maxName        = 100
	maxDescription = 4000
	maxTop         = 8 << 10 // bytes, within which the frontmatter must end
)

var headSchema = schema.Schema{Source: `{"type": "object", "properties": {
	"name": {"type": "string"},
	"description": {"type": "string"},
	"keywords": {"type": ["array", "string"], "items": {"type": "string"}}}}`}

// List returns the skills and then the MCP servers of a workspace, and warnings about the files
// that it had to leave out. Of two with one name, the nearer wins.
func List(w workspace.Workspace) ([]Skill, diagnostic.Problems) {
	skills, problems := scanSkills(w)
	servers, more := scanServers(w)
	problems = append(problems, more...)
	for i := range problems {
		problems[i].Warning = true
	}
	return firstOfEachName(append(skills, servers...)), problems
}

// places returns the folders that may hold skills and configs: the workspace, those above it
// within its repository, and the home folder.
func places(w workspace.Workspace) []string {
	dirs := []string{w.Dir}
	for at := w; !at.Has(".git"); dirs = append(dirs, at.Dir) {
		if at.Dir == filepath.Dir(at.Dir) {
			dirs = dirs[:1] // there is no repository
			break
		}
		at.Dir = filepath.Dir(at.Dir)
	}
	if home, err := os.UserHomeDir(); err == nil && !slices.Contains(dirs, home) {
		dirs = append(dirs, home)
	}
	return dirs
}

func scanSkills(w workspace.Workspace) (skills []Skill, problems diagnostic.Problems) {
	var paths []string
	for _, place := range places(w) {
		for _, folder := range skillFolders {
			entries, _ := os.ReadDir(filepath.Join(place, folder)) // a missing folder has no skills
			for _, entry := range entries {
				paths = append(paths, filepath.Join(place, folder, entry.Name(), "SKILL.md"))
			}
		}
	}
	type reading struct {
		skill    Skill
		problems diagnostic.Problems
	}
	buffers := sync.Pool{New: func() any { return new([maxTop]byte) }}
	for r := range parallel.Map(slices.Values(paths), func(path string) (r reading) {
		top := buffers.Get().(*[maxTop]byte)
		defer buffers.Put(top)
		if isFile(path) {
			r.skill, r.problems = readSkill(path, top[:])
		}
		return r
	}) {
		if problems = append(problems, r.problems...); r.skill.Path != "" {
			skills = append(skills, r.skill)
		}
	}
	return firstOfEachName(skills), problems
}

func readSkill(path string, top []byte) (Skill, diagnostic.Problems) {
	src, err := readTop(path, top)
	if err != nil {
		return Skill{}, unreadable(path, err)
	}
	var head struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Keywords    prompts.Names   `json:"keywords"`
		ForPeople   json.RawMessage `json:"disable-model-invocation"` // no agent may use it, so none is told of it
	}
	doc, body, problems := schema.Frontmatter(path, src)
	if problems = append(problems, headSchema.Decode(doc, &head)...); problems != nil || strings.Trim(string(head.ForPeople), `"`) == "true" {
		return Skill{}, problems
	}
	if doc.Root == nil && strings.HasPrefix(firstParagraph(body), "---\n") {
		return Skill{}, diagnostic.Problems{doc.Problem("syntax", "the frontmatter must stand at the very top of the file, above the title")}
	}
	return Skill{
		Name:        text.Line(cmp.Or(head.Name, filepath.Base(filepath.Dir(path))), maxName),
		Kind:        "skill",
		Path:        path,
		Description: text.Line(cmp.Or(head.Description, firstParagraph(body)), maxDescription),
		keywords:    head.Keywords,
	}, nil
}

// readTop returns the whole lines at the start of a file that fit into top, and no more than a
// frontmatter that has a description. The rest is for agents to read.
func readTop(path string, top []byte) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	n, err := f.ReadAt(top, 0)
	if err == nil {
		n = bytes.LastIndexByte(top, '\n') + 1
	} else if !errors.Is(err, io.EOF) {
		return "", err
	}
	const closing = "\n---\n"
	if head, _, closed := bytes.Cut(top[:n], []byte(closing)); closed && bytes.Contains(head, []byte("\ndescription:")) {
		n = len(head) + len(closing)
	}
	return textfile.Decode(path, top[:n])
}

// firstParagraph returns the first one that is no heading.
func firstParagraph(body string) string {
	for paragraph := range strings.SplitSeq(body, "\n\n") {
		if paragraph = strings.TrimSpace(paragraph); paragraph != "" && paragraph[0] != '#' {
			return paragraph
		}
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func unreadable(path string, err error) diagnostic.Problems {
	problem, ok := errors.AsType[diagnostic.Problem](err)
	if !ok {
		problem = diagnostic.Problem{Line: 1, Col: 1, Rule: "read", Message: err.Error()}
	}
	problem.File = path
	return diagnostic.Problems{problem}
}

func firstOfEachName(skills []Skill) []Skill {
	seen := map[string]bool{}
	return slices.DeleteFunc(skills, func(s Skill) bool {
		again := seen[s.Name]
		seen[s.Name] = true
		return again
	})
}
