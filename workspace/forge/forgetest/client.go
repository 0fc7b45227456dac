package forgetest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
)

// Client returns a program that stands in for gh or glab where those are not installed. It opens no connection.
// It is logged in if the mock is of its service, and its variable has the token.
func Client(service, variable, api string) func() {
	return func() {
		dir, args, own := os.Getenv("FORGE"), os.Args[1:], false
		change(dir, func(w *world) { own = w.Service == service })
		if args[0] == "auth" {
			if !own || os.Getenv(variable) != Token || !slices.Contains(args, Host) {
				os.Exit(1)
			}
			return
		}
		url, body := "https://"+Host+choose(args[1] == "graphql", "/api/", api)+args[1], io.Reader(http.NoBody)
		if slices.Contains(args, "--input") {
			body = os.Stdin
		}
		var reply *httptest.ResponseRecorder
		for reply == nil || reply.Code == http.StatusFound {
			request := httptest.NewRequest(args[slices.Index(args, "--method")+1], url, body)
			request.Header.Set("Authorization", "Bearer "+os.Getenv(variable))
			reply = httptest.NewRecorder()
			Handler(dir).ServeHTTP(reply, request)
			url = cmp.Or(reply.Header().Get("Location"), url)
		}
		var header strings.Builder
		check(reply.Header().Write(&header))
		fmt.Printf("HTTP/1.1 %d %s\n%s\r\n%s", reply.Code, http.StatusText(reply.Code), &header, reply.Body)
		if reply.Code >= 400 {
			os.Exit(1)
		}
	}
}
