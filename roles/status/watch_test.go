package status

import (
	"testing"

	"centaur/roles/state"
	"centaur/workspace/workspacetest"
)

// A run can end with no change to any file.
func TestVersionSaysWhetherARunWasLive(t *testing.T) {
	store, err := state.Open(workspacetest.New(t, map[string]string{"PLAN.md": "- [ ] T1: One\n"}))
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	unlock, err := store.W.Lock()
	if err != nil {
		t.Fatal(err)
	}
	during, err := Await(t.Context(), store, "")
	if unlock(); err != nil || !during.Live {
		t.Fatalf("live is %t, and the error %v", during.Live, err)
	}
	if after, err := Await(t.Context(), store, during.Version); err != nil || after.Live || after.Version == during.Version {
		t.Errorf("live is %t at the version %s, and the error %v", after.Live, after.Version, err)
	}
}
