package wiki

import (
	"slices"
	"sync"

	"centaur/workspace/git"
	"centaur/workspace/knowledge/store"
)

// A Cache spares its owner from indexing the same entries again. The zero value is ready, and it is safe for concurrent use.
type Cache struct {
	mu       sync.Mutex
	latest   *Wiki
	revision []uint64
}

// Open is the function Open for searching and following links. It returns the last Wiki again while the store reads the same files,
// so that must not be changed.
func (c *Cache) Open(s *store.Store, repo *git.Repo, skip ...string) (*Wiki, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	k, err := read(s, repo, skip)
	if err != nil {
		return nil, err
	}
	if c.latest == nil || !slices.Equal(c.revision, s.Revision) {
		k.index()
		c.latest, c.revision = k, s.Revision
	}
	return c.latest, nil
}
