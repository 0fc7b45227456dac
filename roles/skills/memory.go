package skills

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"sync"
	"time"

	"centaur/workspace"
	"centaur/workspace/textfile"
)

// memoryFile holds how skills have fared in a workspace, and which a person chose.
const memoryFile = workspace.ControlDir + "/skills.json"

type memory struct {
	Skills  map[string]outcomes `json:"skills"`
	Choices map[string]string   `json:"choices"` // a skill, by topic
}

// outcomes are those of the tasks that were given a skill.
type outcomes struct {
	Landed int       `json:"landed"`
	Failed int       `json:"failed"`
	Last   time.Time `json:"last_used"`
}

// rate starts at one half, and nears the share that landed as outcomes add up.
func (o outcomes) rate() float64 {
	landed, failed := float64(max(0, o.Landed)), float64(max(0, o.Failed))
	return (landed + 1) / (landed + failed + 2)
}

// recency is 1 on the day of a use, and halves its way down to one half every 30 days.
func (o outcomes) recency(now time.Time) float64 {
	days := math.Floor(max(0, now.Sub(o.Last).Hours()/24))
	return 0.5 + 0.5*math.Exp2(-days/30)
}

func parseMemory(src string) (memory, error) {
	var m memory
	if strings.TrimSpace(src) != "" {
		if err := json.Unmarshal([]byte(src), &m); err != nil {
			return m, fmt.Errorf("%s: %w; correct the file, or delete it to forget the skills' record", memoryFile, err)
		}
	}
	if m.Skills == nil {
		m.Skills = map[string]outcomes{}
	}
	if m.Choices == nil {
		m.Choices = map[string]string{}
	}
	return m, nil
}

func recall(w workspace.Workspace) (memory, error) {
	src, err := textfile.ReadOptional(w.Path(memoryFile))
	if err != nil {
		return memory{}, err
	}
	return parseMemory(src)
}

// remembering serialises the parallel tasks of a run.
var remembering sync.Mutex

func remember(w workspace.Workspace, change func(memory)) error {
	remembering.Lock()
	defer remembering.Unlock()
	return textfile.Edit(w.Path(memoryFile), func(src string) (string, error) {
		m, err := parseMemory(src)
		if err != nil {
			return "", err
		}
		change(m)
		data, err := json.MarshalIndent(m, "", "  ")
		return string(data) + "\n", err
	})
}
