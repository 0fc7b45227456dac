package status

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"centaur/roles/evidence"
	"centaur/roles/snapshot"
	"centaur/roles/state"
	"centaur/workspace"
	"centaur/workspace/checksum"
	"centaur/workspace/git"
	"centaur/workspace/journal"
)

const (
	lookEvery = 50 * time.Millisecond
	liveHold  = time.Second      // during a run, a face's clocks move though nothing happens
	idleHold  = 15 * time.Second // for the files that no version covers, such as a spec edited in place
)

// A Reading is the status, with the snapshot that it shows.
type Reading struct {
	Status
	Snapshot *snapshot.Snapshot
	Version  string // for Await
}

// Look returns where the workspace stands now.
func Look(store *state.Store) (Reading, error) {
	if store.RepoErr != nil && !errors.Is(store.RepoErr, git.ErrNoRepository) { // only the branch says what is done
		return Reading{}, store.RepoErr
	}
	s, err := snapshot.Read(store)
	if err != nil {
		return Reading{}, err
	}
	return Reading{Status: Of(store, s), Snapshot: s}, nil
}

// liveMark ends the version of a reading in which a run is live. A run lets go of the lock after its last event, or dies with none,
// so no file tells when it is over.
const liveMark = "_live"

// Await returns a reading: at once if the known version is out of date, or else when that happens, when it is time
// to draw again anyway, or when the context ends. It has a version even if there is an error.
func Await(ctx context.Context, store *state.Store, known string) (Reading, error) {
	known, wasLive := strings.CutSuffix(known, liveMark)
	hold := idleHold
	if wasLive {
		hold = liveHold
	}
	version := versionOfFiles(store)
	for deadline := time.Now().Add(hold); version == known && time.Now().Before(deadline) && ctx.Err() == nil; version = versionOfFiles(store) {
		if wasLive && !store.W.Live() {
			break
		}
		time.Sleep(lookEvery)
	}
	now, err := Look(store)
	if now.Version = version; now.Live {
		now.Version += liveMark
	}
	return now, err
}

// versionOfFiles changes with all that the faces show.
func versionOfFiles(store *state.Store) string {
	paths := []string{workspace.EventsFile, store.W.PlanFile(), workspace.TaskFile, workspace.ConfigFile, workspace.IssuesDir, workspace.SpecsDir, workspace.KnowhowDir}
	if now, _ := store.Journal.State(); now.Run.Stopped.IsZero() { // Look reports the error
		for _, t := range now.On(now.Run.Branch, now.Run.Plan).Tasks {
			for _, doing := range t.Doing {
				paths = append(paths, evidence.OutputPath(doing.Evidence))
			}
		}
		for _, check := range evidence.RunningChecks(store.W, now.Run.Started) {
			paths = append(paths, evidence.RunningDir+"/"+check.Evidence, evidence.OutputPath(check.Evidence))
		}
		slices.Sort(paths)
	}
	var stamps []byte
	for _, path := range paths {
		if info, err := os.Stat(store.W.Path(path)); err == nil {
			stamps = fmt.Appendln(stamps, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	if store.Repo != nil { // what is done follows the branch
		tip, _ := store.Repo.Resolve("HEAD")
		stamps = fmt.Append(stamps, store.Repo.Branch(), tip)
	}
	return checksum.Of(string(stamps))
}

// recentBytes is how much of the end of the log Recent reads.
const recentBytes = 512 << 10

// Recent returns up to limit of the latest events that keep accepts, newest first.
// Its cost does not grow with the log.
func Recent(store *state.Store, limit int, keep func(journal.Event) bool) (events []journal.Event, err error) {
	now, err := store.Journal.State()
	if err != nil {
		return nil, err
	}
	var lines []journal.Line
	for line, err := range journal.Lines(store.W, max(0, now.Offset-recentBytes)) {
		if err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	for _, line := range slices.Backward(lines) {
		if len(events) == limit {
			break
		}
		if event, intact := line.Event(); intact && keep(event) { // the first line may be part of one
			events = append(events, event)
		}
	}
	return events, nil
}
