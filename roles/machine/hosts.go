package machine

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"centaur/contract"
	"centaur/roles/machine/tools"
	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/proc"
	"centaur/workspace/text"
)

// learnedHosts are the hosts that steps may reach without a setting: those that the person's own code and tools have
// reached, and those that their lockfiles name. Nothing is looked up until a step asks for a host that is not known.
type learnedHosts struct {
	file    string // keeps them between runs, one a line
	refused atomic.Int64
	tried   sync.Map // the checks that have been run on the plan's base for the sake of their hosts

	mu        sync.Mutex
	hosts     []string
	loaded    bool
	searched  chan struct{} // closed when the lockfiles and the tools have been asked
	endSearch context.CancelFunc
}

func (l *learnedHosts) all() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.loaded {
		data, _ := os.ReadFile(l.file)
		l.hosts, l.loaded = strings.Fields(string(data)), true
	}
	return slices.Clip(l.hosts)
}

func (l *learnedHosts) add(host string) {
	l.all()
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.Contains(l.hosts, host) {
		l.hosts = append(l.hosts, host)
		_ = text.Write(l.file, []byte(strings.Join(l.hosts, "\n")+"\n")) // or it is learned again
	}
}

// await starts a search unless one was started before, and reports whether a host is known by its end.
func (l *learnedHosts) await(host string, search func(context.Context)) bool {
	l.mu.Lock()
	if l.searched == nil {
		var ctx context.Context
		l.searched = make(chan struct{})
		ctx, l.endSearch = context.WithCancel(context.Background())
		go func() {
			defer close(l.searched)
			search(ctx)
		}()
	}
	l.mu.Unlock()
	for !slices.Contains(l.all(), host) {
		select {
		case <-l.searched:
			return slices.Contains(l.all(), host)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return true
}

// close ends a search that is still going on.
func (l *learnedHosts) close() {
	l.mu.Lock()
	searched, end := l.searched, l.endSearch
	l.mu.Unlock()
	if searched != nil {
		end()
		<-searched
	}
}

// allowHost returns what decides about a host that no setting names. A step that teaches may reach any,
// as long as it runs on the plan's base, which is the person's own code.
func (m *Local) allowHost(at Place, teaches bool) func(host string) bool {
	return func(host string) bool {
		if teaches && m.isPlanBase(at) {
			m.hosts.add(host)
		}
		allowed := slices.Contains(m.hosts.all(), host) || m.hosts.await(host, func(ctx context.Context) { m.findRegistries(ctx, at) })
		if !allowed {
			m.hosts.refused.Add(1)
		}
		return allowed
	}
}

func (m *Local) isPlanBase(at Place) bool {
	changes, err := m.repo.Diff(at.planBase(), at.Tree)
	return err == nil && !slices.ContainsFunc(changes, func(c git.Change) bool {
		name, _ := m.repo.Within(c.Path)
		return !workspace.IsControl(name)
	})
}

func (m *Local) findRegistries(ctx context.Context, at Place) {
	files, _ := m.repo.Files(at.planBase()) // a remote worker may lack it
	for _, f := range files {
		read := func() []byte {
			data, _ := m.repo.Read(f.ID)
			return data
		}
		for _, host := range slices.Compact(tools.HostsOf(f.Path, read)) {
			m.hosts.add(host)
		}
	}
	if policy, err := m.policy(at.Config); err == nil {
		cmd := proc.Cmd{Sandbox: &policy, Env: m.person().env, Owner: filepath.Join(m.home, "probes")}
		tools.FindRegistries(ctx, cmd, m.home, m.hosts.add)
	}
}

// isProjectCommand reports whether the person has named a command in project.json. A task's own may be an agent's.
func isProjectCommand(config workspace.Config, command string) bool {
	return slices.Contains(config.Setup, command) || slices.ContainsFunc(config.Checks, func(c workspace.Check) bool { return c.Run == command })
}

// Check runs a check in a tree that no agent has touched. If setup fails there, so does the check.
//
// A check that fails after it was refused a host may never have run on the plan's base here, as in CI or
// on a remote worker. It then runs there once and, if that has taught a host, again on its own files.
func (m *Local) Check(ctx context.Context, c Check) (contract.Result, error) {
	refused := m.hosts.refused.Load()
	result, err := m.check(ctx, c)
	if err != nil || result.Passed() || m.hosts.refused.Load() == refused || m.isPlanBase(c.Place) {
		return result, err
	}
	onBase, known := c, len(m.hosts.all())
	if !isProjectCommand(c.Config, c.Check.Run) {
		onBase.Check = workspace.Check{Run: "true"} // for the sake of setup
	}
	onBase.Head, onBase.Evidence = c.planBase(), ""
	onBase.Tree, err = m.repo.TreeOf(onBase.Head)
	if _, tried := m.hosts.tried.LoadOrStore(onBase.Check.Run, nil); tried || err != nil {
		return result, nil
	}
	if _, err := m.check(ctx, onBase); err != nil || len(m.hosts.all()) == known {
		return result, err
	}
	return m.check(ctx, c)
}
