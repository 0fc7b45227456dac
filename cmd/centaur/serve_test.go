package main

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// served waits for the address that a script's `centaur serve` writes to $WORK/url.
func served(ts *testscript.TestScript) *url.URL {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		printed, _ := os.ReadFile(filepath.Join(ts.Getenv("WORK"), "url"))
		if line, whole := strings.CutSuffix(string(printed), "\n"); whole {
			address, err := url.Parse(line)
			ts.Check(err)
			return address
		}
	}
	ts.Fatalf("the dashboard printed no address")
	return nil
}

// cmdHTTP asks the dashboard for a path, expects a status code, and prints the answer. The path is sent as it is,
// after the token unless it starts with a slash. Further arguments are headers, as "Name: value", and fields, as
// name=value, which make it a POST. $HASH becomes the hash of the first question in the answer.
func cmdHTTP(ts *testscript.TestScript, _ bool, args []string) {
	address, path := served(ts), strings.TrimPrefix(args[1], "./")
	if !strings.HasPrefix(path, "/") {
		path = address.Path + path
	}
	method, form, header := http.MethodGet, url.Values{}, http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}
	for _, arg := range args[2:] {
		if name, value, isField := strings.Cut(arg, "="); isField {
			method = http.MethodPost
			form.Add(name, value)
		} else {
			name, value, _ = strings.Cut(arg, ": ")
			header.Set(name, value)
		}
	}
	request, err := http.NewRequest(method, "http://"+address.Host+path, strings.NewReader(form.Encode()))
	ts.Check(err)
	request.Header, request.Host = header, header.Get("Host")
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	ts.Check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	ts.Check(err)
	ts.Check(response.Header.Write(ts.Stderr()))
	_, _ = ts.Stdout().Write(body)
	if strconv.Itoa(response.StatusCode) != args[0] {
		ts.Fatalf("status %d, want %s", response.StatusCode, args[0])
	}
	if hash := regexp.MustCompile(`name="hash" value="(\w+)"`).FindSubmatch(body); hash != nil {
		ts.Setenv("HASH", string(hash[1]))
	}
}
