package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestHosts runs the scripts about which hosts steps may reach. The person's proxy is a mock that answers for every
// host, so no name is looked up. It writes each request to $WORK/reached, and `reach HOST` is a program that asks one.
func TestHosts(t *testing.T) {
	t.Parallel()
	onEachBackend(t, func(t *testing.T) {
		params := scriptParams(t, "../../testdata/hosts")
		setup := params.Setup
		params.Setup = func(env *testscript.Env) error {
			if err := setup(env); err != nil {
				return err
			}
			reached, err := os.Create(filepath.Join(env.WorkDir, "reached"))
			if err != nil {
				return err
			}
			proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				fmt.Fprintln(reached, r.Host, r.URL.Path)
				if r.Host == "modules.test" {
					http.Redirect(w, r, "http://downloads.test/", http.StatusFound)
				}
			}))
			env.Defer(func() {
				proxy.Close()
				reached.Close()
			})
			bin := filepath.Join(env.WorkDir, "bin")
			env.Vars = append(env.Vars, "HTTP_PROXY="+proxy.URL, "HTTPS_PROXY="+proxy.URL, "GOPROXY=off", "PATH="+bin+":"+env.Getenv("PATH"))
			if err := os.MkdirAll(bin, 0o777); err != nil {
				return err
			}
			return os.WriteFile(bin+"/reach", []byte("#!/bin/sh\nexec git ls-remote \"http://$1/repository\"\n"), 0o777)
		}
		testscript.Run(t, params)
	})
}
