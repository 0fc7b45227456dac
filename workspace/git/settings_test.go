package git

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWithoutCredentials(t *testing.T) {
	for address, want := range map[string]string{
		"origin":                             "origin",
		"../lib":                             "../lib",
		"git@example.com:a/b.git":            "git@example.com:a/b.git",
		"ssh://git:secret@example.com:22/a":  "ssh://git@example.com:22/a",
		"https://secret@example.com/a.git":   "https://example.com/a.git",
		"https://me:secret@[::1]/a?t=secret": "https://[::1]/a",
		"https://me:12/cret@example.com/a":   UnknownAddress,
		"https://me:se%cret@example.com/a":   UnknownAddress,
		"me:secret@example.com:a":            UnknownAddress,
		"ext::fetch --token secret":          UnknownAddress,
	} {
		if got := WithoutCredentials(address); got != want {
			t.Errorf("%s becomes %s, want %s", address, got, want)
		}
	}
}

func TestSharedPaths(t *testing.T) {
	r := newRepo(t, `for name in lib store; do git init -q .git/$name; git -C .git/$name -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m one; done
		git -c protocol.file.allow=always submodule -q add ./.git/lib lib
		echo ../store/.git/objects >.git/objects/info/alternates
		mkdir -p .git/lfs/objects .git/git-crypt/keys; git config filter.git-crypt.clean 'git-crypt clean --config config'`)
	var got []string
	for _, path := range must(r.SharedPaths()) {
		got = append(got, must(filepath.Rel(r.GitDir, path)))
	}
	if want := strings.Fields("git-crypt lfs/objects modules/lib/objects objects store/.git/objects"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
