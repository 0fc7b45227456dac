package sandbox

import (
	"fmt"
	"strings"
)

// seatbeltProfile returns the rules as a profile for macOS's sandbox-exec, in which the last matching rule decides.
func (b *Box) seatbeltProfile() string {
	var profile strings.Builder
	profile.WriteString("(version 1)\n(allow default)\n(deny file-write*)\n")
	for _, r := range b.rules {
		path := fmt.Sprintf("(subpath %q)", r.path)
		switch {
		case r.access < readable:
			fmt.Fprintf(&profile, "(deny file-read-data file-write* %s)\n", path)
		case b.mayWrite(r.access):
			fmt.Fprintf(&profile, "(allow file-read-data file-write* %s)\n", path)
		default:
			fmt.Fprintf(&profile, "(allow file-read-data %s)\n(deny file-write* %[1]s)\n", path)
		}
	}
	return profile.String()
}
