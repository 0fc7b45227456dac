//go:build integration

package main

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"centaur/workspace"
)

func TestVersion(t *testing.T) {
	(&cluster{TB: t, dir: t.TempDir()}).expect("centaur-remote --version; centaur version", "centaur-remote version 1.2.3\n1.2.3")
}

// gateway puts TLS and an API key in front of the server, whose development mode has neither, and returns its address.
func (c *cluster) gateway(key string) string {
	plain := &http.Transport{Protocols: new(http.Protocols)}
	plain.Protocols.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: c.address()})
	proxy.Transport, proxy.ErrorHandler = plain, func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	gateway := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+key {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	gateway.EnableHTTP2 = true
	gateway.StartTLS()
	c.Cleanup(gateway.Close)
	c.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: gateway.Certificate().Raw})))
	return gateway.Listener.Addr().String()
}

func TestTLSAndAnAPIKey(t *testing.T) {
	t.Parallel()
	const key = "a-dummy-api-key"
	c := newCluster(t)
	c.project("p", 1, func(config *workspace.Config) { config.Quality, config.Remote.Address = "quick", "" })
	c.write("agent/worker", `env >T1.txt; finish`)
	address := c.gateway(key)
	c.env = []string{"TEMPORAL_ADDRESS=" + address, "TEMPORAL_TLS_SERVER_CA_CERT_PATH=" + c.path("ca.pem"), "TEMPORAL_API_KEY=wrong"}
	c.run("--remote").exits(2, "cannot use the Temporal server at "+address)

	c.env = append(c.env, "TEMPORAL_API_KEY="+key, "LOGIN=the coordinator's")
	run := c.run("--remote")
	c.env = append(c.env, "LOGIN=the worker's")
	c.start("", "centaur-remote", "worker", "--queue", "tests")
	run.exits(0, "landed 1")
	if seen := c.sh("cat p/T1.txt"); !strings.Contains(seen, "LOGIN=the worker's") || strings.Contains(seen, "TEMPORAL_") {
		t.Errorf("the agent should have the worker's variables, but not Temporal's:\n%s", seen)
	}
}

func TestBadSettings(t *testing.T) {
	t.Parallel()
	c := &cluster{TB: t, dir: t.TempDir()}
	c.sh("git init -q p && git -C p -c user.name=Test -c user.email=test@example.com commit -q --allow-empty -m start")
	for settings, want := range map[string]string{
		`"jobs": 2`: "--remote needs a git remote",
		`"remote": {"git": "depot"}, "isolation": "none"`: `remove "isolation"`,
		`"remote": {"git": "depot", "lost_after": "1s"}`:  "must be at least 2s",
	} {
		c.write("p/"+workspace.ConfigFile, `{"schema_version": 4, `+settings+`}`)
		c.run("--remote").exits(2, want)
	}
	c.start("", "centaur-remote", "worker", "--slots", "0").exits(2, "at least 1 for --slots")
}
