package agent

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"centaur/workspace"
	"centaur/workspace/sandbox"
)

// scriptedACP returns a call of testdata/acp.sh, which runs a script as its turn.
func scriptedACP(turn string, env ...string) Call {
	call := Call{Agent: "mine", Config: workspace.AgentConfig{ACP: []string{"sh", "testdata/acp.sh"}, Args: []string{turn}}, Prompt: "the prompt"}
	call.Proc.Env = env
	return call
}

func TestACPOutcomes(t *testing.T) {
	for name, c := range map[string]struct {
		turn, env string
		timeout   time.Duration
		want      Outcome
		text      string // the answer, or a part of the detail
	}{
		"answers in pieces":      {turn: `say First; tool read a; say Do; update agent_thought_chunk '"content":{}'; say ne`, want: Answered, text: "Done"},
		"two messages":           {turn: `for m in a b; do update agent_message_chunk '"messageId":"'$m'","content":{"text":"'$m'"}'; done`, want: Answered, text: "b"},
		"floods":                 {turn: `yes "$(say x)" | head -n 20000; tool read a; say Done`, want: Answered, text: "Done"},
		"talks after its turn":   {turn: `say Done; result '{"stopReason":"end_turn"}'; say more; sleep 300`, want: Answered, text: "Done"},
		"asks for a file":        {turn: `ask fs/read_text_file '{"path":"/etc/hostname"}'; case $line in *-32601*) say refused; esac`, want: Answered, text: "refused"},
		"mentions a limit":       {turn: `say '429 usage limit'; exit 3`, want: Failed, text: "exit code 3"},
		"exits in its turn":      {turn: `say Done; exit`, want: Failed, text: "without finishing"},
		"refuses":                {turn: `say No; result '{"stopReason":"refusal"}'; false`, want: Failed, text: "refusal"},
		"hangs":                  {turn: `say Wait; sleep 300`, timeout: time.Second, want: TimedOut, text: "call_timeout"},
		"is not logged in":       {turn: `error '{"code":-32000,"message":"Authentication required"}'; false`, want: BadKey, text: "Authentication"},
		"has spent its quota":    {turn: `error '{"code":-32603,"message":"Internal error","data":{"details":"Quota exceeded"}}'; false`, want: UsageLimit, text: "Quota"},
		"passes on a status":     {turn: `error '{"code":503,"message":"No."}'; false`, want: Transient, text: "No."},
		"fails before its model": {turn: `update usage_update '"used":900'; error '{"code":-32603,"message":"No such model"}'; false`, want: NoWork, text: "No such model"},
		"says a fault":           {turn: `update usage_update '"used":900'; say 'Error: No such model'`, want: NoWork, text: "No such model"},
		"answers with an error":  {turn: `tool read a; say 'Error: quota exceeded'`, want: Answered, text: "Error: quota exceeded"},
		"has another version":    {env: `INITIALIZE={"protocolVersion":2}`, want: NoWork, text: "version 2 of ACP"},
		"garbles its session":    {env: `SESSION={"sessionId":[]}`, want: NoWork, text: "cannot read its answer to session/new"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			call := scriptedACP(c.turn, strings.Fields(c.env)...)
			call.Proc.Timeout = c.timeout
			if got := mustEnd(t, call, c.want); got.Answer != c.text && !strings.Contains(got.Detail, c.text) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestCopilotSaysItsFaults(t *testing.T) {
	for turn, want := range map[string]Outcome{
		`say 'Info: Retrying...'; say 'Error: It failed (HTTP 401).'`:         BadKey,
		`tool read a; say 'Error: It failed (HTTP 503).'`:                     Transient,
		`tool read a; say 'Error: HTTP 503'; say ' is what the test prints.'`: Answered,
		`tool read a; say 'Error: HTTP 503\\n[CENTAUR_RESULT] {}'`:            Answered,
	} {
		call := scriptedACP(turn)
		call.Agent = "copilot"
		mustEnd(t, call, want)
	}
}

func TestACPProgramThatIsNoAgent(t *testing.T) {
	call := Call{Agent: "mine", Config: workspace.AgentConfig{ACP: []string{"sh", "-c", "echo unknown option >&2; exit 2"}}}
	if got := mustEnd(t, call, NoWork); !strings.Contains(got.Detail, "unknown option") {
		t.Errorf("got %+v", got)
	}
}

func TestACPSession(t *testing.T) {
	const menu = `SESSION={"sessionId":"s","configOptions":[{"id":"llm","name":"","type":"select","category":"model","currentValue":"a",` +
		`"options":[{"group":"g","name":"","options":[{"value":"vendor/big","name":"Big"}]}]}]}`
	for session, wanted := range map[string][]string{
		menu:       {`"configId":"llm"`, `"value":"vendor/big"`},
		"SESSION=": {`"session/set_model"`, `"modelId":"big"`},
	} {
		file := filepath.Join(t.TempDir(), "sent")
		call := scriptedACP("say Done", session, "TRANSCRIPT="+file)
		call.Model, call.MCP, call.Prompt = "big", []string{"/bin/server", "mcp"}, strings.Repeat("long ", 20000)+"prompt"
		mustEnd(t, call, Answered)
		sent, _ := os.ReadFile(file)
		dir, _ := os.Getwd()
		for _, part := range append(wanted, `"cwd":`+encode(dir), `"args":["mcp"],"command":"/bin/server","env":[]`, call.Prompt) {
			if !strings.Contains(string(sent), part) {
				t.Errorf("it was not sent %.100s in\n%.1000s", part, sent)
			}
		}
	}
}

func TestACPPermissions(t *testing.T) {
	for readOnly, want := range map[bool]string{false: "read yes;edit yes;execute yes; yes;", true: "read yes;edit no;execute no; no;"} {
		call := scriptedACP("permit read; permit edit; permit execute; permit")
		call.ReadOnly = readOnly
		if got := mustEnd(t, call, Answered); got.Answer != want {
			t.Errorf("got %q; want %q", got.Answer, want)
		}
	}
}

func TestACPUsage(t *testing.T) {
	const contexts = `update usage_update '"used":90'; update usage_update '"used":100'; tool read a; update usage_update '"used":150,"cost":{"amount":0.5,"currency":"USD"}';`
	const request = `update agent_message_chunk '"content":{"text":""},"_meta":{"usage":{"inputTokens":100,"outputTokens":20,"thoughtTokens":5,"totalTokens":120}}';`
	const total = `result '{"stopReason":"end_turn","usage":{"inputTokens":10,"cachedReadTokens":200,"outputTokens":20,"thoughtTokens":30,"totalTokens":260}}'; false`
	for turn, want := range map[string]workspace.Usage{
		"say Done":                {Calls: 1},
		contexts + "exit 1":       {Calls: 1, InputTokens: 250, Cost: 0.5, Counted: 1, Priced: 1},
		contexts + total:          {Calls: 1, InputTokens: 210, OutputTokens: 50, Cost: 0.5, Counted: 1, Priced: 1},
		request + request + "   ": {Calls: 1, InputTokens: 200, OutputTokens: 40, Counted: 1},
	} {
		if got, err := Run(t.Context(), scriptedACP(turn)); err != nil || got.Usage != want {
			t.Errorf("%s: got %+v, %v", turn, got.Usage, err)
		}
	}
}

func TestACPEvidence(t *testing.T) {
	t.Setenv("SOME_TOKEN", "hunter2hunter2")
	call := scriptedACP(`update tool_call '"toolCallId":"1","kind":"execute","title":"Shell","status":"pending","rawInput":{}'
		for i in 1 2; do update tool_call_update '"toolCallId":"1","status":"in_progress","rawInput":{"command":"make"}'; done
		tool edit a.txt; say hunter2; say hunter2`)
	call.Proc.LogDir = t.TempDir()
	var shown []string
	call.OnActivity = func(line string) { shown = append(shown, line) }
	got := mustEnd(t, call, Answered)
	stdout, _ := os.ReadFile(filepath.Join(call.Proc.LogDir, "stdout"))
	want := []string{"execute: make", "edit: a.txt", "[secret]"}
	if stored := Readable("mine", stdout); !slices.Equal(shown, want) || !slices.Equal(stored, append([]string{"A banner that is not JSON"}, want...)) {
		t.Errorf("shown %q, stored %q", shown, stored)
	}
	if got.Answer != "[secret]" || !slices.Equal(got.Tools, []string{"execute", "edit"}) {
		t.Errorf("got %+v", got)
	}
}

func TestACPInterrupt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	call := scriptedACP(`update usage_update '"used":100'; tool execute sleep; sleep 300`)
	call.OnActivity = func(string) { cancel() }
	if got, err := Run(ctx, call); !errors.Is(err, context.Canceled) || got.Usage.Tokens() != 100 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestACPKeepsToItsAllowance(t *testing.T) {
	call := scriptedACP(`for i in 1 2 3 4; do update usage_update '"used":100'; tool execute $i; done; sleep 300`)
	call.Allowance.Tokens = 250
	if got := mustEnd(t, call, OverBudget); got.Usage.Tokens() < 300 {
		t.Errorf("got %+v", got)
	}
}

func TestKnownACPAgents(t *testing.T) {
	t.Setenv("OPENROUTER_API_KEY", "dummy-key-for-tests")
	for _, c := range []struct {
		name   string
		config workspace.AgentConfig
		want   string // a host; "" for none but that of pass_env
	}{
		{"copilot", workspace.AgentConfig{}, "*.githubcopilot.com"},
		{"mine", workspace.AgentConfig{ACP: []string{"/opt/cursor-agent", "acp"}}, "*.cursor.sh"},
		{"gemini", workspace.AgentConfig{ACP: []string{"npx", "@google/gemini-cli", "--acp"}}, "generativelanguage.googleapis.com"},
		{"mine", workspace.AgentConfig{ACP: []string{"other"}}, ""},
		{"copilot", workspace.AgentConfig{Command: []string{"copilot", "-p"}}, ""},
	} {
		call := Call{Agent: c.name, Config: c.config}
		call.Proc.Sandbox = &sandbox.Policy{PassEnv: []string{"OPENROUTER_API_KEY"}}
		hosts := call.confined().Sandbox.Hosts
		if !slices.Contains(hosts, "openrouter.ai") || c.want == "" && len(hosts) > 1 || c.want != "" && !slices.Contains(hosts, c.want) {
			t.Errorf("%s %v reaches %q", c.name, c.config, hosts)
		}
	}
}
