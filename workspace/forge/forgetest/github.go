package forgetest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const shop = " /api/v3/repos/acme/shop/"

var gitHubRoutes = []route{
	{"GET /api/v3/repos/{owner}/{name}", func(c call) {
		if path := c.PathValue("owner") + "/" + c.PathValue("name"); slices.Contains(projects, path) {
			c.reply(200, "%s", gitHubProject(path))
		} else {
			c.notFound()
		}
	}},
	{"GET" + shop + "collaborators/{person}/permission", func(c call) {
		c.reply(200, `{"permission": %q, "role_name": %[1]q}`, choose(mayWrite(c.PathValue("person")), "write", "read"))
	}},
	{"GET" + shop + "issues", func(c call) {
		var found []string
		for at, i := range c.Issues {
			if i.Label == c.FormValue("labels") {
				found = append(found, gitHubIssue(at+1, i))
			}
		}
		c.reply(200, "%s", c.page(found))
	}},
	{"GET" + shop + "issues/{issue}", func(c call) { c.reply(200, "%s", gitHubIssue(c.number("issue"), c.issue())) }},
	{"GET" + shop + "issues/{issue}/comments", func(c call) {
		var found []string
		for _, p := range c.issue().Posts[1:] {
			found = append(found, gitHubPost(p))
		}
		c.reply(200, "%s", c.page(found))
	}},
	{"GET" + shop + "pulls", func(c call) {
		var found []string
		for _, p := range slices.Backward(c.Pulls) {
			if strings.TrimSuffix(p.Project, "/shop")+":"+p.Branch == c.FormValue("head") {
				found = append(found, "{"+c.gitHubPull(p)+"}")
			}
		}
		c.reply(200, "%s", c.page(found))
	}},
	{"POST" + shop + "pulls", func(c call) {
		p := &pull{}
		check(json.Unmarshal(c.body, p))
		owner, branch, _ := strings.Cut(p.Head, ":")
		p.Project, p.Branch = owner+"/shop", branch
		if refusal := c.open(p); refusal != "" {
			c.reply(422, `{"message": "Validation Failed", "errors": [{"code": "custom", "message": %q}]}`, refusal)
		} else {
			c.replyWithPull(201, p)
		}
	}},
	{"GET" + shop + "pulls/{pull}", func(c call) { c.replyWithPull(200, c.pull()) }},
	{"PATCH" + shop + "pulls/{pull}", func(c call) {
		check(json.Unmarshal(c.body, c.pull()))
		c.replyWithPull(200, c.pull())
	}},
	{"POST" + shop + "pulls/{pull}/comments/{comment}/replies", func(c call) { c.reply(201, "%s", gitHubPost(c.addReply(c.number("comment")))) }},
	{"GET" + shop + "actions/runs", func(c call) {
		id, j := c.job(c.FormValue("head_sha"))
		run := fmt.Sprintf(`{"id": %d, "name": "CI", "workflow_id": 1, "check_suite_id": %[1]d, "event": "pull_request", "status": "completed", "conclusion": %q, "html_url": "https://%s/acme/shop/actions/runs/%[1]d"}`,
			id, choose(j.Passed, "success", "failure"), Host)
		c.reply(200, `{"total_count": %d, "workflow_runs": [%s]}`, min(id, 1), choose(id > 0, run, ""))
	}},
	{"GET" + shop + "commits/{commit}/check-runs", func(c call) {
		id, j := c.job(c.PathValue("commit"))
		run := fmt.Sprintf(`{"id": %d, "name": "test", "status": "completed", "conclusion": %q, "html_url": "https://%s/acme/shop/actions/runs/%[1]d/job/%[1]d",
			"app": {"slug": "github-actions"}, "check_suite": {"id": %[1]d}, "output": {"title": null, "summary": null, "text": null}}`, id, choose(j.Passed, "success", "failure"), Host)
		c.reply(200, `{"total_count": %d, "check_runs": [%s]}`, min(id, 1), choose(id > 0, run, ""))
	}},
	{"GET" + shop + "commits/{commit}/status", func(c call) { c.reply(200, `{"state": "pending", "total_count": 0, "statuses": []}`) }},
	{"GET" + shop + "actions/jobs/{job}/logs", func(c call) {
		c.out.Header().Set("Location", "https://"+Host+"/logs/"+c.PathValue("job"))
		c.out.WriteHeader(http.StatusFound)
	}},
	{"GET /logs/{job}", func(c call) {
		c.out.Header().Set("Content-Type", "text/plain")
		steps := "##[group]Run actions/checkout@v4\nSyncing the repository\n##[endgroup]\n##[group]Run sh ci\n\x1b[36;1msh ci\x1b[0m\n##[endgroup]\n" +
			c.Jobs[c.number("job")-1].Log + "##[error]Process completed with exit code 1.\nPost job cleanup.\n"
		for line := range strings.Lines(steps) {
			fmt.Fprint(c.out, "2027-01-01T10:00:00.0000000Z ", line)
		}
	}},
	{"POST /api/graphql", call.graphQL},
}

func gitHubProject(path string) string {
	return fmt.Sprintf(`{"id": %d, "full_name": %q, "default_branch": "main"}`, 1+slices.Index(projects, path), path)
}

func gitHubIssue(number int, i *issue) string {
	return fmt.Sprintf(`{"id": %d, "number": %d, "title": %s, "body": %s, "state": "open", "html_url": "https://%s/acme/shop/issues/%[2]d", "user": {"login": %[6]q}}`,
		i.Posts[0].ID, number, quote(i.Title), choose(i.Posts[0].Body == "", "null", quote(i.Posts[0].Body)), Host, i.Posts[0].Author)
}

func gitHubPost(p post) string {
	return fmt.Sprintf(`{"id": %d, "body": %s, "user": {"login": %q}}`, p.ID, quote(p.Body), p.Author)
}

// gitHubPull returns the fields that a list has of a pull request.
func (w *world) gitHubPull(p *pull) string {
	return fmt.Sprintf(`"number": %d, "html_url": "https://%s/acme/shop/pull/%[1]d", "title": %[3]s, "body": %s, "state": %q, "draft": %t, "merged_at": %s,
		"head": {"ref": %q, "sha": %q, "repo": %s}, "base": {"ref": %q, "repo": %s}`,
		w.numberOf(p), Host, quote(p.Title), quote(p.Body), choose(p.State == "open", "open", "closed"), p.Draft, choose(p.State == "merged", `"2027-01-01T10:00:00Z"`, "null"),
		p.Branch, w.head(p), gitHubProject(p.Project), p.Base, gitHubProject(projects[0]))
}

func (c call) replyWithPull(status int, p *pull) {
	c.reply(status, `{%s, "mergeable": %t}`, c.gitHubPull(p), !c.conflicts(p))
}

// addReply adds the request's body to the thread that starts with a comment.
func (c call) addReply(first int) post {
	var sent struct{ Body string }
	check(json.Unmarshal(c.body, &sent))
	threads := c.pull().Threads
	t := threads[slices.IndexFunc(threads, func(t *thread) bool { return t.Posts[0].ID == first })]
	t.Posts = append(t.Posts, c.post("me", sent.Body))
	return t.Posts[len(t.Posts)-1]
}

// graphQL answers the two queries that Centaur makes: for a pull request's threads, and for more comments of one.
func (c call) graphQL() {
	var asked struct {
		Variables struct {
			Number    int
			ID, After string
		}
	}
	check(json.Unmarshal(c.body, &asked))
	after, _ := strconv.Atoi(asked.Variables.After)
	var number, at int
	if _, err := fmt.Sscanf(asked.Variables.ID, "thread-%d-%d", &number, &at); err == nil {
		p := c.Pulls[number-firstPull]
		c.reply(200, `{"data": {"node": {"comments": %s}}}`, c.comments(p, p.Threads[at], after))
		return
	}
	p := c.Pulls[asked.Variables.Number-firstPull]
	var nodes []string
	for at, t := range p.Threads {
		nodes = append(nodes, fmt.Sprintf(`{"id": "thread-%d-%d", "isResolved": %t, "path": %s, "line": %d, "originalLine": %[5]d, "comments": %s}`,
			c.numberOf(p), at, t.Resolved, quote(t.File), t.Line, c.comments(p, t, 0)))
	}
	c.reply(200, `{"data": {"repository": {"pullRequest": {"reviewThreads": %s}}}}`, c.connection(nodes, after))
}

func (w *world) comments(p *pull, t *thread, after int) string {
	var nodes []string
	for _, post := range t.Posts {
		nodes = append(nodes, fmt.Sprintf(`{"fullDatabaseId": "%d", "body": %s, "url": "https://%s/acme/shop/pull/%d#discussion_r%[1]d", "state": "SUBMITTED",
			"viewerDidAuthor": %[5]t, "author": {"__typename": "User", "login": %q}, "originalCommit": {"oid": %q}}`,
			post.ID, quote(post.Body), Host, w.numberOf(p), post.Author == "me", post.Author, p.Head))
	}
	return w.connection(nodes, after)
}

func (w *world) connection(nodes []string, after int) string {
	nodes, more := w.part(nodes, after, 30)
	return fmt.Sprintf(`{"pageInfo": {"hasNextPage": %t, "endCursor": "%d"}, "nodes": [%s]}`, more, after+len(nodes), strings.Join(nodes, ", "))
}
