package injection

import (
	"slices"
	"strings"

	"centaur/workspace"
)

// maestroAgents are the agents that settings written for Maestro name, with their default categories.
// The first agent of a row corresponds to one of our roles, which uses that agent's mapping if it has none itself.
var maestroAgents = []struct{ role, agents, categories string }{
	{"worker", "code-developer workflow-executor", "coding learning ui"},
	{"supervisor", "workflow-planner workflow-roadmapper action-planning-agent team-supervisor", "arch"},
	{"validator", "workflow-verifier", "review test"},
	{"reviewer", "workflow-reviewer", "review coding"},
	{"tester", "tdd-developer test-fix-agent", "coding test"},
	{"debugger", "workflow-debugger debug-explore-agent", "debug"},
	{"scout", "Explore workflow-analyzer cli-explore-agent", "coding arch"},
	{"architect", "Plan", "arch coding"},
	{"", "general general-purpose team-worker", "coding learning"},
	{"", "universal-executor impeccable-agent ui-design-agent", "coding ui"},
	{"", "workflow-plan-checker", "review arch"},
}

// MaestroAgent returns the default categories of one of Maestro's agents, and the role that it stands for, if any.
// The categories are nil for any other name.
func MaestroAgent(name string) (categories []string, role string) {
	for _, row := range maestroAgents {
		if at := slices.Index(strings.Fields(row.agents), name); at == 0 {
			return strings.Fields(row.categories), row.role
		} else if at > 0 {
			return strings.Fields(row.categories), ""
		}
	}
	return nil, ""
}

// Counterpart returns the Maestro agent whose mapping a role uses while it has none of its own, or "".
func Counterpart(role string) string {
	for _, row := range maestroAgents {
		if role != "" && row.role == role {
			return strings.Fields(row.agents)[0]
		}
	}
	return ""
}

func inheritedMapping(settings workspace.SpecInjection, role string) workspace.RoleSpecs {
	if agent := Counterpart(role); agent != "" {
		return settings.Mapping[agent]
	}
	return workspace.RoleSpecs{}
}

// mappingFor returns a role's own mapping, or else the one that it inherits.
func mappingFor(settings workspace.SpecInjection, role string) workspace.RoleSpecs {
	if own, found := settings.Mapping[role]; found {
		return own
	}
	return inheritedMapping(settings, role)
}

// settingsFor returns the mapping in force for a role, with its categories filled in.
func settingsFor(settings workspace.SpecInjection, role string, defaults []string) workspace.RoleSpecs {
	mapping := mappingFor(settings, role)
	if mapping.Categories == nil {
		mapping.Categories = defaults
	}
	return mapping
}
