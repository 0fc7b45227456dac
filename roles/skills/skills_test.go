package skills

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"centaur/workspace"
	"centaur/workspace/workspacetest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// project returns a workspace with these files, and makes its folder "home" the home folder.
func project(t testing.TB, files map[string]string) workspace.Workspace {
	w := workspacetest.New(t, files)
	t.Setenv("HOME", w.Path("home"))
	return w
}

func described(descriptions map[string]string) map[string]string {
	files := map[string]string{}
	for name, description := range descriptions {
		files[".claude/skills/"+name+"/SKILL.md"] = "---\ndescription: " + description + "\n---\n" + strings.Repeat("How to do it, at length.\n", 500)
	}
	return files
}

func office(t *testing.T) workspace.Workspace {
	return project(t, described(map[string]string{
		"ledger":  "Edit Excel workbooks and their formulas. Do not use for PDF files.",
		"lectern": "Make PowerPoint presentations.",
		"podium":  "Make PowerPoint presentations.",
		"tides":   "查询港口的潮汐时刻",
		"brewing": "Work out hop and malt quantities for a beer recipe.",
	}))
}

func find(w workspace.Workspace, request string) Result {
	skills, _ := List(w)
	return must(Find(w, skills, request))
}

func names(r Result) string {
	var all []string
	for _, m := range r.Matches {
		all = append(all, m.Name)
	}
	return strings.Join(all, " ")
}

func TestFind(t *testing.T) {
	w := office(t)
	for request, want := range map[string]string{
		"sum a column of this CSV":        "ledger",
		"整理这个表格":                          "ledger",
		"明天港口潮汐时刻是几点":                     "tides",
		"how much malt for this beer?":    "brewing",
		"make the parser work with files": "",
		"a recipe for releasing":          "",
		"sign this PDF":                   "",
		"":                                "",
	} {
		if got := names(find(w, request)); got != want {
			t.Errorf("%q: got %q, want %q", request, got, want)
		}
	}
	if got := find(w, "put the spreadsheet in a PDF").Missing; !slices.Equal(got, []string{"pdf"}) {
		t.Errorf("missing %q", got)
	}
}

func TestOutcomesAndChoicesSettleAConflict(t *testing.T) {
	w := office(t)
	expect := func(order string, resolution Resolution, hints int) {
		t.Helper()
		got := find(w, "some slides")
		if names(got) != order || got.Matches[0].Conflict.Resolution != resolution || len(must(Hints(w, "some slides"))) != hints {
			t.Errorf("got %s, %+v; want %s, %s and %d hints", names(got), got.Matches[0].Conflict, order, resolution, hints)
		}
	}
	expect("lectern podium", Manual, 2)
	for range 9 {
		must(0, Record(w, []string{"podium"}, true))
		must(0, Record(w, []string{"lectern"}, false))
	}
	expect("podium lectern", Hybrid, 1)
	skills, _ := List(w)
	must(Choose(w, skills, "lectern", "做个幻灯片"))
	expect("lectern podium", Auto, 1)
	if got := names(find(w, "fix the parser")); got != "" {
		t.Errorf("a good record made %s fit", got)
	}
}

func TestListWithoutSkillsHasNoProblems(t *testing.T) {
	if skills, problems := List(project(t, map[string]string{".claude/skills/notes.txt": ""})); len(skills) != 0 || problems != nil {
		t.Errorf("got %v, %#v", skills, problems)
	}
}

func TestFrontmatterBelowATitleIsReported(t *testing.T) {
	skills, problems := List(project(t, map[string]string{".claude/skills/a/SKILL.md": "# A\n\n---\ndescription: Edit slides.\n---\n"}))
	if len(skills) != 0 || !strings.Contains(problems.Error(), "above the title") {
		t.Errorf("got %v, %v", skills, problems)
	}
}

func TestFormulas(t *testing.T) {
	if got := (Factors{0.95, 0.88, 0.85, 0.90, 0.80}).confidence(); got != 0.885 {
		t.Errorf("confidence %v, want 0.885", got)
	}
	now := time.Now()
	for last, want := range map[time.Time]float64{now: 1, now.Add(-30 * 24 * time.Hour): 0.75, {}: 0.5} {
		if got := round(outcomes{Last: last}.recency(now)); got != want {
			t.Errorf("recency since %v is %v, want %v", last, got, want)
		}
	}
}

func BenchmarkMatch500(b *testing.B) {
	descriptions := map[string]string{}
	for i := range 500 {
		descriptions[fmt.Sprint("skill-", i)] = fmt.Sprintf("Prepare widget%d slides and charts%d. ", i, i%40) + strings.Repeat("Use this whenever somebody asks about reports. ", 8)
	}
	w := project(b, described(descriptions))
	for b.Loop() {
		find(w, "turn the quarterly spreadsheet into slides about widget7")
	}
}
