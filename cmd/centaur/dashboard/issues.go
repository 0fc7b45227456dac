package dashboard

import (
	"maps"
	"net/http"
	"net/url"
	"slices"

	"centaur/roles/agent"
	"centaur/roles/decide"
	"centaur/roles/status"
	"centaur/workspace/diagnostic"
	"centaur/workspace/knowledge"
	"centaur/workspace/knowledge/issue"
	"centaur/workspace/nextstep"
)

type issues struct {
	Done     bool // the closed and dismissed ones are shown, in place of the others
	Issues   []issueRow
	Pages    pages
	Agents   []string
	Problems diagnostic.Problems
}

// An issueRow is an issue with the task that is to fix it, if it is planned.
type issueRow struct {
	issue.Issue
	Fix   status.Task
	Agent string // that the task's item names
}

// Dispatchable reports whether the issue can be dispatched now.
func (r issueRow) Dispatchable() bool { return !r.Done() && decide.Dispatchable(r.Fix) }

// issues reads done and from.
func (s *Server) issues(r *http.Request, now status.Reading) (any, error) {
	all, problems := issue.List(s.store.W, &s.store.KnowledgeCache)
	page := issues{Done: r.URL.Query().Has("done"), Problems: problems}
	all = slices.DeleteFunc(all, func(i issue.Issue) bool { return i.Done() != page.Done })
	slices.Reverse(all)
	all, page.Pages = paginate(all, pageRows, "issues", r.URL.Query())
	page.Agents = slices.AppendSeq(agent.Detect(), maps.Keys(now.Snapshot.Config.Agents))
	for _, found := range all {
		next := issueRow{Issue: found}
		if item := now.Snapshot.Plan.Item(found.Item); found.Status == issue.Planned && item != nil {
			next.Fix, _ = now.Task(item.ID)
			next.Agent = item.Field("agent")
		}
		page.Issues, page.Agents = append(page.Issues, next), append(page.Agents, next.Agent)
	}
	page.Agents = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(page.Agents))), func(name string) bool { return name == "" })
	return page, nil
}

func (s *Server) fileIssue(form url.Values) (string, error) {
	id, isNew, err := issue.File(s.store.W, issue.Issue{Title: form.Get("title"), Body: messageOf(form), Paths: knowledge.SplitList(form.Get("files"))})
	switch {
	case err != nil:
		return "", err
	case isNew:
		return id + " is filed", nil
	}
	return "", nextstep.Errorf("centaur issue show "+id, "%s has that title already, so nothing was added to it", id)
}

// dispatch puts an issue into the plan for an agent, and has that item worked.
func (s *Server) dispatch(form url.Values) (string, error) {
	decision, err := decide.Dispatch(s.store, form.Get("id"), form.Get("agent"))
	if err != nil {
		return "", err
	}
	waits, err := s.runs.Work(decision.ID)
	if waits {
		decision.Text += ", and runs during or after the live run"
	}
	return decision.Text, err
}
