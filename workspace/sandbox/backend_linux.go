package sandbox

import (
	"os"
	"strings"
	"sync"
)

// Machine returns this machine's back end: namespaces where they are allowed, and else Landlock.
var Machine = sync.OnceValue(func() Backend {
	err := tryNamespaces()
	if err == nil {
		return namespacesBackend()
	}
	backend := landlockBackend()
	backend.Advice = adviceOnNamespaces()
	return backend
})

// adviceOnNamespaces says what most likely forbids them here.
func adviceOnNamespaces() string {
	is := func(setting, value string) bool {
		data, _ := os.ReadFile("/proc/sys/" + strings.ReplaceAll(setting, ".", "/"))
		return strings.TrimSpace(string(data)) == value
	}
	switch {
	case is("kernel.apparmor_restrict_unprivileged_userns", "1"):
		return "allow user namespaces for centaur with an AppArmor profile (see docs/security.md), or: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
	case is("kernel.unprivileged_userns_clone", "0"):
		return "allow user namespaces: sudo sysctl kernel.unprivileged_userns_clone=1"
	case is("user.max_user_namespaces", "0"):
		return "allow user namespaces: sudo sysctl user.max_user_namespaces=10000"
	case exists("/.dockerenv") || exists("/run/.containerenv"):
		return "start the container with --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined"
	}
	return "use Linux 5.12 or later, with user namespaces allowed"
}

func machineTemps() []string { return []string{"/tmp", "/var/tmp", "/dev/shm", os.TempDir()} }
