package lint

import "centaur/workspace/shell"

// hiddenRule is the rule for a failure that a command throws away.
const hiddenRule = "hidden-failure"

// checkCanFail refuses a check that throws a failure away, and warns of one that has none to throw.
// A setup command or a score may mean to go on after a failure, so there it is a warning.
func checkCanFail(p *pass) {
	for _, c := range p.commands {
		switch hidden := shell.HiddenFailures(c.text); {
		case hidden != nil && c.isCheck:
			p.errorf("hidden-failure", c.at, "%s", hidden[0])
		case hidden != nil:
			p.warnf("hidden-failure", c.at, "%s", hidden[0])
		case c.isCheck && shell.CannotFail(c.text):
			p.warnf("cannot-fail", c.at, "this check cannot fail, so it proves nothing")
		}
	}
}
