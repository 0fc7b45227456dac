package detect

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"centaur/workspace/shell"
)

// usesPreCommitCI shows that the service pre-commit.ci runs the hooks for each pull request: by its settings, or by its badge.
var usesPreCommitCI = sign{".pre-commit-config.yaml README*", `(?m)^ci:[ \t]*(\n[ \t]+\w|\{)|results\.pre-commit\.ci`}

type preCommitSettings struct {
	preCommitFilter `yaml:",inline"`
	Repos           []struct {
		Rev   yaml.Node
		Hooks []struct {
			preCommitFilter `yaml:",inline"`
			ID              string
			Args, Stages    texts
			Plugins         texts `yaml:"additional_dependencies"`
		}
	}
}

// A preCommitFilter gives a hook only some of the files, by regular expressions that the tools themselves do not take.
type preCommitFilter struct{ Files, Exclude string }

// hookStatements returns the commands that known hooks of .pre-commit-config.yaml stand for, each at the hook's version.
// pre-commit itself would clone the hooks' repositories, which the sandbox does not reach.
func (r *repository) hookStatements() (all []statement) {
	var settings preCommitSettings
	r.decode(".pre-commit-config.yaml", &settings)
	for _, repo := range settings.Repos {
		version := pattern(`(?:^|frozen: )v?(\d+(?:\.\d+)+)(?: |$)`).FindStringSubmatch(repo.Rev.Value + " " + repo.Rev.LineComment)
		for _, hook := range repo.Hooks {
			command := preCommitHooks[hook.ID]
			filtered := settings.preCommitFilter != preCommitFilter{} || hook.preCommitFilter != preCommitFilter{}
			if command == "" || version == nil || filtered || hook.Stages != nil && !strings.Contains(hook.Stages.String(), "commit") {
				continue
			}
			program, _, _ := strings.Cut(command, " ")
			words := []string{"uvx --from " + program + "==" + version[1]}
			for _, plugin := range hook.Plugins {
				words = append(words, "--with "+shell.Quote(plugin))
			}
			words = append(words, command)
			for _, arg := range hook.Args {
				if !startsWith(arg, `\S*fix\S*`) && !slices.Contains(strings.Fields(command), arg) {
					words = append(words, shell.Quote(arg))
				}
			}
			all = append(all, statement{text: strings.Join(append(words, "."), " "), dir: ".", simple: true})
		}
	}
	return all
}
