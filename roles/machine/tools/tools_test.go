package tools

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

func write(t *testing.T, file, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

// savedForms returns a text as different editors save it.
func savedForms(content string) []string {
	crlf := "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
	var wide []byte
	for _, unit := range utf16.Encode([]rune(crlf)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	return []string{content, crlf, string(wide)}
}

// onlyTestHosts leaves out what this machine's own settings name.
func onlyTestHosts(hosts []string) string {
	return strings.Join(slices.DeleteFunc(hosts, func(host string) bool { return !strings.HasSuffix(host, ".test") }), " ")
}

func emptyHome(t *testing.T) string {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); registryVariables().MatchString(name) || slices.Contains([]string{"XDG_CONFIG_HOME", "CARGO_HOME", "NETRC"}, name) {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	return home
}

var settingsFiles = []struct{ name, content, hosts, variables, secrets string }{
	{
		name: ".npmrc", hosts: "npm.test scoped.test", variables: "NPM_TOKEN", secrets: "dummy-token-1",
		content: `registry=https://NPM.test:8443/repository/
@corp:registry = "https://scoped.test/"
; registry=https://old.test/
//npm.test/:_authToken=${NPM_TOKEN}
//scoped.test/:_authToken=dummy-token-1
https-proxy=http://proxy.test:3128
init-author-url=https://me.test
`,
	},
	{
		name: ".yarnrc.yml", hosts: "yarn.test", variables: "YARN_TOKEN", secrets: "dummy-token-2",
		content: `npmRegistryServer: "https://yarn.test"
httpsProxy: "http://proxy.test"
npmAuthToken: dummy-token-2
npmScopes:
  corp:
    npmAuthToken: "${YARN_TOKEN:-}"
`,
	},
	{
		name: ".config/pip/pip.conf", hosts: "index.test extra.test last.test", secrets: "dummy%40pass dummy-pass-1 dummy@pass",
		content: `[global]
proxy = http://proxy.test:3128
index-url = https://me:dummy-pass-1@index.test/simple
extra-index-url =
    https://me:dummy%40pass@extra.test/simple
    https://last.test/simple
`,
	},
	{
		name: ".config/uv/uv.toml", hosts: "uv.test", variables: "USER_NAME UV_SECRET",
		content: "[[index]]\nurl = \"https://${USER_NAME}:${UV_SECRET}@uv.test/simple\" # was https://old.test\n",
	},
	{
		name: ".cargo/config.toml", hosts: "crates.test", secrets: "Bearer dummy-token-3",
		content: "[registries.corp]\nindex = \"sparse+https://crates.test/index/\"\ntoken = \"Bearer dummy-token-3\"\n[http]\nproxy = \"http://proxy.test\"\n",
	},
	{name: ".config/go/env", hosts: "first.test second.test third.test", content: "GOPROXY=https://first.test,https://second.test|https://third.test,direct\n"},
	{
		name: ".m2/settings.xml", hosts: "maven.test", variables: "MAVEN_PASSWORD", secrets: "dummy-pass-2",
		content: `<settings xmlns="http://schema.test/SETTINGS/1.0.0" xsi:schemaLocation="http://schema.test/SETTINGS/1.0.0
    https://schema.test/xsd/settings-1.0.0.xsd"><mirrors><mirror><url>https://maven.test/all</url></mirror></mirrors>
  <!-- <mirror>
    <url>https://old.test</url></mirror> -->
  <server><password>dummy-pass-2</password></server><server><password>${env.MAVEN_PASSWORD}</password></server>
</settings>
`,
	},
	{
		name: ".nuget/NuGet/NuGet.Config", hosts: "nuget.test", secrets: "dummy-pass-3",
		content: `<packageSources><add key="corporate-feed" value="https://nuget.test/v3/index.json" /></packageSources>
<config><add key="http_proxy" value="http://proxy.test" /></config>
<packageSourceCredentials><corp><add key="ClearTextPassword" value="dummy-pass-3" /></corp></packageSourceCredentials>
`,
	},
	{name: ".gemrc", hosts: "proxy-gems.test", content: ":sources:\n- https://proxy-gems.test/\n- https://*.wild.test\n"},
}

func TestReadSettings(t *testing.T) {
	for _, c := range settingsFiles {
		for _, content := range savedForms(c.content) {
			write(t, filepath.Join(emptyHome(t), c.name), content)
			s := ReadSettings()
			if hosts := onlyTestHosts(s.Hosts); hosts != c.hosts || strings.Join(s.Variables, " ") != c.variables || strings.Join(s.Secrets, " ") != c.secrets {
				t.Errorf("%s as %.20q: hosts %q, variables %q, secrets %q", c.name, content, hosts, s.Variables, s.Secrets)
			}
		}
	}
}

func TestSettingsInVariablesAndProjects(t *testing.T) {
	home, project := emptyHome(t), t.TempDir()
	write(t, home+"/elsewhere", "registry=https://moved.test\n")
	write(t, project+"/.npmrc", "registry=https://project.test\n")
	t.Setenv("NPM_CONFIG_USERCONFIG", home+"/elsewhere")
	t.Setenv("GOPROXY", "https://go.test,direct")
	t.Setenv("PIP_EXTRA_INDEX_URL", "https://a.test/simple https://b.test/simple")
	t.Setenv("PIP_PROXY", "http://proxy.test")
	t.Setenv("npm_config_https_proxy", "http://proxy.test")
	t.Setenv("HOMEPAGE", "https://page.test")
	if got := onlyTestHosts(slices.Sorted(slices.Values(ReadSettings(project).Hosts))); got != "a.test b.test go.test moved.test project.test" {
		t.Errorf("hosts %q", got)
	}
}

func TestSecretsIn(t *testing.T) {
	keyLine := strings.Repeat("dummy", 14)
	for content, want := range map[string]string{
		"export API_KEY='dummy key'\nPORT=8080\n":                                                  "dummy key",
		"DATABASE_URL=postgres://me:dummy-pass@db.test/app\n":                                      "dummy-pass",
		`{"http-basic": {"a.test": {"username": "me", "password": "dummy-pass"}}}`:                 "dummy-pass",
		"TOKEN=$OTHER\nTOKEN_FILE=/run/token\nPUBLIC_KEY=shown\n":                                  "",
		"-----BEGIN DUMMY PRIVATE KEY-----\n" + keyLine + "\nend\n-----END DUMMY PRIVATE KEY-----": keyLine,
		keyLine: "",
	} {
		if got := strings.Join(SecretsIn(content), " "); got != want {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}

var lockfiles = []struct{ name, content, hosts string }{
	{"web/package-lock.json", `{"node_modules/a": {"resolved": "https://npm.test/a/-/a-1.0.0.tgz", "funding": {"url": "https://sponsor.test"}}}`, "npm.test"},
	{"yarn.lock", "# see https://docs.test\n\na@^1.0.0:\n  version \"1.0.0\"\n  resolved \"https://yarn.test/a/-/a-1.0.0.tgz#0a1b\"\n", "yarn.test"},
	{"pnpm-lock.yaml", "  a@1.0.0:\n    resolution: {tarball: https://pnpm.test/a.tgz}\n    deprecated: see https://docs.test\n", "pnpm.test"},
	{"bun.lock", `    "a": ["a@1.0.0", "https://bun.test/a/-/a-1.0.0.tgz", {}, "sha512-0a"],`, "bun.test"},
	{"uv.lock", "source = { registry = \"https://index.test/simple\" }\nwheels = [\n  { url = \"https://files.test/a.whl\", hash = \"sha256:0a\" },\n]\n", "index.test files.test"},
	{"poetry.lock", "description = \"See https://docs.test\"\n[package.source]\ntype = \"legacy\"\nurl = \"https://index.test/simple\"\n", "index.test"},
	{"Pipfile.lock", `{"_meta": {"sources": [{"name": "corp", "url": "https://${USER}:${PASSWORD}@index.test/simple"}]}}`, "index.test"},
	{"requirements-dev.txt", "--extra-index-url https://index.test/simple\na==1  # https://docs.test\nb[x] @ https://files.test/b.whl#sha256=0a\ngit+https://git.test/c.git\n", "index.test files.test git.test"},
	{"requirements/base.txt", "-i https://index.test/simple\n", "index.test"},
	{"pyproject.toml", `[project]
authors = [{name = "Me", email = "me@mail.test"}]
dependencies = ["a @ git+https://git.test/a.git"]
[project.urls]
Homepage = "https://page.test"
[tool.uv.sources]
b = { git = "https://other.test/b", tag = "1" }
[[tool.uv.index]]
url = "https://index.test/simple"
`, "git.test other.test index.test"},
	{"Cargo.lock", "source = \"registry+https://forge.test/index\"\nsource = \"sparse+https://crates.test/\"\nsource = \"git+https://git.test/a#0a1b\"\n", "crates.test git.test"},
	{"Gemfile.lock", "GEM\n  remote: https://gems.test/\n  specs:\n", "gems.test"},
	{"pom.xml", "<url>https://page.test</url>\n<repositories>\n<repository><url>https://maven.test/all</url></repository>\n<!-- <url>https://old.test</url> -->\n</repositories>\n" +
		"<distributionManagement><repository><url>https://upload.test</url></repository></distributionManagement>", "maven.test"},
	{"app/build.gradle.kts", "repositories {\n  maven(\"https://a.test\")\n  // maven(\"https://old.test\")\n  maven {\n    url = uri(\"https://b.test\")\n  }\n}\nval page = \"https://page.test\"\n", "a.test b.test"},
	{"gradle/wrapper/gradle-wrapper.properties", "distributionUrl=https\\://gradle.test/gradle-9.0-bin.zip\n", "gradle.test"},
	{".yarnrc", "# registry \"https://old.test\"\n\"@corp:registry\" \"https://yarn.test\"\n", "yarn.test"},
}

func TestHostsOf(t *testing.T) {
	for _, c := range lockfiles {
		for _, content := range savedForms(c.content) {
			if got := strings.Join(HostsOf(c.name, func() []byte { return []byte(content) }), " "); got != c.hosts {
				t.Errorf("%s as %.20q: got %q, want %q", c.name, content, got, c.hosts)
			}
		}
	}
	HostsOf("docs/notes.txt", func() []byte {
		t.Error("a file that names no dependencies was read")
		return nil
	})
}

const netrc = `# the password below is old
machine forge.test login me password forge-pass
machine Index.test:8443
  login machine
  password "two \"words\""
macdef init
machine index.test password in-a-macro

machine index.test login me password pass#word
default login me password default-pass
`

func TestNetrc(t *testing.T) {
	const want = "machine Index.test:8443\nlogin machine\npassword \"two \\\"words\\\"\"\nmachine index.test\nlogin me\npassword pass#word\n"
	for _, content := range savedForms(netrc) {
		write(t, emptyHome(t)+"/.netrc", content)
		file, passwords := Netrc([]string{"index.test"})
		if file != want || !slices.Equal(passwords, []string{"forge-pass", `two "words"`, "pass#word", "default-pass"}) {
			t.Errorf("%.20q: got %q and %q", content, file, passwords)
		}
	}
}

// editableInstalls are files as build back ends write them into site-packages, with ROOT for the repository.
var editableInstalls = []struct {
	backend, name, content string
	want                   []Editable
}{
	{"setuptools, with src", "__editable__.shop-1.pth", "ROOT/src\n", []Editable{{Path: "src"}}},
	{"setuptools, the line that starts its hook", "__editable__.shop-1.pth", "import __editable___shop_1_finder; __editable___shop_1_finder.install()", nil},
	{"setuptools, flat", "__editable___shop_1_finder.py", "MAPPING: dict[str, str] = {'flat': 'ROOT/flat', 'single': 'ROOT/single'}\nNAMESPACES: dict[str, list[str]] = {}\n", []Editable{{Path: "."}}},
	{"setuptools, package-dir", "__editable___shop_1_finder.py", "MAPPING: dict[str, str] = {'corp.shop': 'ROOT/lib'}\n", []Editable{{"lib", "corp/shop"}}},
	{"setuptools, an apostrophe", "__editable___shop_1_finder.py", `MAPPING = {'shop': "ROOT/Jo's/shop"}`, []Editable{{Path: "Jo's"}}},
	{"setuptools, strict", "__editable__.shop-1.pth", "ROOT/build/__editable__.shop-1-py3-none-any\n", []Editable{{Path: "src"}}},
	{"setup.py develop", "easy-install.pth", "import sys\n./a-1.egg\nROOT\n/usr\n", []Editable{{Path: "."}}},
	{"Hatch and PDM", "_editable_impl_shop.pth", "ROOT/src", []Editable{{Path: "src"}}},
	{"Hatch and PDM, with a hook", "_editable_impl_shop.py", "F.install()\nF.map_module('shop', 'ROOT/src/shop/__init__.py')\nF.map_module('single', 'ROOT/single.py')", []Editable{{Path: "src"}, {Path: "."}}},
	{"Poetry and uv", "shop.pth", "ROOT/src\n", []Editable{{Path: "src"}}},
	{"a relative path", "shop.pth", "../../../../src\n", []Editable{{Path: "src"}}},
	{"another virtualenv's packages", "more.pth", "ROOT/.venv/lib/python3.13/site-packages\n", nil},
}

func TestEditables(t *testing.T) {
	emptyHome(t)
	for _, c := range editableInstalls {
		root, err := filepath.EvalSymlinks(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range strings.Fields("src/shop/__init__.py flat/__init__.py lib/__init__.py Jo's/shop/__init__.py single.py build/__editable__.shop-1-py3-none-any/shop/.keep") {
			write(t, filepath.Join(root, name), "")
		}
		if err := os.Symlink(root+"/src/shop/__init__.py", root+"/build/__editable__.shop-1-py3-none-any/shop/__init__.py"); err != nil {
			t.Fatal(err)
		}
		write(t, root+"/.venv/lib/python3.13/site-packages/"+c.name, strings.ReplaceAll(c.content, "ROOT", root))
		if got := Editables(root, []string{root + "/.venv/bin"}); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.backend, got, c.want)
		}
	}
}

func FuzzParsers(f *testing.F) {
	f.Add(netrc)
	for _, c := range settingsFiles {
		f.Add(c.content)
	}
	for _, c := range lockfiles {
		f.Add(c.content)
	}
	for _, c := range editableInstalls {
		f.Add(c.content)
	}
	plainHost, site := regexp.MustCompile(`^[a-z0-9_.-]+$`), f.TempDir()
	f.Fuzz(func(t *testing.T, content string) {
		var s Settings
		s.add(decode([]byte(content)))
		for _, c := range lockfiles {
			s.Hosts = append(s.Hosts, HostsOf(c.name, func() []byte { return []byte(content) })...)
		}
		for _, host := range s.Hosts {
			if !plainHost.MatchString(host) {
				t.Errorf("%q would open more than one host", host)
			}
		}
		if slices.Contains(s.Secrets, "") {
			t.Error("an empty secret")
		}
		file, _ := parseNetrc(content, []string{"index.test"})
		if again, _ := parseNetrc(file, []string{"index.test"}); again != file {
			t.Errorf("the entries %q are read back as %q", file, again)
		}
		for _, name := range []string{"a.pth", "editable.py"} {
			write(t, filepath.Join(site, name), strings.ReplaceAll(content, "ROOT", site))
			for _, editable := range editablesIn(filepath.Join(site, name), site) {
				if !filepath.IsLocal(editable.Path) || editable.Module != "" && !filepath.IsLocal(editable.Module) {
					t.Errorf("%v leads outside", editable)
				}
			}
		}
	})
}
