package contract

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"centaur/workspace/glob"
)

// A suite is how each test of a JUnit report went. Several cases may share a name.
type suite map[test]tally

type test struct{ class, name string }

type tally struct{ passed, failed, skipped int }

func (t test) String() string { return strings.TrimPrefix(t.class+"."+t.name, ".") }

func parseSuite(report []byte) (suite, error) {
	tests, decoder := suite{}, xml.NewDecoder(bytes.NewReader(bytes.Map(withoutControls, report)))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // names need only be equal
	for rooted := false; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && rooted {
			return tests, nil
		}
		start, isElement := token.(xml.StartElement)
		if rooted = rooted || isElement; isElement && start.Name.Local == "testcase" {
			err = tests.add(decoder, start)
		}
		if err != nil {
			return nil, err
		}
	}
}

// withoutControls drops the colour codes that runners copy into reports, and that XML forbids.
func withoutControls(r rune) rune {
	if r < ' ' && r != '\n' && r != '\t' {
		return -1
	}
	return r
}

func (s suite) add(decoder *xml.Decoder, start xml.StartElement) error {
	var c struct {
		Class   string    `xml:"classname,attr"`
		Name    string    `xml:"name,attr"`
		Failure *struct{} `xml:"failure"`
		Error   *struct{} `xml:"error"`
		Skipped *struct{} `xml:"skipped"`
	}
	err := decoder.DecodeElement(&c, &start)
	t := s[test{c.Class, c.Name}]
	switch {
	case c.Failure != nil || c.Error != nil:
		t.failed++
	case c.Skipped != nil:
		t.skipped++
	default:
		t.passed++
	}
	s[test{c.Class, c.Name}] = t
	return err
}

func (s suite) red() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s)), func(t tally) bool { return t.failed > 0 })
}

// compareSuite judges a run by its JUnit report: only what is worse than on the base counts.
func (j *judging) compareSuite(result *Result) error {
	now, err := parseSuite(result.Report)
	switch {
	case err != nil:
		result.Failure = fmt.Sprintf("exited with code %d and left no readable JUnit report at %s (XML, at most %d MiB)", result.Exit, result.JUnit, maxReport>>20)
		return nil
	case result.Exit != 0 && !now.red(): // something other than a test failed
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
	if result.Failure, result.Tests = "", regressions(before, now, rewritten); result.Tests != nil {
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
		case is.passed+is.failed+is.skipped < was.passed+was.failed+was.skipped && !t.unloaded(was, now):
			names = append(names, t.String()+" (vanished)")
		}
	}
	slices.Sort(names)
	return names
}

// unloaded reports whether t only stood for a file or package that failed to load, and whose own
// tests have now taken its place.
func (t test) unloaded(was tally, now suite) bool {
	if was.passed+was.skipped > 0 {
		return false
	}
	for other := range now {
		if t.class == "" && strings.HasPrefix(other.class, t.name) || t.name == "TestMain" && other.class == t.class {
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
