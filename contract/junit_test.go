package contract

import (
	"strings"
	"testing"
)

func FuzzJUnit(f *testing.F) {
	f.Add(`<?xml version="1.0" encoding="latin1"?><testsuites><testsuite><testcase classname="a" name="b[1]"/>` +
		`<testcase name="c"><failure><![CDATA[` + "\x1b[31m" + `]]></failure></testcase><testcase name="c"><skipped/></testcase></testsuite></testsuites>`)
	f.Fuzz(func(t *testing.T, report string) {
		tests, err := parseSuite([]byte(report))
		if err != nil {
			return
		}
		if worse := regressions(tests, tests, report); worse != nil {
			t.Errorf("the report does worse than itself: %q", worse)
		}
		if tests.red() != (regressions(nil, tests, "") != nil) {
			t.Errorf("a failure in %v is not named", tests)
		}
		if len(tests) > strings.Count(report, "<") {
			t.Errorf("%d tests came from fewer elements", len(tests))
		}
	})
}
