package machine

import "time"

// longRun is how many git objects a run must have written to pack the repository when it ends.
const longRun = 200

// packAfterLongRun packs what a long run has left loose, which would otherwise slow every git command of the person's.
// Hidden tests stay loose, since the sandbox hides them from agents file by file.
func (m *Local) packAfterLongRun() {
	if m.repo.ObjectsWritten() >= longRun {
		// File systems round times down, by up to two seconds.
		_ = m.repo.Pack(m.opened.Add(-2*time.Second), m.hiddenTestObjects("")) // the repository is as good without
	}
}
