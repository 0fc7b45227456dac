package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	mdtext "github.com/yuin/goldmark/text"

	"centaur/workspace/textfile"
)

// TestDocs plays the examples of each page from top to bottom, in a new repository with one empty commit.
//
// A block whose info string has file=PATH writes that file. In a console block, sh runs each line that
// starts with "$ ", and a cd lasts. The lines below a command must each be part of a line of its output,
// in that order; "..." stands for any text, and any run of spaces for any other.
// A command that shows no output must exit 0, and only one that shows "centaur: " may exit 2.
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	readme, _ := filepath.Glob("../../README.md")
	if len(pages) == 0 {
		t.Fatal("no pages")
	}
	scripts := t.TempDir()
	for _, page := range append(pages, readme...) {
		script := fmt.Sprintf("repo project\npage $ROOT/%s\n", strings.TrimPrefix(page, "../../"))
		if err := os.WriteFile(filepath.Join(scripts, strings.TrimSuffix(filepath.Base(page), ".md")+".txtar"), []byte(script), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	params := scriptParams(t, scripts)
	params.Cmds["page"] = cmdPage
	testscript.Run(t, params)
}

// TestLinks follows each relative link in the pages to its file, and to its heading there.
func TestLinks(t *testing.T) {
	for _, pattern := range []string{"*.md", "docs/*.md", "*/README.md", "workspace/sandbox/*.md"} {
		pages, _ := filepath.Glob("../../" + pattern)
		for _, page := range pages {
			links, _ := outline(t, page)
			for _, link := range links {
				if link.IsAbs() {
					continue
				}
				target := page
				if link.Path != "" {
					target = filepath.Join(filepath.Dir(page), link.Path)
				}
				if _, err := os.Stat(target); err != nil {
					t.Errorf("%s links to %s: %v", page, link, err)
				} else if link.Fragment != "" {
					if _, anchors := outline(t, target); !slices.Contains(anchors, link.Fragment) {
						t.Errorf("%s links to %s, but the headings there are %v", page, link, anchors)
					}
				}
			}
		}
	}
}

// outline returns a page's links and images, and the anchors that a forge gives its headings.
func outline(t *testing.T, page string) (links []*url.URL, anchors []string) {
	src, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	punctuation := regexp.MustCompile(`[^\pL\pN_ -]`)
	err = ast.Walk(goldmark.DefaultParser().Parse(mdtext.NewReader(src)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		var destination []byte
		switch node := node.(type) {
		case *ast.Link:
			destination = node.Destination
		case *ast.Image:
			destination = node.Destination
		case *ast.Heading:
			if title := strings.ToLower(string(node.Lines().Value(src))); entering {
				anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(title, ""), " ", "-"))
			}
		}
		if destination == nil || !entering {
			return ast.WalkContinue, nil
		}
		link, err := url.Parse(string(destination))
		links = append(links, link)
		return ast.WalkContinue, err
	})
	if err != nil {
		t.Fatalf("%s: %v", page, err)
	}
	return links, anchors
}

// A docStep is a file to write, or a command and the lines that it prints.
type docStep struct {
	line          int
	file, command string
	lines         []string
}

func docSteps(src []byte) (steps []docStep) {
	_ = ast.Walk(goldmark.DefaultParser().Parse(mdtext.NewReader(src)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		block, ok := node.(*ast.FencedCodeBlock)
		if !ok || !entering || block.Info == nil {
			return ast.WalkContinue, nil
		}
		number := 1 + strings.Count(string(src[:block.Info.Segment.Start]), "\n")
		_, file, isFile := strings.Cut(string(block.Info.Value(src)), "file=")
		if !isFile && string(block.Language(src)) != "console" {
			return ast.WalkContinue, nil
		}
		steps = append(steps, docStep{line: number, file: file})
		for line := range strings.Lines(string(block.Lines().Value(src))) {
			number++
			if command, typed := strings.CutPrefix(line, "$ "); typed && !isFile {
				steps = append(steps, docStep{line: number, command: strings.TrimSpace(command)})
			} else {
				steps[len(steps)-1].lines = append(steps[len(steps)-1].lines, line)
			}
		}
		return ast.WalkContinue, nil
	})
	return steps
}

func cmdPage(ts *testscript.TestScript, _ bool, args []string) {
	for _, step := range docSteps([]byte(ts.ReadFile(args[0]))) {
		if step.file != "" {
			ts.Check(textfile.Write(ts.MkAbs(step.file), []byte(strings.Join(step.lines, ""))))
		} else if err := step.play(ts); err != nil {
			ts.Fatalf("%s:%d: $ %s: %v", filepath.Base(args[0]), step.line, step.command, err)
		}
	}
}

func (s docStep) play(ts *testscript.TestScript) error {
	if s.command == "" && s.lines == nil {
		return nil
	}
	ts.Logf("$ %s", s.command)
	err := ts.Exec("sh", "-c", "exec 2>&1; trap 'pwd >\"$WORK/pwd\"' EXIT\n"+s.command)
	var failed *exec.ExitError
	showsError := slices.ContainsFunc(s.lines, func(line string) bool { return strings.HasPrefix(line, "centaur: ") })
	if err != nil && (!errors.As(err, &failed) || s.lines == nil || failed.ExitCode() > exitLimit || failed.ExitCode() == exitUsage && !showsError) {
		return err
	}
	printed := strings.Split(ts.ReadFile("stdout"), "\n")
	for _, want := range s.lines {
		if strings.Trim(want, ". \n") == "" {
			continue
		}
		pattern := strings.NewReplacer(`\.\.\.`, ".*", " ", `\s+`).Replace(regexp.QuoteMeta(strings.Join(strings.Fields(want), " ")))
		at := slices.IndexFunc(printed, regexp.MustCompile(pattern).MatchString)
		if at < 0 {
			return fmt.Errorf("it does not print %q at that point", strings.TrimSpace(want))
		}
		printed = printed[at+1:]
	}
	return ts.Chdir(strings.TrimSpace(ts.ReadFile(filepath.Join(ts.Getenv("WORK"), "pwd"))))
}
