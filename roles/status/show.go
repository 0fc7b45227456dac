package status

import (
	"cmp"
	"slices"
	"strings"

	"centaur/contract"
	"centaur/roles/answers"
	"centaur/roles/history"
	"centaur/roles/machine"
	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/roles/trees"
	"centaur/workspace/git"
	"centaur/workspace/journal"
	"centaur/workspace/knowledge/answer"
	"centaur/workspace/secret"
	"centaur/workspace/textfile"
)

// A Story is all that is known of one task: of its latest execution, or of the one that made a commit.
type Story struct {
	Task
	Execution string          `json:"execution,omitempty"`
	Contract  string          `json:"contract,omitempty"` // the task, as Markdown
	Question  *Question       `json:"question,omitempty"`
	Account   journal.Account `json:"account,omitzero"`
	Answer    string          `json:"answer,omitempty"`  // if it is done, and has changed no code
	Failure   string          `json:"failure,omitempty"` // the evidence against its last attempt
	Messages  []string        `json:"messages,omitempty"`
	Diff      string          `json:"diff,omitempty"`
	Attempts  []Attempt       `json:"attempts,omitempty"`
	Events    []journal.Event `json:"events"` // without their changes to the state; calls and checks have Evidence
	Results   []CheckResult   `json:"-"`      // of the checks of Diff
}

// Show tells the story of a task, of a question, or of the task that made a commit.
func Show(store *state.Store, name string) (Story, error) {
	now, err := Look(store)
	if err != nil {
		return Story{}, err
	}
	return now.Story(store, name)
}

// Story is Show as of a reading.
func (now Reading) Story(store *state.Store, name string) (Story, error) {
	if store.RepoErr != nil {
		return Story{}, store.RepoErr
	}
	s, status := now.Snapshot, now.Status
	story, offset, err := identify(store, s, status, s.Canonical(name))
	if err != nil {
		return story, err
	}
	for _, q := range status.Questions {
		if q.ID == story.ID || story.Question == nil && slices.Contains(q.Items, story.ID) {
			story.Question = &q
		}
	}
	last, err := story.gather(s, offset)
	if err != nil {
		return story, err
	}
	story.Account, story.Messages = last.Account, last.Messages
	story.Account.Handoffs = answers.Whole(s.W, last.Handoffs)
	if saved, _ := answer.Read(s.W, story.ID); story.State == StateDone && (story.Execution == "" || story.Execution == saved.Execution) {
		story.Answer = saved.Text
	}
	if story.Commit != "" {
		last.Base, last.Tree = story.Commit+"^", story.Commit
	} else if last.Failure != nil && story.State != StateDone {
		story.Failure = cmp.Or(last.Failure.Evidence, last.Failure.Summary)
	}
	if story.Diff, err = Diff(store, last.Base, last.Tree); err != nil {
		return story, err
	}
	story.Contract = contractOf(store, s, story)
	story.Attempts, err = Attempts(store, s, story.ID)
	return story, err
}

// Diff returns the change to the code from one commit to a tree, with secrets masked. What git no longer has is not shown.
func Diff(store *state.Store, base, tree string) (string, error) {
	const onOnePage = 16
	patch, err := state.MemoUpTo(onOnePage, store, "diff", base+" "+tree, func() (string, error) { return codePatch(store.Repo, base, tree) })
	if patch == "" || err != nil {
		return "", err
	}
	if err := store.LearnSecrets(); err != nil {
		return "", err
	}
	return secret.Mask(patch), nil
}

func codePatch(repo *git.Repo, base, tree string) (string, error) {
	changes, unknown := trees.CodeChanges(repo, base, tree)
	if unknown != nil || len(changes) == 0 {
		return "", nil
	}
	tree, err := repo.Edit(base, changes)
	if err != nil {
		return "", err
	}
	return repo.Patch(base, tree)
}

// identify finds what a name means, and where in the events its execution begins.
func identify(store *state.Store, s *snapshot.Snapshot, status Status, name string) (story Story, offset int64, err error) {
	landed, recorded := s.Landing(name)
	if !recorded {
		landed = s.Landed[name]
	}
	t, underWay := s.Tasks[name]
	question, asked := s.Questions[name]
	switch at := slices.IndexFunc(status.Tasks, func(t Task) bool { return t.ID == name }); {
	case at >= 0:
		story.Task = status.Tasks[at]
	case underWay:
		story.Task = Task{ID: name, Title: t.Title, State: StateWaiting}
	case asked || slices.ContainsFunc(status.Questions, func(q Question) bool { return q.ID == name }):
		story.Task = Task{ID: name, Title: question.Summary, State: StateWaiting}
		story.Question = new(QuestionOf(name, question))
	case recorded:
		story.Task = withState(Task{ID: name, Title: landed.Title, State: StateDone}, s, false)
	case name == journal.PlanningID:
		story.Task = Task{ID: name, Title: "Plan the work", State: StateDone}
	default:
		story, err = storyOfCommit(store, s, name)
		return story, 0, err
	}
	story.Execution, offset = landed.Execution, landed.Offset
	if underWay {
		story.Execution, offset = t.Execution, t.Offset
	}
	return story, offset, nil
}

func storyOfCommit(store *state.Store, s *snapshot.Snapshot, revision string) (Story, error) {
	id, unknown := store.Repo.Resolve(revision + "^{commit}")
	if unknown != nil {
		return Story{}, s.Unknown(revision)
	}
	commit, err := history.ReadCommit(store.Repo, id)
	if err != nil {
		return Story{}, err
	}
	if commit.Claims == nil {
		return Story{}, s.Unknown(revision)
	}
	claim := commit.Claims[0]
	return Story{Task: Task{ID: claim.Task, Title: commit.Subject, State: StateDone, Checked: true, Commit: id}, Execution: claim.Execution}, nil
}

// gather collects the events of the story's execution, and returns its last state.
func (story *Story) gather(s *snapshot.Snapshot, offset int64) (last journal.Task, err error) {
	story.Events = []journal.Event{}
	within, key := story.Execution == "", journal.Key(s.BranchName, s.W.Plan)
	diffChanged := 0 // how many events there were then
	for line, err := range journal.LinesAbout(s.W, story.ID, offset) {
		if err != nil {
			return last, err
		}
		event, _ := line.Event()
		if t := event.Progress; t != nil && story.Execution != "" {
			if within = t.Execution == story.Execution; within {
				if t.Tree != last.Tree {
					diffChanged = len(story.Events)
				}
				last, key = *t, journal.Key(event.Branch, event.Plan)
			}
		}
		if !within || journal.Key(event.Branch, event.Plan) != key && event.Branch != "" {
			continue
		}
		story.Events = append(story.Events, journal.Event{
			Seq: event.Seq, Time: event.Time, Kind: event.Kind, Task: event.Task, Text: event.Text, Evidence: event.Evidence, Prev: event.Prev, Hash: event.Hash,
		})
		if l := event.Landed; l != nil && story.Execution != "" {
			story.Attempt, story.Started, story.Ended, story.Usage = l.Attempts, l.Started, l.Ended, l.Usage
			break
		}
	}
	story.Results = resultsOf(last, story.Events[diffChanged:])
	return last, nil
}

func contractOf(store *state.Store, s *snapshot.Snapshot, story Story) string {
	if t, ok, _ := s.Task(story.ID); ok && story.Commit == "" {
		return snapshot.Widen(t.Written, t.State.Granted).Markdown()
	}
	src, _ := textfile.ReadOptional(s.W.Path(s.W.TaskPath(story.ID)))
	if story.Commit != "" {
		src = landedText(store, story, src)
	}
	task, _ := contract.Parse("", src)
	if task.Empty() {
		return ""
	}
	task.ID, task.Title = story.ID, snapshot.TitleOf(task)
	return task.Markdown()
}

// landedText returns the task that a story's commit lands: its record, if that is of the same execution,
// or else what the commit says.
func landedText(store *state.Store, story Story, record string) string {
	if story.Execution != "" && strings.Contains(contract.ReportOf(record), story.Execution) {
		return record
	}
	commit, _ := history.ReadCommit(store.Repo, story.Commit) // what git no longer has is not shown
	for _, claim := range commit.Claims {
		if claim.Task == story.ID && claim.Contract != "" {
			task, _ := claim.ParseContract()
			task.Title = story.Title
			return task.Markdown()
		}
	}
	committed, _ := trees.Document(store.Repo, story.Commit, store.W.TaskPath(story.ID))
	return cmp.Or(committed, record)
}

// An Attempt is something that a role wrote for a task, kept under a ref.
type Attempt struct {
	Evidence string `json:"evidence"`
	Ref      string `json:"ref"`
}

// Attempts returns what is kept of a task, oldest first. It leaves out those that another branch or plan made for its task with that id.
func Attempts(store *state.Store, s *snapshot.Snapshot, id string) (attempts []Attempt, err error) {
	elsewhere := map[string]bool{}
	if _, own := s.Tasks[id]; len(s.Journal.Branches) > 1 && (own || s.Landed[id].ID != "") {
		for line, err := range journal.LinesAbout(s.W, id, 0) {
			if err != nil {
				return nil, err
			}
			event, _ := line.Event()
			key := journal.Key(event.Branch, event.Plan)
			if _, exists := s.Journal.Branches[key]; exists && key != journal.Key(s.BranchName, s.W.Plan) && event.Evidence != nil {
				elsewhere[event.Evidence.ID] = true
			}
		}
	}
	refs, err := store.Repo.Run("for-each-ref", "--format=%(refname)", machine.AttemptRef(id, ""))
	for _, ref := range strings.Fields(refs) {
		if evidence := strings.TrimPrefix(ref, machine.AttemptRef(id, "")); !elsewhere[evidence] {
			attempts = append(attempts, Attempt{evidence, ref})
		}
	}
	return attempts, err
}
