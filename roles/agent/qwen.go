package agent

import (
	"cmp"
	"strings"
)

func qwen() cli {
	return cli{
		name: "qwen", pkg: "@qwen-code/qwen-code", launch: launchQwen, read: readQwen,
		exits: map[int]fault{41: {outcome: BadKey}, 55: {outcome: TimedOut}},
	}
}

func launchQwen(call Call) (launch, error) {
	args := []string{"--output-format", "stream-json", "--chat-recording=false", "--approval-mode", approvalMode(call)}
	if len(call.MCP) > 0 {
		args = append(args, "--mcp-config", mcpConfig(call.MCP, true))
	}
	return launch{
		args:  args,
		env:   []string{"QWEN_CODE_SUPPRESS_YOLO_WARNING=1"},
		homes: []string{cmp.Or(call.Proc.Getenv("QWEN_HOME"), "~/.qwen")},
	}, nil
}

type qwenEvent struct {
	Type, Result string
	Message      claudeMessage
	IsError      bool `json:"is_error"`
	Error        struct{ Message string }
	Usage        struct {
		Input  int64 `json:"input_tokens"` // cached ones included
		Output int64 `json:"output_tokens"`
	}
}

func readQwen(t *transcript, line []byte) {
	var e qwenEvent
	if !decode(line, &e) {
		return
	}
	switch e.Type {
	case "assistant":
		e.Message.record(t)
	case "result":
		e.close(t)
	}
}

func (e qwenEvent) close(t *transcript) {
	t.spend(e.Usage.Input, e.Usage.Output, 0)
	// Old releases report a fault as a success whose whole result is the CLI's error.
	switch message := cmp.Or(e.Error.Message, e.Result); {
	case strings.HasPrefix(message, "[API Error: ") && (e.IsError || strings.HasSuffix(message, "]")), e.IsError && !t.heard:
		t.fail(fault{message: message})
	case e.IsError: // the message may quote the model
		t.fail(fault{outcome: Failed, message: message})
	default:
		t.said = []byte(e.Result)
		t.finish()
	}
}
