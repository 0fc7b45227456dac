package injection

import (
	"encoding/json"
	"testing"

	"centaur/workspace"
	"centaur/workspace/workspacetest"
)

func TestConfigureChangesOnlyWhatWasEdited(t *testing.T) {
	const (
		attached  = `{"categoryDocs":{"test":{"docs":["a.md","b.md"]}}}`
		inherited = `{"mapping":{"code-developer":{"categories":["ui"]}}}`
	)
	docs, categories, exclude := CategorySettings("test")[1], RoleSettings("worker")[0], RoleSettings("worker")[2]
	own := RoleSettings("worker", "coding", "test")[0]
	for name, c := range map[string]struct {
		before  string
		changes []Change
		want    string
		refused bool
	}{
		"attaching adds":              {attached, []Change{docs.Edit("", "c.md, a.md")}, `{"categoryDocs":{"test":{"docs":["a.md","b.md","c.md"]}}}`, false},
		"an untouched field":          {attached, []Change{docs.Edit("", " ")}, attached, false},
		"an outdated form":            {attached, []Change{docs.Edit("a.md", "")}, `{"categoryDocs":{"test":{"docs":["b.md"]}}}`, false},
		"reordering":                  {attached, []Change{docs.Edit("a.md, b.md", "b.md，a.md")}, `{"categoryDocs":{"test":{"docs":["b.md","a.md"]}}}`, false},
		"emptying":                    {attached, []Change{docs.Edit("a.md, b.md", "")}, `{}`, false},
		"all or nothing":              {attached, []Change{docs.Replace(), BudgetSetting().Edit("", "12,000")}, attached, true},
		"an outdated budget":          {`{"maxContentLength":5}`, []Change{BudgetSetting().Edit("", "6")}, `{"maxContentLength":6}`, false},
		"no categories":               {`{}`, []Change{categories.Edit("", "none")}, `{"mapping":{"worker":{"categories":[]}}}`, false},
		"none beside a category":      {`{}`, []Change{categories.Edit("", "ui, none")}, `{}`, true},
		"an untouched inherited list": {inherited, []Change{categories.Edit("ui", "ui")}, inherited, false},
		"an inherited mapping is copied": {inherited, []Change{exclude.Replace("old")},
			`{"mapping":{"code-developer":{"categories":["ui"]},"worker":{"categories":["ui"],"excludeKeywords":["old"]}}}`, false},
		"an inherited mapping is emptied":     {inherited, []Change{categories.Edit("ui", "")}, `{"mapping":{"code-developer":{"categories":["ui"]},"worker":{}}}`, false},
		"a category is added to the defaults": {`{}`, []Change{own.Update([]string{"ui"}, nil)}, `{"mapping":{"worker":{"categories":["coding","test","ui"]}}}`, false},
		"the last category is removed":        {`{}`, []Change{own.Update(nil, []string{"coding", "test"})}, `{"mapping":{"worker":{"categories":[]}}}`, false},
		"the defaults are chosen again":       {`{"mapping":{"worker":{"categories":[]}}}`, []Change{own.Update([]string{"test", "coding"}, nil)}, `{}`, false},
		"removing inherits again":             {`{"mapping":{"code-developer":{"categories":["ui"]},"worker":{}}}`, []Change{RemoveMapping("worker")}, inherited, false},
	} {
		w := workspacetest.New(t, map[string]string{workspace.ConfigFile: `{"schema_version":4,"specInjection":` + c.before + `}`})
		if _, err := Configure(w, c.changes...); (err != nil) != c.refused {
			t.Errorf("%s: the error is %v", name, err)
		}
		config, err := w.Config()
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := json.Marshal(config.SpecInjection); string(got) != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
