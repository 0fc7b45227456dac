package lint

import "centaur/contract"

// checkScope warns of a task that may change any path.
func checkScope(p *pass) {
	switch {
	case !p.hasContract:
		p.warnf("no-scope", nil, "the task has no contract, so any path may change; add frontmatter with allowed_delta")
	case len(p.task.Allowed) == 0 && p.task.Unit != contract.TextExact && p.task.Unit != contract.SetPlus:
		p.warnf("no-scope", nil, "any path may change; list those that should in allowed_delta")
	}
}
