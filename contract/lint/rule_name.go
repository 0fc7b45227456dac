package lint

import "strings"

// checkNames finds a chain or a role that the workspace does not have.
func checkNames(p *pass) {
	for _, named := range [][2]string{{"chain", p.task.Chain}, {"role", p.task.Role}} {
		if p.Resolve == nil || named[1] == "" {
			continue
		}
		if err := p.Resolve(named[0], named[1]); err != nil {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			p.errorf("name", named[:1], "%s", cause)
		}
	}
}
