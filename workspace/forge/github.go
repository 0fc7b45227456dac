package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

type gitHub struct {
	cli
	own     Project
	writers map[string]bool // by login, as far as they were asked about
}

func connectGitHub(ctx context.Context, c cli, path string) (_ Forge, err error) {
	g := &gitHub{cli: c, writers: map[string]bool{}}
	g.own, err = g.Project(ctx, path)
	return g, err
}

// at returns the path of something in the project.
func (g *gitHub) at(format string, args ...any) string {
	return "repos/" + g.own.Path + "/" + fmt.Sprintf(format, args...)
}

type gitHubProject struct {
	ID            int64
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

func (g *gitHub) Own() Project { return g.own }

func (g *gitHub) Project(ctx context.Context, path string) (Project, error) {
	p, err := get[gitHubProject](ctx, g.cli, "repos/"+path)
	return Project{p.ID, p.FullName, p.DefaultBranch}, g.notFound(err, "repository "+path)
}

type gitHubUser struct{ Login string }

// comment says whether its author has write access. Only somebody who has that can edit another's text.
// GitHub shows people's access only to those who have it themselves, so in the project of others it may show nobody's.
func (g *gitHub) comment(ctx context.Context, id int64, author gitHubUser, body string) (Comment, error) {
	login := author.Login
	if _, asked := g.writers[login]; !asked && login != "" {
		access, err := get[struct{ Permission string }](ctx, g.cli, g.at("collaborators/%s/permission", url.PathEscape(login)))
		if err != nil && !HasStatus(err, 403, 404) {
			return Comment{}, err
		}
		owner, _, _ := strings.Cut(g.own.Path, "/")
		g.writers[login] = access.Permission == "admin" || access.Permission == "write" || strings.EqualFold(login, owner)
	}
	return Comment{ID: id, Author: cmp.Or(login, "a deleted account"), Body: body, Trusted: g.writers[login]}, nil
}

// A gitHubPost is an issue, or a comment on one.
type gitHubPost struct {
	ID                 int64
	Number             int
	Title, Body, State string
	URL                string `json:"html_url"`
	User               gitHubUser
	PullRequest        *struct{} `json:"pull_request"`
}

func (g *gitHub) Issue(ctx context.Context, path string, number int) (Issue, error) {
	at := fmt.Sprintf("repos/%s/issues/%d", cmp.Or(path, g.own.Path), number)
	found, err := get[gitHubPost](ctx, g.cli, at)
	if err != nil {
		return Issue{}, g.notFound(err, fmt.Sprintf("issue %d in %s", number, cmp.Or(path, g.own.Path)))
	}
	if found.PullRequest != nil {
		return Issue{}, fmt.Errorf("%s is a pull request, not an issue", found.URL)
	}
	posts, err := list[gitHubPost](ctx, g.cli, at+"/comments")
	if err != nil {
		return Issue{}, err
	}
	issue := Issue{Number: found.Number, Title: found.Title, URL: found.URL, Closed: found.State == "closed"}
	for _, post := range slices.Insert(posts, 0, gitHubPost{User: found.User, Body: found.Title + "\n\n" + found.Body}) {
		comment, err := g.comment(ctx, post.ID, post.User, post.Body)
		if err != nil {
			return Issue{}, err
		}
		issue.Comments = append(issue.Comments, comment)
	}
	return issue, nil
}

func (g *gitHub) Labelled(ctx context.Context, label string) (numbers []int, err error) {
	issues, err := list[gitHubPost](ctx, g.cli, g.at("issues?state=open&sort=created&direction=asc&labels=%s", url.QueryEscape(label)))
	for _, issue := range issues {
		if issue.PullRequest == nil {
			numbers = append(numbers, issue.Number)
		}
	}
	return numbers, err
}

type gitHubPull struct {
	Number      int
	URL         string `json:"html_url"`
	Title, Body string
	State       State
	MergedAt    string `json:"merged_at"`
	Mergeable   *bool
	Head, Base  struct {
		Ref, SHA string
		Repo     gitHubProject
	}
}

func (p gitHubPull) common() PullRequest {
	pr := PullRequest{Number: p.Number, URL: p.URL, Title: p.Title, Body: p.Body, State: p.State, Branch: p.Head.Ref, Base: p.Base.Ref, Head: p.Head.SHA}
	if p.MergedAt != "" {
		pr.State = Merged
	}
	if p.Mergeable != nil {
		pr.Conflicts = new(!*p.Mergeable)
	}
	return pr
}

// headOf returns how GitHub names a branch of a project.
func headOf(from Project, branch string) string {
	owner, _, _ := strings.Cut(from.Path, "/")
	return owner + ":" + branch
}

func (g *gitHub) PullRequests(ctx context.Context, from Project, branch string) (prs []PullRequest, err error) {
	pulls, err := list[gitHubPull](ctx, g.cli, g.at("pulls?state=all&sort=created&direction=desc&head=%s", url.QueryEscape(headOf(from, branch))))
	for _, pull := range pulls {
		if pull.Head.Repo.ID == from.ID && pull.Head.Ref == branch {
			prs = append(prs, pull.common())
		}
	}
	return prs, err
}

func (g *gitHub) PullRequest(ctx context.Context, number int) (PullRequest, error) {
	pull, err := get[gitHubPull](ctx, g.cli, g.at("pulls/%d", number))
	return pull.common(), err
}

func (g *gitHub) OpenDraft(ctx context.Context, from Project, draft PullRequest) (PullRequest, error) {
	fields := struct {
		Title    string `json:"title"`
		Body     string `json:"body"`
		Head     string `json:"head"`
		HeadRepo string `json:"head_repo,omitempty"`
		Base     string `json:"base"`
		Draft    bool   `json:"draft"`
	}{draft.Title, draft.Body, headOf(from, draft.Branch), "", draft.Base, true}
	if from.ID != g.own.ID && fields.Head == headOf(g.own, draft.Branch) { // a fork within one organization
		fields.HeadRepo = from.Path
	}
	pull, err := write[gitHubPull](ctx, g.cli, "POST", g.at("pulls"), fields)
	return pull.common(), err
}

// withBody is the request that sets a text, on either service.
type withBody struct {
	Body string `json:"body"`
}

func (g *gitHub) SetBody(ctx context.Context, number int, body string) error {
	_, err := write[struct{}](ctx, g.cli, "PATCH", g.at("pulls/%d", number), withBody{body})
	return err
}
