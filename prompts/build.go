package prompts

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"centaur/workspace/text"
)

//go:embed engine.md
var engineFile string

var engineSections = sync.OnceValue(func() sections { return splitSections("engine.md", engineFile, 1) })

// say returns the sections of engine.md that have these titles.
func say(titles ...string) string {
	texts := make([]string, len(titles))
	for i, title := range titles {
		texts[i] = engineSections().text(title)
	}
	return paragraphs(texts...)
}

// Build assembles a role's prompt. The same role, input and files give the same bytes.
// What never changes for a role comes first, so that a provider can cache it, and what changes
// with every attempt comes last.
func (l *Library) Build(role Role, in Input) Prompt {
	blocks := slices.Concat(
		roleBlocks(role),
		l.choiceBlocks(role),
		hintBlocks("Project knowledge", in.Knowledge, whole),
		taskBlocks(in),
		followUpBlocks(role, in),
		planningBlocks(in),
		hintBlocks(skillTitle, in.Skills, optional),
		codeBlocks(in),
		swarmBlocks(in.Candidacy, in.Task.Score),
		progressBlocks(in),
		[]block{{title: "Your turn", why: "the step", lead: paragraphs(inert(in.Ask), say("closing"))}},
	)
	return assemble(blocks, cmp.Or(in.Budget, defaultBudget))
}

const skillTitle = "A skill that may help"

// HasSkill reports whether there was room in the prompt for one of its input's skills.
func (p Prompt) HasSkill(skill Hint) bool {
	title := hintBlocks(skillTitle, []Hint{skill}, optional)[0].title
	return slices.ContainsFunc(p.Parts, func(part Part) bool { return part.Title == title && !part.Cut })
}

func roleBlocks(role Role) []block {
	rules := []string{"rules", "writes " + string(role.Writes)}
	if role.Writes.Code() {
		rules = append(rules, "control files")
	}
	var answer string
	switch {
	case role.Verdict:
		answer = say("answer", "answer verdict")
	case role.Writes == Plan:
		answer = say("answer", "answer status", "answer plan")
	case role.Writes.Code():
		answer = say("answer", "answer status", "answer change") + "\n" + say("answer lessons")
	default:
		answer = say("answer", "answer status", "answer report") + "\n" + say("answer lessons")
	}
	return []block{
		{title: "Role", why: "the file of the role " + role.Name, lead: inert(role.Text)},
		{title: "Rules", why: "what the role may write", lead: say(rules...)},
		{title: "How to answer", why: "what the engine reads", lead: answer},
	}
}

// quoted returns a cuttable block of foreign text, or none if there is no text.
func quoted(title, why, lead, quote string) []block {
	if quote = inert(quote); strings.TrimSpace(quote) == "" {
		return nil
	}
	return []block{{title: label(title), why: why, lead: lead, quote: quote, need: cuttable}}
}

// label makes foreign text fit for a heading.
func label(s string) string { return inert(text.Line(s, 200)) }

func hintBlocks(title string, hints []Hint, need need) []block {
	blocks := make([]block, len(hints))
	for i, hint := range hints {
		blocks[i] = block{title: label(title + ": " + hint.Title), why: hint.Why, quote: inert(hint.Text), need: need}
	}
	return blocks
}

// progressBlocks tell what has happened to the task so far.
func progressBlocks(in Input) []block {
	var blocks []block
	for _, handoff := range in.Handoffs {
		blocks = append(blocks, quoted("Notes from the "+handoff.Role, "an earlier step", "", handoff.Text)...)
	}
	for _, b := range quoted("The diff", "the work so far", "", visible(foldLockfiles(in.Diff))) {
		b.clip = clipDiff
		blocks = append(blocks, b)
	}
	blocks = append(blocks, quoted("The author's claim", "the diff alters existing tests", testClaimLead, in.TestClaim)...)
	blocks = append(blocks, quoted("Check results", "the engine's verification", "", in.CheckResults)...)
	blocks = append(blocks, quoted("Flaky checks", "they passed only at a second try", flakyLead, strings.Join(in.Flaky, "\n"))...)
	blocks = append(blocks, quoted("An earlier objection", "the last review", say("objection"), in.Objection)...)
	lead := "The last attempt was rejected. Deal with the cause first."
	if in.Attempt > 1 {
		lead = fmt.Sprintf("This is attempt %d. %s", in.Attempt, lead)
	}
	blocks = append(blocks, quoted("The last failure", "the evidence against the last attempt", lead, in.Failure)...)
	if in.Continues {
		blocks = append(blocks, block{title: "Work so far", why: "the tree holds the earlier diff", lead: say("continues")})
	}
	return append(blocks, quoted("Messages", "sent for this task", "Follow these, within the contract. The latest is last.", paragraphs(in.Messages...))...)
}

const testClaimLead = "The diff alters existing tests, and the agent that made it says this. " +
	"It is unverified: accept the change to a test only if the task and the code bear it out."

const flakyLead = "Each of these failed, and then passed on the same files, so its pass proves less. " +
	"See whether the diff is the cause, as with a race or a dependence on order or time, and fail it if so."
