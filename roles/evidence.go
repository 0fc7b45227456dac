package roles

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"centaur/roles/machine"
	"centaur/workspace"
	"centaur/workspace/secret"
)

// The files that the engine adds to a folder of evidence, beside argv, stdout and stderr.
const (
	promptFile = "prompt.md"
	diffFile   = "diff.patch"
	answerFile = "answer.txt"
	resultFile = "result.json"
)

// evidenceTime opens an id, without its full stop.
const evidenceTime = "20060102T150405.000"

// newEvidence returns an id for a call or a check. Ids sort by time.
func newEvidence(task, what string) string {
	return fmt.Sprintf("%s-%s-%s-%s", strings.Replace(time.Now().UTC().Format(evidenceTime), ".", "", 1), task, what, strings.ToLower(rand.Text()[:3]))
}

// parseEvidence returns the time in an id, or zero if it is none, and what follows that.
func parseEvidence(id string) (made time.Time, about string) {
	stamp, about, _ := strings.Cut(id, "-")
	seconds := max(0, len(stamp)-3)
	made, _ = time.Parse(evidenceTime, stamp[:seconds]+"."+stamp[seconds:])
	return made, about
}

// keepFile adds a file to a folder of evidence.
func (e *Engine) keepFile(evidence, name, content string) error {
	if err := os.MkdirAll(e.W.Path(workspace.LogsDir, evidence), 0o777); err != nil {
		return err
	}
	return os.WriteFile(e.W.Path(workspace.LogsDir, evidence, name), []byte(secret.Mask(content)), 0o666)
}

// evidenceOf returns the record of a call. diff is the task's, if the call added to it; else the patch
// is of whatever the call wrote. interruption is the error that cut it short, if any.
func (e *Engine) evidenceOf(request machine.Call, called machine.Called, diff workspace.Span, interruption error) workspace.Evidence {
	evidence := workspace.Evidence{
		ID: request.Evidence, Role: request.Role, Attempt: request.Attempt, Agent: request.Agent, Model: request.Model, Machine: called.Machine,
		From: request.Tree, Tree: called.Tree, Outcome: string(called.Outcome), Exit: called.Exit, Took: called.Took, Usage: called.Usage, Tools: called.Tools,
	}
	if interruption != nil {
		evidence.Outcome = "interrupted"
	}
	if diff.To == "" && called.Tree != "" && called.Tree != request.Tree {
		diff = workspace.Span{From: request.Tree, To: called.Tree}
	}
	if diff.To != "" {
		if patch, err := e.patch(workspace.Progress{Base: diff.From, Tree: diff.To}); err == nil && e.keepFile(evidence.ID, diffFile, patch) == nil {
			evidence.Diff = diff
		}
	}
	_ = e.keepFile(evidence.ID, answerFile, called.Answer) // a log that cannot be written has failed the call already
	return e.seal(evidence)
}

// seal completes a folder of evidence with its record, and puts the hashes of its files into that record.
func (e *Engine) seal(evidence workspace.Evidence) workspace.Evidence {
	record, _ := json.MarshalIndent(evidence, "", " ")
	_ = e.keepFile(evidence.ID, resultFile, string(record)+"\n")
	evidence.Files = e.digests(evidence.ID)
	return evidence
}

// digests returns the first half of the SHA-256 of each file in a folder of evidence.
func (e *Engine) digests(evidence string) map[string]string {
	digests, folder := map[string]string{}, os.DirFS(e.W.Path(workspace.LogsDir, evidence))
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := fs.ReadFile(folder, name)
			sum := sha256.Sum256(data)
			digests[name] = hex.EncodeToString(sum[:sha256.Size/2])
		}
		return nil
	})
	return digests
}
