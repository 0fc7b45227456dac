package prompts

import (
	"centaur/contract"
	"centaur/workspace"
)

// Input is everything that a prompt may say besides its role. What is empty is left out.
type Input struct {
	Task          contract.Task
	Background    string   // what the plan says around the task, which Task.Body then lacks
	OtherParts    []string // the other items of the request that the task is a part of
	OnlyAnswers   bool     // no step of the task changes code, so the project's checks do not judge it
	ProjectChecks []workspace.Check
	Setup         []string
	Format        []string
	AlwaysAllowed []string
	Subjects      []string // of the repository's recent commits
	Ask           string   // the step's instruction

	Attempt   int
	Failure   string // the evidence against the last attempt
	Objection string // what a review said against an earlier one
	Continues bool   // the tree holds the earlier diff
	Messages  []string
	Handoffs  []Handoff
	Landed    []string // the commits that a follow-up adds to

	Diff, CheckResults string
	TestClaim          string   // its author's account of a diff that alters existing tests
	Flaky              []string // the checks that failed, and then passed on the same files
	Planning           *Planning
	Candidacy          *Candidacy

	Knowledge    []Hint // already within its own budget, and never cut
	Code, Skills []Hint // dropped whole where there is no room

	Budget int // bytes; 0 means defaultBudget
}

// A Hint is optional context. A list of them starts with the most relevant.
type Hint struct{ Title, Text, Why string }

// A Handoff is what an earlier step left for the later ones.
type Handoff struct {
	Role string `json:"role"`
	Text string `json:"text"`
}

// Planning is what the supervisor has to decide.
type Planning struct {
	Proposal         string
	GoalChanged      bool   // since the plan was made
	GoalDiff         string // how, if the earlier text is known
	NoPlan, NoChecks bool
	Bare             []string // the items without a contract, as "ID: title"
	Requests         []string // the whole text of those that are requests
	MayAsk           bool     // something is to be planned that no question was asked about yet
	Answers          string   // to the questions that were asked
	Stage            string   // where the project stands, in words
	Blocked, Why     string   // a blocked item, and the evidence
	Diagnostics      string   // what lint said of the supervisor's last edit
	Lost             Answer   // what the result of that edit asked, advised or suggested
	Jobs             int
	NextID           string
}

// A Prompt is the exact text that a role gets, and an account of it.
type Prompt struct {
	Text  string `json:"text"`
	Parts []Part `json:"parts"`
}

// A Part is one piece of a prompt. One that was dropped whole is Cut and has no Bytes.
type Part struct {
	Title string `json:"title"`
	Bytes int    `json:"bytes"`
	Why   string `json:"why"`
	Cut   bool   `json:"cut"`
}
