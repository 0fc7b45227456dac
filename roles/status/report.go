package status

import (
	"fmt"
	"slices"
	"strings"

	"centaur/contract"
	"centaur/roles/history"
	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/journal"
)

// A Report is what the branch has gained over a base, for whoever reviews it.
type Report struct {
	Branch       string          `json:"branch"`
	Base         string          `json:"base"` // "": the whole history
	Asked        []Asked         `json:"asked,omitempty"`
	Tasks        []Reported      `json:"tasks"`
	Warnings     []Task          `json:"warnings,omitempty"` // done, with a check that now fails
	Unfinished   []Task          `json:"unfinished"`
	OtherCommits int             `json:"other_commits"` // by people, since the base; Centaur has not checked them
	Planning     workspace.Usage `json:"planning"`
	Usage        workspace.Usage `json:"usage"` // of the tasks, unfinished ones too, and their planning
}

// Reported is a task's commit, with what the events say of it.
type Reported struct {
	ID       string          `json:"id"`
	Title    string          `json:"title"`
	Commit   string          `json:"commit"`
	Subject  string          `json:"subject"`
	Recorded bool            `json:"recorded"` // else it landed from another clone, and nothing below is known
	Altered  bool            `json:"altered"`  // the commit's diff is no longer the one that was checked
	Reverted bool            `json:"reverted"`
	Attempts int             `json:"attempts"`
	Usage    workspace.Usage `json:"usage"`
	Account  journal.Account `json:"account"`
	Waived   []string        `json:"waived,omitempty"` // the objections that a person overruled

	planning workspace.Usage // since the landing before
}

// ReadReport gathers the tasks that have landed below HEAD and not below base. With base "", that is
// the remote's default branch, or else main or master, unless that is the branch itself.
func ReadReport(store *state.Store, base string) (Report, error) {
	report, revisions, err := openReport(store, base)
	if err != nil {
		return report, err
	}
	s, err := snapshot.Read(store)
	if err != nil {
		return report, err
	}
	claims, err := history.Claims(store.Repo, revisions)
	if err != nil {
		return report, err
	}
	records, err := accounts(store.W, claims)
	if err != nil {
		return report, err
	}
	others, err := store.Repo.Run(slices.Concat([]string{"rev-list", "--no-merges", "--invert-grep"}, contract.PlanCommitGreps, []string{"--grep=^" + contract.TaskTrailer + ": ", revisions, "--"})...)
	report.OtherCommits = len(strings.Fields(others))
	if err != nil {
		return report, err
	}
	tip, _ := store.Repo.Resolve("HEAD") // openReport has found it
	branch, err := store.History(tip)
	if err != nil {
		return report, err
	}
	for _, c := range claims {
		task := records[c.Trailers.Execution]
		if !task.Recorded && !c.Concerns(store.Repo) {
			continue
		}
		if !task.Recorded {
			task = Reported{ID: c.Trailers.Task, Title: c.Commit.Subject, Commit: c.Commit.ID}
		}
		if task.Commit != c.Commit.ID && !c.Squashed() {
			same, err := store.Repo.SameEdits(task.Commit, c.Commit.ID)
			if err != nil {
				return report, err
			}
			task.Altered = !same
		}
		task.Commit, task.Subject, task.Reverted = c.Commit.ID, c.Commit.Subject, branch.Reverted(c.Trailers.Execution)
		report.Tasks, report.Planning, report.Usage = append(report.Tasks, task), report.Planning.Plus(task.planning), report.Usage.Plus(task.Usage)
	}
	report.Usage = report.Usage.Plus(report.Planning)
	report.Asked = askedFor(store, s, report.Tasks)
	for _, task := range Of(store, s).Tasks {
		if task.Warning != "" && task.Warning != noCheckWarning {
			report.Warnings = append(report.Warnings, task)
		}
		if task.State != StateDone && task.State != StateDropped {
			report.Unfinished, report.Usage = append(report.Unfinished, task), report.Usage.Plus(task.Usage)
		}
	}
	return report, err
}

// openReport also returns the commits to report on, as git log takes them.
func openReport(store *state.Store, base string) (report Report, revisions string, err error) {
	if store.RepoErr != nil {
		return report, "", store.RepoErr
	}
	report = Report{Branch: store.Repo.Branch(), Base: base, Tasks: []Reported{}, Unfinished: []Task{}}
	if _, err := store.Repo.Resolve("HEAD"); err != nil {
		return report, "", state.ErrNoCommit
	}
	if base != "" {
		commit, err := store.Repo.Resolve(base + "^{commit}")
		if err != nil {
			return report, "", fmt.Errorf("there is no branch or commit %q", base)
		}
		return report, commit + "..HEAD", nil
	}
	remote, _ := store.Repo.Run("symbolic-ref", "-q", "refs/remotes/origin/HEAD")
	for _, ref := range []string{remote, "refs/remotes/origin/main", "refs/remotes/origin/master", git.Heads + "main", git.Heads + "master"} {
		if ref == git.Heads+report.Branch {
			break
		}
		if commit, err := store.Repo.Resolve(ref + "^{commit}"); ref != "" && err == nil {
			report.Base = strings.TrimPrefix(strings.TrimPrefix(ref, "refs/remotes/"), git.Heads)
			return report, commit + "..HEAD", nil
		}
	}
	return report, "HEAD", nil
}

// AccountOf returns what the roles and the checks said of a task that has landed, with or without a commit.
func AccountOf(w workspace.Workspace, landed journal.Landed) (journal.Account, error) {
	records, err := accounts(w, []history.Claim{{Trailers: contract.Claim{Execution: landed.Execution}}})
	return records[landed.Execution].Account, err
}

// accounts returns what the events say of the executions that some commits claim.
func accounts(w workspace.Workspace, claims []history.Claim) (map[string]Reported, error) {
	records, asked := map[string]Reported{}, map[string]*journal.Question{}
	for _, c := range claims {
		records[c.Trailers.Execution] = Reported{}
	}
	var planning workspace.Usage
	for event, err := range journal.Events(w) {
		if err != nil {
			return nil, err
		}
		if event.Task == journal.PlanningID && event.Evidence != nil {
			planning = planning.Plus(event.Evidence.Usage)
		}
		if p := event.Progress; p != nil {
			if r, wanted := records[p.Execution]; wanted {
				beforehand := []journal.QuestionKind{journal.AskGate, journal.AskObstacle}
				if q := asked[p.Execution]; event.Kind == journal.Approved && q != nil && !slices.Contains(beforehand, q.Kind) {
					r.Waived = append(r.Waived, q.Summary)
				}
				r.Account = p.Account
				records[p.Execution], asked[p.Execution] = r, p.Question
			}
		}
		if l := event.Landed; l != nil {
			if r, wanted := records[l.Execution]; wanted {
				r.ID, r.Title, r.Commit, r.Recorded, r.Attempts, r.Usage, r.planning = l.ID, l.Title, l.Commit, true, l.Attempts, l.Usage, planning
				records[l.Execution] = r
			}
			planning = workspace.Usage{}
		}
	}
	return records, nil
}
