package machine

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"centaur/roles/agent"
	"centaur/roles/machine/tools"
	"centaur/workspace/git"
	"centaur/workspace/secret"
)

// Local files are the person's instructions and settings for agents that git does not track.
// A tree has copies of them only while an agent runs there, so they are in no diff and reach no check.

// allLocalFiles are the kinds that any agent reads.
func allLocalFiles() agent.LocalFiles { return agent.LocalFilesOf("") }

// localFilesAmong returns the local files among the untracked paths of a folder. Of a folder in which git tracks
// nothing, such as node_modules, only one that is an agent's own is searched.
func localFilesAmong(dir string, untracked []string) (names []string) {
	kinds := allLocalFiles()
	for _, top := range untracked {
		if top = strings.TrimSuffix(top, "/"); !kinds.MayHold(top) {
			continue
		}
		_ = fs.WalkDir(os.DirFS(dir), top, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil: // what cannot be read is not there for an agent either
			case entry.IsDir() && !kinds.MayHold(name):
				return fs.SkipDir
			case !entry.IsDir() && kinds.Has(name):
				names = append(names, name)
			}
			return nil
		})
	}
	return names
}

// findLocalFiles lists those of the person's working tree.
func (m *Local) findLocalFiles() ([]string, error) {
	untracked, err := m.untrackedInWorkspace()
	return localFilesAmong(m.repo.Root, untracked), err
}

// secretsInLocalFile returns the secrets in a local file. A secret there may stand inside a rule or a sentence, so it
// ends at punctuation. In instructions it must have a digit, or the word after "Key:" would be one.
func secretsInLocalFile(name, text string) (secrets []string) {
	isPunctuation := func(r rune) bool { return strings.ContainsRune("\"'`\\,;()<>*", r) }
	found := tools.SecretsIn(text)
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return isPunctuation(r) || r <= ' ' }) {
		variable, value, _ := strings.Cut(word, "=")
		found = slices.Concat(found, secret.In("", word), secret.In(variable, value))
	}
	for _, value := range found {
		parts := strings.FieldsFunc(value, isPunctuation)
		if len(parts) > 0 && (!agent.Instructions.Has(name) || strings.ContainsAny(parts[0], "0123456789")) {
			secrets = append(secrets, strings.TrimRight(parts[0], ".:"))
		}
	}
	return secrets
}

// removeLeftLocalFiles removes the ignored local files that an earlier agent has left in a slot. It reads
// only the folders that have changed since it last looked, since it runs between any two workers.
func (m *Local) removeLeftLocalFiles(s *treeSlot, tree string) error {
	files, err := m.repo.Files(tree)
	if err != nil {
		return err
	}
	since, kinds := s.localFilesSwept, allLocalFiles()
	s.localFilesSwept = time.Now().Add(-time.Second) // a file's clock may lag
	var left []string
	for folder := range foldersOf(files) {
		dir := filepath.Join(s.checkout.Dir, folder)
		if modified(dir).Before(since) {
			continue
		}
		entries, _ := os.ReadDir(dir) // git has just written it
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			if !kinds.MayHold(name) {
				continue
			}
			switch tracked, err := m.repo.Lookup(tree, name); {
			case err != nil:
				return err
			case tracked.Exists():
			case entry.IsDir():
				left = append(left, localFilesAmong(s.checkout.Dir, []string{name})...)
				s.localFilesSwept = time.Time{} // what is added in there changes no tracked folder
			default: // it may also be a link in the place of a folder
				left = append(left, name)
			}
		}
	}
	return removeFiles(s.checkout.Dir, slices.DeleteFunc(left, func(name string) bool { return isPreserved(s.checkout.Preserved, name) }))
}

// foldersOf returns the top folder, and all that hold one of some files.
func foldersOf(files []git.File) map[string]bool {
	folders := map[string]bool{".": true}
	for _, f := range files {
		for dir := path.Dir(f.Path); !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	return folders
}

// A localFile is the content of one of the person's local files.
type localFile struct {
	name string
	data []byte
	mode fs.FileMode
}

// readLocalFiles reads those that a call gets. Instructions that its scope names are the call's to write.
func (m *Local) readLocalFiles(c Call) (files []localFile, err error) {
	names, err := m.localFiles()
	if err != nil {
		return nil, err
	}
	kinds, named := agent.LocalFilesOf(c.Agent), writtenFiles{repo: m.repo, scope: c.Scope}.named()
	for _, name := range names {
		file := filepath.Join(m.repo.Root, name)
		info, err := os.Stat(file)
		if err != nil || !info.Mode().IsRegular() || !kinds.Has(name) || !c.ReadOnly && agent.Instructions.Has(name) && slices.Contains(named, name) {
			continue
		}
		data, err := os.ReadFile(file)
		if err != nil { // it may hold a rule that the agent must obey
			return nil, err
		}
		secret.Learn(secretsInLocalFile(name, string(data))...)
		files = append(files, localFile{name, data, info.Mode().Perm()})
	}
	return files, nil
}

// placedFile lists the local files that a slot holds, for a process that finds it after a kill.
func (s *treeSlot) placedFile() string { return filepath.Join(s.home, "local-files") }

// placeLocalFiles writes local files into a slot's tree, except where that has a file of its own.
func (m *Local) placeLocalFiles(s *treeSlot, files []localFile, call agent.Call) error {
	if len(files) == 0 {
		return nil
	}
	root, err := os.OpenRoot(m.rootOf(s))
	if err != nil {
		return err
	}
	defer root.Close()
	var names []string
	files = slices.DeleteFunc(slices.Clone(files), func(f localFile) bool {
		_, err := root.Lstat(f.name)
		return !errors.Is(err, fs.ErrNotExist) && (s.checkout == nil || !isPreserved(s.checkout.Preserved, f.name))
	})
	for _, f := range files {
		names = append(names, f.name)
	}
	if err := saveRecord(s.placedFile(), names); err != nil {
		return err
	}
	for _, f := range files {
		if err := makeRoom(root, f.name); err != nil {
			return err
		}
		if err := root.WriteFile(f.name, []byte(call.MaskSecrets(string(f.data))), f.mode); err != nil {
			return err
		}
	}
	if s.checkout == nil {
		return nil
	}
	return s.checkout.Exclude(names)
}

// removePlacedFiles removes what placeLocalFiles has written, with any edits that the agent has made to it.
func (m *Local) removePlacedFiles(s *treeSlot) error {
	names := loadRecord[[]string](s.placedFile())
	return errors.Join(removeFiles(m.rootOf(s), names), os.RemoveAll(s.placedFile()))
}

// removeFiles removes paths from a folder, and the folders that this leaves empty. It follows no link to the outside.
func removeFiles(dir string, names []string) error {
	if len(names) == 0 {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		if _, err := root.Lstat(name); err != nil {
			continue
		}
		if err := root.RemoveAll(name); err != nil {
			return err
		}
		for parent := path.Dir(name); parent != "." && isEmptyFolder(root, parent); parent = path.Dir(parent) {
			_ = root.Remove(parent) // git does not see an empty folder
		}
	}
	return nil
}

func isEmptyFolder(root *os.Root, name string) bool {
	info, err := root.Lstat(name)
	entries, _ := fs.ReadDir(root.FS(), name)
	return err == nil && info.IsDir() && len(entries) == 0
}
