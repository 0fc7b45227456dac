package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"centaur/workspace/forge/forgetest"
)

// A mockedService is GitHub or GitLab, as package forgetest plays it.
type mockedService struct {
	name, program, tokenVariable string
	api, issues                  string // where those paths start
}

var mockedServices = []mockedService{
	{"github", "gh", "GH_ENTERPRISE_TOKEN", "/api/v3/", "/acme/shop/issues"},
	{"gitlab", "glab", "GITLAB_TOKEN", "/api/v4/", "/acme/shop/-/issues"},
}

func init() {
	testPrograms["forge"] = forgetest.Act
	for _, s := range mockedServices {
		testPrograms[s.program] = forgetest.Client(s.name, s.tokenVariable, s.api)
	}
}

// environment returns the variables with which a test reaches the mock that is kept in a folder.
func (s mockedService) environment(dir string) []string {
	return []string{
		"FORGE=" + dir, "SERVICE=" + s.name, "CLI=" + s.program, "ISSUES=https://" + forgetest.Host + s.issues, "TOKEN_VARIABLE=" + s.tokenVariable,
		s.tokenVariable + "=" + forgetest.Token, map[string]string{"gh": "GH_HOST=", "glab": "GITLAB_HOST="}[s.program] + forgetest.Host,
	}
}

const forgeScripts = "../../testdata/forge"

// params returns those of scripts that use the mock. They begin with `exec forge start $SERVICE`; see [forgetest.Act].
func (s mockedService) params(t *testing.T, folder string) testscript.Params {
	params := scriptParams(t, folder)
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		err := setup(env)
		setAll(env, s.environment(filepath.Join(env.WorkDir, "forge")))
		return err
	}
	return params
}

func setAll(env *testscript.Env, variables []string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		env.Setenv(name, value)
	}
}

// TestForge runs the scripts about issues and pull requests with stand-ins for gh and glab.
// On GitLab it runs only the main one, to save time; TestRealForgeCLIs runs all on both.
func TestForge(t *testing.T) {
	for _, s := range mockedServices {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			params := s.params(t, forgeScripts)
			if s.name == "gitlab" {
				params.Dir, params.Files = "", []string{forgeScripts + "/green.txtar"}
			}
			testscript.Run(t, params)
		})
	}
}
