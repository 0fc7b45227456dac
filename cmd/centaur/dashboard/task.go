package dashboard

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"centaur/contract"
	"centaur/roles/evidence"
	"centaur/roles/status"
	"centaur/workspace/journal"
)

const (
	maxAttempts = 10
	maxEntries  = 60 // of one attempt

	// How much of the end of a step's output is shown: of one in the latest attempt, and of any other.
	latestBytes, earlierBytes = 128 << 10, 8 << 10
)

type taskPage struct {
	status.Story
	Ask      *ask
	Worked   time.Duration
	Attempts []attempt // latest first
	Earlier  int       // attempts that are not shown
}

type attempt struct {
	Number  int
	Entries []entry
	Earlier int // entries that are not shown
}

// An entry is a call or a check, which has Evidence, or any other event.
type entry struct {
	journal.Event
	Step   step
	Output string
	Files  []string
}

func (s *Server) task(r *http.Request, now status.Reading) (any, error) {
	story, err := now.Story(s.store, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	worked, err := s.worked(now)
	if err != nil {
		return nil, err
	}
	chapters := story.Chapters()
	page := taskPage{Story: story, Worked: worked[story.ID], Earlier: max(0, len(chapters)-maxAttempts)}
	limit := int64(latestBytes)
	for _, chapter := range slices.Backward(chapters[page.Earlier:]) {
		page.Attempts, limit = append(page.Attempts, s.attempt(chapter, limit)), earlierBytes
	}
	if story.Question != nil {
		page.Ask, err = s.askAbout(now, story.Question.ID)
	} else if story.State == status.StateBlocked {
		page.Ask, err = s.askAbout(now, story.ID)
	}
	return page, err
}

func (s *Server) attempt(chapter status.Chapter, limit int64) attempt {
	a := attempt{Number: chapter.Attempt, Earlier: max(0, len(chapter.Events)-maxEntries)}
	add := func(event journal.Event, of step) {
		id := event.Evidence.ID
		a.Entries = append(a.Entries, entry{event, of, strings.Join(evidence.Output(s.store.W, id, of.Agent, limit), "\n"), s.evidenceFiles(id)})
	}
	for _, event := range chapter.Events[a.Earlier:] {
		if event.Evidence == nil {
			a.Entries = append(a.Entries, entry{Event: event})
		} else {
			add(event, step{Step: journal.StepOf(event)})
		}
	}
	for _, running := range chapter.Running {
		if running.Evidence != "" {
			add(journal.Event{Evidence: &journal.Evidence{ID: running.Evidence}}, runningStep(running))
		}
	}
	return a
}

// A step is a call or a check, as the pages word and colour it. One that is running ends now.
type step struct {
	journal.Step
	Running bool
}

func runningStep(s status.Step) step {
	return step{journal.Step{Role: s.Role, Agent: s.Agent, Command: s.Command, Stage: s.Stage, Ended: time.Now(), Took: time.Since(s.Since)}, true}
}

// Name returns the step's role, or "check".
func (s step) Name() string { return cmp.Or(s.Role, "check") }

// Result says how the step ended and, of a check, what it ran on.
func (s step) Result() string { return contract.Stage(s.Stage).Outcome(cmp.Or(s.Outcome, "running")) }

// Tone returns the class that colours the step. Only a check of the task's own files passes in green or fails in red.
func (s step) Tone() string {
	switch {
	case !status.Judges(s.Stage):
		return "aside"
	case !slices.Contains([]string{"", "answered", "interrupted", journal.CheckPassed}, s.Outcome):
		return "failed"
	case s.Agent == "":
		return "check"
	case s.Role == "worker":
		return "worker"
	}
	return "role"
}
