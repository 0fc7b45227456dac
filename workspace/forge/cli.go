package forge

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"centaur/workspace/crash"
	"centaur/workspace/nextstep"
	"centaur/workspace/secret"
	"centaur/workspace/text"
)

const (
	requestTimeout = 2 * time.Minute
	pageSize       = 100
	maxPages       = 100
	maxLimitWaits  = 5 // for one request
)

// Options say how requests are made.
type Options struct {
	// Wait is called at a rate limit. If it returns nil, the request is made again. Without it the request fails.
	Wait func(ctx context.Context, until time.Time) error
	// Lock stays open in each process that writes. So if Centaur is killed, its lock lasts until that write is over.
	Lock *os.File
}

// A LimitError says that the forge takes no more requests for a while.
type LimitError struct {
	Host  string
	Until time.Time
}

func (e LimitError) Error() string {
	return fmt.Sprintf("the rate limit of %s is reached, until %s", e.Host, e.Until.Format(time.TimeOnly))
}

// A RequestError is a request that has failed.
type RequestError struct {
	Program, Request string
	Status           int // 0 if there was no reply
	Message          string
}

func (e RequestError) Error() string {
	if e.Status == 0 {
		return fmt.Sprintf("%s api %s: %s", e.Program, e.Request, e.Message)
	}
	return fmt.Sprintf("%s api %s: %s (HTTP %d)", e.Program, e.Request, e.Message, e.Status)
}

// Temporary reports whether an error is one of the network or of the server, which may pass.
func Temporary(err error) bool {
	failed, ok := errors.AsType[RequestError](err)
	return ok && (failed.Status == 0 || failed.Status >= 500)
}

// HasStatus reports whether the forge has answered with one of some HTTP statuses.
func HasStatus(err error, statuses ...int) bool {
	failed, ok := errors.AsType[RequestError](err)
	return ok && slices.Contains(statuses, failed.Status)
}

// A cli is gh or glab, for one host. Their api commands take the same flags.
type cli struct {
	program, host string
	Options
}

type request struct {
	method, path string
	body         any // sent as JSON
	writes       bool
	flags        []string
}

type reply struct {
	status int
	header textproto.MIMEHeader
	body   []byte
}

func (c cli) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.program, append(args, "--hostname", c.host)...)
	cmd.Env = append(os.Environ(), "NO_COLOR=1", "CLICOLOR_FORCE=0", "GH_FORCE_TTY=", "GH_NO_UPDATE_NOTIFIER=1", "GLAB_CHECK_UPDATE=false")
	cmd.WaitDelay = time.Second
	return cmd
}

// loggedIn reports whether the program has a login for the host. It asks no host that it does not know.
func (c cli) loggedIn(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return c.command(ctx, "auth", "status").Run() == nil
}

func (c cli) loginError() error {
	return nextstep.Errorf(c.program+" auth login --hostname "+c.host, "%s is not logged in to %s", c.program, c.host)
}

// send makes a request, and waits out rate limits.
func (c cli) send(ctx context.Context, r request) (reply, error) {
	for waits := 0; ; waits++ {
		got, err := c.sendOnce(ctx, r)
		limit, limited := errors.AsType[LimitError](err)
		if !limited || c.Wait == nil || waits == maxLimitWaits {
			return got, err
		}
		if err := c.Wait(ctx, limit.Until); err != nil {
			return got, err
		}
	}
}

func (c cli) sendOnce(ctx context.Context, r request) (reply, error) {
	crash.Point()
	defer crash.Point()
	if ctx.Err() != nil {
		return reply{}, context.Cause(ctx)
	}
	lasting := ctx
	if r.writes { // a write that is cut short may or may not have happened
		lasting = context.WithoutCancel(ctx)
	}
	lasting, cancel := context.WithTimeout(lasting, requestTimeout)
	defer cancel()
	cmd := c.command(lasting, append([]string{"api", r.path, "--include", "--method", r.method}, r.flags...)...)
	if r.body != nil {
		body, err := json.Marshal(r.body)
		if err != nil {
			return reply{}, err
		}
		cmd.Args, cmd.Stdin = append(cmd.Args, "--header", "Content-Type: application/json", "--input", "-"), bytes.NewReader(body)
	}
	if r.writes {
		cmd.SysProcAttr, cmd.ExtraFiles = &syscall.SysProcAttr{Setpgid: true}, []*os.File{c.Lock}
	}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	got := parseReply(stdout)
	const ghNeedsLogin = 4 // its exit code
	switch until, limited := got.limit(time.Now()); {
	case errors.Is(err, exec.ErrNotFound):
		return got, nextstep.Errorf("install "+c.program+", then "+c.program+" auth login --hostname "+c.host, "%s is not on PATH, and Centaur reaches %s through it", c.program, c.host)
	case limited:
		return got, LimitError{c.host, until}
	case got.status/100 == 2 && (err == nil || errors.Is(err, exec.ErrWaitDelay)):
		return got, nil
	case ctx.Err() != nil:
		return got, context.Cause(ctx)
	case got.status == 401, c.program == "gh" && cmd.ProcessState.ExitCode() == ghNeedsLogin, c.program == "glab" && strings.Contains(stderr.String(), "Unauthenticated"):
		return got, c.loginError()
	}
	path, _, _ := strings.Cut(r.path, "?")
	message := cmp.Or(got.message(), strings.TrimSpace(stderr.String()), "it gave no answer")
	return got, RequestError{c.program, path, got.status, text.Line(secret.Mask(message), 400)}
}

// parseReply reads what `api --include` prints. Its status is 0 if that is no reply.
func parseReply(output []byte) (got reply) {
	lines := textproto.NewReader(bufio.NewReader(bytes.NewReader(output)))
	first, _ := lines.ReadLine()
	if words := strings.Fields(first); len(words) > 1 && strings.HasPrefix(first, "HTTP/") {
		got.status, _ = strconv.Atoi(words[1])
	}
	got.header, _ = lines.ReadMIMEHeader()
	got.body, _ = io.ReadAll(lines.R)
	return got
}

// message returns what either service says of an error, or "".
func (r reply) message() string {
	var said struct {
		Message json.RawMessage // GitLab's may be a list
		Error   string
		Errors  []struct{ Message string }
	}
	_ = json.NewDecoder(bytes.NewReader(r.body)).Decode(&said) // any part that fits will do
	parts := []string{strings.Trim(string(said.Message), `[]"`), said.Error}
	for _, e := range said.Errors {
		parts = append(parts, e.Message)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// limit reports whether a reply refuses for a rate limit, and until when.
func (r reply) limit(now time.Time) (until time.Time, limited bool) {
	refused := r.status == 403 || r.status == 200 && bytes.Contains(r.body, []byte(`"errors":`)) // as GraphQL does
	named := refused && strings.Contains(strings.ToLower(r.message()), "rate limit")
	if !named && r.status != 429 {
		return until, false
	}
	if seconds, err := strconv.Atoi(r.header.Get("Retry-After")); err == nil {
		return now.Add(time.Duration(seconds) * time.Second), true
	}
	reset, err := strconv.ParseInt(r.header.Get("X-Ratelimit-Reset"), 10, 64)
	if err == nil && r.header.Get("X-Ratelimit-Remaining") == "0" && reset >= now.Unix() {
		return time.Unix(reset+1, 0), true
	}
	return now.Add(time.Minute), true
}

// call makes a request, and decodes the reply. An empty one is the zero value.
func call[T any](ctx context.Context, c cli, r request) (value T, more bool, err error) {
	got, err := c.send(ctx, r)
	if err != nil || len(bytes.TrimSpace(got.body)) == 0 {
		return value, false, err
	}
	if err := json.Unmarshal(got.body, &value); err != nil {
		return value, false, RequestError{Program: c.program, Request: r.path, Message: "the reply cannot be read: " + err.Error()}
	}
	return value, strings.Contains(got.header.Get("Link"), `rel="next"`), nil
}

// get returns one object. An empty reply is an error, since the zero value would read as a fact.
func get[T any](ctx context.Context, c cli, path string) (T, error) {
	return one[T](ctx, c, request{method: "GET", path: path})
}

func write[T any](ctx context.Context, c cli, method, path string, body any) (T, error) {
	return one[T](ctx, c, request{method: method, path: path, body: body, writes: true})
}

func one[T any](ctx context.Context, c cli, r request) (value T, err error) {
	found, _, err := call[*T](ctx, c, r)
	if err != nil {
		return value, err
	}
	if found == nil {
		return value, RequestError{Program: c.program, Request: r.path, Message: "the reply is empty"}
	}
	return *found, nil
}

// pages returns every page of a list.
func pages[Page any](ctx context.Context, c cli, path string) (all []Page, err error) {
	joint := "?"
	if strings.Contains(path, "?") {
		joint = "&"
	}
	for n := 1; n <= maxPages; n++ {
		page, more, err := call[Page](ctx, c, request{method: "GET", path: fmt.Sprintf("%s%sper_page=%d&page=%d", path, joint, pageSize, n)})
		if all = append(all, page); err != nil || !more {
			return all, err
		}
	}
	return nil, tooLong(path)
}

func tooLong(list string) error {
	return fmt.Errorf("%s has more than %d pages", list, maxPages)
}

// list is pages for those that are arrays.
func list[T any](ctx context.Context, c cli, path string) ([]T, error) {
	all, err := pages[[]T](ctx, c, path)
	return slices.Concat(all...), err
}
