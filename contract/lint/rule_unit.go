package lint

import "centaur/contract"

// checkUnit finds a unit that contradicts the allowed paths.
func checkUnit(p *pass) {
	switch at := []string{"unit"}; {
	case p.task.Unit == contract.TextExact && len(p.task.Allowed) > 0:
		p.errorf("unit", at, "text_exact lets nothing change, yet paths are allowed; remove them, or use set_exact")
	case p.task.Unit == contract.SetPlus && len(p.task.Allowed) == 0:
		p.errorf("unit", at, "set_plus needs the paths that may change; list them in allowed_delta")
	}
}
