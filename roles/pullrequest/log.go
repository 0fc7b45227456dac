package pullrequest

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"centaur/roles/intake"
	"centaur/workspace/text"
)

// The most of a log that a task holds: bytes in all, and characters of a line.
const (
	maxExcerpt = 6 << 10
	maxLogLine = 300
)

var (
	// logNoise matches what the runners add: a timestamp, GitLab's number of the stream, and codes for the terminal.
	logNoise = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\x{FEFF}?\d{4}-\d\d-\d\dT[\d:.]+Z (?:\d\d[OE][ +])?|\x1b\[[0-9;?]*[A-Za-z]`)
	})
	failureWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:fail(?:ed|ure|s)?|panic(?:ked)?|fatal|traceback|not ok)\b|(?:error|exception)\b|[✗✕✖×●]|^E  |^\s*\S+:\d+(?::\d+)?: `)
	})
	passingWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*(?:ok\b|PASS\b|--- (?:PASS|SKIP)|=== |[✓✔])|\bPASSED\b|\.\.\. ok$`)
	})
)

// excerpt returns the part of a job's log that matters: the step that failed or, if that is long,
// its command, its end, and the lines around those that tell of a failure.
func excerpt(log string) string {
	lines := failedStep(log)
	kept, room := make([]bool, len(lines)), maxExcerpt
	keep := func(from, to int) {
		for i := max(0, from); i < min(to, len(lines)) && room > len(lines[i]); i++ {
			if !kept[i] {
				kept[i], room = true, room-len(lines[i])-1
			}
		}
	}
	keep(0, 2)
	keep(len(lines)-8, len(lines))
	for i, line := range lines {
		if room > maxLogLine && failureWords().MatchString(line) && !passingWords().MatchString(line) {
			keep(i-3, i+9)
		}
	}
	for i := len(lines) - 1; i >= 0 && (kept[i] || room > len(lines[i])); i-- {
		keep(i, i+1)
	}
	var b strings.Builder
	for i, line := range lines {
		if kept[i] {
			b.WriteString(line + "\n")
		} else if i == 0 || kept[i-1] {
			b.WriteString("[…]\n")
		}
	}
	return b.String()
}

// failedStep returns a log's lines as a terminal would show them, without the steps before and after the one that failed.
func failedStep(log string) (lines []string) {
	for line := range strings.Lines(log) {
		line = logNoise().ReplaceAllString(strings.TrimRight(line, "\r\n"), "")
		failed := slices.ContainsFunc(lines[max(0, len(lines)-1):], func(last string) bool { return strings.HasPrefix(last, "##[error]Process completed") })
		switch {
		case failed, strings.HasPrefix(line, "Post job cleanup"), strings.Contains(line, "section_end:") && strings.Contains(line, ":step_script"):
			return visible(lines)
		case strings.HasPrefix(line, "##[group]Run "), strings.Contains(line, "section_start:") && strings.Contains(line, ":step_script"):
			if slices.ContainsFunc(lines, func(earlier string) bool { return strings.HasPrefix(earlier, "##[error]") }) {
				return visible(lines)
			}
			lines = nil
		}
		if line = strings.TrimPrefix(line[strings.LastIndexByte(line, '\r')+1:], "##[group]"); strings.TrimSpace(line) != "" && line != "##[endgroup]" {
			lines = append(lines, line)
		}
	}
	return visible(lines)
}

// visible masks the lines together, since a secret may span several, and cuts long ones.
func visible(lines []string) []string {
	lines = strings.Split(intake.Visible(strings.Join(lines, "\n")), "\n")
	for i, line := range lines {
		if len(line) > maxLogLine {
			lines[i] = text.Line(line, maxLogLine)
		}
	}
	return lines
}
