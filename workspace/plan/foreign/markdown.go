package foreign

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	mdtext "github.com/yuin/goldmark/text"

	"centaur/workspace/markdown"
	"centaur/workspace/plan"
)

// A chapter is a heading of the first three levels, and the text up to the next.
type chapter struct {
	level       int
	title, body string
}

func chaptersOf(src string) []chapter {
	chapters, start := []chapter{{}}, 0
	document := markdown.Blocks([]byte(src))
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		if h, ok := node.(*ast.Heading); ok && h.Level <= 3 && h.Lines().Len() > 0 && src[h.Pos()] == '#' {
			title := h.Lines().At(0)
			_, rest, _ := strings.Cut(src[title.Stop:], "\n")
			chapters[len(chapters)-1].body, start = src[start:h.Pos()], len(src)-len(rest)
			chapters = append(chapters, chapter{level: h.Level, title: src[title.Start:title.Stop]})
		}
	}
	chapters[len(chapters)-1].body = src[start:]
	return chapters
}

func (s *source) readMarkdown(src string) error {
	whole := plan.Parse(src)
	for _, problem := range whole.Problems {
		if problem.File = s.file; problem.Rule == "syntax" || problem.Rule == "limit" {
			return problem
		}
	}
	chapters := chaptersOf(src)
	if i := slices.IndexFunc(chapters, func(c chapter) bool { return c.level == 1 }); i >= 0 {
		if title := strings.TrimSpace(strings.TrimPrefix(chapters[i].title, "Tasks:")); !strings.HasSuffix(title, "Tasks") && title != "" {
			s.name = title
		}
	}
	if s.name == "." {
		s.name = strings.TrimSuffix(s.file, ".md")
	}
	if s.readRalphex(chapters); len(s.tasks) == 0 {
		s.readChecklist(whole.Items)
	}
	return nil
}

// origin tells the roles where the rest of what was written about the work is.
func (s *source) origin() string { return fmt.Sprintf("From %s.", plan.Code(s.file)) }

// readRalphex makes an item of each "### Task N:". Its checkboxes are steps of one piece of work, so they stay its text.
func (s *source) readRalphex(chapters []chapter) {
	heading := regexp.MustCompile(`^(?:Task|Iteration)\s+([^:：]+?)\s*[:：]\s*(.*)$`)
	box := regexp.MustCompile(`(?m)^(\s*[-*+]\s+)\[([ xX])\][ \t]*`)
	var checks []string
	var current *task
	intro := s.origin()
	for _, c := range chapters {
		switch m := heading.FindStringSubmatch(c.title); {
		case m != nil && c.level == 3:
			current = &task{id: m[1], title: m[2], section: s.name, context: c.body}
			s.tasks = append(s.tasks, current)
		case current != nil && c.level == 3:
			current.context += "**" + c.title + "**\n" + c.body
		case strings.EqualFold(c.title, "Validation Commands"):
			current, checks = nil, append(checks, commandsIn(c.body)...)
		case strings.EqualFold(c.title, "Overview"):
			current, intro = nil, paragraphs("", intro, "", c.body)
		default:
			current = nil
		}
	}
	for _, t := range s.tasks {
		steps := slices.DeleteFunc(plan.Parse(t.context).Items, func(step *plan.Item) bool {
			return strings.Contains(step.Title, "[ ]") || strings.Contains(step.Title, "[x]") // It describes the format.
		})
		if len(steps) > 0 && !slices.ContainsFunc(steps, func(step *plan.Item) bool { return !step.Mark.Finished() }) {
			t.mark = plan.Done
		} else {
			t.checks = checks
		}
		s.format, t.intro = "ralphex", intro
		t.context = box.ReplaceAllStringFunc(t.context, func(step string) string {
			m := box.FindStringSubmatch(step)
			if m[2] != " " && t.mark != plan.Done {
				return m[1] + "(done) "
			}
			return m[1]
		})
	}
}

// commandsIn returns the first code span of each bullet, and each code block whole.
func commandsIn(src string) (commands []string) {
	source := []byte(src)
	_ = ast.Walk(markdown.InlineParser().Parse(mdtext.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch parent := node.Parent(); {
		case !entering:
		case node.Kind() == ast.KindFencedCodeBlock:
			commands = append(commands, "set -e\n"+strings.TrimSpace(string(node.Lines().Value(source))))
		case node.Kind() == ast.KindCodeSpan && parent.Parent().Kind() == ast.KindListItem && isFirstCode(node):
			first, last := node.FirstChild().(*ast.Text), node.LastChild().(*ast.Text)
			commands = append(commands, strings.Join(strings.Split(src[first.Segment.Start:last.Segment.Stop], "\n"), " "))
		}
		return ast.WalkContinue, nil
	})
	return commands
}

func isFirstCode(node ast.Node) bool {
	for before := node.PreviousSibling(); before != nil; before = before.PreviousSibling() {
		if before.Kind() == ast.KindCodeSpan {
			return false
		}
	}
	return true
}

// readChecklist reads OpenSpec's checkboxes, "1.1 Title", and spec-kit's, "T001 [P] Title".
func (s *source) readChecklist(items []*plan.Item) {
	label := regexp.MustCompile(`^\**(T-?\d+(?:[.-]?\w+)?|\d+(?:\.\d+)+[a-z]?)[.:]?\**[.:]?\s+`)
	tasks, numbered := map[*plan.Item]*task{}, 0
	for _, item := range items {
		t := &task{id: item.ID, title: item.Title, mark: item.Mark, context: item.Context}
		if m := label.FindStringSubmatch(t.title); m != nil && t.id == "" {
			t.id, t.title = m[1], t.title[len(m[0]):]
		}
		for _, f := range item.Fields { // Another tool's "check:" is prose, and must never be run.
			t.context += fmt.Sprintf("\n- %s: %s", f.Key, f.Value)
		}
		if tasks[item] = t; item.Parent != nil {
			tasks[item.Parent].children = append(tasks[item.Parent].children, t)
			continue
		}
		t.section, t.intro = strings.TrimSuffix(s.name+": "+item.Section, ": "), paragraphs("", s.origin(), "", item.Intro)
		if s.tasks = append(s.tasks, t); strings.HasPrefix(t.id, "T") {
			numbered++
		}
	}
	switch {
	case numbered > 0 && 3*numbered >= len(s.tasks):
		s.format = "spec-kit"
		s.orderSpecKit()
	case slices.ContainsFunc(s.tasks, func(t *task) bool { return t.id != "" }):
		s.format = "OpenSpec"
	default:
		s.format = "checklist"
	}
}

// orderSpecKit keeps the file's order, except that neighbours marked [P] under one heading may run side by side.
func (s *source) orderSpecKit() {
	all := len(s.tasks)
	if s.tasks = slices.DeleteFunc(s.tasks, func(t *task) bool { return t.id == "" }); len(s.tasks) < all {
		s.notef("%d checkboxes without a task id were left out, as checklists", all-len(s.tasks))
	}
	depends, id := regexp.MustCompile(`(?i)depends on[^)\n]*`), regexp.MustCompile(`T\d+[a-z]?`)
	var before, group []string // what the current group waits for, and its members
	var last *task
	wasParallel, seen := false, map[string]bool{}
	for _, t := range s.tasks {
		parallel := strings.Contains(t.title, "[P]")
		if t.title = strings.Replace(t.title, "[P] ", "", 1); !parallel || !wasParallel || t.section != last.section {
			before, group = group, nil
		}
		named := id.FindAllString(strings.Join(depends.FindAllString(t.title+"\n"+t.context, -1), " "), -1)
		named = slices.DeleteFunc(named, func(id string) bool { return !seen[id] })
		if len(before)+len(group) > 1 || len(group)+len(named) > 0 {
			t.after = append(append([]string{}, before...), named...)
		}
		group, last, wasParallel, seen[t.id] = append(group, t.id), t, parallel, true
	}
}
