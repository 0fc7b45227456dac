package contract

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"centaur/workspace/glob"
)

// A suite is how each test of a JUnit report went. Several cases may share a name.
type suite map[test]tally

type test struct{ class, name string }

type tally struct {
	passed, failed, skipped int
	standIn                 bool // it is no test, but the failure of a file, class, package or hook
}

func (t test) String() string { return strings.Trim(t.class+"."+t.name, ".") }

func newReportDecoder(r io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(r)
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // names need only be equal
	return decoder
}

// parseSuite reads one report, or several that follow each other.
func parseSuite(report []byte) (suite, error) {
	tests, decoder := suite{}, newReportDecoder(bytes.NewReader(bytes.Map(withoutControls, report)))
	group := "" // the name of the latest testsuite element
	for rooted := false; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && rooted {
			return tests, nil
		}
		start, isElement := token.(xml.StartElement)
		rooted = rooted || isElement
		switch start.Name.Local {
		case "testsuite":
			group = attribute(start, "name")
		case "testcase":
			err = tests.add(decoder, start, group)
		}
		if err != nil {
			return nil, err
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// withoutControls drops the colour codes that runners copy into reports, and that XML forbids.
func withoutControls(r rune) rune {
	if r < ' ' && r != '\n' && r != '\t' {
		return -1
	}
	return r
}

func (s suite) add(decoder *xml.Decoder, start xml.StartElement, group string) error {
	var c struct {
		Failure *struct{} `xml:"failure"`
		Error   *struct {
			Message string `xml:"message,attr"`
		} `xml:"error"`
		Skipped *struct{} `xml:"skipped"`
	}
	err := decoder.DecodeElement(&c, &start)
	name := attribute(start, "name")
	key := test{cmp.Or(attribute(start, "classname"), group), name} // gotestsum names a package that fails to build only there
	t := s[key]
	switch {
	case c.Failure != nil || c.Error != nil:
		t.failed++
	case c.Skipped != nil:
		t.skipped++
	default:
		t.passed++
	}
	uncollected := c.Error != nil && c.Error.Message == "collection failure" // as pytest says
	t.standIn = t.passed+t.skipped == 0 && (uncollected || name == group || standInName().MatchString(name))
	s[key] = t
	return err
}

// standInName matches what reporters call a failure outside any test: nothing, a source file, or a word of their own.
var standInName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(|\S+\.[cm]?[jt]sx?|TestMain|(initialization|execution)Error|"(before|after) (all|each)" hook.*|.*Test execution failure: .*)$`)
})

// ranTests reports whether the runner got as far as any test.
func (s suite) ranTests() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s)), func(t tally) bool { return !t.standIn })
}

// RedTests returns the tests that fail in the JUnit report of a check that has run to its end, if it has one.
func (r Result) RedTests() (names []string) {
	if r.TimedOut {
		return nil
	}
	tests, _ := parseSuite(r.Report) // what cannot be read names none
	for test, went := range tests {
		if went.failed > 0 {
			names = append(names, test.String())
		}
	}
	return names
}

func (s suite) red() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s)), func(t tally) bool { return t.failed > 0 })
}

// compareSuite judges a run by its JUnit report: only what is worse than on the base counts.
func (j *judging) compareSuite(tree string, result *Result) error {
	now, err := parseSuite(result.Report)
	switch {
	case err != nil:
		result.Failure = fmt.Sprintf("exited with code %d and left no readable JUnit report at %s (XML, at most %d MiB)", result.Exit, result.JUnit, maxReport>>20)
		return nil
	case result.Exit != 0 && (!now.red() || !now.ranTests()): // something other than a test failed
		return nil
	case result.Stage == OnBase:
		result.Failure = ""
		return nil
	}
	before, err := j.baseSuite(result)
	if err != nil {
		return err
	}
	rewritten, err := j.rewrittenText()
	result.Failure, result.Tests = "", regressions(before, now, rewritten)
	if err == nil && result.Tests == nil && result.Exit != 0 {
		result.Tests, err = j.unreported(tree, result.Output, now)
	}
	if result.Tests != nil {
		result.Failure = "does worse than on the base"
	}
	return err
}

// baseSuite returns how a check's tests go on the base. Without a report there, it has none.
func (j *judging) baseSuite(of *Result) (suite, error) {
	if known, ok := j.suites[of.Run]; ok {
		return known, nil
	}
	result, err := j.run(OnBase, j.Base, of.Check)
	if j.suites == nil {
		j.suites = map[string]suite{}
	}
	j.suites[of.Run], _ = parseSuite(result.Report)
	return j.suites[of.Run], err
}

// regressions names the tests that newly fail, are newly skipped, or have vanished.
// A test whose name is in the text of the rewritten files may go.
func regressions(before, now suite, rewritten string) (names []string) {
	for t, is := range now {
		if is.failed > before[t].failed {
			names = append(names, t.String()+" (newly failing)")
		}
	}
	for t, was := range before {
		switch is := now[t]; {
		case is.failed > was.failed || rewritten != "" && t.definedIn(rewritten):
		case is.skipped > was.skipped && is.passed+is.failed < was.passed+was.failed:
			names = append(names, t.String()+" (newly skipped)")
		case is.passed+is.failed+is.skipped < was.passed+was.failed+was.skipped && !t.mended(before, now):
			names = append(names, t.String()+" (vanished)")
		}
	}
	slices.Sort(names)
	return names
}

// mended reports whether t only stood for a failure around other tests, which run now:
// tests that the base lacked, or those that had run beside a failing hook.
func (t test) mended(before, now suite) bool {
	was := before[t]
	if was.passed+was.skipped > 0 {
		return false
	}
	for other, is := range now {
		_, known := before[other]
		inGroup := other.class == t.class && strings.HasPrefix(other.name, t.name+" > ") // vitest names a failing hook after its group
		if !is.standIn && (inGroup || was.standIn && (!known || other.class == t.class || strings.Contains(t.name, " hook"))) {
			return true
		}
	}
	return false
}

// definedIn reports whether source holds every word of the test's name, its parameters aside.
func (t test) definedIn(source string) bool {
	name := t.name[:strings.IndexAny(t.name+"/", "[(/")]
	return !slices.ContainsFunc(strings.Fields(name), func(word string) bool { return !strings.Contains(source, word) })
}

// rewrittenText returns the earlier text of the changed files that rewrites_tests covers.
func (j *judging) rewrittenText() (string, error) {
	var all []byte
	for _, c := range j.report.Changes {
		if c.Old.IsFile() && glob.Any(j.Task.RewritesTests, j.local(c.Path)) && !j.Repo.IsLarge(c.Old) {
			data, err := j.Repo.Read(c.Old.ID)
			if err != nil {
				return "", err
			}
			all = append(all, data...)
		}
	}
	return string(all), nil
}
