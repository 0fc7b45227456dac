package roles

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"centaur/prompts"
	"centaur/workspace"
)

var testRoles = map[string]prompts.Role{
	"worker":    {Name: "worker", Writes: prompts.Scope},
	"tester":    {Name: "tester", Writes: prompts.Tests},
	"scout":     {Name: "scout", Writes: prompts.Nothing},
	"validator": {Name: "validator", Writes: prompts.Nothing, Verdict: true},
}

func chainOf(names ...string) facts {
	f := facts{maxAttempts: 3, rescuable: true}
	for _, name := range names {
		f.stages = append(f.stages, stage{roles: []prompts.Role{testRoles[name]}})
	}
	return f
}

// walk takes a task through the cycle with no I/O, until it lands or needs a person. It returns the
// steps, calls by their roles. trouble says what goes wrong at a step: "" for nothing.
func walk(f facts, trouble func(step string) string) (p workspace.Progress, steps []string) {
	p = workspace.Progress{Attempt: 1, Base: "base", Tree: "base"}
	for len(steps) < 500 {
		step, t := next(p, f), turn{stage: f.current(p)}
		name := string(step)
		if step == Call {
			if t.repair = len(p.Repair) > 0; t.repair {
				t.role = prompts.Role{Name: p.Repair[0], Writes: prompts.Nothing}
			} else {
				t.role = f.stages[t.stage].roles[0]
			}
			name = t.role.Name
		}
		steps = append(steps, name)
		switch wrong := trouble(name); step {
		case Gate:
			p.Admitted = true
		case Call:
			afterAnswer(&p, f, t, answerWith(wrong, t, fmt.Sprint("tree ", len(steps))))
		case Verify:
			var failure *workspace.Failure
			if wrong != "" {
				failure = &workspace.Failure{Summary: wrong, Fingerprint: wrong}
			}
			afterVerify(&p, f, failure)
		case Guard:
			p.Guarded = p.Tree
		case Supervise:
			afterRescue(&p, false, wrong)
		default:
			return p, steps
		}
	}
	return p, steps
}

func answerWith(wrong string, t turn, tree string) answer {
	a := answer{Answer: prompts.Answer{Status: "done", Verdict: "pass"}}
	if t.role.Writes.Code() && wrong != "idle" {
		a.tree = tree
	}
	switch wrong {
	case "silent":
		a.fault = "no answer"
	case "blocked":
		a.Status = wrong
	case "needs":
		a.Needs = []string{"go.mod"}
	case "fail", "needs_human":
		a.Verdict = wrong
	}
	return a
}

func TestCycle(t *testing.T) {
	standard, debugged, hand := chainOf("worker", "validator"), chainOf("worker", "validator"), chainOf("worker")
	debugged.stages[0].onFail, debugged.stages[0].retries, hand.rescuable = []string{"debugger"}, 1, false
	// A step written as NAME:TROUBLE goes wrong in that way.
	for _, c := range []struct {
		name  string
		chain facts
		steps string
	}{
		{"two calls", standard, "gate worker verify validator guard land"},
		{"one call without a review", chainOf("worker"), "gate worker verify guard land"},
		{"a failed check adds one call", standard, "gate worker verify:red worker verify validator guard land"},
		{"a failed review is verified again", standard, "gate worker verify validator:fail worker verify validator guard land"},
		{"the same diff and failure stop early", standard, "gate worker verify:red worker:idle verify:red supervise blocked"},
		{"the same diff with another failure goes on", standard, "gate worker verify:red worker:idle verify:other worker verify validator guard land"},
		{"spent attempts", standard, "gate worker verify:red worker verify:red worker verify:red supervise blocked"},
		{"advice brings fresh attempts", standard, "gate worker:blocked supervise:advice worker verify validator guard land"},
		{"two rescues at most", standard, "gate worker:blocked supervise:advice worker:blocked supervise:advice worker:blocked blocked"},
		{"nobody reshapes a hand-written task", hand, "gate worker:blocked blocked"},
		{"silence is never a pass", standard, "gate worker verify validator:silent validator:silent wait"},
		{"doubt waits for a person", standard, "gate worker verify validator:needs_human wait"},
		{"a wider scope waits for a person", standard, "gate worker:needs wait"},
		{"a writer after the review is verified too", chainOf("worker", "validator", "tester"), "gate worker verify validator tester verify guard land"},
		{"a step's own repair and limit", debugged, "gate worker verify:red debugger worker verify:red supervise blocked"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var want, troubles []string
			for step := range strings.FieldsSeq(c.steps) {
				name, trouble, _ := strings.Cut(step, ":")
				want, troubles = append(want, name), append(troubles, trouble)
			}
			n := -1
			_, got := walk(c.chain, func(string) string { n++; return troubles[min(n, len(troubles)-1)] })
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}

func TestNoChainLandsUncheckedWorkOrLoopsForEver(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := chainOf(rapid.SliceOfN(rapid.SampledFrom([]string{"worker", "tester", "scout", "validator"}), 1, 6).Draw(t, "chain")...)
		for i := range f.stages {
			f.stages[i].skip, f.stages[i].retries = rapid.IntRange(0, 4).Draw(t, "skip") == 4, rapid.IntRange(0, 2).Draw(t, "retries")
		}
		passed := false // the last verification passed, and nothing has written since
		p, steps := walk(f, func(step string) string {
			trouble := rapid.SampledFrom([]string{"", "", "", "idle", "silent", "blocked", "fail"}).Draw(t, step)
			if step == string(Verify) || testRoles[step].Writes.Code() && trouble != "idle" {
				passed = step == string(Verify) && trouble == ""
			}
			return trouble
		})
		switch Step(steps[len(steps)-1]) {
		case Land:
			if !passed || p.Guarded != p.Tree {
				t.Fatalf("landed unchecked: %v", steps)
			}
		case Wait, Blocked:
		default:
			t.Fatalf("no end: %v", steps)
		}
	})
}
