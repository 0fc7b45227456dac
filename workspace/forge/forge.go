// Package forge reads issues, pull requests, CI jobs and review threads on GitHub and GitLab, and writes pull requests and replies.
//
// Every request goes through the person's own gh or glab, so Centaur has no HTTP client and sees no credential.
// Start at [Connect] and [Forge]. cli.go runs the two programs; github.go and gitlab.go know the two services.
package forge

import "context"

// A Forge is one project on GitHub or GitLab. It is not safe for concurrent use.
type Forge interface {
	Own() Project
	// Project returns another project of the same host, such as a fork.
	Project(ctx context.Context, path string) (Project, error)
	// Issue returns an issue of any project of the host. Write access to the Forge's own project decides whom it trusts.
	Issue(ctx context.Context, path string, number int) (Issue, error)
	// Labelled returns the numbers of the open issues with a label, oldest first.
	Labelled(ctx context.Context, label string) ([]int, error)

	// PullRequests returns those of a branch, newest first, in any state. Their Conflicts are not known.
	PullRequests(ctx context.Context, from Project, branch string) ([]PullRequest, error)
	PullRequest(ctx context.Context, number int) (PullRequest, error)
	// OpenDraft opens a pull request with the Branch, Base, Title and Body of a draft.
	OpenDraft(ctx context.Context, from Project, draft PullRequest) (PullRequest, error)
	SetBody(ctx context.Context, number int, body string) error

	// Jobs returns the latest run of each CI job on a commit of a pull request.
	Jobs(ctx context.Context, number int, commit string) ([]Job, error)
	Log(ctx context.Context, job Job) (string, error)

	// Threads returns the unresolved review threads.
	Threads(ctx context.Context, pr PullRequest) ([]Thread, error)
	Reply(ctx context.Context, number int, thread Thread, body string) error
}

// A Project is a repository as its forge knows it.
type Project struct {
	ID            int64
	Path          string // its present one, if it has been renamed
	DefaultBranch string
}

// A Comment is what somebody wrote. An issue's title and description are its first, with the id 0.
type Comment struct {
	ID      int64
	Author  string
	Body    string
	Trusted bool // everybody who wrote it has write access
	Own     bool // it was posted with the login that Centaur uses
}

// An Issue is one with all its comments, oldest first.
type Issue struct {
	Number       int
	Title, URL   string
	Closed       bool
	Confidential bool
	Comments     []Comment
}

// A State is that of a pull request.
type State string

// The states of a pull request.
const (
	Open   State = "open"
	Merged State = "merged"
	Closed State = "closed"
)

// A PullRequest is also a merge request of GitLab's.
type PullRequest struct {
	Number           int
	URL, Title, Body string
	State            State
	Branch, Base     string
	Head             string // the commit that the forge has seen last
	Conflicts        *bool  // with the base; nil while the forge is finding out
}

// A Result is how far a job has got.
type Result int

// The results of a job.
const (
	Running Result = iota
	Passed         // or skipped, or allowed to fail
	Failed
	Stopped // cancelled, or waiting for a person: no change to the code mends that
)

// A Job is one of CI.
type Job struct {
	Name, URL string
	Result    Result

	logPath string // "" if the forge does not have its log
	summary string // what the forge has in its place
}

// A Thread is a conversation in a review.
type Thread struct {
	URL      string
	File     string // "" if it is about the whole change
	Line     int    // 0 if it is about the whole file
	Commit   string // that Line is counted in, or "" for the head
	Comments []Comment

	id string
}
