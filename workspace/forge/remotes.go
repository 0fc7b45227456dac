package forge

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"centaur/workspace/git"
	"centaur/workspace/nextstep"
)

// A Remote is one of git's that lies on a forge.
type Remote struct {
	Name string
	Address
}

// Remotes say where a repository's work goes. The two differ in a fork.
type Remotes struct {
	Push   Remote // has the branch
	Target Remote // has the issues and the pull requests
}

// ErrNoRemote says that a repository is on no forge.
var ErrNoRemote = errors.New("this repository has no remote on GitHub or GitLab")

// FindRemotes returns those of the branch that is checked out.
// The target is the remote that gh or glab has been told to use, or else upstream, or else the one pushed to.
func FindRemotes(ctx context.Context, repo *git.Repo) (found Remotes, err error) {
	names, err := repo.Remotes()
	if err != nil {
		return found, err
	}
	first := func(candidates ...string) string {
		return cmp.Or(slices.DeleteFunc(candidates, func(name string) bool { return !slices.Contains(names, name) })...)
	}
	branch := "branch." + repo.Branch()
	push := first(append([]string{repo.Setting(branch + ".pushRemote"), repo.Setting("remote.pushDefault"), "origin", repo.Setting(branch + ".remote")}, names...)...)
	chosen := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return repo.Setting("remote."+name+".gh-resolved") != "base" && repo.Setting("remote."+name+".glab-resolved") != "base"
	})
	var ok bool
	if found.Push, ok = remoteNamed(ctx, repo, push); !ok {
		return found, nextstep.Wrap(ErrNoRemote, "git remote add origin URL")
	}
	if found.Target, ok = remoteNamed(ctx, repo, first(append(chosen, "upstream")...)); !ok || found.Target.Host != found.Push.Host {
		found.Target = found.Push
	}
	return found, nil
}

// remoteNamed reads a remote's URL as insteadOf rewrites it or, if that leads to no forge, as it is written.
func remoteNamed(ctx context.Context, repo *git.Repo, name string) (Remote, bool) {
	if name == "" {
		return Remote{}, false
	}
	rewritten, _ := repo.Run("remote", "get-url", "--", name) // the name is one of git's own
	for _, url := range []string{rewritten, repo.Setting("remote." + name + ".url")} {
		if at, bySSH, ok := ParseRemote(url); ok {
			if bySSH {
				at.Host = SSHHost(ctx, at.Host)
			}
			return Remote{name, at}, true
		}
	}
	return Remote{}, false
}
