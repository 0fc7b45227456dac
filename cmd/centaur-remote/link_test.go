package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestOnlyThisProgramLinksTemporal(t *testing.T) {
	for program, want := range map[string]bool{".": true, "../centaur": false} {
		out, err := exec.Command("go", "list", "-deps", program).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, module := range []string{"go.temporal.io/", "google.golang.org/grpc"} {
			if got := strings.Contains(string(out), module); got != want {
				t.Errorf("%s links %s: %v, want %v", program, module, got, want)
			}
		}
	}
}
