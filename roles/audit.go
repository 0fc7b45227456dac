package roles

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"centaur/roles/machine"
	"centaur/workspace"
	"centaur/workspace/parallel"
)

// An Audit says whether the record is as it was written.
type Audit struct {
	Fault     *workspace.Fault `json:"fault"` // the first; nil if there is none
	Records   int64            `json:"records"`
	Head      string           `json:"head"`   // the last record's hash, which covers all before it
	Logs      int              `json:"logs"`   // folders of evidence
	Pruned    int              `json:"pruned"` // those that were removed on request
	Commits   int              `json:"commits"`
	Elsewhere int              `json:"elsewhere"`  // commits whose record another clone or workspace has
	OffBranch int              `json:"off_branch"` // landings that no commit below HEAD claims
	Replayed  []Replayed       `json:"replayed,omitempty"`
}

// Audit checks the events, the state, the logs, the attempts and the trailers of the commits below HEAD.
// It writes nothing, and may go on beside a run.
func (e *Engine) Audit() (audit Audit, err error) {
	if err := e.openRepo(); err != nil {
		return audit, err
	}
	trail, err := e.openTrail() // before the events, which a live run writes first
	if err != nil {
		return audit, err
	}
	kept := map[string]workspace.Event{} // by evidence
	audit.Fault, err = e.W.AuditEvents(func(event workspace.Event) {
		audit.Records, audit.Head = event.Seq, event.Hash
		trail.visit(event)
		if event.Evidence != nil {
			kept[event.Evidence.ID] = workspace.Event{Seq: event.Seq, Task: event.Task, Evidence: event.Evidence}
		}
		for _, id := range event.Pruned {
			if _, recorded := kept[id]; recorded {
				delete(kept, id)
				audit.Pruned++
			}
		}
	})
	if err != nil {
		return audit, err
	}
	audit.Logs = len(kept)
	for fault := range parallel.Map(maps.Values(kept), e.auditEvidence) {
		if fault != nil && (audit.Fault == nil || fault.Record < audit.Fault.Record) {
			audit.Fault = fault
		}
	}
	if audit.Fault == nil {
		err = trail.judge(&audit)
	}
	return audit, err
}

// auditEvidence compares a folder of evidence with its event, and looks for the attempt that it made.
func (e *Engine) auditEvidence(event workspace.Event) *workspace.Fault {
	evidence := event.Evidence
	folder, now := path.Join(workspace.LogsDir, evidence.ID), e.digests(evidence.ID)
	fault := func(kind, where, what string) *workspace.Fault {
		of := strings.TrimSpace(event.Task + " " + cmp.Or(evidence.Role, "check"))
		return &workspace.Fault{Kind: kind, Record: event.Seq, Where: where, Why: what + " (" + of + ")"}
	}
	if len(now) == 0 && len(evidence.Files) > 0 {
		return fault(workspace.Missing, folder, "the folder is gone, and was not pruned")
	}
	for _, name := range slices.Sorted(maps.Keys(evidence.Files)) {
		if now[name] == "" {
			return fault(workspace.Missing, path.Join(folder, name), "the file is gone")
		}
		if now[name] != evidence.Files[name] {
			return fault(workspace.Changed, path.Join(folder, name), "the file does not match its hash")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if evidence.Files[name] == "" && !strings.HasPrefix(path.Base(name), ".") { // a viewer may leave .DS_Store
			return fault(workspace.Changed, path.Join(folder, name), "the file was added later")
		}
	}
	if evidence.Diff.To == "" {
		return nil
	}
	ref := machine.AttemptRef(event.Task, evidence.ID)
	switch tree, err := e.repo.Resolve(ref + "^{tree}"); {
	case err != nil:
		return fault(workspace.Missing, ref, "the attempt is gone, and was not pruned")
	case tree != evidence.Diff.To:
		return fault(workspace.Changed, ref, "it holds other files than the call left")
	}
	return nil
}
