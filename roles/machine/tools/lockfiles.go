package tools

import (
	"regexp"
	"strings"
)

// sources say which lines of a lockfile or a manifest name where dependencies come from. Other lines name home pages and sponsors.
var sources = []struct{ files, lines string }{
	{"package-lock.json npm-shrinkwrap.json yarn.lock", `resolved"?:? *"[^"]*`},
	{"pnpm-lock.yaml", `tarball: [^,}\s]*`},
	{"bun.lock deno.lock Pipfile.lock uv.lock poetry.lock pdm.lock", `(?:registry|url|git)"? *[=:] *"[^"]*|", "https?://[^"]*`},
	{"requirements*.txt requirements/*.txt", `.+`},
	{"pyproject.toml", `(?m)^(?:url|index-url|extra-index-url) *=.*|\b(?:git|url) *= *"[^"]*" *[,}]|\w\]? *@ *(?:git\+)?https?://\S*`},
	{"Cargo.lock", `source = "(?:sparse|git)\+.*`},
	{"Gemfile.lock", `remote: .*`},
	{"pom.xml", `(?s)<(?:repositories|pluginRepositories)>.*?</(?:repositories|pluginRepositories)>`},
	{"*.gradle *.gradle.kts", `maven *(?:\{[^}]*|\([^)]*)`},
	{"gradle-wrapper.properties maven-wrapper.properties", `Url *=.*`},
	{".npmrc .yarnrc .yarnrc.yml", `(?i)registry\w*"? *[=: ].*`},
}

// HostsOf returns the hosts from which a project's file says that dependencies come. read is called only for such a file.
func HostsOf(name string, read func() []byte) []string {
	for _, source := range sources {
		if matchesName(source.files, name) {
			lines := regexp.MustCompile(source.lines).FindAllString(withoutComments(decode(read())), -1)
			return hostsIn(strings.ReplaceAll(strings.Join(lines, "\n"), `\:`, ":")) // as Java's properties spell it
		}
	}
	return nil
}
