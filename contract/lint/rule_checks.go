package lint

import "centaur/contract"

// checkHasChecks warns of a change that nothing would test.
func checkHasChecks(p *pass) {
	if p.hasContract && len(p.task.Checks) == 0 && len(p.Checks) == 0 && p.task.Unit != contract.TextExact {
		p.warnf("no-checks", nil, "no command checks this task; add a check here, or checks to .centaur/project.json")
	}
}
