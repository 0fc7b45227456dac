package prompts

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"centaur/workspace/text"
)

// choiceBlocks tell a role that plans what an item's chain, role and agent may be.
func (l *Library) choiceBlocks(role Role) []block {
	if role.Writes != Plan {
		return nil
	}
	var b strings.Builder
	var scouting []string
	for _, name := range l.ChainNames() {
		if chain, err := l.ChainToRun(name); err == nil && chain.Reviews != Milestone { // lint reports a broken one, and the engine adds the reviews
			fmt.Fprintf(&b, "chain: %s [%s; %s] %s\n", chain.Name, chain.Power(), chain.Cost(), chain.Description)
			if chain.SetsScope {
				scouting = append(scouting, chain.Name)
			}
		}
	}
	fmt.Fprintf(&b, "default chain: %s\n", l.config.Quality)
	if scouting != nil {
		fmt.Fprintf(&b, "chains that set their own scope: %s\n", strings.Join(scouting, ", "))
	}
	for _, name := range l.names(roleKind) {
		if role, err := l.Role(name); err == nil && role.Writes.Code() {
			fmt.Fprintf(&b, "role: %s (%s)\n", name, role.Description)
		}
	}
	agents := append(slices.Collect(maps.Keys(l.config.Agents)), l.config.Agent, l.config.Fallback)
	for _, cast := range l.config.Roles {
		agents = append(agents, cast.Agent)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(agents))) {
		if name != "" {
			fmt.Fprintf(&b, "agent: %s\n", name)
		}
	}
	return quoted("Chains, roles and agents", "what an item may name", say("choices"), b.String())
}

// planningBlocks say what the supervisor is called for.
func planningBlocks(in Input) []block {
	p := in.Planning
	if p == nil {
		return nil
	}
	var state []string
	if p.Stage != "" {
		state = append(state, inert(p.Stage))
	}
	if p.NoPlan {
		state = append(state, say("no plan"))
	}
	if p.GoalChanged {
		state = append(state, say("changed goal"))
	}
	if p.NoChecks {
		state = append(state, say("no checks"))
	}
	if p.NextID != "" {
		state = append(state, fmt.Sprintf("Number new items from %s.", label(p.NextID)))
	}
	if p.Jobs > 1 {
		state = append(state, fmt.Sprintf("This run does up to %d items at once.", p.Jobs))
	}
	blocks := quoted("PROPOSAL.md", "the goal", "", p.Proposal)
	if len(state) > 0 {
		blocks = append(blocks, block{title: "Where the project stands", why: "the state of the plan", lead: paragraphs(state...)})
	}
	if p.MayAsk {
		blocks = append(blocks, block{title: "Asking first", why: "a person can still be asked", lead: say("questions")})
	}
	return slices.Concat(blocks,
		quoted("What has changed in PROPOSAL.md", "since the plan was made", "", p.GoalDiff),
		quoted("Items without a contract", "they cannot run yet", say("bare items"), strings.Join(p.Bare, "\n")),
		quoted("Requests", "what a person has asked for", "", paragraphs(p.Requests...)),
		quoted("Answers", "to the questions asked before planning", say("answers"), p.Answers),
		quoted("A blocked item", "its worker gave up or ran out of attempts", say("blocked item"), paragraphs(p.Blocked, p.Why)),
		quoted("Problems in the plan", "lint", say("diagnostics"), p.Diagnostics),
		quoted("Your last result", "it was refused with the plan", say("lost answer"), lostText(p.Lost)),
	)
}

// lostText returns a result's fields as its author would write them, or "" if it has none.
func lostText(lost Answer) string {
	line, err := text.JSON(lost)
	if err != nil || line == "{}" {
		return ""
	}
	return line + "\n"
}

// NoChangeAsk is added to the first step's instruction where a request has been given a chain that changes no code.
func NoChangeAsk() string { return say("no change") }

// ScopeAsk is added to the instruction of each step that looks at the code before an item has a scope.
func ScopeAsk() string { return say("set scope") }
