package forge

import (
	"strings"
	"testing"
	"time"
)

func TestParseRemote(t *testing.T) {
	for remote, want := range map[string]string{
		"https://github.com/acme/shop.git":              "github.com/acme/shop",
		"https://me:key@GitHub.com/acme/shop/":          "github.com/acme/shop",
		"git@github.com:acme/shop.git":                  "github.com/acme/shop",
		"work:acme/.github":                             "work/acme/.github",
		"ssh://git@git.example.com:2222/a/group/b.git":  "git.example.com/a/group/b",
		"/srv/git/shop.git":                             "",
		"../acme/shop":                                  "",
		"acme/shop/old":                                 "",
		"file:///srv/git/shop":                          "",
		"https://github.com/acme":                       "",
		"https://github.com/acme/../../user":            "",
		"https://-flag/acme/shop":                       "",
		"https://github.com/acme/shop%3Fper_page=1.git": "",
	} {
		at, _, ok := ParseRemote(remote)
		if ok != (want != "") || ok && at.Host+"/"+at.Path != want {
			t.Errorf("ParseRemote(%q) = %v, %v; want %q", remote, at, ok, want)
		}
	}
}

func TestParseReference(t *testing.T) {
	shop := Address{"github.com", "acme/shop"}
	for s, want := range map[string]Reference{
		"#12":                                    {Number: 12},
		" https://github.com/acme/shop/issues/3": {shop, 3},
		"https://www.github.com/acme/shop/issues/3/?x=1#issuecomment-9": {shop, 3},
		"https://gitlab.com/a/b/c/-/issues/4":                           {Address{"gitlab.com", "a/b/c"}, 4},
		"https://gitlab.com/a/b/-/work_items/4":                         {Address{"gitlab.com", "a/b"}, 4},
		"https://github.com/acme/shop/pull/3":                           {},
		"https://github.com/acme/shop/issues/3 is wrong":                {},
		"#12 is wrong": {},
		"#0":           {},
		"ISS-001":      {},
	} {
		if got, ok := ParseReference(s); ok != (want != Reference{}) || ok && got != want {
			t.Errorf("ParseReference(%q) = %v, %v; want %v", s, got, ok, want)
		}
	}
}

// An address goes into a command's arguments and a request's path, where it must be nothing else.
func FuzzAddress(f *testing.F) {
	f.Add("git@github.com:acme/shop.git")
	f.Add("https://gitlab.com/a/b/c/-/issues/4")
	f.Fuzz(func(t *testing.T, s string) {
		remote, _, isRemote := ParseRemote(s)
		ref, isReference := ParseReference(s)
		for at, ok := range map[Address]bool{remote: isRemote, ref.Address: isReference} {
			if whole := at.Host + "/" + at.Path + "/"; ok && (whole[0] == '-' || strings.ContainsAny(whole, "?#% :{\n") || strings.Contains(whole, "/../")) {
				t.Errorf("%q gives %v", s, at)
			}
		}
	})
}

func TestLimit(t *testing.T) {
	now := time.Unix(1000, 0)
	for output, want := range map[string]time.Duration{
		"HTTP/2.0 429 Too Many Requests\nRetry-After: 7\r\n\r\nRetry later":                                                                7 * time.Second,
		"HTTP/2.0 403 Forbidden\nX-Ratelimit-Remaining: 0\r\nX-Ratelimit-Reset: 1100\r\n\r\n{\"message\": \"API rate limit exceeded\"}":    101 * time.Second,
		"HTTP/2.0 200 OK\nDate: today\r\n\r\n{\"errors\": [{\"type\": \"RATE_LIMITED\", \"message\": \"API rate limit exceeded\"}]}":       time.Minute,
		"HTTP/2.0 403 Forbidden\nX-Ratelimit-Remaining: 9\r\nX-Ratelimit-Reset: 1100\r\n\r\n{\"message\": \"Must have push access\"}":      0,
		"HTTP/2.0 200 OK\nDate: today\r\n\r\n{\"title\": \"We hit a rate limit\"}":                                                         0,
		"HTTP/2.0 200 OK\nDate: today\r\n\r\n{\"id\": \"a commit\", \"message\": \"Raise the rate limit\", \"parent_ids\": [\"other\"]}\n": 0,
		"": 0,
	} {
		if until, limited := parseReply([]byte(output)).limit(now); limited != (want != 0) || limited && until.Sub(now) != want {
			t.Errorf("%q: limited %v, for %v; want %v", output, limited, until.Sub(now), want)
		}
	}
}

func TestWholeRun(t *testing.T) {
	for _, c := range []struct {
		name   string
		run    Result
		jobs   []Result
		tells  bool
		result Result
	}{
		{"passed", Passed, []Result{Passed}, false, Passed},
		{"a job has failed", Failed, []Result{Passed, Failed}, false, Stopped},
		{"more jobs are to come", Running, []Result{Passed}, true, Running},
		{"its file is invalid", Failed, nil, true, Stopped},
	} {
		if job, tells := wholeRun("CI", "", c.run, c.jobs); tells != c.tells || job.Result != c.result {
			t.Errorf("%s: %v, %v", c.name, job.Result, tells)
		}
	}
}
