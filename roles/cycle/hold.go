package cycle

import (
	"fmt"
	"slices"
	"strings"

	"centaur/workspace/checksum"
	"centaur/workspace/journal"
	"centaur/workspace/text"
)

// Reasons returns every reason to hold a task once it has passed. What a person has approved is left out.
func Reasons(t journal.Task, r Rules) (reasons []journal.Reason) {
	add := func(kind journal.QuestionKind, about []string, summary, detail string) {
		if key := journal.ReasonKey(kind, about...); !slices.Contains(t.Approved, key) {
			reasons = append(reasons, journal.Reason{Kind: kind, Key: key, Summary: summary, Detail: detail})
		}
	}
	if t.Objection != "" {
		summary, detail, _ := strings.Cut(t.Objection, "\n")
		add(journal.AskGuard, t.Waived, summary, "Approving lands the work as it is. A task that lists those files under rewrites_tests is not asked about them.\n"+detail)
	}
	if len(reasons) > 0 { // that of the test guard
		reasons[0].Claim = t.Summary
	}
	if len(t.Requested) > 0 {
		add(journal.AskNeeds, t.Requested, "the worker asks "+pathsRequest(t), t.Summary)
	}
	if doubts := verdictsOf(t, journal.NeedsHuman); doubts != "" {
		add(journal.AskVerdict, nil, "the checks passed, and the review needs a person", doubts)
	}
	if t.Diff.Sensitive != "" {
		add(journal.AskSensitive, nil, "it changes "+t.Diff.Sensitive, "")
	}
	if r.Loosened != "" {
		add(journal.AskLoosened, nil, "an agent's plan gave it "+r.Loosened, "")
	}
	if len(t.Without) > 0 {
		add(journal.AskWithout, t.Without, "it was done without "+text.Line(strings.Join(t.Without, ", "), 200)+", which the plan puts before it", "")
	}
	if t.Obstacle != nil {
		reasons = append(reasons, *t.Obstacle)
	}
	return reasons
}

func pathsRequest(t journal.Task) string {
	return "to change paths outside its scope: " + strings.Join(t.Requested, ", ")
}

// updateHold keeps a held task's one question in line with its reasons.
// The question stays open while the same diff is checked again on another base.
func updateHold(t *journal.Task, r Rules) {
	if t.Phase != journal.Held && !t.Question.Holds() {
		return
	}
	reasons := Reasons(*t, r)
	if len(reasons) == 0 || t.Phase != journal.Held && !t.Recheck {
		t.Question = nil
		return
	}
	var summaries []string
	shown := []string{t.Contract, fmt.Sprint(t.Attempt)}
	for _, reason := range reasons {
		summaries, shown = append(summaries, reason.Summary), append(shown, reason.Key)
	}
	summary := strings.ReplaceAll(strings.Join(summaries, "; "), ".; ", "; ") // the guard's is a sentence
	t.Question = &journal.Question{Kind: reasons[0].Kind, Summary: summary, Reasons: reasons, Hash: checksum.Of(shown...), Paths: t.Requested}
}
