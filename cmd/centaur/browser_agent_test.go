//go:build integration && linux

package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"centaur/roles/agent/agenttest"
)

// TestBrowserFollowsARealAgent has the real Claude Code work against a scripted model, which holds back its last answer until the page has shown the rest.
func TestBrowserFollowsARealAgent(t *testing.T) {
	if !agenttest.Isolated(t) {
		return
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	shown := make(chan struct{})
	goOn := sync.OnceFunc(func() { close(shown) })
	defer goOn()
	agenttest.Serve(t, func(r agenttest.Request) agenttest.Reply {
		if len(r.Results) == 0 {
			return agenttest.Reply{Shell: "echo T1 > T1.txt"}
		}
		<-shown
		return agenttest.Reply{Text: `[CENTAUR_RESULT] {"status":"done","summary":"Wrote it."}`}
	})
	dir := t.TempDir()
	config := fmt.Sprintf(`{"schema_version": 4, "agent": "claude", "agents": {"claude": {"model": %q}}, "quality": "quick", "call_timeout": "3m"}`, agenttest.Model("claude"))
	runScript(t, dir, `mkdir .centaur; printf %s "$1" > .centaur/project.json; printf %s "$2" > PLAN.md
		git init -q; git add -A; git commit -q -m start`, config, firstTask)

	server := exec.Command("centaur", "serve", "--port", "0")
	server.Dir = dir
	printed, err := server.StdoutPipe()
	must(err)
	must(server.Start())
	defer func() { _, _ = server.Process.Signal(os.Interrupt), server.Wait() }()
	address, err := bufio.NewReader(printed).ReadString('\n')
	must(err)
	ctx, cancel := context.WithTimeout(t.Context(), browserTime)
	defer cancel()
	b, err := startChromium(ctx)
	must(err)
	defer b.quit()

	page := tab{b, t}
	must(page.visit(strings.TrimSpace(address), 1280))
	page.click("#run button")
	page.see("#running #card-T1 .says", "Bash: echo T1 > T1.txt", true)
	page.click("#card-T1")
	page.see("#attempt-1 .terminal", "Bash: echo T1 > T1.txt", true)
	page.see(".terminal", `"type":`, false)
	goOn()
	page.see("#heading .done", "", true)
	page.see("#attempt-1 .worker summary", "done: Wrote it.", true)
	page.holds(`/\$0\.0*[1-9]/.test(document.querySelector("#attempt-1 .worker summary").innerText)`)
	must(page.visit(strings.TrimSpace(address), 1280))
	page.see("#figures", "240", true)
	page.holds(`/\$0\.0*[1-9]/.test(document.querySelector("#figures").innerText)`)
}
