package sandbox

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A network decides where a step connects.
type network struct {
	hosts     []string
	telemetry []string
	allowHost func(host string) bool
	// closed are the ports, as host:port, that lead to a remote of the repository or around the proxy.
	// Those on this machine have the host localhost.
	closed  []string
	refused *refusals
}

func newNetwork(p Policy, env environment, refused *refusals) network {
	n := network{hosts: p.Hosts, telemetry: p.Telemetry, allowHost: p.AllowHost, refused: refused}
	for _, remote := range p.Remotes {
		// Another machine's web port also serves dependencies. It is closed like any host, and pushes to it lack credentials.
		if u := parseRemote(remote); u != nil && (isLoopback(u.Hostname()) || !strings.HasPrefix(u.Scheme, "http")) {
			n.closed = append(n.closed, addressOf(u))
		}
	}
	bypasses := []string{"DOCKER_HOST"}
	if !n.open() { // else the step uses the person's proxy itself
		bypasses = append(bypasses, proxyVariables...)
	}
	for _, name := range bypasses {
		if u, err := url.Parse(env.get(name)); err == nil && isLoopback(u.Hostname()) {
			n.closed = append(n.closed, addressOf(u))
		}
	}
	return n
}

// open reports whether the step has the machine's own network.
func (n network) open() bool { return slices.Contains(n.hosts, "*") }

// parseRemote reads the URL of a git remote, also in the form host:path. It returns nil for a folder.
func parseRemote(remote string) *url.URL {
	if host, path, ok := strings.Cut(remote, ":"); ok && !strings.Contains(remote, "://") && !strings.Contains(host, "/") {
		remote = "ssh://" + host + "/" + path
	}
	if u, err := url.Parse(remote); err == nil && u.Host != "" {
		return u
	}
	return nil
}

// HostOf returns the host of a git remote's URL, or "" for a folder.
func HostOf(remote string) string {
	if u := parseRemote(remote); u != nil {
		return strings.ToLower(u.Hostname())
	}
	return ""
}

func addressOf(u *url.URL) string {
	port := u.Port()
	if port == "" {
		port = map[string]string{"ssh": "22", "git": "9418", "http": "80", "https": "443"}[u.Scheme]
	}
	return address(strings.ToLower(u.Hostname()), port)
}

func address(host, port string) string {
	if isLoopback(host) {
		host = "localhost"
	}
	return net.JoinHostPort(host, port)
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || err == nil && (ip.Unmap().IsLoopback() || ip.Unmap().IsUnspecified())
}

// allows reports whether the step may connect to a host and port.
func (n network) allows(host, port string) bool {
	switch target := address(host, port); {
	case slices.Contains(n.hosts, target) || slices.Contains(n.hosts, net.JoinHostPort(host, port)):
		return true
	case slices.Contains(n.closed, target):
		return false
	}
	return isLoopback(host) || n.open() || slices.ContainsFunc(n.hosts, func(pattern string) bool {
		return matchesHost(pattern, host) || matchesHost(pattern, net.JoinHostPort(host, port))
	})
}

func matchesHost(pattern, host string) bool {
	pattern = strings.ToLower(pattern)
	domain, isWildcard := strings.CutPrefix(pattern, "*")
	return pattern == host || isWildcard && strings.HasPrefix(domain, ".") && strings.HasSuffix(host, domain)
}

// check is the proxy's: it may also learn a host, and records a refusal.
func (n network) check(host, port string) error {
	if slices.Contains(n.telemetry, host) && !n.allows(host, port) {
		return errors.New("the sandbox lets no telemetry out")
	}
	closed := slices.Contains(n.closed, address(host, port))
	if n.allows(host, port) || !closed && n.allowHost != nil && n.allowHost(host) {
		return nil
	}
	if closed {
		host = address(host, port)
	}
	refusal := Refusal{Kind: RefusedHost, Name: host, Open: host}
	n.refused.add(refusal)
	return errors.New(refusal.String())
}

var proxyVariables = []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"}

// withProxy returns an environment in which tools use the proxy at a port of loopback.
func withProxy(env environment, port int) environment {
	address, direct := fmt.Sprint("http://127.0.0.1:", port), loopbackNames()
	env = append(env.without(proxyVariables...).without("PIP_PROXY", "NPM_CONFIG_PROXY", "NPM_CONFIG_HTTPS_PROXY"), "NO_PROXY="+direct, "no_proxy="+direct)
	// The tools' own variables overrule a proxy in their files of settings, which the step could not reach.
	for name := range strings.FieldsSeq("HTTP_PROXY HTTPS_PROXY http_proxy https_proxy YARN_HTTP_PROXY YARN_HTTPS_PROXY npm_config_proxy npm_config_https_proxy CARGO_HTTP_PROXY") {
		env = append(env, name+"="+address)
	}
	// Java reads no such variable. JAVA_TOOL_OPTIONS would reach every JVM, and make each print a line.
	java := fmt.Sprintf("-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=%d -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=%[1]d", port)
	return env.extend("MAVEN_OPTS", java+" -Daether.connector.http.useSystemProperties=true").extend("GRADLE_OPTS", java).extend("SBT_OPTS", java)
}

// loopbackNames lists the names of this machine, under which a step reaches its own servers without the proxy.
var loopbackNames = sync.OnceValue(func() string {
	names := []string{"localhost", ".localhost", "127.0.0.1", "127.0.0.0/8", "0.0.0.0", "::1"}
	hosts, _ := os.ReadFile("/etc/hosts")
	for line := range strings.Lines(string(hosts)) {
		line, _, _ = strings.Cut(line, "#")
		const most = 50 // the file may be a blocklist
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] != "0.0.0.0" && isLoopback(fields[0]) && len(names) < most {
			names = append(names, slices.DeleteFunc(fields[1:], func(name string) bool { return name == "localhost" })...)
		}
	}
	return strings.Join(names, ",")
})

// withoutPush returns an environment in which git refuses to push to the remotes, or to anything else on their hosts.
func withoutPush(env environment, remotes []string) environment {
	count, _ := strconv.Atoi(env.get("GIT_CONFIG_COUNT"))
	var prefixes []string
	for _, remote := range remotes {
		u := parseRemote(remote)
		if u == nil {
			prefixes = append(prefixes, remote, "file://"+remote)
			continue
		}
		user := "git"
		if u.Scheme == "ssh" && u.User != nil {
			user = u.User.Username()
		}
		prefixes = append(prefixes, u.Scheme+"://"+u.Host+"/", u.Scheme+"://"+user+"@"+u.Host+"/", "https://"+u.Hostname()+"/", user+"@"+u.Hostname()+":")
	}
	slices.Sort(prefixes)
	for _, prefix := range slices.Compact(prefixes) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=url.centaur-forbids-pushing://.pushInsteadOf", count), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, prefix))
		count++
	}
	if len(prefixes) == 0 {
		return env
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", count))
}
