package lint

import "centaur/workspace/plan"

// checkID refuses an id that could not name a file or a ref.
func checkID(p *pass) {
	if p.task.ID != "" && !plan.ValidID(p.task.ID) {
		p.errorf("id", []string{"id"}, "%.80q cannot be an id; use up to 64 letters, digits, dots, hyphens and underscores", p.task.ID)
	}
}
