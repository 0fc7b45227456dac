package reach

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// ciFolders hold the settings of CI services, and ciFiles are such settings.
var (
	ciFolders = []string{".github/workflows", ".gitea/workflows", ".forgejo/workflows", ".circleci", ".buildkite", ".woodpecker"}
	ciFiles   = []string{".gitlab-ci", ".travis", ".drone", ".woodpecker", ".cirrus", "azure-pipelines", "bitbucket-pipelines", "appveyor", ".appveyor", ".pre-commit-config"}
)

// IsCI reports whether a path from the top of a repository holds the settings of a CI service.
func IsCI(name string) bool {
	extension := path.Ext(name)
	isYAML := extension == ".yml" || extension == ".yaml"
	return name == "Jenkinsfile" || isYAML && (slices.Contains(ciFolders, path.Dir(name)) || slices.Contains(ciFiles, strings.TrimSuffix(name, extension)))
}

var (
	ciExpression = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\{.*?\}\}|<<[ \w.]+>>`) })
	jenkinsStep  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*sh[ (]+['"](.+)['"]`) })
)

// OfCI follows the commands in the settings of a CI service.
func OfCI(name string, files Files) Reach {
	w := walker{files: files, seen: map[string]bool{}}
	_, text := w.first(".", name)
	var root yaml.Node
	if name == "Jenkinsfile" {
		for _, groups := range jenkinsStep().FindAllStringSubmatch(text, -1) {
			w.shell(groups[1], place{dir: "."})
		}
	} else if yaml.Unmarshal([]byte(text), &root) == nil {
		w.ciNode(&root, place{dir: "."})
	}
	return w.Reach
}

func (w *walker) ciNode(node *yaml.Node, at place) {
	condition := strings.Trim(field(node, "if").Value, "${} ")
	if condition == "false" || field(node, "continue-on-error").Value == "true" || field(node, "allow_failure").Value == "true" || field(node, "when").Value == "manual" {
		at.ignored = true
	}
	at.dir = path.Join(at.dir, field(node, "working-directory").Value)
	for _, key := range []string{"run", "script", "command", "commands", "test_script", "bash", "entry", "id"} {
		for _, step := range items(field(node, key)) {
			w.shell(ciExpression().ReplaceAllString(step.Value, "$$CI_VALUE"), at)
		}
	}
	if action, _, ok := strings.Cut(field(node, "uses").Value, "@"); ok { // such as golangci/golangci-lint-action
		w.program([]string{strings.TrimSuffix(path.Base(action), "-action")}, at)
	}
	for _, child := range node.Content {
		w.ciNode(child, at)
	}
}
