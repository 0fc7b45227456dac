package install

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"
)

// settingsIn returns each value of a settings file by its path, leaving out those that are empty.
func settingsIn(file, src string) (map[string]any, error) {
	var root any
	var err error
	if strings.HasSuffix(file, ".toml") {
		err = toml.Unmarshal([]byte(src), &root)
	} else if strings.TrimSpace(src) != "" {
		var standard []byte
		if standard, err = hujson.Standardize([]byte(src)); err == nil {
			decoder := json.NewDecoder(strings.NewReader(string(standard)))
			decoder.UseNumber()
			err = decoder.Decode(&root)
		}
	}
	values := map[string]any{}
	var visit func(path string, value any)
	visit = func(path string, value any) {
		if object, ok := value.(map[string]any); ok {
			for key, inner := range object {
				visit(path+"\x00"+key, inner)
			}
		} else if value != nil && !reflect.DeepEqual(value, []any{}) {
			encoded, _ := json.Marshal(value)
			values[path] = string(encoded)
		}
	}
	visit("", root)
	return values, err
}

func FuzzRemoveUndoesAdd(f *testing.F) {
	f.Add("{\r\n\t// mine\r\n\t\"mcpServers\": {\"a\": {\"command\": \"b\"},},\r\n\t\"hooks\": {\"" + toolEvent + "\": [{\"hooks\": []} /* x */, ], \"Stop\": null}\r\n}")
	f.Add(`{"mcpServers": null, "hooks": {}}`)
	f.Add("model = \"x\" # mine\n[mcp_servers.a]\nargs = [\"b\", {c = 1}]\ntext = '''\n[x]\n'''")
	f.Fuzz(func(t *testing.T, src string) {
		for _, p := range []part{jsonServer("mcp.json", "mcp"), claudeHooks("settings.json"), codexServer("config.toml")} {
			added, err := p.add(src)
			if err != nil || strings.Contains(src, "centaur") {
				continue
			}
			if again, err := p.add(added); err != nil || again != added {
				t.Fatalf("%s: adding to %q again gives %q, %v", p.file, added, again, err)
			}
			removed, err := p.remove(added)
			want, _ := settingsIn(p.file, src)
			if got, unread := settingsIn(p.file, removed); err != nil || unread != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: removing from %q gives %q, %v, %v", p.file, added, removed, err, unread)
			}
		}
	})
}
