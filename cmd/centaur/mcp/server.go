// Package mcp offers a workspace to agents as the tools of an MCP server.
//
// Decisions are a person's, so no tool approves, rejects or retries, and none starts a run.
// No tool takes the name of a file to print, which keeps hidden tests out of every answer.
package mcp

import (
	"context"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"centaur/roles/state"
	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/index"
	"centaur/workspace/nextstep"
)

const instructions = `Centaur runs coding agents on PLAN.md and lands only what passed its checks.
Use search and graph to find code, and specs for the rules of a file before you change it.
Approving or rejecting work is for a person: when status shows a question, pass it on with its "next" command.`

// A server answers for one workspace.
type server struct {
	store    *state.Store
	attached bool
	files    workspace.Workspace // what search, graph and lint read: the workspace, or an attached agent's tree

	firstStatus string // of an attached server, from when it started

	mu    sync.Mutex
	repo  *git.Repo // of files; nil until a tool needs the index
	index *index.Index
}

// Serve answers on stdin and stdout until the client leaves or the context ends.
// An attached server writes nothing, and takes the current folder for its agent's tree.
func Serve(ctx context.Context, store *state.Store, version string, attached bool) (err error) {
	s := &server{store: store, attached: attached, files: store.W}
	if attached {
		if s.files, err = workspace.At("."); err != nil {
			return err
		}
		s.firstStatus, _ = s.currentStatus() // the tool reports what is wrong
	}
	defer s.close()
	return s.offer(version).Run(ctx, &sdk.StdioTransport{})
}

func (s *server) offer(version string) *sdk.Server {
	to := sdk.NewServer(&sdk.Implementation{Name: "centaur", Version: version}, &sdk.ServerOptions{Instructions: instructions})
	reads := sdk.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}
	add(to, "status", reads, s.status, "Where the tasks stand, what waits for a person, and the command to type next. A queued task is finished and checked, and is not on the branch yet. Of a long plan it lists the most current tasks, and counts all.")
	add(to, "search", reads, s.search, "Find the code, tests, documents and knowledge that are about some words, best first.")
	add(to, "graph", reads, s.graph, "Ask the graph of files, symbols, calls and tests about one name.")
	add(to, "specs", reads, s.specs, "The project's rules, know-how and lessons that apply to some paths.")
	add(to, "lint", reads, s.lint, "Check TASK.md, PLAN.md, project.json, roles and chains, without running anything.")
	if s.attached {
		return to
	}
	adds := sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)}
	add(to, "show", reads, s.show, "One task's contract, history, messages, last failure and diff.")
	add(to, "verify", sdk.ToolAnnotations{DestructiveHint: new(false)}, s.verify, "Judge the uncommitted change against its contract: scope, checks and the test guard. The checks run in a private copy.")
	add(to, "add_lesson", adds, s.addLesson, "Keep one sentence of advice in LESSONS.md, for later tasks on the same files or subject.")
	add(to, "add_issue", adds, s.addIssue, "File something that is to be fixed later, unless it is filed already.")
	add(to, "tell", adds, s.tell, "Add a message to the next call of a task's agent.")
	return to
}

// add offers a tool that answers with text. Its schema comes from In, and its error goes to the model.
func add[In any](to *sdk.Server, name string, hints sdk.ToolAnnotations, answer func(context.Context, In) (string, error), description string) {
	tool := &sdk.Tool{Name: name, Description: description, Annotations: &hints}
	sdk.AddTool(to, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		said, err := answer(ctx, in)
		if err != nil {
			said = nextstep.Text(err)
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: said}}, IsError: err != nil}, nil, nil
	})
}

// view returns the graph and the search of the files as they are now.
func (s *server) view(ctx context.Context) (*index.View, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.repo == nil {
		repo, err := git.Open(s.files.Dir)
		if err != nil {
			return nil, err
		}
		if s.repo, s.index = repo, index.Open(s.files, repo); s.attached {
			s.index = index.Borrow(s.store.W, s.files, repo)
		}
	}
	return s.index.Fresh(ctx)
}

func (s *server) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.repo != nil {
		s.repo.Close()
	}
}
