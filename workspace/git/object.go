package git

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"centaur/workspace/crash"
)

// ErrNotFound is returned for a revision that names no object.
var ErrNotFound = errors.New("not found in git")

// Resolve returns the id of the object that a revision names, such as "HEAD^{tree}".
func (r *Repo) Resolve(revision string) (string, error) {
	id, _, _, err := r.object(&r.headers, revision)
	return id, err
}

// TreeOf returns the id of a commit's tree.
func (r *Repo) TreeOf(commit string) (string, error) { return r.Resolve(commit + "^{tree}") }

// Size returns the length in bytes of the object that a revision names.
func (r *Repo) Size(revision string) (int64, error) {
	_, size, _, err := r.object(&r.headers, revision)
	return size, err
}

// Read returns the content of the object that a revision names, such as an id or "COMMIT:path".
func (r *Repo) Read(revision string) ([]byte, error) {
	_, _, data, err := r.object(&r.contents, revision)
	return data, err
}

// object asks one of the two reading pipes. One could do for both with --batch-command, which git has only since 2.36.
func (r *Repo) object(p *pipe, revision string) (id string, size int64, data []byte, err error) {
	if strings.ContainsAny(revision, "\n\x00") || revision == "" {
		return "", 0, nil, fmt.Errorf("%q: %w", revision, ErrNotFound)
	}
	mode := "--batch"
	if p == &r.headers {
		mode = "--batch-check"
	}
	err = p.request(r, []string{"cat-file", mode}, func() error {
		header, err := p.line(revision)
		if err != nil || strings.HasSuffix(header, " missing") || strings.HasSuffix(header, " ambiguous") {
			return err
		}
		var kind string
		if _, err := fmt.Sscan(header, &id, &kind, &size); err != nil || p == &r.headers {
			return err
		}
		data = make([]byte, size+1)
		_, err = io.ReadFull(p.out, data)
		data = data[:size]
		return err
	})
	if err == nil && id == "" {
		err = fmt.Errorf("%s: %w", revision, ErrNotFound)
	}
	return id, size, data, err
}

// WriteFile stores data, as it is, as a regular file.
func (r *Repo) WriteFile(data []byte) (Entry, error) {
	id, err := r.write(&r.blobs, "blob", data)
	return Entry{Mode: Regular, ID: id}, err
}

// InternalEmail is the address of the author and committer of the commits that InternalCommit stores.
const InternalEmail = "centaur@localhost"

// InternalCommit stores a commit of Centaur's own: unsigned, and not for any branch.
func (r *Repo) InternalCommit(tree, parent, message string, merged ...string) (string, error) {
	var parents string
	for _, id := range parentsOf(parent, merged) {
		parents += "parent " + id + "\n"
	}
	who := fmt.Sprintf("Centaur <%s> %d +0000", InternalEmail, time.Now().Unix())
	return r.write(&r.commits, "commit", fmt.Appendf(nil, "tree %s\n%sauthor %s\ncommitter %s\n\n%s\n", tree, parents, who, who, message))
}

// Keep stores a tree as an InternalCommit, and points a ref at that so that git gc leaves it.
func (r *Repo) Keep(ref, tree, parent, message string) (commit string, err error) {
	if commit, err = r.InternalCommit(tree, parent, message); err != nil {
		return "", err
	}
	return commit, r.SetRef(ref, commit)
}

// parentsOf returns a commit's parents, without those that are "".
func parentsOf(first string, merged []string) []string {
	return slices.DeleteFunc(append([]string{first}, merged...), func(id string) bool { return id == "" })
}

func (r *Repo) write(p *pipe, kind string, data []byte) (id string, err error) {
	r.written.Add(1)
	err = p.request(r, []string{"hash-object", "-w", "--no-filters", "-t", kind, "--stdin-paths"}, func() error {
		if _, err := p.scratch.WriteAt(data, 0); err != nil {
			return err
		}
		if err := p.scratch.Truncate(int64(len(data))); err != nil {
			return err
		}
		if _, err := p.scratch.Seek(0, io.SeekStart); err != nil { // macOS shares the offset
			return err
		}
		id, err = p.line("/dev/fd/3")
		return err
	})
	return id, err
}

// SetRef points a ref at an object, whatever it named before.
func (r *Repo) SetRef(ref, id string) error { return r.transact("update " + ref + " " + id) }

// SwapRef moves a ref from one commit to another, and fails if it is not at the first.
// With old empty, the ref must not exist yet.
func (r *Repo) SwapRef(ref, old, id string) error {
	if old == "" {
		return r.transact("create " + ref + " " + id)
	}
	return r.transact("update " + ref + " " + id + " " + old)
}

// DeleteRef removes a ref, if it exists.
func (r *Repo) DeleteRef(ref string) error { return r.transact("delete " + ref) }

func (r *Repo) transact(instruction string) error {
	crash.Point()
	defer crash.Point()
	p := &r.refs
	return p.request(r, []string{"-c", "core.filesRefLockTimeout=2000", "update-ref", "-m", "centaur", "--stdin"}, func() error {
		if _, err := p.line("start\n" + instruction + "\ncommit"); err != nil {
			return err
		}
		_, err := p.out.ReadString('\n')
		return err
	})
}
