package agent

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"centaur/workspace/secret"
	"centaur/workspace/text"
)

const (
	maxAnswer = 1 << 20
	maxTools  = 200
)

// A transcript is what a CLI's events have said so far. It stays small however long the call is.
type transcript struct {
	show func(string) // gets each message, tool call and fault

	message []byte // the latest message
	partial bool   // the message is arriving in pieces, and has not been shown
	tools   []string
	used    usageCount
	session string // the CLI's id for the call

	modelStarted bool   // the model has said or done something
	answering    bool   // the latest thing that it did was a message, not a tool call
	closed       bool   // the closing event has come
	fault        *fault // what it closed with, or is retrying after
	retried      *fault // what it has retried after since the model last did anything
	faults       int    // counted by giveUpAfter
	givenUp      bool   // the CLI would only go on retrying without success

	limitEnds time.Time // of a usage limit that was announced before any fault
}

// readLine reads a line. Once the call has been given up it takes only the usage: what a CLI says as it is ended would hide the cause.
func (t *transcript) readLine(read func(*transcript, []byte), line []byte) {
	switch {
	case read == nil:
	case t.givenUp:
		late := transcript{show: func(string) {}, used: t.used}
		read(&late, line)
		t.used = late.used
	default:
		read(t, line)
	}
}

// worked reports whether the model has said or done anything, or has used tokens to think.
func (t *transcript) worked() bool { return t.modelStarted || t.used.total().Tokens() > 0 }

// setMessage records a whole message.
func (t *transcript) setMessage(message string) {
	t.progress()
	t.message = append(t.message[:0], message...)
	t.show(message)
}

// appendMessage records a piece of a message.
func (t *transcript) appendMessage(piece string) {
	if !t.partial {
		t.progress()
		t.message, t.partial = t.message[:0], true
	}
	t.message = append(t.message, piece...)
	if len(t.message) > 2*maxAnswer {
		t.message = slices.Delete(t.message, 0, len(t.message)-maxAnswer)
	}
}

// endMessage shows a message that came in pieces.
func (t *transcript) endMessage() {
	if t.partial {
		t.partial = false
		t.show(t.answer())
	}
}

// answer returns the latest message. A secret that came in several pieces has not been masked yet.
func (t *transcript) answer() string { return secret.Mask(strings.ToValidUTF8(string(t.message), "")) }

// toolInput has the arguments that say best what a tool call is about, under each CLI's names.
type toolInput struct {
	Command     string `json:"command"`
	FilePath    string `json:"file_path"`
	CamelPath   string `json:"filePath"`
	Pattern     string `json:"pattern"`
	Query       string `json:"query"`
	Path        string `json:"path"`
	URL         string `json:"url"`
	Description string `json:"description"`
}

// addToolCall records a tool call.
func (t *transcript) addToolCall(tool string, in toolInput) {
	t.progress()
	t.faults, t.answering = 0, false
	tool = text.Line(tool, 100)
	if len(t.tools) < maxTools && !slices.Contains(t.tools, tool) {
		t.tools = append(t.tools, tool)
	}
	about := cmp.Or(in.Command, in.FilePath, in.CamelPath, in.Pattern, in.Query, in.Path, in.URL, in.Description)
	t.show(strings.TrimSuffix(tool+": "+about, ": "))
}

// progress records that the model is at work, so that an earlier fault or closing event no longer counts.
func (t *transcript) progress() {
	t.endMessage()
	t.modelStarted, t.answering, t.closed, t.fault, t.retried = true, true, false, nil, nil
}

// finish records a closing event that reports success.
func (t *transcript) finish() {
	t.endMessage()
	t.closed, t.fault = true, nil
}

// fail records a closing event that reports a fault.
func (t *transcript) fail(f fault) {
	t.endMessage()
	t.closed, t.fault = true, &f
	t.show("error: " + f.detail())
}

// retry records a fault that the CLI will try to get past. A bad key or an overflow gets one more try,
// in which the CLI refreshes a login or compacts the context. The rest is left to the CLI, since
// starting again would lose the model's context.
func (t *transcript) retry(f fault) {
	t.endMessage()
	t.closed, t.fault, t.retried = false, &f, &f
	t.show("retrying: " + f.detail())
	switch f.classify() {
	case UsageLimit: // some providers call their limit per minute a quota too
		wait := f.statedWait()
		t.givenUp = wait == 0 || wait > longWait
	case BadKey, Overflow:
		t.giveUpAfter(2)
	}
}

// giveUpAfter counts a fault, and gives up at the limit. Only a tool call starts the count anew.
func (t *transcript) giveUpAfter(limit int) {
	t.faults++
	t.givenUp = t.faults >= limit
}

// Readable turns an agent's stored output, or any lines of it, into plain lines for a person: a CLI's
// messages, tool calls, faults and other lines, or a command's output as it is.
func Readable(agent string, stdout []byte) (lines []string) {
	add := func(s string) {
		s = strings.TrimRight(text.Terminal(s), " \t\n")
		if s != "" {
			lines = append(lines, strings.Split(s, "\n")...)
		}
	}
	c, ok := cliNamed(agent)
	if speaksACP(stdout) {
		c.read = new(acpReader).read
	} else if !ok {
		add(string(stdout))
		return lines
	}
	t := transcript{show: add}
	for line := range bytes.Lines(stdout) {
		if bytes.HasPrefix(line, []byte("{")) {
			c.read(&t, line)
		} else { // it is no event, and most likely from stderr
			add(string(line))
		}
	}
	t.endMessage()
	return lines
}
