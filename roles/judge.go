package roles

import (
	"context"

	"centaur/contract"
	"centaur/contract/lint"
	"centaur/contract/review"
	"centaur/prompts"
	"centaur/roles/machine"
	"centaur/workspace"
	"centaur/workspace/git"
)

// Linter returns the linter of a workspace, which knows its roles and chains.
func Linter(report *lint.Report, w workspace.Workspace) lint.Linter {
	return report.Open(w, func(config workspace.Config) lint.Library {
		library, known := prompts.Open(w, config), map[[2]string]error{}
		return lint.Library{Problems: library.Problems, Resolve: func(key, name string) error {
			err, asked := known[[2]string{key, name}]
			if !asked && key == "chain" {
				_, err = library.Chain(name)
			} else if !asked {
				_, err = library.Role(name)
			}
			known[[2]string{key, name}] = err
			return err
		}}
	})
}

// Review calls judge with a reviewer that runs checks in private trees, and announces each before it starts.
func Review(w workspace.Workspace, announce func(workspace.Check), judge func(review.Reviewer) error) error {
	repo, err := git.Open(w.Dir)
	if err != nil {
		return err
	}
	defer repo.Close()
	m, err := machine.Open(w, repo)
	if err != nil {
		return err
	}
	defer m.Close()
	return judge(review.Reviewer{Repo: repo, Workspace: w, Runner: func(parent string, config workspace.Config) contract.Runner {
		return func(ctx context.Context, _ contract.Stage, tree string, check workspace.Check) (contract.Result, error) {
			announce(check)
			return m.Check(ctx, machine.Check{Place: machine.Place{Branch: repo.Branch(), Head: parent, Tree: tree, Config: config}, Check: check})
		}
	}})
}
