package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"centaur/workspace/checksum"
)

// A layer takes a step's writes to one of the person's folders, and keeps them for the next step in its tree.
type layer struct {
	dir     string // holds the three folders below
	addOnly bool
}

// folderFor names a folder of Centaur's after the person's folder that it stands for.
func folderFor(parent, path string) string {
	return filepath.Join(parent, filepath.Base(path)+"-"+checksum.Of(path)[:8])
}

func (l layer) kept() string    { return l.dir + "/kept" }
func (l layer) pending() string { return l.dir + "/pending" } // the writes of an add-only step, until it is over
func (l layer) work() string    { return l.dir + "/work" }    // for the kernel's own use

// openLayer lets a step write to a folder of Policy.Layer. Where no layer can be mounted, a virtualenv gets another in its place.
func (b *Box) openLayer(set *ruleSet, path string, canMount bool) {
	caches := b.policy.Caches
	if caches.Own == "" {
		return
	}
	own := layer{folderFor(caches.Own, resolve(path)), caches.AddOnly}
	if caches.Fresh {
		_ = RemoveAll(own.dir)
	}
	if canMount {
		set.add(rule{path: path, access: layered, layer: own})
		return
	}
	if venv := own.dir + "/venv"; extendVirtualenv(path, venv) == nil {
		set.addAll(readable, path)
		set.addWritable(venv)
		b.env = withVirtualenv(b.env, path, venv)
	}
}

// keepAdditions keeps what an add-only step has added to the folder original, and drops the rest of what it wrote.
func (l layer) keepAdditions(original string) {
	if len(NamesIn(l.pending())) > 0 {
		keepAdded(l.pending(), l.kept(), original)
		_ = RemoveAll(l.pending())
	}
}

// keepAdded moves the entries of from that neither kept nor original has into kept. What cannot be moved is only downloaded again.
func keepAdded(from, kept, original string) {
	entries, _ := os.ReadDir(from)
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(kept, entry.Name())
		earlier, err := os.Lstat(target)
		if err != nil {
			earlier, err = os.Lstat(filepath.Join(original, entry.Name()))
		}
		switch {
		case entry.Type()&fs.ModeDevice != 0: // the mark of a deletion
		case err != nil:
			_ = os.MkdirAll(kept, 0o777)
			move(source, target)
		case entry.IsDir() && earlier.IsDir() && earlier.Mode()&0o200 != 0: // a read-only folder is a complete package
			keepAdded(source, target, filepath.Join(original, entry.Name()))
		}
	}
}

// move also moves a read-only folder, which takes the right to write to it.
func move(source, target string) {
	if os.Rename(source, target) == nil {
		return
	}
	if info, err := os.Lstat(source); err == nil && info.IsDir() && os.Chmod(source, 0o700) == nil && os.Rename(source, target) == nil {
		_ = os.Chmod(target, info.Mode())
	}
}

// RemoveAll is os.RemoveAll for a path that steps have written to. Tools leave read-only folders there.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// A layerError says that no layer can be mounted over a folder, as on some file systems and over other mounts.
type layerError struct {
	path string
	err  error
}

func (e layerError) Error() string { return e.err.Error() }

// unlayered holds the folders over which a layer has failed in this process.
var unlayered sync.Map

func cannotLayer(path string) bool {
	_, failed := unlayered.Load(path)
	return failed
}

// giveUpLayer reports whether an error is about a layer, which later steps then do without.
func giveUpLayer(err error) bool {
	failed, ok := errors.AsType[layerError](err)
	if ok {
		unlayered.Store(failed.path, nil)
	}
	return ok
}
