package forgetest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// Act is the program with which a test sets the mock up, and plays its people. What concerns a pull request is about the latest.
//
//	start github|gitlab               make the repositories from the current one, and make acme/shop its origin
//	issue AUTHOR TITLE BODY [LABEL]   the label "confidential" makes it so
//	comment ISSUE AUTHOR BODY
//	edit ISSUE BODY
//	thread AUTHOR FILE LINE BODY
//	reply THREAD AUTHOR BODY          threads count from 1
//	resolve THREAD
//	rerun                             have CI run its job again
//	body TEXT
//	state merged|closed
//	fault MATCH limit|empty|down|lost
//	pages SIZE
//	show                              print the pull requests and their threads
func Act() {
	dir, args := os.Getenv("FORGE"), append(os.Args[2:], "", "")
	check(os.MkdirAll(dir, 0o777))
	number := func(at int) int { return must(strconv.Atoi(args[at])) }
	change(dir, func(w *world) {
		var latest *pull
		if len(w.Pulls) > 0 {
			latest = w.Pulls[len(w.Pulls)-1]
		}
		switch os.Args[1] {
		case "start":
			w.start(args[0])
		case "issue":
			w.Issues = append(w.Issues, &issue{args[1], args[3], args[3] == "confidential", []post{w.post(args[0], args[2])}})
		case "comment":
			i := w.Issues[number(0)-1]
			i.Posts = append(i.Posts, w.post(args[1], args[2]))
		case "edit":
			w.Issues[number(0)-1].Posts[0].Body = args[1]
		case "thread":
			latest.Threads = append(latest.Threads, &thread{File: args[1], Line: number(2), Posts: []post{w.post(args[0], args[3])}})
		case "reply":
			t := latest.Threads[number(0)-1]
			t.Posts = append(t.Posts, w.post(args[1], args[2]))
		case "resolve":
			latest.Threads[number(0)-1].Resolved = true
		case "rerun":
			w.Jobs = nil
		case "body":
			latest.Body = args[0]
		case "state":
			w.head(latest)
			latest.State = args[0]
		case "fault":
			w.Faults = append(w.Faults, fault{args[0], args[1]})
		case "pages":
			w.PageSize = number(0)
		case "show":
			w.show()
		default:
			panic("no such action: " + os.Args[1])
		}
	})
}

func (w *world) start(service string) {
	w.Service = service
	git := func(args ...string) { must(exec.Command("git", args...).Output()) }
	for _, path := range projects {
		git("clone", "--quiet", "--bare", "--template=", ".", filepath.Join(w.dir, path+".git"))
	}
	git("config", "--global", "url."+w.dir+"/.insteadOf", "https://"+Host+"/")
	git("remote", "add", "origin", "https://"+Host+"/acme/shop.git")
}

func (w *world) show() {
	for _, p := range w.Pulls {
		fmt.Printf("pull %d: %s:%s into %s, %s%s: %s\n%s\n", w.numberOf(p), p.Project, p.Branch, p.Base, p.State, choose(p.Draft, " draft", ""), p.Title, p.Body)
		for at, t := range p.Threads {
			for _, post := range t.Posts {
				fmt.Printf("thread %d, %s: %s\n", at+1, post.Author, post.Body)
			}
		}
	}
}
