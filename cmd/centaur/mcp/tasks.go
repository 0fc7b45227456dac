package mcp

import (
	"context"
	"errors"
	"slices"
	"strings"

	"centaur/contract/judge"
	"centaur/contract/lint"
	"centaur/roles"
	"centaur/roles/decide"
	"centaur/roles/status"
	"centaur/workspace"
	"centaur/workspace/journal"
	"centaur/workspace/knowledge/issue"
	"centaur/workspace/knowledge/lesson"
	"centaur/workspace/text"
)

// maxDiff is how many bytes of a diff show gives.
const maxDiff = 24 << 10

func (s *server) status(context.Context, struct{}) (string, error) {
	now, err := s.currentStatus()
	// Landlock opens a file and not its name, so the plan is closed to an attached server once another task's landing has replaced it.
	if err != nil && s.firstStatus != "" {
		return s.firstStatus, nil
	}
	return now, err
}

func (s *server) currentStatus() (string, error) {
	now, err := status.Read(s.store)
	if err != nil {
		return "", err
	}
	now.Tasks = now.Front(maxListed / 2) // the counts still cover all
	cut(&now.Questions)
	for i := range now.Questions {
		withhold(&now.Questions[i])
	}
	cut(&now.Assumptions)
	return text.JSON(now)
}

// withhold takes out of a question the text that no agent may read before a person's yes. The question may be nil.
func withhold(q *status.Question) {
	if q != nil && q.Kind == journal.AskOutsider {
		q.Detail = "Only a person may read this text, with: centaur review"
	}
}

type showInput struct {
	ID string `json:"id" jsonschema:"a task's id, or the commit that landed it"`
}

func (s *server) show(_ context.Context, in showInput) (string, error) {
	story, err := status.Show(s.store, in.ID)
	if err != nil {
		return "", err
	}
	withhold(story.Question)
	var history []string
	for _, event := range slices.DeleteFunc(story.Events, func(e journal.Event) bool { return !journal.Newsworthy(e) }) {
		history = append(history, string(event.Kind)+": "+text.Line(event.Text, 300))
	}
	story.Diff = text.Clip(story.Diff, maxDiff)
	return text.JSON(struct {
		status.Story
		Events []string `json:"events"`
	}{story, history[max(0, len(history)-maxListed):]})
}

// lint answers with the findings alone. Their lines stay out, since a task's file may be a link to any other.
func (s *server) lint(context.Context, struct{}) (string, error) {
	report := &lint.Report{Dir: s.files.Dir}
	if err := roles.Linter(report, s.files).Workspace(false); err != nil {
		return "", err
	}
	summary := report.Summary()
	cut(&summary.Problems)
	return text.JSON(summary)
}

type verifyInput struct {
	Task   string `json:"task,omitempty"   jsonschema:"the id of the task; TASK.md if left out"`
	Base   string `json:"base,omitempty"   jsonschema:"judge all that has changed since the branch left this revision; HEAD if left out"`
	Staged bool   `json:"staged,omitempty" jsonschema:"judge what is staged, and not the working tree"`
}

func (s *server) verify(ctx context.Context, in verifyInput) (said string, err error) {
	if strings.Contains(in.Task, "/") {
		return "", errors.New("the task is an id, such as T1, and not a path")
	}
	err = roles.WithJudge(s.store.W, func(string) {}, func(judging judge.Judge) error {
		j, err := judging.Work(ctx, judge.Work{Base: in.Base, Task: in.Task, Staged: in.Staged})
		said = text.Plain(j.Summary() + "\n" + j.Details())
		return err
	})
	return said, err
}

type lessonInput struct {
	Text  string   `json:"text"`
	Paths []string `json:"paths,omitempty" jsonschema:"the files that it is about"`
}

func (s *server) addLesson(_ context.Context, in lessonInput) (string, error) {
	return workspace.LessonsFile + " has the lesson.", lesson.Add(s.store.W, in.Text, s.within(in.Paths...))
}

type issueInput struct {
	Title    string   `json:"title"`
	Body     string   `json:"body,omitempty"     jsonschema:"what is wrong"`
	Severity string   `json:"severity,omitempty" jsonschema:"a word such as high or low"`
	Paths    []string `json:"paths,omitempty"    jsonschema:"the files that its fix may change"`
}

func (s *server) addIssue(_ context.Context, in issueInput) (string, error) {
	id, _, err := issue.File(s.store.W, issue.Issue{Title: in.Title, Body: in.Body, Severity: in.Severity, Paths: s.within(in.Paths...), Source: "mcp"})
	if err != nil {
		return "", err
	}
	found, err := issue.Find(s.store.W, id)
	if err != nil {
		return "", err
	}
	return text.JSON(found)
}

type tellInput struct {
	ID      string `json:"id" jsonschema:"the task"`
	Message string `json:"message"`
	Now     bool   `json:"now,omitempty" jsonschema:"start its running call again with the message, keeping its diff"`
}

func (s *server) tell(_ context.Context, in tellInput) (string, error) {
	decision, err := decide.Tell(s.store, in.ID, in.Message, in.Now)
	return decision.Text, err
}
