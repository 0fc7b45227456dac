package machine

import "testing"

func TestVersionCountsWhereAnInstallationMayReadIt(t *testing.T) {
	for _, c := range []struct {
		rest          string
		alone, counts bool
	}{
		{`"name": "a"`, true, false},
		{`"name": "a"`, false, true},
		{`"workspaces": ["b"]`, true, true},
		{`"scripts": {"prepare": "make"}`, true, true},
	} {
		keys := packageInstalls([]byte(`{"version": "1.0.0", `+c.rest+`}`), []string{"npm", "ci"}, c.alone)
		if _, counts := keys["version"]; counts != c.counts {
			t.Errorf("%s, alone %t: the version counts: %t", c.rest, c.alone, counts)
		}
	}
}
