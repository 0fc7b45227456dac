package machine

import "context"

// Offer fills the numbered tree that is kept for a person, who then plays the call's role there.
// It returns the workspace's folder in that tree.
func (m *Local) Offer(ctx context.Context, c Call, seat int) (string, error) {
	s, err := m.manual(seat)
	if err != nil {
		return "", err
	}
	defer m.release(s, false)
	cmd, err := m.prepareCall(ctx, s, c)
	return cmd.Dir, err
}

// Collect returns the files that a person has left in the tree of an Offer.
func (m *Local) Collect(at Place, seat int) (string, error) {
	s, err := m.manual(seat)
	if err != nil {
		return "", err
	}
	return m.keep(s, at)
}
