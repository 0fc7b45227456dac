// Package foreign imports plans that people and other tools have written. An import loses no text and invents no state.
//
// [Import] tells the format by the content. Markdown becomes an outline (outline.go), in which shape.go finds the
// tasks; JSON and frontmatter become records (record.go). Both give the same tree of tasks, and a file without
// any is one goal. earlier.go finds the tasks that the plan has already, and append.go adds the others.
package foreign

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"centaur/workspace"
	"centaur/workspace/diagnostic"
	"centaur/workspace/plan"
	"centaur/workspace/text"
	"centaur/workspace/textfile"
)

const (
	maxTasks = 50_000
	maxDepth = 12   // of checkboxes within checkboxes, past which they are text, and of beads' issues
	maxTitle = 2000 // characters; a longer title is repeated in the item's text
)

// An origin is where tasks come from.
type origin struct {
	file string // as people will read it in the plan
	list string // of Task Master
}

// A source is another tool's plan.
type source struct {
	origin
	format string
	name   string // of the feature or project
	tasks  []*task
	notes  []string
}

// A section is a heading of the plan, with the source's text that belongs to none of its tasks.
type section struct{ title, intro string }

// A task is an item of another tool's plan.
type task struct {
	id, title, context string
	sum                string // of its title, which tells it at a later import
	line               int
	section            *section // of a task with no parent
	mark               plan.Mark
	remarks            []string // what the source says of its state, and a mark cannot
	steps              []string // the titles of the checkboxes in its text
	ordered            bool     // it waits for the tasks of after, and not for the one before it
	after              []*task
	needs              []string // ids that tidy adds to after
	checks             []string
	children           []*task
}

func (t *task) name() string { return cmp.Or(t.id, fmt.Sprintf("%q", text.Line(t.title, 40))) }

func (s *source) notef(format string, args ...any) {
	s.notes = append(s.notes, text.Line(fmt.Sprintf(format, args...), 500))
}

// noteEach adds one note for all the things that something is true of.
func (s *source) noteEach(what string, names []string) {
	if len(names) > 0 {
		s.notef("%s %s", what, text.List(names, 8))
	}
}

// walk visits tasks and their children, parents first.
func walk(tasks []*task, ancestors []*task, visit func(t *task, ancestors []*task)) {
	for _, t := range tasks {
		visit(t, ancestors)
		walk(t.children, append(slices.Clip(ancestors), t), visit)
	}
}

// all returns the source's tasks, parents first.
func (s *source) all() (tasks []*task) {
	walk(s.tasks, nil, func(t *task, _ []*task) { tasks = append(tasks, t) })
	return tasks
}

// A Result says what an import did.
type Result struct {
	Format  string            `json:"format"`
	Plan    string            `json:"plan"`
	Added   int               `json:"added"`
	Marks   map[plan.Mark]int `json:"marks"`  // of the added items
	Groups  int               `json:"groups"` // the added items that have children, and do not run themselves
	Present int               `json:"already_present"`
	Prefix  string            `json:"id_prefix,omitempty"` // set where the plan uses the file's ids for other items
	Notes   []string          `json:"notes"`
}

// Import appends to the workspace's plan the items of file that it lacks. tag picks one of Task Master's lists.
func Import(w workspace.Workspace, file, tag string) (result Result, err error) {
	src, err := textfile.Read(file)
	if err != nil {
		return result, err
	}
	abs, err := filepath.Abs(file)
	if err != nil {
		return result, err
	}
	s := source{origin: origin{file: filepath.Base(abs)}, name: nameOf(abs)}
	if real, err := filepath.EvalSymlinks(abs); err == nil {
		if own, _ := filepath.EvalSymlinks(w.Path(w.PlanFile())); real == own {
			return result, errors.New("that is this workspace's own plan; name another tool's")
		}
		if rel, err := filepath.Rel(w.Dir, real); err == nil && filepath.IsLocal(rel) {
			s.file, s.name = filepath.ToSlash(rel), nameOf(rel)
		}
	}
	s.file = text.Line(s.file, maxTitle)
	if err := s.read(text.LF(src), tag); err != nil {
		return result, err
	}
	exists := func(file string) bool {
		_, err := os.Stat(w.Path(file))
		return err == nil
	}
	err = textfile.Edit(w.Path(w.PlanFile()), func(src string) (edited string, err error) {
		edited, result, err = s.appendTo(src, exists)
		return edited, err
	})
	result.Plan = w.PlanFile()
	return result, err
}

// nameOf names a plan after its file, or after its folder if the file is called what all of its kind are.
func nameOf(file string) string {
	name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	if folder := filepath.Base(filepath.Dir(file)); genericTitle().MatchString(name) && len(words(folder)) > 0 {
		return folder
	}
	return name
}

// read tells the format by the content, since every tool's file names are only a habit.
func (s *source) read(src, tag string) error {
	if trim(src) == "" {
		return fmt.Errorf("%s is empty", s.file)
	}
	if strings.HasPrefix(trim(src), "{") || strings.HasPrefix(path.Ext(s.file), ".json") {
		if err := s.readJSON(src, tag); err != nil {
			return err
		} else if len(s.tasks) == 0 {
			s.readGoal(src, nil)
		}
	} else {
		s.readMarkdown(text.Plain(src))
	}
	switch {
	case tag != "" && s.format != taskMaster:
		return fmt.Errorf("--tag is for Task Master, and this file's format is %s", s.format)
	case len(s.all()) > maxTasks:
		return diagnostic.PastLimit(s.file, "there are more than %d tasks", maxTasks)
	}
	s.tidyTitles()
	s.tidyOrder()
	return nil
}

// readGoal makes one item of a whole file. It has no contract, so the supervisor is asked to plan it.
func (s *source) readGoal(src string, steps []string) {
	s.format = "goal"
	s.setTasks([]*task{{title: "Carry out the plan: " + s.name, context: src, steps: steps, line: 1}}, s.name, "")
	s.notef("no list of tasks was found, so the whole file is one item, which the next run's supervisor splits into tasks")
}

// tidyTitles makes every id valid, and every title one line that a plan reads as it is meant.
func (s *source) tidyTitles() {
	for _, t := range s.all() {
		if title := text.Line(t.title, maxTitle); title != text.OneLine(t.title) || strings.Contains(t.title, "\n") {
			t.context = paragraphs(t.title, t.context)
		}
		if t.title = text.Line(t.title, maxTitle); t.id != "" && !plan.ValidID(t.id) {
			t.context, t.id = paragraphs(t.context, "Its id was "+t.id+"."), slug(t.id)
		}
		if t.takeID(); trim(t.title) == "" {
			t.title = "(no title)"
		}
		t.sum = titleSum(t.title)
	}
}

// tidyOrder finds the tasks that dependencies name, and drops the dependencies that a plan cannot have.
func (s *source) tidyOrder() {
	byID, lineage := map[string]*task{}, map[*task][]*task{}
	walk(s.tasks, nil, func(t *task, ancestors []*task) {
		if id := strings.ToLower(t.id); id != "" && byID[id] == nil {
			byID[id] = t
		}
		lineage[t] = append(slices.Clip(ancestors), t)
	})
	for _, t := range s.all() {
		for _, id := range t.needs {
			if before := cmp.Or(byID[strings.ToLower(id)], byID[strings.ToLower(slug(id))]); before != nil {
				t.after = append(t.after, before)
				continue
			}
			if t.context = paragraphs(t.context, "It depends on "+id+", which is not in its file."); !t.mark.Finished() {
				s.notef("%s depends on %s, which is not in the file; that dependency is left out", t.name(), id)
			}
		}
		seen := map[*task]bool{}
		t.after = slices.DeleteFunc(t.after, func(before *task) bool {
			repeated := seen[before]
			seen[before] = true
			return repeated || slices.Contains(lineage[t], before) || slices.Contains(lineage[before], t)
		})
	}
}

// noteStates tells of the tasks whose state a mark does not show in full.
func (s *source) noteStates(tasks []*task) {
	remarked := map[string][]string{}
	var ticked []string
	for _, t := range tasks {
		for _, remark := range t.remarks {
			if t.mark == plan.Open {
				remarked[remark] = append(remarked[remark], t.name())
			}
		}
		if t.mark == plan.Done && slices.ContainsFunc(t.children, func(child *task) bool { return !child.mark.Finished() }) {
			ticked = append(ticked, t.name())
		}
	}
	for _, remark := range slices.Sorted(maps.Keys(remarked)) {
		s.noteEach("what is "+remark+" in the file is open, and will run:", remarked[remark])
	}
	s.noteEach("open parts of a ticked task stay open; to skip them, mark their parent [~]:", ticked)
}

// takeID gives a task without an id the one that a plan would read at the start of its title.
func (t *task) takeID() {
	if t.id != "" {
		return
	}
	if items := plan.Parse("- [ ] " + t.title).Items; len(items) > 0 && items[0].ID != "" {
		t.id, t.title = items[0].ID, items[0].Title
	}
}

// slug makes a short id of any text.
func slug(s string) string {
	words := strings.FieldsFunc(s, func(r rune) bool { return !plan.ValidID(string(r)) })
	runes := []rune(strings.Join(words, "-"))
	return strings.TrimRight(string(runes[:min(len(runes), 24)]), "-")
}
