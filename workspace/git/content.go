package git

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // git's name for a content
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// LargeFile is the size in bytes past which a file is streamed, and neither shown nor merged by lines.
const LargeFile = 8 << 20

// IsLarge reports whether an entry is a file of more than LargeFile bytes.
func (r *Repo) IsLarge(e Entry) bool { return r.fileSize(e) > LargeFile }

// fileSize returns the size of an entry, or 0 if it is no file that git has.
func (r *Repo) fileSize(e Entry) int64 {
	if !e.IsFile() {
		return 0
	}
	size, _ := r.Size(e.ID) // whoever reads it finds the error
	return size
}

// Stream writes a file's content to w, without holding it in memory.
func (r *Repo) Stream(e Entry, w io.Writer) error {
	return stream(r.Command("cat-file", "blob", e.ID), w)
}

func stream(cmd *exec.Cmd, w io.Writer) error {
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = w, &stderr
	if err := cmd.Run(); err != nil {
		return failure(cmd, stderr.String(), err)
	}
	return nil
}

// blobHash returns the hash that names a content of the given size, once that is written to it.
func (r *Repo) blobHash(size int64) hash.Hash {
	h := sha256.New()
	if r.format == "sha1" {
		h = sha1.New() //nolint:gosec // as above
	}
	fmt.Fprintf(h, "blob %d\x00", size)
	return h
}

// rawEntry returns the entry that a regular file would have if git converted nothing, or the zero Entry.
func (r *Repo) rawEntry(file string) Entry {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() {
		return Entry{}
	}
	f, err := os.Open(file)
	if err != nil {
		return Entry{}
	}
	defer f.Close()
	h := r.blobHash(info.Size())
	if _, err := io.Copy(h, f); err != nil {
		return Entry{}
	}
	return Entry{modeOf(info), hex.EncodeToString(h.Sum(nil))}
}

func modeOf(info os.FileInfo) string {
	if info.Mode()&0o100 != 0 {
		return Executable
	}
	return Regular
}

// StoreFiles stores, byte for byte, those of the paths below dir that are regular files. Any other is a removal.
func (r *Repo) StoreFiles(dir string, paths []string) ([]Change, error) {
	var changes []Change
	for batch := range slices.Chunk(paths, maxPathspecs) {
		args, stored := []string{"hash-object", "-w", "--no-filters", "--"}, []Change{}
		for _, name := range batch {
			file := filepath.Join(dir, name)
			if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() {
				args, stored = append(args, file), append(stored, Change{Path: name, New: Entry{Mode: modeOf(info)}})
			} else {
				changes = append(changes, Change{Path: name})
			}
		}
		ids, err := r.Run(args...)
		if err != nil {
			return nil, err
		}
		for i, id := range strings.Fields(ids) {
			stored[i].New.ID = id
		}
		changes = append(changes, stored...)
	}
	return changes, nil
}

// A gitRunner runs git on one working tree and its index.
type gitRunner func(input string, args ...string) (string, error)

// onlyConverted returns those of the modified paths in dir that nobody has changed. Git calls a file modified if it
// was committed before .gitattributes had it converted, although it is just what the index has, or a checkout writes.
func (r *Repo) onlyConverted(git gitRunner, dir string, modified []string) map[string]bool {
	modified = slices.DeleteFunc(slices.Clone(modified), func(name string) bool { return !r.mayConvert(dir, name) })
	same := map[string]bool{}
	if len(modified) == 0 {
		return same
	}
	// If any of this fails, the files count as changed.
	scratch, err := os.MkdirTemp("", "centaur-compare-")
	if err != nil {
		return same
	}
	defer os.RemoveAll(scratch)
	_, _ = git(terminated(modified), "checkout-index", "--prefix="+scratch+"/", "-z", "--stdin")
	for batch := range slices.Chunk(modified, maxPathspecs) {
		staged, _ := stagedEntries(git, batch)
		for _, c := range staged {
			onDisk := r.rawEntry(filepath.Join(dir, c.Path))
			same[c.Path] = onDisk.Exists() && (onDisk == c.New || onDisk == r.rawEntry(filepath.Join(scratch, c.Path)))
		}
	}
	return same
}

// mayConvert reports whether any file of attributes bears on a path of the working tree dir.
func (r *Repo) mayConvert(dir, name string) bool {
	files := []string{filepath.Join(r.CommonDir, "info", "attributes")}
	if settings, err := r.settings(); err == nil {
		files = append(files, settings.attributesFile)
	}
	for name != "." {
		name = path.Dir(name)
		files = append(files, filepath.Join(dir, name, ".gitattributes"))
	}
	return slices.ContainsFunc(files, func(file string) bool {
		_, err := os.Stat(file)
		return err == nil
	})
}

func stagedEntries(git gitRunner, paths []string) (changes []Change, err error) {
	out, err := git("", append([]string{"ls-files", "--stage", "-z", "--"}, paths...)...)
	for _, line := range fields(out) {
		entry, name, _ := strings.Cut(line, "\t")
		parts := strings.Fields(entry)
		changes = append(changes, Change{Path: name, New: Entry{parts[0], parts[1]}})
	}
	return changes, err
}

// status returns the lines of git status for the working tree dir, without the files that are only converted.
func (r *Repo) status(git gitRunner, dir string, args ...string) ([]string, error) {
	out, err := git("", args...)
	if err != nil {
		return nil, err
	}
	lines := fields(out)
	var modified []string
	for _, line := range lines {
		if line[1] == 'M' {
			modified = append(modified, line[3:])
		}
	}
	same := r.onlyConverted(git, dir, modified)
	for i, line := range lines {
		if line[1] == 'M' && same[line[3:]] {
			lines[i] = line[:1] + " " + line[2:]
		}
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line[:2] == "  " }), nil
}
