package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

type gitLab struct {
	cli
	own     Project
	user    gitLabUser
	writers map[int64]bool // by user, as far as they were asked about
}

type gitLabUser struct {
	ID       int64
	Username string
}

func connectGitLab(ctx context.Context, c cli, path string) (_ Forge, err error) {
	g := &gitLab{cli: c, writers: map[int64]bool{}}
	if g.user, err = get[gitLabUser](ctx, c, "user"); err != nil {
		return nil, err
	}
	g.own, err = g.Project(ctx, path)
	return g, err
}

// at returns the path of something in the project.
func (g *gitLab) at(format string, args ...any) string {
	return fmt.Sprintf("projects/%d/", g.own.ID) + fmt.Sprintf(format, args...)
}

func (g *gitLab) Own() Project { return g.own }

func (g *gitLab) Project(ctx context.Context, path string) (Project, error) {
	p, err := get[struct {
		ID            int64
		Path          string `json:"path_with_namespace"`
		DefaultBranch string `json:"default_branch"`
	}](ctx, g.cli, "projects/"+url.PathEscape(path))
	return Project(p), g.notFound(err, "project "+path)
}

type gitLabNote struct {
	ID                                     int64
	Body                                   string
	Author                                 gitLabUser
	System, Internal, Resolvable, Resolved bool
	Position                               struct {
		Head string `json:"head_sha"`
		File string `json:"new_path"`
		Line int    `json:"new_line"`
	}
}

// comment says whether the note's author is at least a developer, which is the lowest role that may push.
func (g *gitLab) comment(ctx context.Context, note gitLabNote) (Comment, error) {
	const developer = 30
	id := note.Author.ID
	if _, asked := g.writers[id]; !asked {
		member, err := get[struct {
			Level int `json:"access_level"`
		}](ctx, g.cli, g.at("members/all/%d", id))
		if err != nil && !HasStatus(err, 403, 404) {
			return Comment{}, err
		}
		g.writers[id] = member.Level >= developer
	}
	return Comment{ID: note.ID, Author: note.Author.Username, Body: note.Body, Trusted: g.writers[id], Own: id == g.user.ID}, nil
}

// comments leaves out GitLab's own notes, and internal ones: the plan may be pushed where anybody reads it.
func (g *gitLab) comments(ctx context.Context, notes []gitLabNote) (comments []Comment, err error) {
	for _, note := range notes {
		if note.System || note.Internal {
			continue
		}
		comment, err := g.comment(ctx, note)
		if err != nil {
			return nil, err
		}
		comments = append(comments, comment)
	}
	return comments, nil
}

type gitLabIssue struct {
	IID                       int
	Title, Description, State string
	URL                       string `json:"web_url"`
	Confidential              bool
	Author                    gitLabUser
}

func (g *gitLab) Issue(ctx context.Context, path string, number int) (Issue, error) {
	path = cmp.Or(path, g.own.Path)
	at := fmt.Sprintf("projects/%s/issues/%d", url.PathEscape(path), number)
	found, err := get[gitLabIssue](ctx, g.cli, at)
	if err != nil {
		return Issue{}, g.notFound(err, fmt.Sprintf("issue %d in %s", number, path))
	}
	notes, err := list[gitLabNote](ctx, g.cli, at+"/notes?order_by=created_at&sort=asc")
	if err != nil {
		return Issue{}, err
	}
	issue := Issue{Number: found.IID, Title: found.Title, URL: strings.Replace(found.URL, "/-/work_items/", "/-/issues/", 1), Closed: found.State == "closed", Confidential: found.Confidential}
	opening := gitLabNote{Author: found.Author, Body: found.Title + "\n\n" + found.Description}
	if issue.Comments, err = g.comments(ctx, append([]gitLabNote{opening}, notes...)); err != nil {
		return Issue{}, err
	}
	for _, note := range notes { // a reporter has no write access, and may yet edit anybody's issue
		if !note.System || !strings.Contains(note.Body, "changed the description") && !strings.Contains(note.Body, "changed title") {
			continue
		}
		edit, err := g.comment(ctx, note)
		if err != nil {
			return Issue{}, err
		}
		if first := &issue.Comments[0]; first.Trusted && !edit.Trusted {
			first.Author, first.Trusted = first.Author+" with "+edit.Author, false
		}
	}
	return issue, nil
}

func (g *gitLab) Labelled(ctx context.Context, label string) (numbers []int, err error) {
	issues, err := list[gitLabIssue](ctx, g.cli, g.at("issues?state=opened&order_by=created_at&sort=asc&labels=%s", url.QueryEscape(label)))
	for _, issue := range issues {
		numbers = append(numbers, issue.IID)
	}
	return numbers, err
}

type gitLabRequest struct {
	IID                            int
	URL                            string `json:"web_url"`
	Title, Description, State, SHA string
	Project                        int64  `json:"source_project_id"`
	Branch                         string `json:"source_branch"`
	Base                           string `json:"target_branch"`
	MergeStatus                    string `json:"detailed_merge_status"`
	HasConflicts                   bool   `json:"has_conflicts"`
}

func (r gitLabRequest) common() PullRequest {
	pr := PullRequest{Number: r.IID, URL: r.URL, Title: r.Title, Body: r.Description, State: State(r.State), Branch: r.Branch, Base: r.Base, Head: r.SHA}
	if pr.State != Merged && pr.State != Closed {
		pr.State = Open
	}
	if !slices.Contains([]string{"preparing", "unchecked", "checking"}, r.MergeStatus) {
		pr.Conflicts = &r.HasConflicts
	}
	return pr
}

func (g *gitLab) PullRequests(ctx context.Context, from Project, branch string) (prs []PullRequest, err error) {
	requests, err := list[gitLabRequest](ctx, g.cli, g.at("merge_requests?state=all&order_by=created_at&sort=desc&source_branch=%s", url.QueryEscape(branch)))
	for _, r := range requests {
		if r.Project == from.ID && r.Branch == branch {
			prs = append(prs, r.common())
		}
	}
	return prs, err
}

func (g *gitLab) PullRequest(ctx context.Context, number int) (PullRequest, error) {
	r, err := get[gitLabRequest](ctx, g.cli, g.at("merge_requests/%d", number))
	return r.common(), err
}

func (g *gitLab) OpenDraft(ctx context.Context, from Project, draft PullRequest) (PullRequest, error) {
	r, err := write[gitLabRequest](ctx, g.cli, "POST", fmt.Sprintf("projects/%d/merge_requests", from.ID), struct {
		Title       string `json:"title"`
		Description string `json:"description"`
		Branch      string `json:"source_branch"`
		Base        string `json:"target_branch"`
		Project     int64  `json:"target_project_id"`
	}{"Draft: " + draft.Title, draft.Body, draft.Branch, draft.Base, g.own.ID})
	return r.common(), err
}

func (g *gitLab) SetBody(ctx context.Context, number int, body string) error {
	_, err := write[struct{}](ctx, g.cli, "PUT", g.at("merge_requests/%d", number), struct {
		Description string `json:"description"`
	}{body})
	return err
}

func (g *gitLab) Threads(ctx context.Context, pr PullRequest) (threads []Thread, err error) {
	discussions, err := list[struct {
		ID    string
		Notes []gitLabNote
	}](ctx, g.cli, g.at("merge_requests/%d/discussions", pr.Number))
	if err != nil {
		return nil, err
	}
	for _, d := range discussions {
		if !slices.ContainsFunc(d.Notes, func(n gitLabNote) bool { return n.Resolvable && !n.Resolved }) {
			continue
		}
		at := d.Notes[0].Position
		thread := Thread{URL: fmt.Sprintf("%s#note_%d", pr.URL, d.Notes[0].ID), File: at.File, Line: at.Line, id: d.ID}
		if at.Head != pr.Head {
			thread.Commit = at.Head
		}
		if thread.Comments, err = g.comments(ctx, d.Notes); err != nil {
			return nil, err
		}
		if thread.Comments != nil {
			threads = append(threads, thread)
		}
	}
	return threads, nil
}

func (g *gitLab) Reply(ctx context.Context, number int, thread Thread, body string) error {
	if _, err := write[struct{}](ctx, g.cli, "POST", g.at("merge_requests/%d/discussions/%s/notes", number, url.PathEscape(thread.id)), withBody{body}); err != nil {
		return fmt.Errorf("cannot reply to %s: %w", thread.URL, err)
	}
	return nil
}
