package judge

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"centaur/contract"
	"centaur/workspace"
	"centaur/workspace/git"
	"centaur/workspace/plan"
	"centaur/workspace/text"
)

// onDisk stands, in a list of commits, for the workspace's own files.
const onDisk = "disk"

// read returns a file's text in a commit or on disk, or fs.ErrNotExist. name is from the workspace.
func (r Judge) read(where, name string) (string, error) {
	if where == onDisk {
		return text.Read(r.Workspace.Path(name))
	}
	inRepo := filepath.Join(r.Repo.Prefix, name)
	if where == "" || !filepath.IsLocal(inRepo) {
		return "", fs.ErrNotExist
	}
	entry, err := r.Repo.Lookup(where, inRepo)
	switch {
	case err != nil:
		return "", err
	case !entry.Exists():
		return "", fs.ErrNotExist
	case entry.Mode == git.Symlink || entry.Mode == git.Folder:
		return "", fmt.Errorf("%s is not a regular file in %s", name, short(where))
	}
	raw, err := r.Repo.Read(entry.ID)
	if err != nil {
		return "", err
	}
	return text.Decode(name, raw)
}

// config returns the first project.json that the places hold, or the defaults.
func (r Judge) config(places ...string) (workspace.Config, error) {
	for _, where := range places {
		src, err := r.read(where, workspace.ConfigFile)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		config, problems := workspace.ParseConfig(src)
		if err == nil {
			err = problems.Err()
		}
		if err != nil {
			return config, fmt.Errorf("%s:\n%w", origin(workspace.ConfigFile, where), err)
		}
		return config, nil
	}
	return workspace.DefaultConfig(), nil
}

// A source is a task, and where it was read. The zero source is no task.
type source struct {
	task     contract.Task
	problems text.Problems
	origin   string
	stamped  bool // the file is as the engine wrote it
	finished bool // and it is the record of an earlier execution
}

func origin(name, where string) string {
	if where == onDisk {
		return name
	}
	return name + " at " + short(where)
}

// taskFile reads a task's file in one place. A file with no task in it is as good as none.
func (r Judge) taskFile(where, name string) (source, error) {
	src, err := r.read(where, name)
	if unreadable := (text.Problem{}); errors.As(err, &unreadable) {
		return source{problems: text.Problems{unreadable}, origin: origin(name, where)}, nil
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return source{}, err
	}
	s := source{origin: origin(name, where), stamped: !contract.HandWritten(src)}
	s.finished = s.stamped && contract.ReportOf(src) != ""
	if s.task, s.problems = contract.Parse(name, src); s.task.Empty() {
		return source{}, nil
	}
	return s, nil
}

// item reads a task from the plan in one place.
func (r Judge) item(where, id string) (source, error) {
	src, err := r.read(where, workspace.PlanFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return source{}, err
	}
	p := plan.Parse(src)
	item := p.Item(id)
	if item == nil {
		return source{}, nil
	}
	s := source{origin: origin(workspace.PlanFile, where)}
	s.task, s.problems = contract.FromItem(item)
	s.problems = append(s.problems, p.Unread(item)...)
	return s, nil
}

// named finds the task that a person names by its file or its id: at the base, or else on disk.
// Without a name it is that of TASK.md, unless the engine has finished with it.
func (r Judge) named(base, name string) (source, error) {
	file, err := r.fromWorkspace(name)
	if err != nil {
		return source{}, err
	}
	for _, where := range []string{base, onDisk} {
		s, err := r.taskFile(where, file)
		if err == nil && s.origin == "" && plan.ValidID(name) {
			if s, err = r.taskFile(where, workspace.TaskPath(name)); err == nil && s.origin == "" {
				s, err = r.item(where, name)
			}
		}
		if err != nil || s.origin != "" && (name != "" || !r.isSpent(where, s)) {
			return s, err
		}
	}
	if name != "" {
		return source{}, fmt.Errorf("there is no task in a file, or with the id, %q\nnext: centaur task list", name)
	}
	return source{}, nil
}

// isSpent reports whether TASK.md only shows a task that the engine has finished with.
func (r Judge) isSpent(where string, s source) bool {
	if !s.stamped || !plan.ValidID(s.task.ID) {
		return s.finished
	}
	record, _ := r.taskFile(where, workspace.TaskPath(s.task.ID)) // an unreadable record proves nothing
	return s.finished || record.finished
}

// fromWorkspace returns a path that was typed in the current folder as a path from the workspace.
// A link at its end is not followed, since the change may have put it there.
func (r Judge) fromWorkspace(typed string) (string, error) {
	if typed == "" {
		return workspace.TaskFile, nil
	}
	if filepath.IsAbs(typed) {
		if folder, err := workspace.At(filepath.Dir(typed)); err == nil {
			typed = folder.Path(filepath.Base(typed))
		}
		return filepath.Rel(r.Workspace.Dir, typed)
	}
	here, err := workspace.At(".")
	if err != nil {
		return "", err
	}
	if !here.Has(typed) && r.Workspace.Has(typed) {
		return filepath.Clean(typed), nil
	}
	return filepath.Rel(r.Workspace.Dir, here.Path(typed))
}
