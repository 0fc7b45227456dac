// Package tools finds out what the person's package managers and interpreters need, so that they work
// in the sandbox with no settings: their registries, their credentials, and their editable installs.
package tools

import (
	"cmp"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"centaur/workspace/secret"
)

// Settings are what package managers' own files and variables say.
type Settings struct {
	Hosts     []string // of registries
	Variables []string // that the files refer to, such as NPM_TOKEN in an .npmrc
	Secrets   []string
}

// The files in which package managers keep settings: in the home folder, in the user's folder for settings, and in a project.
const (
	homeFiles = `.npmrc .yarnrc .yarnrc.yml .bunfig.toml .pip/pip.conf .cargo/config.toml .cargo/config .cargo/credentials.toml .cargo/credentials
		.m2/settings.xml .gradle/gradle.properties .gradle/init.gradle .bundle/config .gemrc .nuget/NuGet/NuGet.Config .composer/auth.json .condarc`
	configFiles  = `pip/pip.conf uv/uv.toml pypoetry/config.toml pypoetry/auth.toml pnpm/rc go/env composer/auth.json`
	projectFiles = `.npmrc .yarnrc .yarnrc.yml bunfig.toml pip.conf uv.toml .cargo/config.toml .mvn/settings.xml nuget.config NuGet.Config`
)

// registryVariables name a registry, or a file of settings.
var registryVariables = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(npm_config_|pnpm_config_|yarn_|corepack_npm_|bun_config_|pip_|uv_|poetry_repositories_|cargo_registries_|bundle_mirror|goproxy$)`)
})

var (
	urlInText   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`https?://[^\s"'<>,|)\]]+`) })
	variableUse = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{?(?:env\.)?([A-Za-z_]\w*)`) })
	// assignment matches name=value, name: value and <name>value.
	assignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)([\w.-]+)["']?[ \t]*(?:=|:[ \t]|":|>)[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s<]*))`)
	})
)

// ReadSettings reads the person's settings, and those in the folders of their project.
func ReadSettings(projectDirs ...string) (s Settings) {
	home := os.Getenv("HOME")
	nativeConfig, _ := os.UserConfigDir() // without one, the files are not found
	files := slices.Concat([]string{"/etc/pip.conf"}, in(home, homeFiles), in(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config"), configFiles),
		in(nativeConfig, configFiles), in(os.Getenv("CARGO_HOME"), "config.toml credentials.toml"))
	for _, dir := range projectDirs {
		files = append(files, in(dir, projectFiles)...)
	}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); registryVariables().MatchString(name) {
			s.Hosts = append(s.Hosts, hostsIn(value)...)
			if name = strings.ToUpper(name); strings.HasSuffix(name, "_USERCONFIG") || strings.HasSuffix(name, "_CONFIG_FILE") {
				files = append(files, value)
			}
		}
	}
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		if data, err := os.ReadFile(file); err == nil {
			s.add(string(data))
		}
	}
	return s
}

func in(dir, names string) (files []string) {
	if !filepath.IsAbs(dir) {
		return nil
	}
	for name := range strings.FieldsSeq(names) {
		files = append(files, filepath.Join(dir, name))
	}
	return files
}

func (s *Settings) add(text string) {
	s.Secrets = append(s.Secrets, SecretsIn(text)...)
	for line := range strings.Lines(text) {
		if trimmed := strings.TrimSpace(line); trimmed == "" || strings.ContainsRune("#;", rune(trimmed[0])) || strings.Contains(line, "xmlns") || strings.Contains(line, ".xsd") {
			continue
		}
		if !strings.Contains(strings.ToLower(line), "proxy=") || strings.HasPrefix(line, "GOPROXY=") {
			s.Hosts = append(s.Hosts, hostsIn(line)...)
		}
		for _, match := range variableUse().FindAllStringSubmatch(line, -1) {
			s.Variables = append(s.Variables, match[1])
		}
	}
}

// SecretsIn returns the secrets in a file of settings, such as .env or .npmrc, or in a private key.
func SecretsIn(text string) (secrets []string) {
	for _, match := range assignment().FindAllStringSubmatch(text, -1) {
		if value := match[2] + match[3] + match[4]; !strings.HasPrefix(value, "$") {
			secrets = append(secrets, secret.In(match[1], value)...)
		}
	}
	if !strings.Contains(text, "PRIVATE KEY-----") {
		return secrets
	}
	const keyLine = 60 // shorter ones are its frame, or its end
	for _, line := range strings.Fields(text) {
		if len(line) >= keyLine {
			secrets = append(secrets, line)
		}
	}
	return secrets
}

func hostsIn(text string) (hosts []string) {
	for _, address := range urlInText().FindAllString(text, -1) {
		if u, err := url.Parse(address); err == nil && u.Hostname() != "" && !strings.Contains(u.Hostname(), "*") {
			hosts = append(hosts, strings.ToLower(u.Hostname()))
		}
	}
	return hosts
}

// sources say which lines of a lockfile or a manifest name where dependencies come from. Other lines name home pages and sponsors.
var sources = []struct{ files, lines string }{
	{"package-lock.json npm-shrinkwrap.json yarn.lock", `resolved"?:? .*`},
	{"pnpm-lock.yaml", `tarball: .*`},
	{"bun.lock deno.lock Pipfile.lock uv.lock poetry.lock pdm.lock", `(?:registry|url|git)"? *[=:] .*|", "https?://.*`},
	{"requirements*.txt", `(?m)^(?:-|[\w.\[\],-]+ *@ ).*`},
	{"pyproject.toml", `(?m)^(?:url|index-url|extra-index-url) *=.*`},
	{"Cargo.lock", `source = "(?:sparse|git)\+.*`},
	{"Gemfile.lock", `remote: .*`},
	{"pom.xml", `(?s)<(?:repositories|pluginRepositories)>.*?</(?:repositories|pluginRepositories)>`},
	{"*.gradle *.gradle.kts", `maven *[{(][^}]*`},
	{"gradle-wrapper.properties maven-wrapper.properties", `Url=.*`},
	{".npmrc .yarnrc .yarnrc.yml", `(?i)registry\w* *[=: ].*`},
}

// HostsOf returns the hosts from which a project's file says that dependencies come. read is called only for such a file.
func HostsOf(name string, read func() []byte) []string {
	for _, source := range sources {
		for pattern := range strings.FieldsSeq(source.files) {
			if matched, _ := path.Match(pattern, path.Base(name)); matched {
				lines := regexp.MustCompile(source.lines).FindAllString(string(read()), -1)
				return hostsIn(strings.ReplaceAll(strings.Join(lines, "\n"), `\:`, ":")) // as Java's properties spell it
			}
		}
	}
	return nil
}
