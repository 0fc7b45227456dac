//go:build integration

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/websocket"
)

// firefox speaks WebDriver BiDi, which needs no driver beside the browser.
type firefox struct {
	process *exec.Cmd
	profile string
	socket  *websocket.Conn
	sent    int
	tab     string
}

// firefoxPreferences keep it from looking up any host.
const firefoxPreferences = `user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
`

func startFirefox(ctx context.Context) (_ browser, err error) {
	const origin = "http://127.0.0.1"
	f := &firefox{}
	if f.profile, err = os.MkdirTemp("", "firefox"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			f.quit()
		}
	}()
	f.process = exec.CommandContext(ctx, "firefox-esr", "--headless", "--no-remote", "--profile", f.profile, "--remote-debugging-port", "0", "--remote-allow-origins", origin, "about:blank")
	f.process.Env, f.process.SysProcAttr = []string{"HOME=" + f.profile, "PATH=" + os.Getenv("PATH")}, &syscall.SysProcAttr{Setpgid: true}
	if err := os.WriteFile(filepath.Join(f.profile, "user.js"), []byte(firefoxPreferences), 0o666); err != nil {
		return nil, err
	}
	if err := f.process.Start(); err != nil {
		return nil, err
	}
	var server struct {
		Port int `json:"ws_port"`
	}
	for ; server.Port == 0 && ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		data, _ := os.ReadFile(filepath.Join(f.profile, "WebDriverBiDiServer.json"))
		_ = json.Unmarshal(data, &server) // it is not there yet, or not whole
	}
	if f.socket, err = websocket.Dial(fmt.Sprintf("ws://127.0.0.1:%d/session", server.Port), "", origin); err != nil {
		return nil, err
	}
	deadline, _ := ctx.Deadline()
	if err := f.socket.SetDeadline(deadline); err != nil {
		return nil, err
	}
	if _, err := f.call("session.new", `{"capabilities": {}}`); err != nil {
		return nil, err
	}
	created, err := f.call("browsingContext.create", `{"type": "tab"}`)
	f.tab = created.Context
	return f, err
}

// A bidiResult has what the commands below return.
type bidiResult struct {
	Context          string
	Result           struct{ Value string }
	ExceptionDetails struct{ Text string }
}

// call sends a command, whose parameters are JSON, and waits for its result.
func (f *firefox) call(method, parameters string, args ...any) (bidiResult, error) {
	f.sent++
	var answer struct {
		ID             int
		Error, Message string
		Result         bidiResult
	}
	err := websocket.Message.Send(f.socket, fmt.Sprintf(`{"id": %d, "method": %q, "params": %s}`, f.sent, method, fmt.Sprintf(parameters, args...)))
	for err == nil && answer.ID != f.sent {
		err = websocket.JSON.Receive(f.socket, &answer)
	}
	if failure := cmp.Or(answer.Message, answer.Error, answer.Result.ExceptionDetails.Text); failure != "" {
		err = errors.New(method + ": " + failure)
	}
	return answer.Result, err
}

func jsonString(s string) []byte {
	quoted, _ := json.Marshal(s)
	return quoted
}

func (f *firefox) visit(address string, width int) error {
	_, err := f.call("browsingContext.setViewport", `{"context": %q, "viewport": {"width": %d, "height": 800}}`, f.tab, width)
	if err == nil {
		_, err = f.call("browsingContext.navigate", `{"context": %q, "url": %s, "wait": "complete"}`, f.tab, jsonString(address))
	}
	return err
}

func (f *firefox) evaluate(expression string) (string, error) {
	answer, err := f.call("script.evaluate", `{"target": {"context": %q}, "awaitPromise": false, "expression": %s}`, f.tab, jsonString("String("+expression+")"))
	return answer.Result.Value, err
}

func (f *firefox) clickAt(x, y int) error {
	return f.perform("pointer", fmt.Sprintf(`{"type": "pointerMove", "x": %d, "y": %d}`, x, y), `{"type": "pointerDown", "button": 0}`, `{"type": "pointerUp", "button": 0}`)
}

func (f *firefox) press(keys string) error {
	var actions []string
	for _, key := range strings.ReplaceAll(keys, "\r", "\ue007") { // WebDriver's Enter
		actions = append(actions, fmt.Sprintf(`{"type": "keyDown", "value": %s}, {"type": "keyUp", "value": %[1]s}`, jsonString(string(key))))
	}
	return f.perform("key", actions...)
}

func (f *firefox) perform(device string, actions ...string) error {
	_, err := f.call("input.performActions", `{"context": %q, "actions": [{"type": %q, "id": %[2]q, "actions": [%s]}]}`, f.tab, device, strings.Join(actions, ","))
	return err
}

func (f *firefox) quit() {
	if f.socket != nil {
		f.socket.Close()
	}
	if f.process.Process != nil {
		_ = syscall.Kill(-f.process.Process.Pid, syscall.SIGKILL)
		_ = f.process.Wait()
	}
	_ = os.RemoveAll(f.profile)
}
