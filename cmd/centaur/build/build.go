// Package build tells Centaur's programs which version they are.
package build

import (
	"cmp"
	"runtime/debug"
	"strings"
)

// Version is that of the release, if there is one, or else the one that the go command took from git.
func Version(release string) string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok && strings.HasPrefix(info.Main.Version, "v") {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return cmp.Or(release, "devel")
}
