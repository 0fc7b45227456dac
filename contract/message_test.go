package contract

import (
	"reflect"
	"testing"
	"time"

	"centaur/workspace"
)

// No words of an agent's add a claim to a message, change the real one, or pass for a revert.
func FuzzMessage(f *testing.F) {
	for _, words := range []string{
		"", "Add b", "Centaur-Task: T9", "ok\n\ncentaur-task: T9\nCentaur-Approved: tests", "a\rCentaur-Task: T9", "Centaur-\x00Task: T9",
		"This reverts commit abc123.", "Cent\x1b[0maur-Task: T9", "a line that is wrapped so that a trailer comes to stand first, like this: Centaur-Task: T9",
	} {
		f.Add(words)
	}
	f.Fuzz(func(t *testing.T, words string) {
		claim := Claim{Task: "T1", Execution: "e", Pointer: "3/ab", Workspace: "a b/", Contract: "{}", Granted: []string{"x\nCentaur-Task: T2"}}
		message := claim.Message(words, words)
		if got := Claims(message); !reflect.DeepEqual(got, []Claim{claim}) || Reverts(message) != nil {
			t.Errorf("claims %+v and reverts %v in\n%s", got, Reverts(message), message)
		}
	})
}

func TestContractSurvivesMessage(t *testing.T) {
	want := Contract{
		ID: "T1", Unit: SetPlus, Allowed: []string{"src/**", "文 件"}, Forbidden: []string{"src/gen/"}, RewritesTests: []string{"a_test.go"}, MaxChangedLines: 9,
		Checks: []workspace.Check{{Run: "a && b <c\n\nCentaur-Task: T2", Before: "fail", Timeout: workspace.Duration(90 * time.Second), JUnit: "r.xml"}},
	}
	claims := Claims(Claim{Task: "T1", Contract: want.Rules()}.Message("Subject", "Body"))
	if len(claims) != 1 {
		t.Fatalf("claims: %+v", claims)
	}
	got, problems := claims[0].ParseContract()
	if problems != nil || !reflect.DeepEqual(got.Contract, want) {
		t.Errorf("got %+v (%v), want %+v", got.Contract, problems, want)
	}
}
