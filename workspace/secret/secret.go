// Package secret knows which values are secrets, and masks them.
//
// The secrets of Centaur's environment are always known. Those in files become known through [Learn].
package secret

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// IsName reports whether the name of a variable or a setting has a word such as KEY or TOKEN, and does not
// end in one that says where the secret is kept or what it is called.
func IsName(name string) bool {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return strings.ContainsRune("_-.:/", r) })
	if len(words) == 0 || name == "PWD" || strings.HasPrefix(name, "GIT_CONFIG_KEY_") || slices.Contains(words, "PUBLIC") || slices.Contains(words, "PUBLISHABLE") {
		return false
	}
	switch words[len(words)-1] {
	case "FILE", "PATH", "DIR", "SOCK", "NAME", "TYPE":
		return false
	case "PASS", "PAT", "AUTH", "PWD", "DSN", "COOKIE", "JWT":
		return true
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIALS", "WEBHOOK"}, func(ending string) bool {
			return strings.HasSuffix(word, ending)
		})
	})
}

// tokenPrefixes start the tokens of well-known services, which are secrets under any name.
var tokenPrefixes = []string{"ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "sk-", "sk_", "rk_live_", "xoxb-", "xoxp-", "AKIA", "ASIA", "AIza", "npm_", "pypi-", "hf_"}

func isToken(value string) bool {
	const shortestToken = 20
	return len(value) >= shortestToken && !strings.ContainsAny(value, " /\n") && slices.ContainsFunc(tokenPrefixes, func(prefix string) bool { return strings.HasPrefix(value, prefix) }) ||
		strings.HasPrefix(value, "-----BEGIN ") && strings.Contains(value, "PRIVATE KEY")
}

var userInfo = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://([^\s/@:"']*)(?::([^\s/@"']+))?@`) })

// In returns the secrets in a variable or a setting: its whole value, or the credentials of the URLs in it.
func In(name, value string) (found []string) {
	if value = strings.TrimSpace(value); value != "" && (IsName(name) || isToken(value)) {
		found = append(found, value)
	}
	if !strings.Contains(value, "@") {
		return found
	}
	for _, match := range userInfo().FindAllStringSubmatch(value, -1) {
		user, password := match[1], match[2]
		if isToken(user) {
			found = append(found, user)
		}
		if decoded, err := url.PathUnescape(password); password != "" && err == nil {
			found = append(found, password, decoded)
		}
	}
	return found
}

// learned holds the secrets that were found in files.
var learned struct {
	sync.Mutex
	set Set
	// withOwn is set with the secrets of Centaur's environment, as that was when environ was read.
	withOwn Set
	environ []string
}

// Learn makes values known as secrets, for the rest of the process.
func Learn(values ...string) {
	learned.Lock()
	defer learned.Unlock()
	learned.set, learned.environ = learned.set.with(values), nil
}

// Known returns the secrets that were learned, and those in Centaur's environment and in more variables.
func Known(env ...string) Set {
	learned.Lock()
	if now := os.Environ(); learned.environ == nil || !slices.Equal(now, learned.environ) {
		learned.withOwn, learned.environ = learned.set.withVariables(now), now
	}
	set := learned.withOwn
	learned.Unlock()
	return set.withVariables(env)
}

func (s Set) withVariables(env []string) Set {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		s = s.with(In(name, value))
	}
	return s
}

// Mask replaces the known secrets in s.
func Mask(s string) string { return Known().Mask(s) }
