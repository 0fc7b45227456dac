package pullrequest

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func partsWith(version string) []part {
	return []part{{"summary", "summary", "S" + version}, {"issues", "issue", "I" + version}, {"checks", "test", "C" + version}}
}

// shown returns the words of a body that a page shows.
func shown(body string) string {
	return strings.Join(strings.Fields(regexp.MustCompile(`<!--.*?-->`).ReplaceAllString(body, "")), " ")
}

func TestFill(t *testing.T) {
	for template, want := range map[string]string{
		"":                 "S1 I1 C1",
		"Thanks for this!": "S1 I1 C1 Thanks for this!",
		"## Summary\r\nSay why.\r\n## Tests\r\n## Notes": "## Summary Say why. S1 I1 ## Tests C1 ## Notes",
		"Issue\n=====\n\n# Summary\n":                    "Issue ===== I1 # Summary S1 C1",
		"## Summary\n## Tested?\n- [ ] yes\n":            "## Summary S1 I1 C1 ## Tested? - [ ] yes",
		"```\n# Summary\n```\n":                          "S1 I1 C1 ``` # Summary ```",
	} {
		if got := shown(fill(template, partsWith("1"))); got != want {
			t.Errorf("fill(%q) shows %q, want %q", template, got, want)
		}
	}
}

func TestRefreshKeepsWhatPeopleWrote(t *testing.T) {
	first := fill("", partsWith("1"))
	for name, c := range map[string]struct{ body, want string }{
		"untouched":          {first, "S2 I2 C2"},
		"saved by a browser": {strings.ReplaceAll(first, "\n", "\r\n"), "S2 I2 C2"},
		"around the parts":   {"Before\n" + first + "After", "Before S2 I2 C2 After"},
		"within a part":      {strings.Replace(first, "S1", "S1 mine", 1), "S1 mine S2 I2 C2"},
		"a marker is gone":   {strings.Replace(first, "<!-- centaur:checks -->", "", 1), "S2 I2 C1 C2"},
		"opened by a person": {"My words", "My words S2 I2 C2"},
	} {
		got := refresh(c.body, partsWith("2"))
		if shown(got) != c.want || refresh(got, partsWith("2")) != got {
			t.Errorf("%s: it shows %q, want %q, and no change the second time", name, shown(got), c.want)
		}
	}
}

func FuzzBody(f *testing.F) {
	f.Add("## Summary\n\n<!-- say why -->\n## Tests\n- [ ] done")
	f.Add("<!-- centaur:summary -->")
	f.Fuzz(func(t *testing.T, template string) {
		if body := refresh(fill(template, partsWith("1")), partsWith("2")); !strings.Contains(body, partsWith("2")[2].block()) {
			t.Errorf("a part is missing in %q", body)
		}
	})
}

func TestExcerpt(t *testing.T) {
	var passing strings.Builder
	for n := range 5000 {
		fmt.Fprintf(&passing, "--- PASS: TestErrorNumber%d\n", n)
	}
	for name, c := range map[string]struct{ log, has, lacks string }{
		"in the middle of a long step": {"##[group]Run go test\n" + passing.String() + "    shop_test.go:12: got 1, want 2\n" + passing.String() + "FAIL\n", "got 1, want 2", "Number2500\n"},
		"a later step runs all the same": {
			"##[group]Run make\nboom\n##[error]Process completed with exit code 2.\n##[group]Run upload\nuploaded\n", "boom", "uploaded",
		},
		"a progress bar":    {"10%\r50%\rstopped at 70%\r\n", "stopped at 70%", "50%"},
		"GitLab's sections": {"cloning\nsection_start:1:step_script\r\x1b[0K$ make\nboom\nsection_end:2:step_script\r\x1b[0K\ncleaning\n", "$ make\nboom\n", "cl"},
	} {
		if got := excerpt(c.log); !strings.Contains(got, c.has) || strings.Contains(got, c.lacks) {
			t.Errorf("%s: want %q and not %q in:\n%s", name, c.has, c.lacks, got)
		}
	}
}

func FuzzExcerpt(f *testing.F) {
	f.Add("2027-01-01T10:00:00.0Z ##[group]Run x\n\x1b[31merror\x1b[0m\n", uint8(200))
	f.Fuzz(func(t *testing.T, log string, times uint8) {
		if got := excerpt(strings.Repeat(log, int(times))); len(got) > 2*maxExcerpt || strings.ContainsAny(got, "\x1b\r") {
			t.Errorf("%d bytes: %q", len(got), got)
		}
	})
}
