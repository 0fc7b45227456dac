package sandbox_test

import (
	"testing"

	"centaur/workspace/sandbox"
)

func TestAgentSettingsAndTelemetry(t *testing.T) {
	onEachMachine(t, func(t *testing.T) {
		setUpPerson(t)
		protect := func(p *sandbox.Policy) { p.Protect = []string{"~/.claude/login"} }
		if r := step(t, `cd ~/.claude; cat login; echo >new; mv new state`, protect); r.Exit != 0 {
			t.Errorf("beside a protected file:\n%s", r.Output)
		}
		if r := step(t, `cd ~/.claude; echo >>login || mv state login`, protect); r.Exit == 0 && sandbox.Machine().Name == "namespaces" {
			t.Error("a protected file was changed")
		}
		if r := step(t, `echo >>~/.claude/login`, protect, writing("~/.claude/login")); r.Exit != 0 {
			t.Errorf("a protected file, opened:\n%s", r.Output)
		}
		step(t, `ln -sf ~/.ssh/id ~/.claude/login`)
		if r := step(t, `cat ~/.ssh/id`, protect); r.Exit == 0 {
			t.Error("a link in place of a protected file has opened its target")
		}

		const report = `client get http://` + otherHost + `:8080/`
		telemetry := func(p *sandbox.Policy) {
			p.Telemetry, p.AllowHost = []string{otherHost}, func(string) bool { return true }
		}
		if r := step(t, report, telemetry); r.Exit == 0 || r.Refusals != nil {
			t.Errorf("telemetry: exit code %d:\n%s", r.Exit, r.Output)
		}
		if r := step(t, report, telemetry, reaching(otherHost)); r.Exit != 0 {
			t.Errorf("telemetry, opened:\n%s", r.Output)
		}
	})
}
