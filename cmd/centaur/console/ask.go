package console

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"centaur/roles"
	"centaur/workspace"
	"centaur/workspace/text"
)

// A Gate puts a run's questions to the person at the terminal.
type Gate struct {
	Engine  *roles.Engine
	skipped []string    // the hashes of the questions that they have passed over
	typed   chan string // the line that is being read, if one is
	input   *bufio.Reader
}

// Ask shows the first question that was not skipped, and reports whether the run should go on.
func (g *Gate) Ask(ctx context.Context, questions []roles.Question) (bool, error) {
	at := slices.IndexFunc(questions, func(q roles.Question) bool {
		return q.Kind != workspace.AskManual && !slices.Contains(g.skipped, q.Hash)
	})
	if at < 0 {
		return false, nil
	}
	q := questions[at]
	choices := "[g]o, [e]dit, [s]kip, [q]uit"
	if q.File == "" {
		choices = "[g]o, [s]kip, [q]uit"
	}
	fmt.Fprintf(os.Stderr, "\n%s\n", text.Plain(q.String()))
	for {
		fmt.Fprintf(os.Stderr, "%s? ", choices)
		answer, open := g.read(ctx, q)
		switch {
		case !open: // it was decided elsewhere
			fmt.Fprintln(os.Stderr)
			return true, nil
		case slices.Contains([]string{"g", "go", "y", "yes"}, answer):
			if _, err := g.Engine.Approve(q.ID, q.Hash); err != nil {
				fmt.Fprintln(os.Stderr, text.Plain(err.Error()))
			}
			return true, nil
		case (answer == "e" || answer == "edit") && q.File != "":
			return true, edit(g.Engine.W.Path(q.File))
		case answer == "s" || answer == "skip":
			g.skipped = append(g.skipped, q.Hash)
			return true, nil
		case answer == "q" || answer == "quit":
			return false, nil
		}
	}
}

// read waits for a line, for as long as the question stays open. The end of the input means quit.
func (g *Gate) read(ctx context.Context, q roles.Question) (answer string, open bool) {
	if g.input == nil {
		g.input = bufio.NewReader(os.Stdin)
	}
	if g.typed == nil {
		g.typed = make(chan string, 1)
		go func(typed chan string) {
			line, err := g.input.ReadString('\n')
			if err != nil {
				line = "q"
			}
			typed <- strings.ToLower(strings.TrimSpace(line))
		}(g.typed)
	}
	for {
		select {
		case answer = <-g.typed:
			g.typed = nil
			return answer, true
		case <-ctx.Done():
			return "q", true
		case <-time.After(500 * time.Millisecond):
			status, err := g.Engine.Status()
			if err == nil && !slices.ContainsFunc(status.Questions, func(other roles.Question) bool { return other.Hash == q.Hash }) {
				return "", false
			}
		}
	}
}

func edit(file string) error {
	editor := cmp.Or(os.Getenv("EDITOR"), os.Getenv("VISUAL"), "vi")
	cmd := exec.Command("sh", "-c", editor+` "$1"`, "sh", file)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor %q failed: %w; set EDITOR", editor, err)
	}
	return nil
}
