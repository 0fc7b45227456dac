package tools

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Netrc reads the person's .netrc, from which Go and pip take a registry's credentials, and git a forge's.
// It returns the entries for some hosts, as a file, and the passwords of all.
func Netrc(hosts []string) (file string, passwords []string) {
	return parseNetrc(readText(cmp.Or(os.Getenv("NETRC"), os.Getenv("HOME")+"/.netrc")), hosts)
}

// netrcToken matches a keyword with its value, a comment, a macro up to the empty line that ends it, or any other word.
var netrcToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(machine|login|password|account)\s+("(?:[^"\\\n]|\\.)*"|\S+)|#.*|macdef\s(?:.+\n?)*|\S+`)
})

func parseNetrc(content string, hosts []string) (file string, passwords []string) {
	wanted := false
	for _, token := range netrcToken().FindAllStringSubmatch(content, -1) {
		key, value := token[1], token[2]
		switch {
		case key == "machine":
			host, _, _ := strings.Cut(unquote(value), ":")
			wanted = slices.Contains(hosts, strings.ToLower(host))
		case key == "password":
			passwords = append(passwords, unquote(value))
		case token[0] == "default":
			wanted = false
		}
		if wanted && key != "" {
			file += key + " " + value + "\n"
		}
	}
	return file, passwords
}

// unquote returns a value without the quotes around it, if it has any.
func unquote(value string) string {
	if len(value) < 2 || value[0] != '"' || value[len(value)-1] != '"' {
		return value
	}
	return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(value[1 : len(value)-1])
}
