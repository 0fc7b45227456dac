package risk

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"centaur/contract"
	"centaur/workspace/glob"
)

// sensitivePaths are known by the name of the file or of any folder above it.
var sensitivePaths = []struct {
	what, names string
	harm        harm
}{
	{"CI", ".github .gitlab-ci.yml .circleci .buildkite .travis.yml .ci jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml .githooks .husky", sensitive},
	{"migrations", "migrations alembic", lasting},
	{"secrets", ".env .env.* secrets secrets.y*ml secrets.json credentials credentials.json *.pem *.key *.p12 id_rsa id_ed25519 .npmrc .pypirc .netrc .ssh", sensitive},
	{"deployment", "deploy deploy.sh deployment deployments terraform *.tf *.tfvars k8s kubernetes helm ansible dockerfile dockerfile.* docker-compose*.y*ml compose.y*ml fly.toml serverless.yml procfile", sensitive},
}

// scopeFacts looks at the paths that a scope names. A wide scope that merely could hold a
// sensitive path, such as src/** or none at all, is not held to name it.
func scopeFacts(c contract.Contract, projectSensitive []string) []fact {
	if c.Unit == contract.TextExact {
		return nil
	}
	if len(c.Allowed) == 0 {
		return []fact{{unbounded, "the task may change any path"}}
	}
	return pathFacts(c.Allowed, projectSensitive, "the scope holds ")
}

// pathFacts returns a fact for each sensitive kind among some paths or globs.
func pathFacts(paths, projectSensitive []string, prefix string) (facts []fact) {
	add := func(h harm, what string, counts func(entry string) bool) {
		entries := slices.DeleteFunc(slices.Clone(paths), func(entry string) bool { return !counts(entry) })
		if len(entries) > 0 {
			facts = append(facts, fact{h, fmt.Sprintf("%s%s (%s)", prefix, strings.Join(entries, ", "), what)})
		}
	}
	for _, kind := range sensitivePaths {
		add(kind.harm, kind.what, func(entry string) bool { return names(entry, kind.names) })
	}
	// The project's own list is of real paths, so here a wider entry counts too.
	add(sensitive, "sensitive in this project", func(entry string) bool {
		return slices.ContainsFunc(projectSensitive, func(p string) bool { return glob.Covers(p, entry) || glob.Covers(entry, p) })
	})
	return facts
}

// names reports whether any part of a scope's entry matches one of the patterns.
// Documents and samples are never sensitive.
func names(entry, patterns string) bool {
	entry = strings.ToLower(entry)
	if slices.Contains([]string{".md", ".example", ".sample"}, path.Ext(entry)) {
		return false
	}
	parts := strings.FieldsFunc(entry, func(r rune) bool { return strings.ContainsRune("/{,}", r) })
	return slices.ContainsFunc(parts, func(part string) bool { return glob.AnyName(strings.Fields(patterns), part) })
}
