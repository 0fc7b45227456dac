package tools

import (
	"cmp"
	"os"
	"slices"
	"strings"
)

// Netrc reads the person's .netrc, from which Go and pip take a registry's credentials, and git a forge's.
// It returns the entries for some hosts, as a file, and the passwords of all.
func Netrc(hosts []string) (file string, passwords []string) {
	data, _ := os.ReadFile(cmp.Or(os.Getenv("NETRC"), os.Getenv("HOME")+"/.netrc"))
	words, wanted := strings.Fields(string(data)), false
	for i := 0; i+1 < len(words); i++ {
		key, value := words[i], words[i+1]
		switch key {
		case "machine":
			wanted = slices.Contains(hosts, strings.ToLower(value))
		case "password":
			passwords = append(passwords, value)
		case "login":
		case "default", "macdef":
			wanted = false
			continue
		default:
			continue
		}
		if i++; wanted {
			file += key + " " + value + "\n"
		}
	}
	return file, passwords
}
