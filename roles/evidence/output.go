package evidence

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"centaur/roles/agent"
	"centaur/workspace"
	"centaur/workspace/proc"
)

// Open opens a regular file in a folder of evidence. No name and no link leads out of the logs.
func Open(w workspace.Workspace, id, name string) (*os.File, error) {
	logs, err := os.OpenRoot(w.Path(workspace.LogsDir))
	if err != nil {
		return nil, err
	}
	defer logs.Close()
	f, err := logs.OpenFile(id+"/"+name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		f.Close()
		return nil, fs.ErrNotExist
	}
	return f, nil
}

// OutputPath returns the file, within the workspace, that grows as a step prints.
func OutputPath(id string) string { return workspace.LogsDir + "/" + id + "/" + proc.OutputFile }

// Output returns what an agent, or with no agent a check, has printed so far, as plain lines from its last limit bytes.
func Output(w workspace.Workspace, id, agentName string, limit int64) []string {
	printed := tail(w, id, proc.OutputFile, limit)
	if printed == nil { // the evidence of an earlier release has only the two streams
		printed = slices.Concat(tail(w, id, "stderr", limit), tail(w, id, "stdout", limit))
	}
	return agent.Readable(agentName, printed)
}

// tail returns the lines in the last limit bytes of a file.
func tail(w workspace.Workspace, id, name string, limit int64) []byte {
	f, err := Open(w, id, name)
	if err != nil {
		return nil // it has printed nothing yet, or was pruned
	}
	defer f.Close()
	size, _ := f.Seek(0, io.SeekEnd)
	data, _ := io.ReadAll(io.NewSectionReader(f, max(0, size-limit), limit))
	if end := bytes.IndexAny(data, "\r\n"); size > limit && end >= 0 {
		return data[end+1:]
	}
	return data
}
