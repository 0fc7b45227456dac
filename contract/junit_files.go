package contract

import (
	"bytes"
	"encoding/xml"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/glob"
)

// maxReport is the most bytes that are read of a check's JUnit reports, taken together.
const maxReport = 64 << 20

// reportEnv has jest-junit report a file that fails to load, which by default it leaves out.
const reportEnv = "JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true"

// reportFiles returns the file that a check's `junit` names, or the reports among those that it matches as a glob.
func reportFiles(root *os.Root, pattern string) []string {
	if glob.Literal(pattern) || glob.TooWide(pattern) {
		return []string{pattern}
	}
	names, _ := doublestar.Glob(root.FS(), path.Clean(pattern), doublestar.WithNoFollow()) // a bad pattern finds no report, which fails the check
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !isReport(root, name) })
}

// isReport tells a report by its first element, so that a wide glob does not remove a pom.xml.
func isReport(root *os.Root, name string) bool {
	if info, err := root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := root.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	return startsAsReport(file)
}

func startsAsReport(file io.Reader) bool {
	for decoder := newReportDecoder(io.LimitReader(file, 1<<16)); ; {
		token, err := decoder.Token()
		if start, isElement := token.(xml.StartElement); isElement || err != nil {
			return start.Name.Local == "testsuite" || start.Name.Local == "testsuites"
		}
	}
}

// AddsReport reports whether a change adds the JUnit report of one of the checks, as an agent does by running it.
func AddsReport(repo *git.Repo, checks []workspace.Check, c git.Change) bool {
	name, _ := repo.Within(c.Path)
	return !c.Old.Exists() && slices.ContainsFunc(checks, func(check workspace.Check) bool {
		return check.JUnit != "" && glob.Match(path.Clean(check.JUnit), name)
	}) && startsAsReport(strings.NewReader(readText(repo, c.New)))
}

// removeReports keeps an earlier run's reports from speaking for the next. It returns those that it could not remove.
func removeReports(root *os.Root, pattern string) (stale []string) {
	return slices.DeleteFunc(reportFiles(root, pattern), func(name string) bool {
		err := root.Remove(name)
		return err == nil || os.IsNotExist(err)
	})
}

// readReports returns the reports but the stale ones, one after another, or nil if one cannot be read.
// Paths in them are made relative, since the base's tests may run in another tree.
func readReports(root *os.Root, pattern string, stale []string) (all []byte) {
	for _, name := range reportFiles(root, pattern) {
		if slices.Contains(stale, name) {
			continue
		}
		if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() || int64(len(all))+info.Size() > maxReport {
			return nil
		}
		data, err := root.ReadFile(name)
		if err != nil {
			return nil
		}
		all = append(all, data...)
	}
	dirs := []string{root.Name()}
	if resolved, err := filepath.EvalSymlinks(root.Name()); err == nil {
		dirs = []string{resolved, root.Name()} // in this order, since /private/var/x ends with /var/x
	}
	for _, dir := range dirs {
		all = bytes.ReplaceAll(all, []byte(dir+"/"), nil)
	}
	return all
}
