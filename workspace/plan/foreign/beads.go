package foreign

import (
	"cmp"
	"slices"
	"strings"
)

type bead struct {
	ID, Title, Description, Design, Notes, Status string
	AcceptanceCriteria                            scalar `json:"acceptance_criteria"`
	Priority                                      scalar
	Dependencies                                  []struct {
		On   string `json:"depends_on_id"`
		Type string
	}
}

// readBeads reads an export, an issue to a line. Of its links, blocks gives order and parent-child gives nesting.
func (s *source) readBeads(src string) error {
	s.format, s.name = "beads", "beads"
	var beads []bead
	for i, line := range strings.Split(src, "\n") {
		var b bead
		if strings.TrimSpace(line) == "" {
			continue
		}
		if err := s.decode(line, i, &b); err != nil {
			return err
		}
		if b.ID != "" && b.Status != "tombstone" {
			beads = append(beads, b)
		}
	}
	slices.SortStableFunc(beads, func(a, b bead) int { return cmp.Compare(a.Priority.rank(), b.Priority.rank()) })
	tasks, byID, parents := make([]*task, len(beads)), map[string]*task{}, map[*task]*task{}
	for i, b := range beads {
		tasks[i] = &task{id: b.ID, title: b.Title, mark: markOf(b.Status), section: "Beads", after: []string{},
			context: paragraphs("", b.Description, "Design:", b.Design, "Acceptance criteria:", string(b.AcceptanceCriteria), "Notes:", b.Notes)}
		byID[b.ID] = tasks[i]
	}
	for i, b := range beads {
		t := tasks[i]
		for _, link := range b.Dependencies {
			switch parent := byID[link.On]; {
			case link.Type == "blocks", link.Type == "":
				t.after = append(t.after, link.On)
			case link.Type == "parent-child" && parent != nil && parents[t] == nil && mayAdopt(parent, t, parents):
				parents[t], parent.children = parent, append(parent.children, t)
			}
		}
		if parents[t] == nil {
			s.tasks = append(s.tasks, t)
		}
	}
	return nil
}

// mayAdopt reports whether a child can stand under a parent. An issue outlives a closed epic, and none is its own ancestor.
func mayAdopt(parent, child *task, parents map[*task]*task) bool {
	for above := parent; above != nil; above = parents[above] {
		if above == child {
			return false
		}
	}
	return child.mark.Finished() || !parent.mark.Finished()
}
