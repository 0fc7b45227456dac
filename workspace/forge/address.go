package forge

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"centaur/workspace/nextstep"
)

// An Address is where a project is.
type Address struct {
	Host string // without a port: gh and glab keep that in their settings
	Path string // such as owner/name
}

var (
	hostName    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w.-]*$`) })
	projectPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w.-]*(?:/\.*[\w-][\w.-]*)+$`) })
	issuePath   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^/(.+?)/(?:issues|-/issues|-/work_items)/(\d{1,9})/?$`)
	})
)

func newAddress(host, path string) (Address, bool) {
	a := Address{strings.TrimPrefix(strings.ToLower(host), "www."), strings.TrimSuffix(strings.Trim(path, "/"), ".git")}
	return a, hostName().MatchString(a.Host) && projectPath().MatchString(a.Path)
}

// ParseRemote returns the address in a remote's URL, and whether it is reached by SSH.
func ParseRemote(remote string) (a Address, bySSH, ok bool) {
	if !strings.Contains(remote, "://") {
		host, path, found := strings.Cut(remote, ":") // as in git@host:owner/name
		if !found || strings.Contains(host, "/") {
			return a, false, false
		}
		remote = "ssh://" + host + "/" + path
	}
	u, err := url.Parse(remote)
	if err != nil {
		return a, false, false
	}
	a, ok = newAddress(u.Hostname(), u.Path)
	return a, strings.Contains(u.Scheme, "ssh"), ok
}

// SSHHost returns the host that a name in a remote's URL stands for, by the person's settings for SSH.
func SSHHost(ctx context.Context, name string) string {
	settings, _ := exec.CommandContext(ctx, "ssh", "-G", "--", name).Output() // without ssh, the name stands
	for line := range strings.Lines(string(settings)) {
		if host, ok := strings.CutPrefix(strings.TrimSpace(line), "hostname "); ok && hostName().MatchString(host) {
			name = host
		}
	}
	switch name { // the two services' hosts for SSH on port 443
	case "ssh.github.com":
		return "github.com"
	case "altssh.gitlab.com":
		return "gitlab.com"
	}
	return name
}

// A Reference names an issue. Its Address is zero for one of the repository's own project.
type Reference struct {
	Address
	Number int
}

// ParseReference reads an issue's URL, or #123.
func ParseReference(s string) (ref Reference, ok bool) {
	s = strings.TrimSpace(s)
	if digits, own := strings.CutPrefix(s, "#"); own {
		number, err := strconv.ParseUint(digits, 10, 30)
		return Reference{Number: int(number)}, err == nil && number > 0
	}
	u, err := url.Parse(s)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || strings.ContainsAny(s, " \t\r\n") {
		return ref, false
	}
	parts := issuePath().FindStringSubmatch(u.Path)
	if parts == nil {
		return ref, false
	}
	ref.Number, _ = strconv.Atoi(parts[2])
	ref.Address, ok = newAddress(u.Hostname(), parts[1])
	return ref, ok && ref.Number > 0
}

// IsReference reports whether s names an issue of a forge, and not one that is filed in the workspace.
func IsReference(s string) bool {
	_, ok := ParseReference(s)
	return ok
}

// Connect returns the forge of a project, once its program has shown that it can reach it.
func Connect(ctx context.Context, at Address, options Options) (Forge, error) {
	gh, glab := cli{"gh", at.Host, options}, cli{"glab", at.Host, options}
	// A token in the environment goes to whichever host is named, so only a host that the person has set up is asked.
	switch {
	case at.Host == "github.com", at.Host == hostIn("GH_HOST"):
		return connectGitHub(ctx, gh, at.Path)
	case at.Host == "gitlab.com", at.Host == hostIn("GITLAB_HOST"):
		return connectGitLab(ctx, glab, at.Path)
	case gh.loggedIn(ctx):
		return connectGitHub(ctx, gh, at.Path)
	case glab.loggedIn(ctx):
		return connectGitLab(ctx, glab, at.Path)
	}
	next := fmt.Sprintf("gh auth login --hostname %s, or glab auth login --hostname %[1]s", at.Host)
	return nil, nextstep.Errorf(next, "no gh or glab on PATH is logged in to %s", at.Host)
}

// hostIn returns the host that a variable names, with or without a scheme.
func hostIn(variable string) string {
	value := os.Getenv(variable)
	if !strings.Contains(value, "://") {
		value = "https://" + value
	}
	u, err := url.Parse(value)
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Hostname())
}

// notFound words the error for something that the forge does not show.
func (c cli) notFound(err error, what string) error {
	if HasStatus(err, 404, 410) {
		return nextstep.Errorf(c.program+" auth status", "%s has no %s, or the login of %s may not see it", c.host, what, c.program)
	}
	return err
}
