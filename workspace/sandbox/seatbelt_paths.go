package sandbox

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// A pathRule is a rule in the terms of a profile.
type pathRule struct {
	path                 string
	prefix               bool // it holds for every path that starts with these letters
	read, write, connect bool
}

// pathRules are sorted by path, so the one that decides comes last.
type pathRules []pathRule

func (rs pathRules) at(path string) pathRule {
	for _, r := range slices.Backward(rs) {
		if within(path, r.path) || r.prefix && strings.HasPrefix(path, r.path) {
			return r
		}
	}
	return pathRule{path: "/", read: true, connect: true}
}

// seatbeltPaths returns the box's rules together with those that only macOS needs.
func (b *Box) seatbeltPaths() pathRules {
	all := pathRules{
		// launchd holds the sockets of ssh-agent and X11, in folders with random names.
		{path: "/private/tmp/com.apple.launchd.", prefix: true},
		{path: "/private/var/run/com.apple.launchd.", prefix: true},
		// The temporary folders of other steps.
		{path: filepath.Dir(resolve(b.temp)) + "/centaur-", prefix: true},
	}
	// Applications keep their sockets here: Docker Desktop, and SSH agents other than Apple's.
	for _, dir := range []string{"~/Library/Containers", "~/Library/Group Containers"} {
		if path := resolve(b.folders.expand(dir)); b.rules.at(path).access == readable {
			all = append(all, pathRule{path: path, read: true})
		}
	}
	// The box has no rule for a writable path inside another, but one of those above may lie between the two.
	opened := slices.Clone(b.rules)
	for _, path := range append([]string{b.temp, b.policy.Tree}, b.policy.Write...) {
		path = resolve(b.folders.expand(path))
		if r := b.rules.at(path); r.access == writable && r.path != path {
			opened = append(opened, rule{path: path, access: writable})
		}
	}
	for _, r := range opened {
		// Even an agent needs the user's temporary folder: mktemp, xcrun and Foundation prefer it to TMPDIR.
		write := b.mayWrite(r.access) || r.isUserFolder("T")
		all = append(all, pathRule{path: r.path, read: r.access >= readable, write: write, connect: r.access == readable || b.mayWrite(r.access)})
		if r.isUserFolder("C") && b.opensKeychain() {
			all = append(all, pathRule{path: r.path + "/mds", read: true, write: true}) // the keychain's library locks a file there
		}
	}
	slices.SortStableFunc(all, func(a, b pathRule) int { return cmp.Compare(a.path, b.path) })
	return all
}

// isUserFolder reports whether the rule is for a folder that getconf names: T for temporary files, or C for caches.
func (r rule) isUserFolder(name string) bool {
	return r.access == temporary && inside(r.path, "/private/var/folders") && filepath.Base(r.path) == name
}

func (p *profile) addPaths(rules pathRules) {
	verb := map[bool]string{true: "allow", false: "deny"}
	p.comment("Paths, each after those that contain it. stat works everywhere.")
	for _, r := range rules {
		kind := "subpath"
		if r.prefix {
			kind = "prefix"
		}
		filter := p.filter(kind, r.path)
		p.add("(%s file-read-data file-read-xattr %s)", verb[r.read], filter)
		p.add("(%s file-write* %s)", verb[r.write], filter)
		p.add("(%s network-outbound (remote unix-socket %s))", verb[r.connect], filter)
	}

	listed, fixed := map[string]bool{}, map[string]bool{}
	for _, r := range rules {
		for path := r.path; path != "/"; path = filepath.Dir(path) {
			here := rules.at(path)
			if r.read && !here.read {
				listed[path] = true
			}
			if here.write {
				fixed[path] = true
			}
		}
	}
	p.comment("Hidden folders on the way to an open one can be listed, which finding the working directory may take.")
	for _, path := range slices.Sorted(maps.Keys(listed)) {
		p.add("(allow file-read-data %s)", p.filter("literal", path))
	}
	p.comment("Rules go by name, so a folder that has one, or leads to one, cannot be renamed or replaced.")
	for _, path := range slices.Sorted(maps.Keys(fixed)) {
		p.add("(deny file-write-unlink (require-all (vnode-type DIRECTORY) %s))", p.filter("literal", path))
	}
}
