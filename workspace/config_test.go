package workspace

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
)

const fullConfig = `{
  "schema_version": 4,
  "agent": "claude",
  "agents": {"mine": {"command": ["/bin/agent", "--flag"]}},
  "roles": {"validator": {"agent": "codex", "model": "m"}},
  "checks": ["npm test", {"run": "pytest", "timeout": "1h 30m", "junit": "r.xml"}],
  "quality": "Quick",
  "commit_plan": false,
  "max_cost": 2.5,
  "specInjection": {"always": ["a.md"], "mapping": {"worker": {"categories": []}}}
}`

func TestParseConfig(t *testing.T) {
	got, problems := ParseConfig(fullConfig)
	want := DefaultConfig()
	want.Agent, want.Quality, want.CommitPlan, want.MaxCost = "claude", "quick", false, 2.5
	want.Agents = map[string]AgentConfig{"mine": {Command: []string{"/bin/agent", "--flag"}}}
	want.Roles = map[string]Casting{"validator": {Agent: "codex", Model: "m"}}
	want.Checks = []Check{{Run: "npm test"}, {Run: "pytest", Timeout: Duration(90 * time.Minute), JUnit: "r.xml"}}
	want.SpecInjection = SpecInjection{Always: Always{Docs: []string{"a.md"}}, Mapping: map[string]RoleSpecs{"worker": {Categories: []string{}}}}
	if problems != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, problems)
	}
}

func TestConfigProblems(t *testing.T) {
	const v4 = `{"schema_version": 4, `
	for src, wants := range map[string][]string{
		``:                              {"1:1: there is no JSON"},
		v4 + `"checks": ["go`:           {"the JSON ends before"},
		`[]`:                            {"must be keys with values"},
		`null`:                          {"must be keys with values"},
		`{}`:                            {`"schema_version" is missing`},
		`{"schema_version": "4"}`:       {"schema_version must be 4"},
		`{"schema_version": 3, "a": 1}`: {"1:20: schema_version 3 is an earlier format; run `centaur migrate --schema`"},
		`{"schema_version": 5}`:         {"upgrade centaur"},
		v4 + `"team": "x"}`:             {`1:23: warning: unknown key "team"`},
		v4 + "\n\"check\": [],\n\"jobs\": 0,\n\"quality\": \"fast\",\n\"setup\": \"make\",\n\"call_timeout\": 60}": {
			`2:1: unknown key "check"; did you mean "checks"?`, "3:9: jobs must be >= 1", "4:12: quality must be standard, quick or full",
			"5:10: setup must be a list", "6:17: call_timeout must be a duration",
		},
		v4 + `"checks": [" "]}`:                         {"must be a shell command"},
		v4 + `"roles": {"worker": {"modell": "mini"}}}`: {`did you mean "model"?`},
	} {
		_, problems := ParseConfig(src)
		if len(problems) != len(wants) {
			t.Errorf("%s: got %v", src, problems)
			continue
		}
		for i, want := range wants {
			if !strings.Contains(problems[i].Error(), want) {
				t.Errorf("%s:\n got %v\nwant %s", src, problems[i], want)
			}
		}
	}
}

// A key that Config has and the schema lacks would be reported as unknown.
func TestSchemaKnowsEveryKey(t *testing.T) {
	var check func(typ reflect.Type)
	check = func(typ reflect.Type) {
		switch typ.Kind() {
		case reflect.Map, reflect.Slice:
			check(typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				if key != "" && key != "before" && !strings.Contains(ConfigSchema, `"`+key+`":`) {
					t.Errorf("project.schema.json lacks %q", key)
				}
				check(field.Type)
			}
		}
	}
	check(reflect.TypeFor[Config]())
	defaults, _ := json.Marshal(DefaultConfig())
	if got, problems := ParseConfig(string(defaults)); problems != nil || !reflect.DeepEqual(got, DefaultConfig()) {
		t.Errorf("the defaults read back as %+v, %v", got, problems)
	}
}

func TestEditConfig(t *testing.T) {
	for _, c := range []struct {
		src   string
		value any
		path  string
		want  string
	}{
		{"{\n  \"a\": 1\n}\n", []string{"x && y", "z"}, "b", "{\n  \"a\": 1,\n  \"b\": [\"x && y\", \"z\"]\n}\n"},
		{"{\r\n\t\"a\": 1\r\n}", 2, "b c", "{\r\n\t\"a\": 1,\r\n\t\"b\": {\r\n\t\t\"c\": 2\r\n\t}\r\n}"},
		{`{"a" :  1.50, "b": {"c": 1}}`, 2, "b d", `{"a" :  1.50, "b": {"c": 1, "d": 2}}`},
		{`{ "a": 1 , "b": 2 }`, "x", "a", `{ "a": "x" , "b": 2 }`},
		{`{ "a": 1 , "b": 2 }`, nil, "b", `{ "a": 1 }`},
		{`{"a": 1, "b": 2}`, nil, "a", `{"b": 2}`},
		{`{"a": {"b": 2}}`, nil, "a b", `{"a": {}}`},
		{`{"a": 1}`, nil, "b c", `{"a": 1}`},
		{`{"a": 1}`, []string(nil), "a", `{}`},
		{"{}", Casting{Agent: "x"}, "a", "{\n  \"a\": {\n    \"agent\": \"x\"\n  }\n}"},
	} {
		if got, err := EditConfig(c.src, c.value, strings.Fields(c.path)...); got != c.want || err != nil {
			t.Errorf("%q with %s = %v:\n got %q, %v\nwant %q", c.src, c.path, c.value, got, err, c.want)
		}
	}
}

func TestSetConfigNeverResetsOrBreaksAFile(t *testing.T) {
	w := Workspace{Dir: t.TempDir()}
	if err := w.SetConfig(3, "jobs"); err != nil {
		t.Fatal(err)
	}
	if err := w.SetConfig("many", "jobs"); err == nil {
		t.Error("a value of the wrong type was saved")
	}
	if config, err := w.Config(); config.Jobs != 3 || err != nil {
		t.Errorf("got %d jobs, %v", config.Jobs, err)
	}
	for _, damaged := range []string{"", `{"schema_version": 4, "jo`} {
		if err := os.WriteFile(w.Path(ConfigFile), []byte(damaged), 0o666); err != nil {
			t.Fatal(err)
		}
		err := w.SetConfig(2, "jobs")
		if now, _ := os.ReadFile(w.Path(ConfigFile)); err == nil || string(now) != damaged {
			t.Errorf("%q became %q, %v", damaged, now, err)
		}
	}
}

func BenchmarkParseConfig(b *testing.B) {
	for b.Loop() {
		_, _ = ParseConfig(fullConfig)
	}
}

func FuzzEditConfig(f *testing.F) {
	f.Add(EmptyConfig)
	f.Add("{\r\n\t\"roles\": {\"validator\": null, \"worker\": {\"agent\": \"claude\"}},\r\n\t\"checks\": [{\"run\": \"x\", \"timeout\": \"1m\"}], \"jobs\": 2\r\n}")
	f.Fuzz(func(t *testing.T, src string) {
		before, problems := ParseConfig(src)
		edited, err := EditConfig(src, "codex", "roles", "validator", "agent")
		if problems.Err() != nil || err != nil {
			return
		}
		after, problems := ParseConfig(edited)
		if problems.Err() != nil || after.Roles["validator"].Agent != "codex" {
			t.Fatalf("%q has not the new value: %v", edited, problems)
		}
		if before.Roles, after.Roles = nil, nil; !reflect.DeepEqual(before, after) {
			t.Errorf("other keys changed in %q", edited)
		}
	})
}
