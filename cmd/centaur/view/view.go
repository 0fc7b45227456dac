// Package view shows a workspace in the terminal: the board, a task's story and live output, the
// questions that wait for a person, and the spec-injection settings.
//
// It keeps only what is on the screen. Everything is read from the engine again when the workspace changes.
package view

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"centaur/cmd/centaur/background"
	"centaur/roles"
	"centaur/roles/state"
	"centaur/roles/status"
	"centaur/workspace/nextstep"
	"centaur/workspace/text"
)

// A screen fills the space between the header and the keys.
type screen interface {
	// load reads what it shows, after the workspace has changed.
	load()
	press(key string)
	draw(width, height int) []string
	// keys returns pairs of a key and what it does.
	keys() []string
}

// A model is the whole view. Its screens point back to it.
type model struct {
	ctx   context.Context
	store *state.Store
	runs  *background.Runs
	// mayRun says why no run may start here, or is nil.
	mayRun error
	reading

	board   *board
	screen  screen
	input   *input // takes the keys while it is open
	notice  string // what the last key did
	failed  bool   // the notice is an error
	leaving bool   // the last key asked to quit, which would stop the run

	width, height int
}

// A reading is the status at one version of the workspace.
type reading struct {
	version string
	status  status.Status
	fault   error // why there is no newer status, such as a file that is being edited
}

// Run shows the view until the person quits or the context ends, which stops a run that was started in it.
// Such a run gets the options. If mayRun is not nil, it is the reason why none can start.
func Run(ctx context.Context, store *state.Store, options roles.Options, mayRun error) error {
	now, err := status.Read(store)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	runs := background.New(ctx, store, options)
	defer runs.Wait()
	defer cancel()
	m := &model{ctx: ctx, store: store, runs: runs, mayRun: mayRun, reading: reading{status: now}}
	m.board = &board{model: m}
	m.open(m.board)
	_, err = tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler()).Run()
	return err
}

// Init waits for the next reading.
func (m *model) Init() tea.Cmd {
	known := m.version
	return func() tea.Msg {
		now, err := status.Await(m.ctx, m.store, known)
		return reading{now.Version, now.Status, err}
	}
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case reading:
		if msg.fault != nil {
			msg.status = m.status
		}
		m.reading = msg
		m.screen.load()
		return m, m.Init()
	case runStarted:
		m.report("The run has started", msg.err)
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.PasteMsg:
		if m.input != nil {
			m.input.insert(msg.Content)
		}
	case tea.KeyPressMsg:
		return m, m.press(msg)
	}
	return m, nil
}

func (m *model) press(msg tea.KeyPressMsg) tea.Cmd {
	warned := m.leaving
	m.notice, m.leaving = "", false
	key, typing := msg.String(), m.input
	onBoard := typing == nil && m.screen == m.board
	switch {
	case key == "q" && onBoard && m.runs.Live() && !warned:
		m.leaving = true
		m.report("", errors.New("quitting stops the run, and keeps its work; press q again"))
	case key == "ctrl+c", key == "q" && onBoard:
		return tea.Quit
	case key == "R" && onBoard:
		return m.startRun
	case key == "S" && onBoard:
		m.report("The run is stopping; its work is kept", m.runs.Stop())
	case key == "ctrl+z":
		return tea.Suspend
	case typing != nil && (key == "enter" || key == "esc"):
		if m.input = nil; key == "enter" {
			typing.done(strings.TrimSpace(string(typing.typed)))
		}
	case typing != nil:
		typing.press(key, msg.Text)
	case key == "q" || key == "esc":
		m.open(m.board)
	default:
		m.screen.press(key)
	}
	return nil
}

// runStarted says that a run is under way, or why it is not.
type runStarted struct{ err error }

func (m *model) startRun() tea.Msg {
	if m.mayRun != nil {
		return runStarted{m.mayRun}
	}
	return runStarted{m.runs.Start()}
}

// runKeys returns the key that starts or stops a run, if one would.
func (m *model) runKeys() []string {
	switch {
	case m.status.Live && m.runs.Live():
		return []string{"S", "stop"}
	case !m.status.Live && m.status.ToDo():
		return []string{"R", "run"}
	}
	return nil
}

func (m *model) open(s screen) {
	m.screen = s
	s.load()
}

// report shows the outcome of an action.
func (m *model) report(said string, err error) {
	if m.notice, m.failed = said, err != nil; m.failed {
		m.notice = nextstep.Text(err)
	}
}

func (m *model) View() tea.View {
	foot := m.footer()
	height := max(0, m.height-2-len(foot))
	lines := slices.Concat([]string{m.header(), ""}, fill(m.screen.draw(max(1, m.width), height), height), foot)
	for i := range lines {
		lines[i] = fit(lines[i], m.width)
	}
	v := tea.NewView(strings.Join(lines, "\n"))
	v.AltScreen = true
	return v
}

func (m *model) header() string {
	s := m.status
	done, total := s.Counts[status.StateDone], len(s.Tasks)-s.Counts[status.StateDropped]
	filled := 10 * done / max(1, total)
	run := faint(s.Standing())
	if s.Live {
		run = cyan("● live on " + text.Line(s.Run.Branch, 30))
	}
	if n := s.ForYou(); n > 0 {
		run += "  " + yellow(fmt.Sprintf("%d for you", n))
	}
	line := fmt.Sprintf("%s  %s%s %d of %d done  %s", bold(text.Line(filepath.Base(s.Workspace), 30)),
		green(strings.Repeat("█", filled)), faint(strings.Repeat("░", 10-filled)), done, total, run)
	if s.Usage.Calls > 0 {
		line += "  " + faint(s.Usage.String())
	}
	return line
}

// footer returns what is wrong or was just done, and then the input or the keys.
func (m *model) footer() []string {
	var notice []string
	fault := m.fault
	if fault == nil {
		fault = m.status.Problems.Err()
	}
	switch {
	case m.notice != "" && !m.failed:
		notice = wrap(m.notice, m.width, green)
	case m.notice != "":
		notice = wrap(m.notice, m.width, red)
	case fault != nil:
		notice = wrap(nextstep.Text(fault), m.width, red)
	case m.status.CutShort() != "":
		notice = wrap("The last run stopped early: "+m.status.CutShort(), m.width, yellow)
	}
	notice = fill(notice, min(max(1, len(notice)), 3))
	if m.input != nil {
		if m.input.choices != nil {
			notice = last(wrap(text.Line("choices: "+strings.Join(m.input.choices, ", "), 3*max(1, m.width-10)), m.width, faint), 4)
		}
		return append(notice, m.input.draw(m.width), legend(m.width, "enter", m.input.verb, "esc", "cancel")[0])
	}
	return append(notice, legend(m.width, m.screen.keys()...)...)
}
