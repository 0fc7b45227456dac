package setup

import (
	"strings"
	"testing"

	"centaur/contract"
	"centaur/workspace"
	"centaur/workspace/plan"
	"centaur/workspace/workspacetest"
)

func TestDetect(t *testing.T) {
	const node = `package.json={"scripts":{"test":"vitest"},"devDependencies":{"vitest":"1"}}`
	for files, want := range map[string]string{
		"go.mod|cmd/a/main.go|Makefile=test:": " → go test ./...",
		"go.mod":                              " → ",
		node + "|package-lock.json":           "npm ci → npm test",
		node:                                  "npm install --no-package-lock → npm test",
		node + "|pnpm-lock.yaml":              "pnpm install --frozen-lockfile → pnpm test",
		node + "|yarn.lock":                   "yarn install --frozen-lockfile → yarn test",
		node + "|yarn.lock|.yarnrc.yml":       "yarn install --immutable → yarn test",
		node + "|bun.lock":                    "bun install --frozen-lockfile → bun run test",
		`package.json={"packageManager":"yarn@1.22.0"}|pnpm-lock.yaml|yarn.lock`:            "yarn install --frozen-lockfile → ",
		`package.json={"scripts":{"test":"echo \"Error: no test specified\""}}`:             " → ",
		`package.json={"scripts":{"test":"react-scripts test"}}`:                            " → CI=true npm test",
		`package.json={"scripts":{"test":"vitest","typecheck":"tsc"}}`:                      " → npm test; npm run typecheck",
		`package.json={"scripts":{"test":"npm run typecheck && vitest","typecheck":"tsc"}}`: " → npm test",
		`package.json={"scripts":{"test":"ava","build":"tsc","prepare":"npm run build"}}`:   " → npm run build && npm test",
		"tests/test_a.py": " → python3 -m pytest",
		"pyproject.toml|src/a.py|tests/unit/test_a.py":                             " → PYTHONPATH=src python3 -m pytest",
		`pyproject.toml|uv.lock=name = "pytest"|a_test.py`:                         "uv sync --locked → uv run pytest",
		"pyproject.toml|.venv/test_a.py":                                           " → ",
		`pyproject.toml=build.hooks.vcs.version-file = "a/_version.py"|a_test.py`:  buildInPlace + " → python3 -m pytest",
		`setup.py=setup(use_scm_version={"write_to": "a/v.py"})|a_test.py`:         buildInPlace + " → python3 -m pytest",
		`pyproject.toml=# version_file = "a/v.py"|a_test.py`:                       " → python3 -m pytest",
		`pyproject.toml=version_file = "a/v.py"|uv.lock=name = "pytest"|a_test.py`: "uv sync --locked → uv run pytest",
		"Cargo.toml=[workspace]|go.mod|a.go":                                       " → go test ./...; cargo test --workspace",
		"Makefile=.PHONY: test\ntest := 1\nall check: a\n":                         " → make check",
	} {
		texts := map[string]string{}
		for file := range strings.SplitSeq(files, "|") {
			name, content, _ := strings.Cut(file, "=")
			texts[name] = content
		}
		found := detect(workspacetest.New(t, texts))
		if got := strings.Join(found.setup, "; ") + " → " + strings.Join(found.checks, "; "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", files, got, want)
		}
	}
}

func TestTemplatesAskForNoWork(t *testing.T) {
	proposal, _ := contract.Parse(workspace.ProposalFile, proposalTemplate)
	if p := plan.Parse(planTemplate); p.Items != nil || p.Problems != nil || !proposal.Empty() {
		t.Errorf("the plan has %v, %v; the proposal has %q", p.Items, p.Problems, proposal.Body)
	}
}
