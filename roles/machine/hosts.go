package machine

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"centaur/contract"
	"centaur/roles/machine/tools"
	"centaur/roles/trees"
	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/proc"
)

// allowHost returns what decides about a host that no setting names. With learn, the step may reach any host
// while it runs on the plan's base, which is the person's own code, and later steps may then reach that host too.
func (m *Local) allowHost(at Place, learn bool) func(host string) bool {
	base := sync.OnceValue(func() string { return m.planBase(at) })
	onBase := sync.OnceValue(func() bool { return m.hasCodeOf(at.Tree, base()) })
	probes := sync.OnceValues(func() (used, others tools.Probes) { return m.probesFor(base()) })
	searches := []func(context.Context){
		func(context.Context) { m.readLockfiles(base()) },
		func(ctx context.Context) { used, _ := probes(); m.runProbes(ctx, used, at.Config) },
		func(ctx context.Context) { _, others := probes(); m.runProbes(ctx, others, at.Config) },
	}
	return func(host string) bool {
		if learn && !m.hosts.has(host) && onBase() {
			m.hosts.add(host)
		}
		allowed := m.hosts.searchFor(host, searches...)
		if !allowed {
			m.hosts.refused.Add(1)
		}
		return allowed
	}
}

// planBase returns the last commit below a place that Centaur has not made, or "" if there is none.
func (m *Local) planBase(at Place) string {
	if at.PlanBase != "" {
		return at.PlanBase
	}
	for _, from := range []string{at.Head, "HEAD"} { // a place that hides its history has none
		log, _ := m.repo.Run(slices.Concat([]string{"log", "--first-parent", "--no-show-signature", "--format=%H %ce", "--max-count=1000", "--invert-grep"},
			contract.PlanCommitGreps, []string{"--grep=^" + contract.TaskTrailer + ": ", cmp.Or(from, "HEAD"), "--"})...)
		for line := range strings.Lines(log) {
			if commit, committer, _ := strings.Cut(strings.TrimSpace(line), " "); committer != git.InternalEmail {
				return commit
			}
		}
	}
	return ""
}

// hasCodeOf reports whether a tree differs from a commit in no more than Centaur's own files.
func (m *Local) hasCodeOf(tree, commit string) bool {
	if commit == "" {
		return false
	}
	changes, err := m.repo.Diff(commit, tree)
	return err == nil && !slices.ContainsFunc(changes, func(c git.Change) bool {
		return !trees.IsControl(m.repo, c.Path)
	})
}

func (m *Local) readLockfiles(commit string) {
	files, _ := m.repo.Files(commit) // a remote worker may lack it
	for _, f := range files {
		read := func() []byte {
			data, _ := m.repo.Read(f.ID)
			return data
		}
		for _, host := range tools.HostsOf(f.Path, read) {
			m.hosts.add(host)
		}
	}
}

func (m *Local) probesFor(commit string) (used, others tools.Probes) {
	files, _ := m.repo.Files(commit) // without them, all are others
	names := make([]string, len(files))
	for i, f := range files {
		names[i] = f.Path
	}
	return tools.ProbesFor(names)
}

func (m *Local) runProbes(ctx context.Context, probes tools.Probes, config workspace.Config) {
	if policy, err := m.policy(config); err == nil {
		cmd := proc.Cmd{Sandbox: &policy, Env: m.userSettings().env, Owner: filepath.Join(m.home, "probes")}
		probes.Run(ctx, cmd, m.home, m.hosts.add)
	}
}

// isProjectCommand reports whether the person has named a command in project.json. A task's own may be an agent's.
func isProjectCommand(config workspace.Config, command string) bool {
	return slices.Contains(config.Setup, command) || config.IsFinalCheck(command) ||
		slices.ContainsFunc(config.Services, func(s workspace.Service) bool { return s.Run == command }) ||
		slices.ContainsFunc(config.Checks, func(c workspace.Check) bool { return c.Run == command })
}
