package sandbox

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"centaur/workspace/glob"
	"centaur/workspace/secret"
)

// An environment is a list of NAME=VALUE. Of two with one name, the later counts.
type environment []string

func (e environment) get(name string) string {
	for _, entry := range slices.Backward(e) {
		if len(entry) > len(name) && entry[len(name)] == '=' && strings.HasPrefix(entry, name) {
			return entry[len(name)+1:]
		}
	}
	return ""
}

// extend adds a word to a variable.
func (e environment) extend(name, word string) environment {
	return append(e, name+"="+strings.TrimSpace(e.get(name)+" "+word))
}

func (e environment) without(names ...string) environment {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

// installerVariables are how package managers are told of a private registry, and of the credentials with which to read it.
var installerVariables = strings.Fields(`npm_config_* NPM_CONFIG_* pnpm_config_* YARN_NPM_* COREPACK_NPM_* BUN_CONFIG_*
	PIP_* UV_*INDEX* UV_FIND_LINKS POETRY_HTTP_BASIC_* GOPROXY CARGO_REGISTRIES_* BUNDLE_* COMPOSER_AUTH`)

// withheld returns the names of the inherited variables that a step does not get.
// What Centaur sets for a step is not inherited, and so is never withheld.
func withheld(env environment, pass []string) (names []string) {
	pass = slices.Concat(pass, installerVariables)
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		isSecret := len(secret.In(name, value)) > 0 || slices.Contains(loginVariables, name)
		if isSecret && os.Getenv(name) == value && !glob.AnyName(pass, name) && (secret.IsName(name) || !isLocalURL(value)) {
			names = append(names, name)
		}
	}
	return names
}

var localURL = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\w+:.-]+://[^/@\s]*@(localhost|127\.[\d.]+|\[::1\])(:\d+)?([/?]\S*)?$`)
})

// isLocalURL reports whether a value is the address of a service on this machine, such as a test database.
func isLocalURL(value string) bool { return localURL().MatchString(value) }
