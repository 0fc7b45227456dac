package detect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A job is what a CI service runs, in order, on one machine for each change.
type job struct {
	file, name string
	steps      []step
}

// A step is a piece of shell in a job.
type step struct {
	run      string
	dir      string
	env      map[string]string
	obstacle string // why it cannot run outside CI, if its job or its settings say so

	versions map[string][]string // of the programs that it sets up
}

const (
	needsServices = "it needs services"
	needsSecrets  = "it needs secrets"
	needsCI       = "it needs a value that only CI has"
)

// maxNesting bounds how deep workflows, actions and templates that use one another are followed.
const maxNesting = 4

// jobs returns the jobs that check a change, in GitHub Actions, Gitea, Forgejo, pre-commit.ci and GitLab CI.
func (r *repository) jobs() (all []job) {
	for _, name := range r.find(".", ".github/workflows/*.y*ml .gitea/workflows/*.y*ml .forgejo/workflows/*.y*ml") {
		all = append(all, r.workflowJobs(name, 0)...)
	}
	if name, _ := r.shows(".", usesPreCommitCI); name != "" {
		all = append(all, job{"pre-commit.ci", "hooks", []step{{run: "pre-commit run --all-files", dir: "."}}})
	}
	return append(all, r.gitlabJobs(".gitlab-ci.yml")...)
}

// decode reads as much of a YAML file as fits a type. What is not YAML gives nothing.
func (r *repository) decode(name string, into any) {
	content, _ := r.read(name)
	_ = yaml.Unmarshal([]byte(content), into)
}

// texts is a YAML value that may be one text, or lists of them. Of a map, it holds the keys.
type texts []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (t *texts) UnmarshalYAML(node *yaml.Node) error {
	var value any // the library bounds what aliases expand to
	err := node.Decode(&value)
	*t = nil
	t.add(value)
	return err
}

func (t *texts) add(value any) {
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			t.add(item)
		}
	case map[string]any:
		*t = append(*t, slices.Sorted(maps.Keys(value))...)
	default:
		*t = append(*t, fmt.Sprint(value))
	}
}

func (t texts) String() string { return strings.Join(t, " ") }

// inOrder calls visit for each entry of a YAML map, as the file has them.
func inOrder(node *yaml.Node, visit func(key string, value *yaml.Node)) {
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		visit(node.Content[i].Value, node.Content[i+1])
	}
}

// merged returns the entries of some maps, of which the later ones count.
func merged(all ...map[string]string) map[string]string {
	sum := map[string]string{}
	for _, one := range all {
		maps.Copy(sum, one)
	}
	return sum
}
