package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"centaur/cmd/centaur/console"
	"centaur/roles/evidence"
	"centaur/roles/status"
	"centaur/workspace/text"
)

// A board is the columns of cards, and below them the latest of the selected one.
type board struct {
	model       *model
	columns     []status.Column
	column, row int
	output      string // of the selected task's running steps
}

const (
	cardHeight = 2
	minCard    = 18 // the width below which only the selected column is shown
	emptyWidth = 12 // of a column that has only its title
)

// load keeps the selection on its task, wherever that has moved.
func (b *board) load() {
	was, _ := b.selected()
	b.columns = b.model.status.Columns()
	b.addQuestions()
	same := func(t status.Task) bool { return t.ID == was.ID && (t.ID != "" || t.Title == was.Title) }
	if !b.find(same) {
		for _, state := range []status.State{status.StateWaiting, status.StateRunning, status.StateBlocked, status.StateQueued, status.StateOpen, status.StateDone, status.StateDropped} {
			if b.find(func(t status.Task) bool { return t.State == state }) {
				break
			}
		}
	}
	b.column = clamp(b.column, len(b.columns))
	b.listen()
}

// addQuestions gives a card to each question that is not one task's, such as that about a plan.
func (b *board) addQuestions() {
	var cards []status.Task
	for _, q := range b.model.status.Questions {
		if !slices.ContainsFunc(b.model.status.Tasks, func(t status.Task) bool { return t.ID == q.ID }) {
			cards = append(cards, status.Task{ID: q.ID, Title: q.Summary, State: status.StateWaiting})
		}
	}
	waiting := &b.columns[slices.IndexFunc(b.columns, func(c status.Column) bool { return c.State == status.StateWaiting })]
	waiting.Tasks = append(cards, waiting.Tasks...)
}

// find selects the first task that matches.
func (b *board) find(matches func(status.Task) bool) bool {
	for i, column := range b.columns {
		if row := slices.IndexFunc(column.Tasks, matches); row >= 0 {
			b.column, b.row = i, row
			return true
		}
	}
	return false
}

func (b *board) selected() (status.Task, bool) {
	if b.column >= len(b.columns) || b.row >= len(b.columns[b.column].Tasks) {
		return status.Task{}, false
	}
	return b.columns[b.column].Tasks[b.row], true
}

func (b *board) listen() {
	task, _ := b.selected()
	b.output = b.model.liveOutput(task, 32<<10)
}

func (b *board) press(key string) {
	if way := sidestep(key); way != 0 {
		for at := b.column + way; at >= 0 && at < len(b.columns); at += way {
			if len(b.columns[at].Tasks) > 0 {
				b.column = at
				break
			}
		}
	}
	b.row = clamp(b.row+step(key, 10), len(b.columns[b.column].Tasks))
	b.listen()
	switch task, _ := b.selected(); {
	case key == "s":
		b.model.open(&settings{model: b.model, role: "worker"})
	case key == "enter" && task.ID != "":
		b.model.open(&story{model: b.model, id: task.ID})
	default:
		b.model.act(task, key)
	}
}

func (b *board) keys() []string {
	task, _ := b.selected()
	var keys []string
	if task.ID != "" {
		keys = append(keys, "enter", "open")
	}
	return slices.Concat([]string{"←↓↑→", "move"}, keys, b.model.actionKeys(task), b.model.runKeys(), []string{"s", "specs", "q", "quit"})
}

func (b *board) draw(width, height int) []string {
	task, ok := b.selected()
	if !ok {
		return wrap("There are no tasks yet.\nnext: "+b.model.status.Next, width, bare)
	}
	longest := 0
	for _, column := range b.columns {
		longest = max(longest, len(column.Tasks))
	}
	lines := b.drawColumns(width, min(1+cardHeight*longest, max(1+cardHeight, height*3/5)))
	lines = append(lines, "", rule(strings.TrimSpace(task.ID+" "+task.Title), width))
	return append(lines, b.drawLatest(task, width, height-len(lines))...)
}

func (b *board) drawColumns(width, height int) []string {
	filled := len(slices.DeleteFunc(slices.Clone(b.columns), func(c status.Column) bool { return len(c.Tasks) == 0 }))
	share := (width - emptyWidth*(len(b.columns)-filled)) / filled
	if share < minCard {
		var tabs []string
		for i := range b.columns {
			if len(b.columns[i].Tasks) > 0 {
				tabs = append(tabs, b.title(i))
			}
		}
		return append([]string{strings.Join(tabs, "  ")}, b.drawCards(b.column, width, height-1)...)
	}
	lines := make([]string, height)
	for i, column := range b.columns {
		own := share
		if len(column.Tasks) == 0 {
			own = emptyWidth
		}
		for row, line := range append([]string{b.title(i)}, b.drawCards(i, own-1, height-1)...) {
			lines[row] += pad(line, own)
		}
	}
	return lines
}

func (b *board) title(at int) string {
	column := b.columns[at]
	title := fmt.Sprintf("%s %d", strings.ToUpper(string(column.State)), len(column.Tasks))
	if len(column.Tasks) == 0 {
		return faint(title)
	} else if at == b.column {
		title = "\x1b[4m" + title
	}
	return paintOf(column.State)(bold(title))
}

func (b *board) drawCards(at, width, height int) (lines []string) {
	tasks, room, first := b.columns[at].Tasks, height/cardHeight, 0
	if at == b.column {
		first = around(b.row, len(tasks), room)
	}
	for row := first; row < min(len(tasks), first+room); row++ {
		task := tasks[row]
		id, title := text.Line(cmp.Or(task.ID, "-"), 40), text.Line(task.Title, 200)
		line := fit(" "+paintOf(task.State)(id)+" "+title, width)
		if at == b.column && row == b.row {
			line = inverse(pad("▸"+id+" "+title, width))
		}
		lines = append(lines, line, faint(fit(" "+text.Line(note(task), 200), width)))
	}
	return fill(lines, height)
}

// note says the one thing about a task that its column does not.
func note(task status.Task) string {
	if remark := console.Remark(task); remark != "" || task.State != status.StateOpen || task.After == nil {
		return cmp.Or(remark, task.Why)
	}
	return "after " + strings.Join(task.After, ", ")
}

// drawLatest shows what a task asks, or else what it prints, or else where it stands.
func (b *board) drawLatest(task status.Task, width, height int) []string {
	if q, asks := b.model.questionOf(task); asks {
		lines := slices.Concat(wrap(q.Summary, width, yellow), wrap(q.Detail, width, bare))
		if len(lines) > height && height > 0 {
			lines[height-1] = faint("… enter shows all of it")
		}
		return lines
	}
	facts := string(task.State)
	if about := cmp.Or(task.Why, note(task)); task.Steps() != nil {
		facts = note(task)
	} else if about != "" {
		facts += ": " + about
	}
	lines := wrap(facts, width, paintOf(task.State))
	if task.Usage.Calls > 0 && task.Steps() == nil {
		lines = append(lines, faint(task.Usage.String()))
	}
	if !b.model.status.Live {
		lines = append(lines, faint("next: "+text.Line(b.model.status.Next, 200)))
	}
	return append(lines, last(wrap(b.output, width, bare), height-len(lines))...)
}

// liveOutput returns the last bytes of what a task's running steps have printed.
func (m *model) liveOutput(task status.Task, limit int64) string {
	var lines []string
	for _, step := range task.Steps() {
		if step.Command != "" {
			lines = append(lines, "$ "+text.Line(step.Command, 200))
		}
		lines = append(lines, evidence.Output(m.store.W, step.Evidence, step.Agent, limit)...)
	}
	return strings.Join(lines, "\n")
}
