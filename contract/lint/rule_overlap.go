package lint

import "centaur/workspace/glob"

// checkOverlap finds an allowed entry that is forbidden as a whole. Forbidding a part of what is
// allowed is what forbidden_delta is for.
func checkOverlap(p *pass) {
	for _, allowed := range patterns("allowed_delta", p.task.Allowed) {
		for _, forbidden := range p.task.Forbidden {
			if !glob.Covers(forbidden, allowed.text) || p.task.Excepts(allowed.text, forbidden) {
				continue
			}
			advice := "remove one of them"
			if glob.Literal(allowed.text) && glob.Clean(forbidden) != glob.Clean(allowed.text) {
				advice += ", or make it an exception with precedence: [allowed, forbidden, wording]"
			}
			p.errorf("overlap", allowed.at, "%q is allowed, but %q forbids it; %s", allowed.text, forbidden, advice)
			break
		}
	}
}
