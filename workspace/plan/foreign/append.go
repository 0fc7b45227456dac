package foreign

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"centaur/workspace/plan"
	"centaur/workspace/text"
)

// An appender turns the tasks that a plan lacks into drafts.
type appender struct {
	source   source // a copy, for the notes of this one attempt
	plan     *plan.Plan
	present  map[*task]*plan.Item
	ids      map[*task]string
	sections map[*section]section // as they are written
	drafts   []plan.Draft
	result   Result
}

// appendTo returns the text of a plan with the source's new tasks. exists says whether a file is still in the workspace.
func (s *source) appendTo(src string, exists func(file string) bool) (string, Result, error) {
	a := appender{source: *s, plan: plan.Parse(src), result: Result{Format: s.format, Marks: map[plan.Mark]int{}}}
	if err := a.plan.Problems.Err(); err != nil {
		return "", a.result, fmt.Errorf("correct the plan first:\n%w", err)
	}
	a.source.notes, a.present = append([]string{}, s.notes...), s.importedIn(a.plan, exists)
	added := slices.DeleteFunc(s.all(), func(t *task) bool { return a.present[t] != nil })
	a.choosePrefix(added)
	a.chooseIDs(added)
	a.chooseSections()
	a.place(s.tasks, nil)
	a.source.noteStates(added)
	a.noteChanged()
	a.result.Added, a.result.Present, a.result.Notes = len(added), len(a.present), a.source.notes
	edited := a.plan.Append(a.drafts...)
	for _, problem := range plan.Parse(edited).Problems {
		if !problem.Warning {
			return "", a.result, fmt.Errorf("%s cannot be imported as it is: %s", s.file, problem.Message)
		}
	}
	return edited, a.result, nil
}

// choosePrefix settles what the source's ids start with in the plan: what they did at an earlier
// import, or else nothing, or, if other items have those ids, the source's name.
func (a *appender) choosePrefix(added []*task) {
	for _, t := range a.source.all() {
		if item := a.present[t]; item != nil && t.id != "" && slices.Contains(unprefixed(item.ID), t.id) {
			a.result.Prefix = strings.TrimSuffix(item.ID, t.id)
			return
		}
	}
	name := strings.ToLower(cmp.Or(slug(a.source.name), "import"))
	isTaken := func(t *task) bool { return t.id != "" && a.plan.Item(a.result.Prefix+t.id) != nil }
	for n := 1; slices.ContainsFunc(added, isTaken); n++ {
		if a.result.Prefix = name + "-"; n > 1 {
			a.result.Prefix = fmt.Sprintf("%s-%d-", name, n)
		}
	}
}

// chooseIDs gives each task the id that it has in the plan. One that is taken gets a number.
func (a *appender) chooseIDs(added []*task) {
	a.ids = map[*task]string{}
	for t, item := range a.present {
		a.ids[t] = item.ID
	}
	used, repeats := map[string]bool{}, map[string]int{}
	var renamed []string
	for _, t := range added {
		if t.id == "" {
			continue
		}
		wanted := a.result.Prefix + t.id
		if !plan.ValidID(wanted + "-00000") { // It is too long.
			wanted = a.result.Prefix + cmp.Or(slug(t.id), "task")
		}
		id := wanted
		for used[strings.ToLower(id)] || a.plan.Item(id) != nil {
			repeats[wanted]++
			id = fmt.Sprintf("%s-%d", wanted, repeats[wanted]+1)
		}
		if a.ids[t], used[strings.ToLower(id)] = id, true; id != a.result.Prefix+t.id {
			renamed = append(renamed, t.id+" is "+id)
		}
	}
	a.source.noteEach("ids that are taken were changed:", renamed)
}

// chooseSections gives each section a heading of its own, unless the plan has its tasks under that heading already.
func (a *appender) chooseSections() {
	a.sections = map[*section]section{}
	used, repeats := map[string]bool{}, map[string]int{}
	for _, title := range a.plan.Headings() {
		used[title] = true
	}
	for _, t := range a.source.tasks {
		if item := a.present[t]; item != nil {
			a.sections[t.section] = section{title: item.Section}
		}
	}
	for _, t := range a.source.tasks {
		if _, chosen := a.sections[t.section]; chosen {
			continue
		}
		wanted := cmp.Or(trim(text.OneLine(t.section.title)), "Imported")
		title := wanted
		for used[title] {
			repeats[wanted]++
			title = fmt.Sprintf("%s (%d)", wanted, repeats[wanted]+1)
		}
		a.sections[t.section], used[title] = section{title, closeComments(t.section.intro)}, true
	}
}

// place adds a draft for each new task in a list that belongs beneath an item of the plan, or at its top.
func (a *appender) place(tasks []*task, parent *plan.Item) {
	for _, t := range tasks {
		if item := a.present[t]; item != nil {
			a.place(t.children, item)
			continue
		}
		d := a.draft(t)
		if parent != nil {
			d.Parent = parent.Name()
		} else {
			s := a.sections[t.section]
			d.Section, d.Intro = s.title, s.intro
			a.sections[t.section] = section{title: s.title} // Its text is written once.
		}
		a.drafts = append(a.drafts, d)
	}
}

func (a *appender) draft(t *task) plan.Draft {
	d := plan.Draft{ID: a.ids[t], Title: t.title, Mark: t.mark, Context: closeComments(t.context)}
	var after []string
	for _, before := range t.after {
		after = append(after, a.ids[before])
	}
	if t.ordered && !slices.Contains(after, "") { // What has no id cannot be named, and so the plan's order holds.
		d.Fields = append(d.Fields, plan.Field{Key: "after", Value: cmp.Or(strings.Join(after, ", "), "none")})
	}
	for _, check := range t.checks {
		d.Fields = append(d.Fields, plan.Field{Key: "check", Value: plan.Code(check)})
	}
	d.Fields = append(d.Fields, plan.Field{Key: "from", Value: a.source.pointer(t)})
	for _, child := range t.children {
		if item := a.present[child]; item != nil {
			a.place(child.children, item)
		} else {
			d.Children = append(d.Children, a.draft(child))
		}
	}
	if a.result.Marks[t.mark]++; len(d.Children) > 0 {
		a.result.Groups++
	}
	return d
}

// closeComments escapes the comments of a text if one is never closed, since that is an error in a plan even where it is quoted.
func closeComments(s string) string {
	if !strings.Contains(s, "<!--") {
		return s
	}
	quoted := "> " + strings.ReplaceAll(strings.TrimSpace(text.Plain(text.LF(s))), "\n", "\n> ")
	if plan.Parse(quoted).Problems.Err() == nil {
		return s
	}
	return strings.ReplaceAll(s, "<!--", `\<!--`)
}

// noteChanged tells of the tasks that the file and the plan now disagree on.
func (a *appender) noteChanged() {
	var reworded, marked, rewritten []string
	for _, t := range a.source.all() {
		item := a.present[t]
		switch {
		case item == nil:
		case titleSum(item.Title) != t.sum:
			reworded = append(reworded, t.name())
		case t.mark == plan.Done && !item.Mark.Finished(), t.mark == plan.Open && item.Mark == plan.Done:
			marked = append(marked, t.name())
		case !item.Mark.Finished() && !strings.Contains(strings.Join(words(item.Context), " "), strings.Join(words(text.Plain(t.context)), " ")):
			rewritten = append(rewritten, t.name())
		}
	}
	a.source.noteEach("these are in the plan under another title, and stay as they are:", reworded)
	a.source.noteEach("these have another mark in the plan, which stays:", marked)
	a.source.noteEach("these have other text in the plan, which stays; delete one to import it afresh:", rewritten)
}
