package prompts

import (
	_ "embed"
	"fmt"
	"sync"
)

//go:embed approaches.md
var approachesFile string

var approaches = sync.OnceValue(func() sections { return splitSections("approaches.md", approachesFile, 1)[1:] })

// Approach returns the name of a swarm's nth approach, from 0.
func Approach(n int) string { return approaches()[n].title }

// A Candidacy is a role's place in a swarm.
type Candidacy struct {
	Slot, Size int // from 0, and how many work at once
	Approach   int
	Results    string // how the earlier candidates did
}

func swarmBlocks(c *Candidacy, score string) []block {
	if c == nil {
		return nil
	}
	lead := fmt.Sprintf("You are candidate %d of %d. %s\n\nYour approach is %q. %s", c.Slot+1, c.Size, say("swarm"), Approach(c.Approach), approaches()[c.Approach].text)
	blocks := append([]block{{title: "Your approach", why: "the task is a swarm", lead: lead}}, quoted("The score", "it ranks the candidates", say("swarm score"), score)...)
	return append(blocks, quoted("Earlier candidates", "the swarm's rounds so far", say("swarm results"), c.Results)...)
}
