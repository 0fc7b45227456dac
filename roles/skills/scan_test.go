package skills

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"centaur/workspace/text"
)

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
