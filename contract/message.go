package contract

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"centaur/workspace/diagnostic"
	"centaur/workspace/schema"
	"centaur/workspace/text"
)

// TaskTrailer names the task that a commit lands. The commit's other trailers follow it.
const TaskTrailer = "Centaur-Task"

// EvidenceTrailer holds EXECUTION/SEQ/HASH: the task's run, and the last event before its commit.
const EvidenceTrailer = "Centaur-Evidence"

const (
	workspaceTrailer = "Centaur-Workspace"
	planTrailer      = "Centaur-Plan"
	contractTrailer  = "Centaur-Contract"
	followsTrailer   = "Centaur-Follows"
	grantedTrailer   = "Centaur-Granted"
	approvedTrailer  = "Centaur-Approved"
	approvedTests    = "tests"
)

// A Claim is what the trailers of a commit say about one task. Anyone can write a trailer, so it proves nothing.
type Claim struct {
	Task          string
	Execution     string
	Follows       string   // the landed execution of which this is a follow-up
	Pointer       string   // SEQ/HASH of an event
	Workspace     string   // its folder in the repository, with a closing slash; "" at the root
	Plan          string   // as workspace.Workspace.PlanName gives it
	Contract      string   // as JSON; "" in a commit that holds the task's file instead
	Granted       []string // the paths that a person added to the task's scope
	Closes        string   // the URL of an issue; it is written, and not read back
	TestsApproved bool     // a person overruled the test guard
}

// Rules returns, as one line of JSON, the keys of a contract that a Verification reads.
func (c Contract) Rules() string {
	return jsonLine(Contract{
		Unit: c.Unit, Allowed: c.Allowed, Forbidden: c.Forbidden, Precedence: c.Precedence,
		Checks: c.Checks, RewritesTests: c.RewritesTests, MaxChangedLines: c.MaxChangedLines, Merges: c.Merges,
	})
}

func jsonLine(value any) string {
	line, _ := text.JSON(value) // strings and numbers always encode
	return line
}

// ParseContract returns the task that the claim's own contract describes.
func (c Claim) ParseContract() (Task, diagnostic.Problems) {
	document, problems := schema.JSON(contractTrailer, c.Contract)
	task := Task{source: document, stated: true}
	if problems == nil {
		problems = taskSchema.Decode(document, &task.Contract)
	}
	task.ID = c.Task
	return task, problems
}

// Merges reports whether the claim's own contract is that of a merge.
func (c Claim) Merges() bool {
	task, _ := c.ParseContract() // one that cannot be read is not
	return task.Merges != ""
}

// Message returns the message of the claim's commit. The subject and the body may be an agent's
// words: no part of them reads as a trailer, or as an instruction to git or to CI.
func (c Claim) Message(subject, body string) string {
	subject = text.Line(subject, MaxSubject)
	if reservedLine().MatchString(subject) {
		subject = "Land " + c.Task + ": " + subject
	}
	var b strings.Builder
	b.WriteString(skipsCI().ReplaceAllString(subject+"\n\n"+messageBody(body)+"\n\n", "($1)"))
	if c.Closes != "" {
		b.WriteString("Closes " + c.Closes + "\n\n")
	}
	trailer := func(key, value string) { b.WriteString(fold(key+": "+value, maxLine)) }
	trailer(TaskTrailer, c.Task)
	trailer(EvidenceTrailer, c.Execution+"/"+c.Pointer)
	if c.Workspace != "" {
		trailer(workspaceTrailer, c.Workspace)
	}
	if c.Plan != "" {
		trailer(planTrailer, c.Plan)
	}
	if c.Follows != "" {
		trailer(followsTrailer, c.Follows)
	}
	trailer(contractTrailer, c.Contract)
	if len(c.Granted) > 0 {
		trailer(grantedTrailer, jsonLine(c.Granted))
	}
	if c.TestsApproved {
		trailer(approvedTrailer, approvedTests)
	}
	return b.String()
}

var (
	// reservedLine matches a line that Centaur, git or a forge would act on.
	reservedLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)^[ \t]*(?:(?:centaur-[\w-]+|[\w-]+-by|skip-checks)[ \t]*:|this reverts commit|#|---|diff -|index: |(?:fixup|squash|amend)!)`)
	})
	// closesIssue matches the words with which a commit closes an issue on GitHub or GitLab.
	closesIssue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b((?:clos|fix|resolv|implement)(?:e|es|ed|s|ing)?:?\s+(?:issues?\s+)?)((?:[\w./-]*#|GH-|https?://\S+/(?:issues|work_items|pull)/)\d+)`)
	})
	skipsCI = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\[((?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\]`)
	})
)

// ClosingNothing returns an agent's words so that a forge closes no issue because of them.
func ClosingNothing(words string) string { return closesIssue().ReplaceAllString(words, "$1($2)") }

// messageBody wraps prose for a commit message, and quotes all of it if any line is reserved.
func messageBody(prose string) string {
	var lines []string
	for line := range strings.SplitSeq(tidy(text.Plain(text.LF(prose))), "\n") {
		lines = append(lines, wrap(line)...)
	}
	body := strings.Join(lines, "\n")
	if reservedLine().MatchString(body) {
		return tidy("> " + strings.Join(lines, "\n> "))
	}
	return body
}

// wrap breaks a long line at its spaces. A word is broken only if no line may hold it, as in Chinese, and a URL never is.
func wrap(line string) []string {
	if columns(line) <= usualLine {
		return []string{line}
	}
	var lines []string
	for _, word := range strings.Fields(line) {
		last := len(lines) - 1
		if last >= 0 && columns(lines[last]+" "+word) <= usualLine {
			lines[last] += " " + word
			continue
		}
		for columns("> "+word) > maxLine && !strings.Contains(word, "://") {
			head := fitting(word, usualLine)
			lines, word = append(lines, head), word[len(head):]
		}
		lines = append(lines, word)
	}
	return lines
}

// Claims returns those of a commit's message. There are several where commits were squashed.
func Claims(message string) []Claim {
	var claims []Claim
	var open *Claim // the claim that this paragraph has begun
	for line := range unfolded(message) {
		key, value, _ := strings.Cut(line, ":")
		value = strings.TrimSpace(value)
		switch {
		case strings.TrimSpace(line) == "":
			open = nil
		case strings.EqualFold(key, TaskTrailer) && value != "":
			claims = append(claims, Claim{Task: value})
			open = &claims[len(claims)-1]
		case open != nil:
			open.set(key, value)
		}
	}
	return claims
}

func (c *Claim) set(key, value string) {
	switch key {
	case EvidenceTrailer:
		c.Execution, c.Pointer, _ = strings.Cut(value, "/")
	case workspaceTrailer:
		c.Workspace = value
	case planTrailer:
		c.Plan = value
	case contractTrailer:
		c.Contract = value
		if compact := new(bytes.Buffer); json.Compact(compact, []byte(value)) == nil { // folding has added spaces
			c.Contract = compact.String()
		}
	case followsTrailer:
		c.Follows = value
	case grantedTrailer:
		_ = json.Unmarshal([]byte(value), &c.Granted) // what cannot be read grants nothing
	case approvedTrailer:
		c.TestsApproved = value == approvedTests
	}
}

// Reverts returns the commits that a message says it reverts.
func Reverts(message string) []string {
	var commits []string
	for line := range strings.Lines(message) {
		if rest, ok := strings.CutPrefix(line, "This reverts commit "); ok {
			commits = append(commits, rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789abcdef"))])
		}
	}
	return commits
}
