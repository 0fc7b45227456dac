package agent

import (
	"cmp"
	"os"
	"path/filepath"
)

func gemini() cli {
	exits := map[int]fault{41: {outcome: BadKey}}
	for _, status := range []int{401, 403, 429, 500, 502, 503, 504} {
		exits[status%256] = fault{status: status}
	}
	return cli{name: "gemini", pkg: "@google/gemini-cli", launch: launchGemini, read: readGemini, retryNote: "Attempt ", exits: exits}
}

func launchGemini(call Call) (launch, error) {
	home := filepath.Join(cmp.Or(call.Proc.Getenv("GEMINI_CLI_HOME"), call.Proc.Getenv("HOME")), ".gemini")
	l := launch{
		args:  []string{"--output-format", "stream-json", "--skip-trust", "--approval-mode", approvalMode(call)},
		homes: []string{home},
	}
	if len(call.MCP) == 0 {
		return l, nil
	}
	// It takes servers only from settings files, and none from a folder that anyone can write to.
	if err := os.MkdirAll(home, 0o777); err != nil {
		return l, err
	}
	dir, err := os.MkdirTemp(home, "centaur-")
	if err != nil {
		return l, err
	}
	settings := filepath.Join(dir, "settings.json")
	l.env, l.cleanup = []string{"GEMINI_CLI_SYSTEM_DEFAULTS_PATH=" + settings}, func() { os.RemoveAll(dir) }
	return l, os.WriteFile(settings, []byte(mcpConfig(call.MCP, true)), 0o600)
}

// approvalMode is for Gemini and Qwen. Their "plan" is no read-only mode: Gemini's model can leave it.
func approvalMode(call Call) string {
	if call.ReadOnly {
		return "default"
	}
	return "yolo"
}

type geminiEvent struct {
	Type, Role, Content, Status string
	Severity, Message           string
	Tool                        string `json:"tool_name"`
	Parameters                  toolInput
	Error                       struct{ Message string }
	Stats                       struct {
		Input  int64 `json:"input_tokens"` // cached ones included
		Output int64 `json:"output_tokens"`
	}
}

func readGemini(t *transcript, line []byte) {
	var e geminiEvent
	if !decode(line, &e) {
		return
	}
	switch {
	case e.Type == "message" && e.Role == "assistant":
		t.sayMore(e.Content)
	case e.Type == "tool_use":
		t.use(e.Tool, e.Parameters)
	case e.Type == "result":
		e.close(t)
	}
}

func (e geminiEvent) close(t *transcript) {
	t.spend(e.Stats.Input, e.Stats.Output, 0)
	switch {
	case e.Status != "success" && e.Error.Message == "":
		t.fail(fault{outcome: Transient, message: "the model's answer broke off"})
	case e.Status != "success":
		t.fail(fault{message: e.Error.Message})
	case !t.heard && t.usage.Tokens() == 0:
		t.fail(fault{outcome: Overflow, message: "it did not call the model, as happens when the prompt is too large"})
	default:
		t.finish()
	}
}
