package machine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"centaur/contract"
	"centaur/workspace"
	"centaur/workspace/proc"
)

// An installation records what setup has done in a seat.
type installation struct {
	Commands []string    `json:"commands"`
	Tree     string      `json:"tree"` // whose manifests it served
	Spared   []string    `json:"spared"`
	Inputs   setupInputs `json:"inputs"`
}

func (s *seat) installationFile() string { return filepath.Join(s.home, "setup.json") }

func (s *seat) loadInstallation() {
	if data, err := os.ReadFile(s.installationFile()); err == nil {
		_ = json.Unmarshal(data, &s.installed) // setup runs again
	}
}

func (s *seat) saveInstallation(done installation) error {
	s.installed = done
	data, err := json.Marshal(done)
	if err != nil {
		return err
	}
	return os.WriteFile(s.installationFile(), data, 0o600)
}

func (m *Local) needsSetup(s *seat, at Place) bool {
	if len(at.Config.Setup) == 0 {
		return false
	}
	_, wiped := os.Stat(s.installationFile())
	return wiped != nil || !slices.Equal(s.installed.Commands, at.Config.Setup) || m.installsDiffer(s.installed, at.Tree)
}

// doubtInstallation has setup run again if an agent has left other manifests in a seat. It will
// have installed from them, and the next step there may be one that goes on without its work.
func (m *Local) doubtInstallation(s *seat, left string) error {
	if s.installed.Commands == nil || !m.installsDiffer(s.installed, left) {
		return nil
	}
	return s.saveInstallation(installation{Spared: s.installed.Spared})
}

// setUp runs the setup commands. What they add stays and is never snapshotted; what they change is put back.
func (m *Local) setUp(ctx context.Context, s *seat, at Place, cmd proc.Cmd) (failed *contract.Result, err error) {
	_ = os.Remove(s.installationFile())
	// Whatever setup leaves is no attempt, so until it is over the mark names no evidence.
	if err := s.begin(Place{}); err != nil {
		return nil, err
	}
	readFiles, err := m.watchReads(s, at.Tree)
	if err != nil {
		return nil, err
	}
	if failed, err = m.runSetup(ctx, at, cmd); err != nil {
		return nil, err
	} else if failed != nil {
		return failed, s.Fill(at.Tree)
	}
	inputs := readFiles() // before git reads anything
	if err := errors.Join(s.Spare(), s.Fill(at.Tree)); err != nil {
		return nil, err
	}
	return nil, s.saveInstallation(installation{at.Config.Setup, at.Tree, s.Spared, inputs})
}

// runSetup runs the setup commands up to the first that fails, and returns that.
func (m *Local) runSetup(ctx context.Context, at Place, cmd proc.Cmd) (failed *contract.Result, err error) {
	logs := cmd.LogDir
	for i, command := range at.Config.Setup {
		if logs != "" {
			cmd.LogDir = filepath.Join(logs, fmt.Sprintf("setup-%d", i+1))
		}
		if at.OnSetup != nil {
			at.OnSetup(command)
		}
		result, err := contract.RunCheck(ctx, cmd.Dir, workspace.Check{Run: command}, m.forCheck(cmd, at, command))
		if err != nil || result.Exit != 0 {
			return &result, err
		}
	}
	return nil, nil
}
