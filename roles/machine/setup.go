package machine

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"centaur/contract"
	"centaur/workspace"
	"centaur/workspace/proc"
	"centaur/workspace/text"
)

// A setupRecord says what setup has done in a slot.
type setupRecord struct {
	Commands  []string    `json:"commands"`
	Tree      string      `json:"tree"` // the files that it ran on
	Preserved []string    `json:"spared"`
	Inputs    setupInputs `json:"inputs"`
	Job       int         `json:"job,omitempty"` // the CENTAUR_JOB that it had

	// Deferred are the commands from the first that failed without the services, as a migration does.
	// They run each time that the services have started.
	Deferred       []string `json:"deferred,omitempty"`
	DeferredOutput string   `json:"deferred_output,omitempty"` // of that failure
	Overlapped     bool     `json:"overlapped,omitempty"`      // another tree's services were running meanwhile
}

// dropMissing forgets the preserved paths that are gone from a folder. If any is, setup has to run again.
func (r *setupRecord) dropMissing(dir string) {
	before := len(r.Preserved)
	r.Preserved = slices.DeleteFunc(r.Preserved, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err != nil
	})
	if len(r.Preserved) < before {
		r.Commands = nil
	}
}

func (s *treeSlot) setupFile() string { return filepath.Join(s.home, "setup.json") }

func (s *treeSlot) loadSetup() {
	if data, err := os.ReadFile(s.setupFile()); err == nil {
		_ = json.Unmarshal(data, &s.setup) // setup runs again
	}
}

func (s *treeSlot) saveSetup(done setupRecord) error {
	s.setup = done
	data, err := json.Marshal(done)
	if err != nil {
		return err
	}
	return os.WriteFile(s.setupFile(), data, 0o600)
}

func (m *Local) needsSetup(s *treeSlot, at Place) bool {
	if len(at.Config.Setup) == 0 {
		return false
	}
	if _, err := os.Stat(s.setupFile()); err != nil { // setup did not finish, or the slot was emptied
		return true
	}
	if s.setup.Job != 0 && s.setup.Job != m.jobs.held(s) || s.setup.Deferred != nil && len(at.Config.Services) == 0 || m.setupMayHaveStrayed(s, at) {
		return true
	}
	return !slices.Equal(s.setup.Commands, at.Config.Setup) || m.installsDiffer(s.setup, at.Tree)
}

// deferredSetup returns the setup commands that are left for when the services run.
func (s *treeSlot) deferredSetup(at Place) []string {
	if !slices.Equal(s.setup.Commands, at.Config.Setup) {
		return nil
	}
	return s.setup.Deferred
}

// invalidateSetup has setup run again if an agent has left other manifests in a slot. The agent
// has probably installed from them, and the next step there may not include its work.
func (m *Local) invalidateSetup(s *treeSlot, left string) error {
	if s.setup.Commands == nil || !m.installsDiffer(s.setup, left) {
		return nil
	}
	return s.saveSetup(setupRecord{Preserved: s.setup.Preserved})
}

// setUp runs the setup commands. What they add stays and is never snapshotted; what they change is put back.
func (m *Local) setUp(ctx context.Context, s *treeSlot, at Place, cmd proc.Cmd) (failed *contract.Result, err error) {
	_ = os.Remove(s.setupFile())
	s.setup = setupRecord{Preserved: s.setup.Preserved}
	// Whatever setup leaves is no attempt, so until it is over the busy file names no evidence.
	if err := s.markBusy(Place{}); err != nil {
		return nil, err
	}
	readFiles, err := m.watchReads(s, at.Tree)
	if err != nil {
		return nil, err
	}
	done, failed, err := m.runSetupWithoutServices(ctx, s, at, cmd)
	if err != nil {
		return nil, err
	}
	if failed != nil {
		return failed, s.checkout.Fill(at.Tree)
	}
	done.Inputs = readFiles() // before git reads anything
	if err := s.checkout.PreserveUntracked(); err != nil {
		return nil, err
	}
	if err := s.checkout.Fill(at.Tree); err != nil {
		return nil, err
	}
	done.Preserved = s.checkout.Preserved
	return nil, s.saveSetup(done)
}

// runSetupWithoutServices runs the setup commands, and returns the start of their record.
// If the project has services, a command that fails is deferred until they run.
func (m *Local) runSetupWithoutServices(ctx context.Context, s *treeSlot, at Place, cmd proc.Cmd) (done setupRecord, failed *contract.Result, err error) {
	done = setupRecord{Commands: at.Config.Setup, Tree: at.Tree, Job: m.jobs.held(s)}
	overlapped := m.serviceSharing.watch()
	failed, err = m.runSetup(ctx, at, cmd, at.Config.Setup)
	done.Overlapped = len(at.Config.Services) > 0 && overlapped()
	if err != nil || failed == nil || len(at.Config.Services) == 0 {
		return done, failed, err
	}
	done.Deferred, done.DeferredOutput = at.Config.Setup[slices.Index(at.Config.Setup, failed.Run):], text.Clip(failed.Output, 2000)
	return done, nil, nil
}

// runSetup runs some of the setup commands up to the first that fails, and returns that.
func (m *Local) runSetup(ctx context.Context, at Place, cmd proc.Cmd, commands []string) (failed *contract.Result, err error) {
	logs := cmd.LogDir
	for _, command := range commands {
		if logs != "" {
			cmd.LogDir = filepath.Join(logs, fmt.Sprintf("setup-%d", slices.Index(at.Config.Setup, command)+1))
		}
		at.reportSetupStep(command)
		result, err := contract.RunCheck(ctx, cmd.Dir, workspace.Check{Run: command}, m.forCheck(cmd, at, command))
		if err != nil || result.Exit != 0 {
			return &result, err
		}
	}
	return nil, nil
}

func (at Place) reportSetupStep(words string) {
	if at.OnSetup != nil {
		at.OnSetup(words)
	}
}
