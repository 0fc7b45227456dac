package skills

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"centaur/workspace/text"
)

func FuzzMemory(f *testing.F) {
	f.Add(`{"skills": {"pdf": {"landed": 3, "failed": -1, "last_used": "2026-05-01T10:00:00Z"}}, "choices": {"report": "pdf"}}`)
	f.Add("null")
	now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, src string) {
		m, err := parseMemory(src)
		if err != nil {
			return
		}
		m.Skills["new"], m.Choices["new"] = outcomes{}, "new"
		for name, o := range m.Skills {
			if weight := o.rate() * o.recency(now); !(weight > 0 && weight <= 1) {
				t.Errorf("%s weighs %v", name, weight)
			}
		}
	})
}

func FuzzSkill(f *testing.F) {
	f.Add("---\nname: pdf\ndescription: >\n  Reads \"PDF\"\n  files\nkeywords: [a, b]\ndisable-model-invocation: false\n---\n# Title\n")
	f.Add("\ufeff# Title\r\n\r\nFirst \x1b[31mparagraph\r\n")
	path := filepath.Join(f.TempDir(), "SKILL.md")
	f.Fuzz(func(t *testing.T, src string) {
		if err := os.WriteFile(path, []byte(src), 0o666); err != nil {
			t.Fatal(err)
		}
		skill, problems := readSkill(path, make([]byte, maxTop))
		shown := skill.Name + skill.Description
		if shown != text.Plain(shown) || strings.Contains(shown, "\n") || problems != nil && skill.Path != "" {
			t.Errorf("%+v, %v", skill, problems)
		}
	})
}
