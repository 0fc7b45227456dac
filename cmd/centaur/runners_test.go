//go:build integration

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestRealRunners tries the test guard on the runners that .ci/install/runners.sh installs.
func TestRealRunners(t *testing.T) {
	bin := filepath.Join(os.Getenv("CENTAUR_TOOLS"), "runners", "bin")
	if _, err := os.Stat(bin); err != nil {
		t.Fatalf("set CENTAUR_TOOLS and run .ci/install/runners.sh: %v", err)
	}
	params := scriptParams(t, "../../testdata/integration/guard")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		err := setup(env)
		env.Setenv("PATH", env.Getenv("PATH")+string(os.PathListSeparator)+bin)
		env.Setenv("npm_config_update_notifier", "false")
		return err
	}
	testscript.Run(t, params)
}
