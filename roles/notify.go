package roles

import (
	"context"
	"encoding/json"
	"time"

	"centaur/workspace"
	"centaur/workspace/proc"
	"centaur/workspace/text"
)

// A Notice is what the notify command reads on its standard input.
type Notice struct {
	Kind      string    `json:"kind"` // asks, blocked or stopped
	Time      time.Time `json:"time"`
	Workspace string    `json:"workspace"`
	Task      string    `json:"task,omitempty"`
	Text      string    `json:"text"`
	Exit      *Code     `json:"exit,omitempty"` // of a run that has stopped
}

const notifyTimeout = 30 * time.Second

// notify runs the person's own command, so outside the sandbox.
func (r *run) notify(event workspace.Event) {
	config, err := r.W.Config()
	if err != nil || config.Notify == "" {
		return
	}
	notice := Notice{Kind: event.Kind, Time: event.Time, Workspace: r.W.Dir, Task: event.Task, Text: event.Text}
	if event.Run != nil {
		notice.Exit = new(Code(event.Run.Exit))
	}
	input, _ := json.Marshal(notice)
	result, err := proc.Run(context.Background(), proc.Cmd{Argv: []string{"sh", "-c", config.Notify}, Dir: r.W.Dir, Stdin: string(input) + "\n", Timeout: notifyTimeout})
	if err != nil || result.Exit != 0 {
		r.say("warning", "", "the notify command failed: %s", text.Line(result.Output, 200))
	}
}
