package forgetest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

const project = " /api/v4/projects/{project}/"

var gitLabRoutes = []route{
	{"GET /api/v4/user", func(c call) { c.reply(200, "%s", gitLabUser("me")) }},
	{"GET /api/v4/projects/{project}", func(c call) {
		if at := slices.Index(projects, c.PathValue("project")); at >= 0 {
			c.reply(200, `{"id": %d, "path_with_namespace": %q, "default_branch": "main"}`, at+1, projects[at])
		} else {
			c.notFound()
		}
	}},
	{"GET" + project + "members/all/{person}", func(c call) {
		if mayWrite(people[c.number("person")-1]) {
			c.reply(200, `{"id": %d, "access_level": 30}`, c.number("person"))
		} else {
			c.notFound()
		}
	}},
	{"GET" + project + "issues", func(c call) {
		var found []string
		for at, i := range c.Issues {
			if i.Label == c.FormValue("labels") {
				found = append(found, gitLabIssue(at+1, i))
			}
		}
		c.reply(200, "%s", c.page(found))
	}},
	{"GET" + project + "issues/{issue}", func(c call) { c.reply(200, "%s", gitLabIssue(c.number("issue"), c.issue())) }},
	{"GET" + project + "issues/{issue}/notes", func(c call) {
		found := []string{`{"id": 1, "body": "assigned to @me", "system": true, "author": ` + gitLabUser("maintainer") + "}"}
		for _, p := range c.issue().Posts[1:] {
			found = append(found, "{"+gitLabNote(p)+"}")
		}
		c.reply(200, "%s", c.page(found))
	}},
	{"GET" + project + "merge_requests", func(c call) {
		var found []string
		for _, p := range slices.Backward(c.Pulls) {
			if p.Branch == c.FormValue("source_branch") {
				found = append(found, c.gitLabRequest(p))
			}
		}
		c.reply(200, "%s", c.page(found))
	}},
	{"POST" + project + "merge_requests", func(c call) {
		sent := c.requestFields()
		p := &pull{Body: sent.Description, Project: projects[c.number("project")-1], Branch: sent.Branch, Base: sent.Base}
		p.Title, p.Draft = strings.CutPrefix(sent.Title, "Draft: ")
		if refusal := c.open(p); refusal != "" {
			c.reply(409, `{"message": [%q]}`, refusal)
		} else {
			c.reply(201, "%s", c.gitLabRequest(p))
		}
	}},
	{"GET" + project + "merge_requests/{pull}", func(c call) { c.reply(200, "%s", c.gitLabRequest(c.pull())) }},
	{"PUT" + project + "merge_requests/{pull}", func(c call) {
		c.pull().Body = c.requestFields().Description
		c.reply(200, "%s", c.gitLabRequest(c.pull()))
	}},
	{"GET" + project + "merge_requests/{pull}/discussions", func(c call) {
		var found []string
		for _, t := range c.pull().Threads {
			var notes []string
			for _, p := range t.Posts {
				notes = append(notes, fmt.Sprintf(`{%s, "resolvable": true, "resolved": %t, "position": {"head_sha": %q, "new_path": %s, "new_line": %d}}`,
					gitLabNote(p), t.Resolved, c.pull().Head, quote(t.File), t.Line))
			}
			found = append(found, fmt.Sprintf(`{"id": "%d", "individual_note": false, "notes": [%s]}`, t.Posts[0].ID, strings.Join(notes, ", ")))
		}
		c.reply(200, "%s", c.page(found))
	}},
	{"POST" + project + "merge_requests/{pull}/discussions/{thread}/notes", func(c call) { c.reply(201, "{%s}", gitLabNote(c.addReply(c.number("thread")))) }},
	{"GET" + project + "merge_requests/{pull}/pipelines", func(c call) {
		c.job(c.head(c.pull()))
		var found []string
		for at, j := range slices.Backward(c.Jobs) {
			found = append(found, fmt.Sprintf(`{"id": %d, "project_id": 1, "sha": %q, "ref": "refs/merge-requests/%d/head", "status": %q, "web_url": "https://%s/acme/shop/-/pipelines/%[1]d"}`,
				at+1, j.Commit, c.number("pull"), choose(j.Passed, "success", "failed"), Host))
		}
		c.reply(200, "%s", c.page(found))
	}},
	{"GET" + project + "pipelines/{job}/jobs", func(c call) {
		c.reply(200, `[{"id": %d, "name": "test", "status": %q, "allow_failure": false, "web_url": "https://%s/acme/shop/-/jobs/%[1]d"}]`,
			c.number("job"), choose(c.Jobs[c.number("job")-1].Passed, "success", "failed"), Host)
	}},
	{"GET" + project + "jobs/{job}/trace", func(c call) {
		c.out.Header().Set("Content-Type", "text/plain")
		fmt.Fprintf(c.out, "section_start:1:get_sources\r\x1b[0KSyncing the repository\nsection_end:1:get_sources\r\x1b[0K\nsection_start:1:step_script\r\x1b[0K\x1b[32;1m$ sh ci\x1b[0;m\n"+
			"%ssection_end:2:step_script\r\x1b[0K\n\x1b[31;1mERROR: Job failed: exit code 1\x1b[0;m\n", c.Jobs[c.number("job")-1].Log)
	}},
}

type requestFields struct {
	Title, Description string
	Branch             string `json:"source_branch"`
	Base               string `json:"target_branch"`
}

func (c call) requestFields() (sent requestFields) {
	check(json.Unmarshal(c.body, &sent))
	return sent
}

func gitLabUser(name string) string {
	return fmt.Sprintf(`{"id": %d, "username": %q}`, 1+slices.Index(people, name), name)
}

func gitLabIssue(number int, i *issue) string {
	return fmt.Sprintf(`{"iid": %d, "title": %s, "description": %s, "state": "opened", "confidential": %t, "web_url": "https://%s/acme/shop/-/issues/%[1]d", "author": %[6]s}`,
		number, quote(i.Title), quote(i.Posts[0].Body), i.Confidential, Host, gitLabUser(i.Posts[0].Author))
}

func gitLabNote(p post) string {
	return fmt.Sprintf(`"id": %d, "body": %s, "system": false, "internal": false, "author": %s`, p.ID, quote(p.Body), gitLabUser(p.Author))
}

func (w *world) gitLabRequest(p *pull) string {
	conflicts := w.conflicts(p)
	return fmt.Sprintf(`{"iid": %d, "web_url": "https://%s/acme/shop/-/merge_requests/%[1]d", "title": %[3]s, "description": %s, "state": %q, "sha": %q,
		"source_project_id": %d, "source_branch": %q, "target_branch": %q, "detailed_merge_status": %q, "has_conflicts": %t}`,
		w.numberOf(p), Host, quote(choose(p.Draft, "Draft: ", "")+p.Title), quote(p.Body), choose(p.State == "open", "opened", p.State), w.head(p),
		1+slices.Index(projects, p.Project), p.Branch, p.Base, choose(conflicts, "conflict", "draft_status"), conflicts)
}
