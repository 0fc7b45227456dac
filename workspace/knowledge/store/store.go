// Package store finds and reads the knowledge files of a workspace, of its links and of the user, and locks them for writing.
package store

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"centaur/workspace"
	"centaur/workspace/diagnostic"
	"centaur/workspace/knowledge"
	"centaur/workspace/parallel"
)

// A Store reads entries from every origin for one operation, and collects the problems that it meets.
type Store struct {
	Workspace workspace.Workspace
	Config    workspace.Config
	Problems  diagnostic.Problems
	// Revision has a number for each file that Read and Documents have read. Stores of one Cache that have the same numbers have read the same text.
	Revision []uint64

	origins []origin // the user's first, this workspace last
	cache   *Cache   // may be nil
}

// Open returns a store that parses every file that it reads. See also [Cache.Open].
func Open(w workspace.Workspace, config workspace.Config) *Store {
	s := &Store{Workspace: w, Config: config}
	if user, err := UserFolder(); err == nil && user != w {
		s.origins = append(s.origins, origin{userOrigin, user.Dir, []knowledge.Kind{knowledge.KindSpec}})
	}
	for _, link := range config.Links {
		if o, err := follow(w, link); err != nil {
			s.Warn("link", "the link %s shares nothing: %v", link.Name, err)
		} else {
			s.origins = append(s.origins, o)
		}
	}
	s.origins = append(s.origins, own(w))
	return s
}

// UserFolder returns the folder whose specs apply to all of the user's workspaces.
func UserFolder() (workspace.Workspace, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return workspace.Workspace{}, err
	}
	return workspace.At(home)
}

// Warn records that something which project.json names cannot be used.
func (s *Store) Warn(rule, format string, args ...any) {
	p := diagnostic.Problem{File: workspace.ConfigFile, Line: 1, Col: 1, Rule: rule, Message: fmt.Sprintf(format, args...), Warning: true}
	if !slices.Contains(s.Problems, p) {
		s.Problems = append(s.Problems, p)
	}
}

// Read returns every entry of a format's kind: the user's, then those of the links, then the workspace's own.
// A problem is an error if it may hide a check, and otherwise a warning.
func (s *Store) Read(format knowledge.Format) []knowledge.Entry {
	var files []File
	for _, o := range s.origins {
		files = append(files, o.files(format.Kind)...)
	}
	var all [][]knowledge.Entry
	for i, parsed := range s.cache.parse(format, files) {
		o := files[i].origin
		for _, p := range parsed.problems {
			p.File, p.Warning = knowledge.Where(o.name, p.File), format.Kind != knowledge.KindSpec || o.linked()
			s.Problems = append(s.Problems, p)
		}
		all, s.Revision = append(all, parsed.entries), append(s.Revision, parsed.number)
	}
	return slices.Concat(all...)
}

// Documents returns an entry for each of the workspace's files that is named and can be read.
func (s *Store) Documents(names []string) (entries []knowledge.Entry) {
	files := slices.Collect(parallel.Map(slices.Values(names), own(s.Workspace).resolve))
	for _, parsed := range s.cache.parse(knowledge.WholeFile(knowledge.KindDoc), files) {
		entries, s.Revision = append(entries, parsed.entries...), append(s.Revision, parsed.number)
	}
	return entries
}

// Has reports whether some origin has a file that may be read.
func (s *Store) Has(file string) bool {
	return slices.ContainsFunc(s.origins, func(o origin) bool { return o.resolve(file).err == nil })
}

// Document reads a file that project.json names: a path within the workspace, knowhow/NAME,
// or a shared file of a link, as LINK:knowhow/NAME or by its path.
func (s *Store) Document(name string) (knowledge.Entry, error) {
	o, inside := s.locate(strings.ReplaceAll(name, `\`, "/"))
	if !filepath.IsLocal(inside) {
		return knowledge.Entry{}, errOutside
	}
	f := o.resolve(inside)
	if short := o.resolve(path.Join(workspace.ControlDir, inside)); short.err == nil && knowledge.KindOf(short.Path) != knowledge.KindDoc && (f.err != nil || knowledge.KindOf(short.Path) == knowledge.KindKnowhow) {
		f = short
	}
	if f.err != nil {
		return knowledge.Entry{}, f.err
	}
	entries, problems := f.Entries(knowledge.WholeFile(knowledge.KindDoc))
	if entries == nil {
		return knowledge.Entry{}, errors.New(problems[0].Message)
	}
	return entries[0], nil
}

// locate returns the origin that a document's name points into, and the path within it.
func (s *Store) locate(name string) (origin, string) {
	here := s.origins[len(s.origins)-1]
	abs := filepath.Join(here.dir, name)
	if filepath.IsAbs(name) {
		abs = workspace.ResolveFolder(name)
	}
	for _, o := range slices.Backward(s.origins) {
		if rest, ok := strings.CutPrefix(name, o.name+":"); ok && o.linked() {
			return o, path.Clean(rest)
		}
	}
	for _, o := range slices.Backward(s.origins) {
		if inside, err := filepath.Rel(o.dir, abs); err == nil && filepath.IsLocal(inside) && o.name != userOrigin {
			return o, inside
		}
	}
	return here, ".."
}

// Sources returns the files and folders from which a prompt may take knowledge, by their full paths.
func Sources(w workspace.Workspace, config workspace.Config) (paths []string) {
	s := Open(w, config)
	for _, o := range s.origins {
		for _, name := range []string{workspace.SpecsDir, workspace.KnowhowDir, workspace.LessonsFile, workspace.LocalLessonsFile} {
			if o.resolve(name).err == nil {
				paths = append(paths, filepath.Join(o.dir, name))
			}
		}
	}
	for _, name := range config.SpecInjection.Documents() {
		o, inside := s.locate(strings.ReplaceAll(name, `\`, "/"))
		f := o.resolve(inside)
		if info, err := os.Stat(f.real); err == nil && !info.IsDir() {
			paths = append(paths, filepath.Join(o.dir, inside))
		}
	}
	return paths
}
