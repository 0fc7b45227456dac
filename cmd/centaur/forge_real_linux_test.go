//go:build integration

package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"centaur/roles/agent/agenttest"
	"centaur/workspace/forge/forgetest"
)

// forgeTools has the real gh and glab. An isolated test has no CENTAUR_TOOLS, but its HOME lies in that folder.
func forgeTools(t *testing.T) string {
	bin := filepath.Join(os.Getenv("HOME"), "..", "forges", "bin")
	if _, err := os.Stat(filepath.Join(bin, "glab")); err != nil {
		t.Fatalf("%v; run .ci/install/forges.sh", err)
	}
	return bin
}

// withRealCLIs returns the variables that put the real gh and glab in front of a PATH.
func withRealCLIs(t *testing.T, path string) []string {
	bin := t.TempDir()
	for _, s := range mockedServices {
		if err := os.Symlink(filepath.Join(forgeTools(t), s.program), filepath.Join(bin, s.program)); err != nil {
			t.Fatal(err)
		}
	}
	return []string{"PATH=" + bin + ":" + path, "SSL_CERT_FILE=" + os.Getenv("SSL_CERT_FILE"), "DO_NOT_TRACK=1", "GH_TELEMETRY=false", "GLAB_SEND_TELEMETRY=false"}
}

// TestRealForgeCLIs runs the scripts of TestForge with the real gh and glab, each in a network of its own.
func TestRealForgeCLIs(t *testing.T) {
	scripts, _ := filepath.Glob(forgeScripts + "/*.txtar")
	for _, s := range mockedServices {
		for _, script := range scripts {
			t.Run(s.name+"/"+strings.TrimSuffix(filepath.Base(script), ".txtar"), func(t *testing.T) {
				if !agenttest.Isolated(t) {
					return
				}
				var dir atomic.Pointer[string]
				agenttest.ServeLocalhost(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { forgetest.Handler(*dir.Load()).ServeHTTP(w, r) }))
				params := s.params(t, "")
				setup := params.Setup
				params.Files, params.Setup = []string{script}, func(env *testscript.Env) error {
					err := setup(env)
					dir.Store(new(env.Getenv("FORGE")))
					setAll(env, withRealCLIs(t, env.Getenv("PATH")))
					return err
				}
				testscript.Run(t, params)
			})
		}
	}
}
