package status

import (
	"slices"
	"strings"

	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/roles/trees"
	"centaur/workspace"
	"centaur/workspace/forge"
	"centaur/workspace/plan"
)

// Asked is a request, an issue or a goal for which some of a report's tasks were done.
type Asked struct {
	ID    string `json:"id"` // of its item, or PROPOSAL.md
	Title string `json:"title"`
	Text  string `json:"text,omitempty"`
	Issue string `json:"issue,omitempty"` // on a forge
	Done  bool   `json:"done"`
}

func askedFor(store *state.Store, s *snapshot.Snapshot, tasks []Reported) (all []Asked) {
	reported := map[string]bool{}
	for _, t := range tasks {
		reported[t.ID] = !t.Reverted
	}
	forGoal := false
	for _, item := range s.Plan.Items {
		if !slices.ContainsFunc(item.Leaves(), func(leaf *plan.Item) bool { return reported[leaf.ID] }) {
			continue
		}
		asked := Asked{ID: item.ID, Title: item.Title, Done: !slices.ContainsFunc(item.Leaves(), func(leaf *plan.Item) bool { return !leaf.Mark.Finished() })}
		if issue := item.Field("issue"); forge.IsReference(issue) && issue != item.Parent.Field("issue") {
			asked.Issue = issue
		}
		if item.ImportedFrom() == "" {
			asked.Text = item.Context
		}
		if asked.Issue != "" || item.IsRequest() && item.Parent == nil {
			all = append(all, asked)
		}
		forGoal = forGoal || !item.IsRequest() && snapshot.PullRequestOf(item) == 0
	}
	goal, _ := trees.Document(store.Repo, s.Tip, workspace.ProposalFile) // one that is not committed is not for others to read
	if title, rest, _ := strings.Cut(strings.TrimSpace(goal), "\n"); forGoal && s.Goal() != "" && title != "" {
		all = slices.Insert(all, 0, Asked{ID: workspace.ProposalFile, Title: strings.TrimLeft(title, "# "), Text: strings.TrimSpace(rest), Done: s.NothingLeft(snapshot.Selection{Everyone: true})})
	}
	return all
}
