package store

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"centaur/workspace"
	"centaur/workspace/diagnostic"
	"centaur/workspace/knowledge"
	"centaur/workspace/parallel"
)

// A Cache spares its owner from parsing unchanged files again. For each kind it holds only the files
// of the latest read, so it never outgrows the knowledge on disk. It is safe for concurrent use.
type Cache struct {
	latest sync.Map // knowledge.Kind to map[cacheKey]parsedFile; a stored map is never changed
}

type cacheKey struct{ origin, path string }

// A parsedFile is what a file's text holds. Stores share it, and must not change it.
type parsedFile struct {
	src      string
	entries  []knowledge.Entry
	problems diagnostic.Problems
	number   uint64      // of no other text; 0 if it could not be read
	settled  fs.FileInfo // from before it was read; nil if it could still have changed without that changing
}

// parsings counts the texts that have been parsed.
var parsings atomic.Uint64

// settleTime is longer than a tick of any file system's clock.
const settleTime = 2 * time.Second

// sameFile reports whether a file looks untouched, by much the rule that git has for its index.
func sameFile(then, now fs.FileInfo) bool {
	return then != nil && now != nil && os.SameFile(then, now) && then.Size() == now.Size() && then.Mode() == now.Mode() && then.ModTime().Equal(now.ModTime())
}

// Open returns a store that reads through the cache.
func (c *Cache) Open(w workspace.Workspace, config workspace.Config) *Store {
	s := Open(w, config)
	s.cache = c
	return s
}

// parse returns what each file holds, and forgets every other file of that kind.
func (c *Cache) parse(format knowledge.Format, files []File) []parsedFile {
	if c == nil {
		c = new(Cache)
	}
	stored, _ := c.latest.Load(format.Kind)
	earlier, _ := stored.(map[cacheKey]parsedFile)
	parsed := slices.Collect(parallel.Map(slices.Values(files), func(f File) parsedFile { return f.parse(format, earlier[f.key()]) }))
	latest := make(map[cacheKey]parsedFile, len(files))
	for i, f := range files {
		latest[f.key()] = parsed[i]
	}
	c.latest.Store(format.Kind, latest)
	return parsed
}

func (f File) key() cacheKey { return cacheKey{f.origin.name, f.Path} }

// Entries parses the file. It returns none if the file cannot be read.
func (f File) Entries(format knowledge.Format) ([]knowledge.Entry, diagnostic.Problems) {
	parsed := f.parse(format, parsedFile{})
	return parsed.entries, parsed.problems
}

// parse returns earlier if the file is untouched, or its text is still the same.
func (f File) parse(format knowledge.Format, earlier parsedFile) parsedFile {
	info, _ := os.Stat(f.real) // Read reports the error
	if sameFile(earlier.settled, info) {
		return earlier
	}
	if info != nil && time.Since(info.ModTime()) < settleTime {
		info = nil
	}
	src, err := f.Read()
	if err != nil {
		p := diagnostic.Problem{Line: 1, Col: 1, Rule: "file", Message: "cannot read the file: " + err.Error()}
		errors.As(err, &p)
		p.File = f.Path
		return parsedFile{problems: diagnostic.Problems{p}}
	}
	if earlier.number != 0 && src == earlier.src {
		earlier.settled = info
		return earlier
	}
	entries, problems := format.Parse(f.Path, src)
	for i := range entries {
		entries[i].CacheLinks()
		entries[i].Origin = f.origin.name
		if f.origin.linked() {
			entries[i].Check = "" // it was written for another repository, and a link grants no right to run commands
		}
	}
	return parsedFile{src, entries, problems, parsings.Add(1), info}
}
