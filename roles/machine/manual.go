package machine

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
)

// offerFile holds the Place of an offer until its files are collected.
func (s *seat) offerFile() string { return filepath.Join(s.home, "offer.json") }

// Offer fills the numbered tree that is kept for a person, who then plays the call's role there.
// It returns the workspace's folder in that tree. What they wrote for an offer that was withdrawn is kept as an attempt.
func (m *Local) Offer(ctx context.Context, c Call, seat int) (string, error) {
	s, err := m.manual(seat)
	if err != nil {
		return "", err
	}
	defer m.release(s, false)
	var unanswered Place
	if data, err := os.ReadFile(s.offerFile()); err == nil && json.Unmarshal(data, &unanswered) == nil {
		if _, err := m.collect(s, unanswered); err != nil {
			return "", err
		}
	}
	cmd, err := m.prepareCall(ctx, s, c)
	if err != nil || c.ReadOnly {
		return cmd.Dir, err
	}
	return cmd.Dir, savePlace(s.offerFile(), c.Place)
}

// Collect returns the files that a person has left in the tree of an Offer.
func (m *Local) Collect(c Call, seat int) (string, error) {
	s, err := m.manual(seat)
	if err != nil {
		return "", err
	}
	return m.collect(s, c.Place, c.Scope...)
}

func (m *Local) collect(s *seat, at Place, scope ...string) (string, error) {
	tree, err := m.keep(s, at, scope...)
	if err == nil {
		_ = os.Remove(s.offerFile())
	}
	return tree, err
}
