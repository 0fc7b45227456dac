// Package provider says what an agent needs to reach its model: which variables, hosts and files.
//
// The answer comes from the person's environment and from the CLI's user-level settings. It never comes
// from a step's tree, since an agent may have written that.
package provider

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"centaur/workspace/glob"
)

// A Request describes the call for which a provider is sought.
type Request struct {
	Model string   // "" if the CLI chooses
	Args  []string // the person's own arguments for the CLI
}

// flag returns the values that the arguments give an option, under any of its names.
func (r Request) flag(names ...string) (values []string) {
	for i, arg := range r.Args {
		name, value, joined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(names, name):
		case joined:
			values = append(values, value)
		case i+1 < len(r.Args):
			values = append(values, r.Args[i+1])
		}
	}
	return values
}

// lastFlag returns the value of an option that counts, or "".
func (r Request) lastFlag(names ...string) string {
	values := r.flag(names...)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// Access is what the sandbox opens for an agent. Its paths exist.
type Access struct {
	Variables []string // * matches any letters
	Hosts     []string
	Read      []string
	Write     []string
	Env       []string // variables from a file that stays hidden, as NAME=VALUE
}

// A service is a provider that is reached with a key. Its fields are lists of words.
type service struct {
	keys     string // the variables that hold one
	hosts    string
	baseURLs string // the variables that name another address
}

// services are listed by the names that OpenCode gives them.
var services = map[string]service{
	"anthropic":    {"ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN", "api.anthropic.com", "ANTHROPIC_BASE_URL"},
	"openai":       {"OPENAI_API_KEY", "api.openai.com", "OPENAI_BASE_URL OPENAI_API_BASE"},
	"google":       {"GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_GENERATIVE_AI_API_KEY", "generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL"},
	"alibaba":      {"DASHSCOPE_API_KEY", "dashscope.aliyuncs.com dashscope-intl.aliyuncs.com", ""},
	"cerebras":     {"CEREBRAS_API_KEY", "api.cerebras.ai", ""},
	"cohere":       {"COHERE_API_KEY", "api.cohere.com", ""},
	"deepinfra":    {"DEEPINFRA_API_KEY", "api.deepinfra.com", ""},
	"deepseek":     {"DEEPSEEK_API_KEY", "api.deepseek.com", ""},
	"fireworks-ai": {"FIREWORKS_API_KEY", "api.fireworks.ai", ""},
	"groq":         {"GROQ_API_KEY", "api.groq.com", ""},
	"minimax":      {"MINIMAX_API_KEY", "api.minimax.io", ""},
	"mistral":      {"MISTRAL_API_KEY", "api.mistral.ai", ""},
	"moonshotai":   {"MOONSHOT_API_KEY", "api.moonshot.ai", ""},
	"opencode":     {"OPENCODE_API_KEY", "opencode.ai", ""},
	"openrouter":   {"OPENROUTER_API_KEY", "openrouter.ai", ""},
	"perplexity":   {"PERPLEXITY_API_KEY", "api.perplexity.ai", ""},
	"togetherai":   {"TOGETHER_API_KEY", "api.together.xyz", ""},
	"venice":       {"VENICE_API_KEY", "api.venice.ai", ""},
	"vercel":       {"AI_GATEWAY_API_KEY", "ai-gateway.vercel.sh", ""},
	"xai":          {"XAI_API_KEY", "api.x.ai", ""},
	"zai":          {"ZHIPU_API_KEY", "api.z.ai", ""},
}

// Command returns the hosts of the providers whose keys are set and match one of the patterns of pass_env.
func Command(passed []string) Access {
	gets := func(keys string) bool {
		return slices.ContainsFunc(strings.Fields(keys), func(name string) bool { return os.Getenv(name) != "" && glob.AnyName(passed, name) })
	}
	b := newBuilder()
	for _, s := range services {
		if gets(s.keys) {
			b.service(s)
		}
	}
	if gets(claudeToken) {
		b.service(services["anthropic"])
	}
	if gets(bedrockToken) {
		b.bedrock()
	}
	return Access{Hosts: b.result().Hosts}
}

// Fixed returns the access of an agent with one provider, given its keys and its hosts as words. Both may be patterns.
func Fixed(keys, hosts string) Access {
	b := newBuilder()
	b.pass(keys)
	b.keychain()
	b.access.Hosts = strings.Fields(hosts)
	return b.result()
}

// A builder gathers an Access.
type builder struct {
	access Access
	env    map[string]string // as the CLI will see it
}

func newBuilder() *builder {
	b := &builder{env: map[string]string{}}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		b.env[name] = value
	}
	return b
}

func (b *builder) result() Access {
	b.learnKeys()
	for _, list := range []*[]string{&b.access.Variables, &b.access.Hosts, &b.access.Read, &b.access.Write, &b.access.Env} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return b.access
}

func (b *builder) service(s service) {
	b.pass(s.keys)
	b.hosts(s.hosts)
	b.baseURLs(s.baseURLs)
}

// pass opens variables, given as words.
func (b *builder) pass(names string) {
	b.access.Variables = append(b.access.Variables, strings.Fields(names)...)
}

// passNamed opens a variable that a setting names, which is never a pattern.
func (b *builder) passNamed(name string) {
	if !strings.ContainsAny(name, `*?[\`) {
		b.pass(name)
	}
}

// passFiles opens variables, given as words, and the files that they name.
func (b *builder) passFiles(names string) {
	b.pass(names)
	for name := range strings.FieldsSeq(names) {
		b.read(b.env[name])
	}
}

// hosts opens hosts, given as words.
func (b *builder) hosts(names string) {
	for name := range strings.FieldsSeq(names) {
		b.url("https://" + name)
	}
}

// url opens the host of an address, which is never a pattern.
func (b *builder) url(address string) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err == nil && u.Hostname() != "" && !strings.Contains(u.Host, "*") {
		b.access.Hosts = append(b.access.Hosts, strings.ToLower(strings.TrimSuffix(u.Hostname(), ".")))
	}
}

// baseURLs opens the addresses in variables, given as words, and the variables too, since an address may hold a password.
func (b *builder) baseURLs(names string) {
	b.pass(names)
	for name := range strings.FieldsSeq(names) {
		b.url(b.env[name])
	}
}

// read opens a file.
func (b *builder) read(file string) {
	if info, err := os.Stat(file); err == nil && filepath.IsAbs(file) && !info.IsDir() {
		b.access.Read = append(b.access.Read, file)
	}
}

// write opens a file or a folder.
func (b *builder) write(name string) {
	if _, err := os.Stat(name); err == nil && filepath.IsAbs(name) {
		b.access.Write = append(b.access.Write, name)
	}
}

// keychain opens where macOS keeps logins. A CLI that could only read there would lose the login that it refreshes.
func (b *builder) keychain() {
	if runtime.GOOS == "darwin" {
		b.write(inHome("Library/Keychains"))
	}
}

// isOn reports whether a variable switches something on.
func (b *builder) isOn(name string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(b.env[name])))
}
