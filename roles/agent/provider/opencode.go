package provider

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func xdgFolder(kind, fallback string) string {
	return cmp.Or(os.Getenv("XDG_"+kind+"_HOME"), inHome(fallback))
}

// OpenCodeFolders are OpenCode's own.
type OpenCodeFolders struct{ Config, Data, State, Cache string }

// OpenCodeHome returns OpenCode's own folders.
func OpenCodeHome() OpenCodeFolders {
	own := func(kind, fallback string) string { return filepath.Join(xdgFolder(kind, fallback), "opencode") }
	return OpenCodeFolders{own("CONFIG", ".config"), own("DATA", ".local/share"), own("STATE", ".local/state"), own("CACHE", ".cache")}
}

// openCodeConfig is one layer of its settings.
type openCodeConfig struct {
	Model      string
	SmallModel string `json:"small_model"`
	Agent      map[string]struct{ Model string }
	Provider   map[string]json.RawMessage // each an openCodeProvider
}

// An openCodeProvider is an entry of its settings, or of its catalogue of models.
type openCodeProvider struct {
	Env     []string
	API     string
	Options struct{ BaseURL, Endpoint, Region, Location, ResourceName string }
}

// An openCodeLogin is an entry of auth.json.
type openCodeLogin struct{ Type, EnterpriseURL string }

// openCodeSetup is all that says which providers it uses.
type openCodeSetup struct {
	layers []openCodeConfig // the later ones win
	logins map[string]openCodeLogin
}

// OpenCode returns what OpenCode needs for the providers of the models in use.
func OpenCode(r Request) Access {
	b, setup := newBuilder(), readOpenCodeSetup()
	b.pass("OPENCODE_CONFIG_CONTENT OPENCODE_AUTH_CONTENT")
	b.passFiles("OPENCODE_CONFIG")
	b.hosts("models.opencode.ai") // its catalogue
	b.baseURLs("OPENCODE_MODELS_URL")
	for _, name := range setup.providersInUse(r) {
		b.openCodeProvider(setup, name)
	}
	return b.result()
}

func readOpenCodeSetup() (s openCodeSetup) {
	home := OpenCodeHome()
	files := []string{home.Config + "/config.json", home.Config + "/opencode.json", home.Config + "/opencode.jsonc", os.Getenv("OPENCODE_CONFIG")}
	for _, dir := range []string{inHome(".opencode"), os.Getenv("OPENCODE_CONFIG_DIR"), "/etc/opencode", "/Library/Application Support/opencode"} {
		files = append(files, filepath.Join(dir, "opencode.json"), filepath.Join(dir, "opencode.jsonc"))
	}
	var sources []string
	for _, file := range files {
		if filepath.IsAbs(file) {
			sources = append(sources, readSettings(file))
		}
	}
	for _, src := range append(sources, os.Getenv("OPENCODE_CONFIG_CONTENT")) {
		var layer openCodeConfig
		decodeJSON(src, &layer)
		s.layers = append(s.layers, layer)
	}
	decodeJSON(cmp.Or(os.Getenv("OPENCODE_AUTH_CONTENT"), readSettings(home.Data+"/auth.json")), &s.logins)
	return s
}

// providersInUse returns the provider of the call's model, and those of the models for its side tasks.
func (s openCodeSetup) providersInUse(r Request) (names []string) {
	var configured string
	var models []string
	for _, layer := range s.layers {
		configured = cmp.Or(layer.Model, configured)
		models = append(models, layer.SmallModel)
		for _, agent := range layer.Agent {
			models = append(models, agent.Model)
		}
	}
	model := cmp.Or(r.lastFlag("-m", "--model"), r.Model, configured, lastOpenCodeModel())
	if model == "" {
		names = s.candidates()
	}
	for _, model := range append(models, model) {
		model = substitute(model, func(_, name string) string { return os.Getenv(name) })
		if name, _, found := strings.Cut(model, "/"); found {
			names = append(names, name)
		}
	}
	return names
}

// lastOpenCodeModel returns the model that the person last chose there, or "".
func lastOpenCodeModel() string {
	var state struct {
		Recent []struct{ ProviderID, ModelID string }
	}
	decodeJSON(readSettings(OpenCodeHome().State+"/model.json"), &state)
	if len(state.Recent) == 0 {
		return ""
	}
	return state.Recent[0].ProviderID + "/" + state.Recent[0].ModelID
}

// candidates returns the providers among which it chooses when nothing names a model:
// those of its settings or else of its logins, and only failing both those whose keys are set.
func (s openCodeSetup) candidates() (names []string) {
	for _, layer := range s.layers {
		names = slices.AppendSeq(names, maps.Keys(layer.Provider))
	}
	if len(names) > 0 {
		return names
	}
	names = slices.AppendSeq([]string{"opencode"}, maps.Keys(s.logins))
	for name, service := range services {
		if len(s.logins) == 0 && slices.ContainsFunc(strings.Fields(service.keys), func(key string) bool { return os.Getenv(key) != "" }) {
			names = append(names, name)
		}
	}
	return names
}

func (b *builder) openCodeProvider(s openCodeSetup, name string) {
	known, isKnown := services[name]
	var entries []openCodeProvider
	if !isKnown {
		var catalogue map[string]openCodeProvider
		_ = json.Unmarshal([]byte(readSettings(OpenCodeHome().Cache+"/models.json")), &catalogue) // it may not have fetched one yet
		entries = append(entries, catalogue[name])
	}
	for _, layer := range s.layers {
		var entry openCodeProvider
		decodeJSON(substitute(string(layer.Provider[name]), b.openReference), &entry)
		entries = append(entries, entry)
	}
	login, loggedIn := s.logins[name]
	keys, places := strings.Fields(known.keys), []string{}
	for _, entry := range entries {
		keys = append(keys, entry.Env...)
		places = append(places, entry.Options.Region, entry.Options.Location, entry.Options.ResourceName)
		for _, address := range []string{entry.API, entry.Options.BaseURL, entry.Options.Endpoint} {
			b.url(b.expand(address))
		}
	}
	b.hosts(known.hosts)
	b.baseURLs(known.baseURLs)
	switch {
	case name == "amazon-bedrock":
		b.bedrock(places...)
		return
	case strings.HasPrefix(name, "google-vertex"):
		b.vertex(places...)
	case name == "azure":
		keys = append(keys, "AZURE_API_KEY")
		b.regional("REGION.openai.azure.com", append(places, b.env["AZURE_RESOURCE_NAME"]))
	case name == "github-copilot":
		b.hosts("api.githubcopilot.com")
		b.regional("copilot-api.REGION", []string{login.EnterpriseURL})
	case name == "openai" && login.Type == "oauth":
		b.hosts(chatGPTHosts)
	case name == "xai" && login.Type == "oauth":
		b.hosts("auth.x.ai")
	}
	if !loggedIn { // a login makes them needless, and Copilot's is the person's GITHUB_TOKEN
		for _, key := range keys {
			b.passNamed(key)
		}
	}
}

var reference = regexp.MustCompile(`\{(env|file):([^}]+)\}`)

// substitute replaces each {env:NAME} and {file:PATH} in its settings.
func substitute(src string, value func(kind, name string) string) string {
	return reference.ReplaceAllStringFunc(src, func(match string) string {
		parts := reference.FindStringSubmatch(match)
		return value(parts[1], parts[2])
	})
}

// openReference opens the variable or the file that a setting refers to, and returns a variable's value as it stands in a JSON string.
func (b *builder) openReference(kind, name string) string {
	if kind == "file" {
		if rest, found := strings.CutPrefix(name, "~/"); found {
			name = inHome(rest)
		}
		b.read(name)
		return ""
	}
	b.passNamed(name)
	quoted, _ := json.Marshal(b.env[name]) // a string always encodes
	return string(quoted[1 : len(quoted)-1])
}
