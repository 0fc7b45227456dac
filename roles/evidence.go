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
	"centaur/workspace/proc"
)

// The files that the engine adds to a folder of evidence, beside argv, stdout and stderr.
const (
	promptFile = "prompt.md"
	diffFile   = "diff.patch"
	answerFile = "answer.txt"
	resultFile = "result.json"
)

// newEvidence returns an id for a call or a check. Ids sort by time.
func newEvidence(task, what string) string {
	return fmt.Sprintf("%s-%s-%s-%s", strings.Replace(time.Now().UTC().Format("20060102T150405.000"), ".", "", 1), task, what, strings.ToLower(rand.Text()[:3]))
}

// keepFile adds a file to a folder of evidence.
func (e *Engine) keepFile(evidence, name, content string) error {
	if err := os.MkdirAll(e.W.Path(workspace.LogsDir, evidence), 0o777); err != nil {
		return err
	}
	return os.WriteFile(e.W.Path(workspace.LogsDir, evidence, name), []byte(proc.Mask(content)), 0o666)
}

// evidenceOf returns the record of a call. interruption is the error that cut it short, if any.
func (e *Engine) evidenceOf(request machine.Call, called machine.Called, interruption error) workspace.Evidence {
	evidence := workspace.Evidence{
		ID: request.Evidence, Role: request.Role, Attempt: request.Attempt, Agent: request.Agent, Model: request.Model, Machine: called.Machine,
		From: request.Tree, Tree: called.Tree, Outcome: string(called.Outcome), Exit: called.Exit, Took: called.Took, Usage: called.Usage, Tools: called.Tools,
	}
	if interruption != nil {
		evidence.Outcome = "interrupted"
	}
	_ = e.keepFile(evidence.ID, answerFile, called.Answer) // a log that cannot be written has failed the call already
	return e.seal(evidence)
}

// seal completes a folder of evidence with its record, and puts the digest of its files into that record.
func (e *Engine) seal(evidence workspace.Evidence) workspace.Evidence {
	record, _ := json.MarshalIndent(evidence, "", " ")
	_ = e.keepFile(evidence.ID, resultFile, string(record)+"\n")
	evidence.Digest = e.digest(evidence.ID)
	return evidence
}

// digest covers the names and the content of the files in a folder of evidence.
func (e *Engine) digest(evidence string) string {
	sum, folder := sha256.New(), os.DirFS(e.W.Path(workspace.LogsDir, evidence))
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data, _ := fs.ReadFile(folder, name)
			fmt.Fprintf(sum, "%s\x00%d\x00%s", name, len(data), data)
		}
		return nil
	})
	return hex.EncodeToString(sum.Sum(nil))
}
