package evidence

import (
	"encoding/json"
	"os"
	"time"

	"centaur/workspace"
)

// RunningDir has a file for each check that is running. A check has no event before it ends, so this is how other processes learn of it.
const RunningDir = workspace.ControlDir + "/tmp/checks"

// A RunningCheck is a check that has begun.
type RunningCheck struct {
	Evidence string    `json:"evidence"`
	Task     string    `json:"task"`
	Command  string    `json:"command"`
	Stage    string    `json:"stage"`
	Since    time.Time `json:"since"`
}

// Announce makes a check known as running, until the result is called. Only what people are shown depends on it, so it cannot fail.
func Announce(w workspace.Workspace, check RunningCheck) (ended func()) {
	data, _ := json.Marshal(check)
	file := w.Path(RunningDir, check.Evidence)
	_ = os.MkdirAll(w.Path(RunningDir), 0o777)
	_ = os.WriteFile(file, data, 0o666)
	return func() { _ = os.Remove(file) }
}

// RunningChecks returns the checks of the run that began at some time, oldest first. A killed run leaves older ones behind.
func RunningChecks(w workspace.Workspace, runBegan time.Time) (checks []RunningCheck) {
	files, _ := os.ReadDir(w.Path(RunningDir)) // a missing folder holds none
	for _, file := range files {
		var check RunningCheck
		data, _ := os.ReadFile(w.Path(RunningDir, file.Name())) // it may have just ended
		if json.Unmarshal(data, &check) == nil && !check.Since.Before(runBegan) {
			checks = append(checks, check)
		}
	}
	return checks
}
