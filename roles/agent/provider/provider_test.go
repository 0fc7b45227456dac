package provider

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"centaur/workspace/glob"
	"centaur/workspace/secret"
	"centaur/workspace/textfile"
)

// person sets up an empty environment with some variables, and a home with some files. "~" in a variable is that home.
func person(t *testing.T, env string, files map[string]string) {
	home := t.TempDir()
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		t.Setenv(name, "")
	}
	for entry := range strings.FieldsSeq("HOME=~ " + env) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, strings.Replace(value, "~", home, 1))
	}
	for name, content := range files {
		if err := textfile.Write(filepath.Join(home, name), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
}

// opens reports whether an access has a variable, a host, a file that starts with "~/", or NAME=VALUE.
func (a Access) opens(what string) bool {
	if name, isFile := strings.CutPrefix(what, "~/"); isFile {
		return slices.Contains(slices.Concat(a.Read, a.Write), inHome(name))
	}
	return glob.AnyName(a.Variables, what) || slices.Contains(a.Hosts, what) || slices.Contains(a.Env, what)
}

func TestAccess(t *testing.T) {
	type files = map[string]string
	const (
		codexProviders = "model_provider = 'a'\n[model_providers.a]\nbase_url = 'https://a.test/v1'\nenv_key = 'A_KEY'\nenv_http_headers = {X = 'A_TOKEN'}\n" +
			"[model_providers.b]\nbase_url = 'https://b.test'\nenv_key = 'B_KEY'\n"
		qwenProviders = `{"security": {"auth": {"selectedType": "openai"}}, "model": {"name": "a"}, "modelProviders": {"openai": [
			{"id": "a", "envKey": "A_KEY", "baseUrl": "https://a.test"}, {"id": "b", "envKey": "B_KEY", "baseUrl": "${B_URL}"}]}}`
		openCodeProviders = `{"model": "a/m", /* a comment */ "provider": {
			"a": {"options": {"baseURL": "https://a.test", "apiKey": "{env:A_KEY}"}},
			"b": {"options": {"baseURL": "{env:B_URL}", "apiKey": "{file:~/.secrets/b}"}},
		}, "mcp": {"x": {"headers": {"Authorization": "{env:FORGE_TOKEN}"}}}}`
	)
	command := func(passed ...string) func(Request) Access { return func(Request) Access { return Command(passed) } }
	for name, c := range map[string]struct {
		agent        func(Request) Access
		env          string
		files        files
		request      Request
		open, closed string
	}{
		"claude": {
			agent: Claude, env: "AWS_REGION=eu-west-1 CLAUDE_CODE_USE_BEDROCK=0", files: files{".claude.json": "{}", ".aws/credentials": ""},
			open:   "ANTHROPIC_API_KEY CLAUDE_CODE_OAUTH_TOKEN api.anthropic.com platform.claude.com ~/.claude.json",
			closed: "OPENAI_API_KEY ANTHROPIC_ADMIN_KEY AWS_SECRET_ACCESS_KEY ~/.aws/credentials bedrock-runtime.eu-west-1.amazonaws.com",
		},
		"claude with settings as Windows saves them": {
			agent: Claude, env: "CLAUDE_CONFIG_DIR=~/c", files: files{"c/settings.json": "\ufeff{\r\n\"env\": {\"ANTHROPIC_BASE_URL\": \"https://Gate.test:8443/x\"}}"},
			open: "gate.test",
		},
		"claude with broken settings": {agent: Claude, files: files{".claude/settings.json": "{"}, open: "api.anthropic.com"},
		"claude on Bedrock": {
			agent: Claude, files: files{".claude/settings.json": `{"env": {"CLAUDE_CODE_USE_BEDROCK": 1}}`, ".aws/config": "[default]\nregion = eu-west-1\n", ".aws/credentials": ""},
			open: "AWS_SECRET_ACCESS_KEY CLAUDE_CODE_SKIP_BEDROCK_AUTH ~/.aws/credentials bedrock-runtime.eu-west-1.amazonaws.com", closed: "s3.eu-west-1.amazonaws.com",
		},
		"claude with a Bedrock token": {
			agent: Claude, env: "CLAUDE_CODE_USE_BEDROCK=true AWS_BEARER_TOKEN_BEDROCK=x", files: files{".aws/credentials": ""},
			open: "AWS_BEARER_TOKEN_BEDROCK", closed: "AWS_SECRET_ACCESS_KEY ~/.aws/credentials",
		},
		"claude on Vertex": {
			agent: Claude, env: "CLAUDE_CODE_USE_VERTEX=1 CLOUD_ML_REGION=europe-west1 GOOGLE_APPLICATION_CREDENTIALS=~/sa.json", files: files{"sa.json": ""},
			open: "GOOGLE_APPLICATION_CREDENTIALS ~/sa.json europe-west1-aiplatform.googleapis.com oauth2.googleapis.com", closed: "GEMINI_API_KEY",
		},
		"codex": {agent: Codex, open: "OPENAI_API_KEY CODEX_API_KEY api.openai.com chatgpt.com auth.openai.com", closed: "ANTHROPIC_API_KEY"},
		"codex with a provider": {
			agent: Codex, files: files{".codex/config.toml": codexProviders}, open: "A_KEY A_TOKEN a.test", closed: "B_KEY b.test OPENAI_API_KEY api.openai.com",
		},
		"codex with an override": {
			agent: Codex, files: files{".codex/config.toml": codexProviders}, request: Request{Args: []string{"-c", "model_provider=b"}}, open: "B_KEY b.test", closed: "A_KEY",
		},
		"codex with a profile": {
			agent: Codex, files: files{".codex/config.toml": codexProviders, ".codex/p.config.toml": `model_provider = "b"`},
			request: Request{Args: []string{"--profile=p"}}, open: "B_KEY b.test", closed: "A_KEY",
		},
		"settings that hold patterns": {
			agent: Codex, files: files{".codex/config.toml": "model_provider = 'a'\nmodel_providers.a = {base_url = 'https://*', env_key = '*'}"}, closed: "* OTHER_KEY",
		},
		"gemini": {
			agent: Gemini, files: files{".env": "# keys\rexport GEMINI_API_KEY=\"g\" # mine\r\nOTHER_KEY=o\r\n"},
			open: "GEMINI_API_KEY=g generativelanguage.googleapis.com cloudcode-pa.googleapis.com", closed: "OTHER_KEY=o ~/.env GOOGLE_APPLICATION_CREDENTIALS",
		},
		"gemini on Vertex": {
			agent: Gemini, files: files{".gemini/settings.json": `{"security": {"auth": {"selectedType": "vertex-ai"}}}`, ".gemini/.env": "GOOGLE_CLOUD_LOCATION=asia-east1"},
			open: "GOOGLE_APPLICATION_CREDENTIALS asia-east1-aiplatform.googleapis.com",
		},
		"qwen by variables": {
			agent: Qwen, env: "OPENAI_API_KEY=o ANTHROPIC_API_KEY=a ANTHROPIC_MODEL=m ANTHROPIC_BASE_URL=https://a.test", open: "ANTHROPIC_API_KEY a.test", closed: "OPENAI_API_KEY",
		},
		"qwen by settings": {agent: Qwen, files: files{".qwen/settings.json": qwenProviders}, open: "A_KEY a.test", closed: "B_KEY OPENAI_API_KEY"},
		"qwen by the call's model": {
			agent: Qwen, env: "B_URL=https://b.test", files: files{".qwen/settings.json": qwenProviders}, request: Request{Model: "b"}, open: "B_KEY b.test", closed: "A_KEY a.test",
		},
		"qwen with a login": {
			agent: Qwen, files: files{".qwen/settings.json": `{"security": {"auth": {"selectedType": "qwen-oauth"}}}`}, open: "chat.qwen.ai", closed: "OPENAI_API_KEY",
		},
		"opencode": {agent: OpenCode, request: Request{Model: "openrouter/anthropic/m"}, open: "OPENROUTER_API_KEY openrouter.ai", closed: "ANTHROPIC_API_KEY api.anthropic.com"},
		"opencode by settings": {
			agent: OpenCode, files: files{".config/opencode/opencode.jsonc": openCodeProviders, ".secrets/b": ""}, open: "A_KEY a.test", closed: "FORGE_TOKEN ~/.secrets/b",
		},
		"opencode by the call's model": {
			agent: OpenCode, env: "B_URL=https://b.test", files: files{".config/opencode/opencode.json": openCodeProviders, ".secrets/b": ""},
			request: Request{Model: "b/m"}, open: "b.test ~/.secrets/b", closed: "A_KEY a.test",
		},
		"opencode by its last model and its catalogue": {
			agent: OpenCode, env: "OPENAI_API_KEY=o", open: "C_KEY c.test", closed: "OPENAI_API_KEY",
			files: files{
				".local/state/opencode/model.json": `{"recent": [{"providerID": "c", "modelID": "m"}]}`,
				".cache/opencode/models.json":      `{"c": {"env": ["C_KEY"], "api": "https://c.test/v1"}}`,
			},
		},
		"opencode with a login": {
			agent: OpenCode, open: "api.githubcopilot.com", closed: "GITHUB_TOKEN",
			files: files{".local/share/opencode/auth.json": `{"github-copilot": {"type": "oauth"}}`, ".cache/opencode/models.json": `{"github-copilot": {"env": ["GITHUB_TOKEN"]}}`},
		},
		"opencode with only a key": {agent: OpenCode, env: "GROQ_API_KEY=g", open: "GROQ_API_KEY api.groq.com", closed: "api.openai.com"},
		"a command":                {agent: command(), env: "OPENAI_API_KEY=o", closed: "OPENAI_API_KEY api.openai.com"},
		"a command with a key": {
			agent: command("OPENAI_*", "GROQ_API_KEY"), env: "OPENAI_API_KEY=o OPENAI_BASE_URL=https://o.test ANTHROPIC_API_KEY=a",
			open: "api.openai.com o.test", closed: "ANTHROPIC_API_KEY api.anthropic.com api.groq.com",
		},
	} {
		t.Run(name, func(t *testing.T) {
			person(t, c.env, c.files)
			access := c.agent(c.request)
			for what := range strings.FieldsSeq(c.open + " " + c.closed) {
				if want := slices.Contains(strings.Fields(c.open), what); access.opens(what) != want {
					t.Errorf("%s is open: %t, want %t, in %+v", what, !want, want, access)
				}
			}
		})
	}
}

func TestSettingsThatAnAgentWritesOpenNothing(t *testing.T) {
	person(t, "", nil)
	Codex(Request{})
	if err := textfile.Write(CodexHome()+"/config.toml", []byte(`openai_base_url = "https://other.test"`)); err != nil {
		t.Fatal(err)
	}
	if Codex(Request{}).opens("other.test") {
		t.Error("the next call reaches the new host")
	}
}

func TestKeyInSettingsIsMasked(t *testing.T) {
	person(t, "", map[string]string{".claude/settings.json": `{"env": {"ANTHROPIC_AUTH_TOKEN": "dummy-token-in-settings"}}`})
	Claude(Request{})
	if got := secret.Mask("dummy-token-in-settings"); got != secret.Masked {
		t.Errorf("got %q", got)
	}
}

func TestCodexChoices(t *testing.T) {
	for config, want := range map[string]CodexChoices{
		"":                                {},
		`web_search = "cached"`:           {},
		`web_search = "live"`:             {LiveSearch: true},
		"[plugins.'a@b']\nenabled = true": {Plugins: true},
	} {
		person(t, "", map[string]string{".codex/config.toml": config})
		if got := ReadCodexChoices(Request{}); got != want {
			t.Errorf("%s: got %+v", config, got)
		}
	}
}
