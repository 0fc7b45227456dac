package provider

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tailscale/hujson"

	"centaur/workspace/glob"
	"centaur/workspace/secret"
	"centaur/workspace/textfile"
)

func inHome(name string) string { return filepath.Join(os.Getenv("HOME"), name) }

// firstReadings holds the text of each settings file, by its path.
var firstReadings sync.Map

// readSettings returns a file as this process first saw it. An agent can write in its own folder, and
// must not open more for its next call that way. A file that cannot be read is empty: the CLI reports it.
func readSettings(file string) string {
	read, _ := firstReadings.LoadOrStore(file, sync.OnceValue(func() string {
		src, _ := textfile.Read(file)
		return src
	}))
	return read.(func() string)()
}

// decodeJSON reads as much as fits of settings that may have comments.
func decodeJSON(src string, into any) {
	if plain, err := hujson.Standardize([]byte(src)); err == nil {
		_ = json.Unmarshal(plain, into)
	}
}

// readDotEnv returns the variables of a .env file.
func readDotEnv(file string) map[string]string {
	variables := map[string]string{}
	for line := range strings.Lines(strings.ReplaceAll(readSettings(file), "\r", "\n")) {
		name, value, found := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if !found || strings.HasPrefix(name, "#") {
			continue
		}
		value, end := strings.TrimSpace(value), "#"
		if strings.IndexAny(value, "\"'`") == 0 {
			value, end = value[1:], value[:1]
		}
		value, _, _ = strings.Cut(value, end)
		variables[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return variables
}

// setDefaults adds the variables that the CLI takes from a file where the environment lacks them.
func (b *builder) setDefaults(variables map[string]string) {
	for name, value := range variables {
		if b.env[name] == "" {
			b.env[name] = value
		}
	}
}

// learnKeys has the opened keys masked, also those that come from a settings file.
func (b *builder) learnKeys() {
	for name, value := range b.env {
		if glob.AnyName(b.access.Variables, name) {
			secret.Learn(secret.In(name, value)...)
		}
	}
}

// forwardHomeEnv hands over the opened variables that come from ~/.env, which holds other secrets too and so stays hidden.
func (b *builder) forwardHomeEnv() {
	for name, value := range readDotEnv(inHome(".env")) {
		if os.Getenv(name) == "" && b.env[name] == value && glob.AnyName(b.access.Variables, name) {
			b.access.Env = append(b.access.Env, name+"="+value)
		}
	}
}

// expand replaces $NAME and ${NAME} in a setting, and opens those variables.
func (b *builder) expand(setting string) string {
	return os.Expand(setting, func(name string) string {
		b.passNamed(name)
		return b.env[name]
	})
}
