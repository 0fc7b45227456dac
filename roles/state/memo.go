package state

import lru "github.com/hashicorp/golang-lru/v2"

// memosOfAKind bounds what a Store remembers: the last few readings of each file, and the last few diffs.
const memosOfAKind = 3

// Memo returns work's result for an input of some kind, and calls it only if that was not done lately. An error is not remembered.
func Memo[T any](s *Store, kind, input string, work func() (T, error)) (T, error) {
	return MemoUpTo(memosOfAKind, s, kind, input, work)
}

// MemoUpTo is Memo for a kind of which so many results are in use at once.
func MemoUpTo[T any](size int, s *Store, kind, input string, work func() (T, error)) (T, error) {
	kept, ok := s.memos.Load(kind)
	if !ok {
		fresh, _ := lru.New[string, T](size) // only a size of 0 fails
		kept, _ = s.memos.LoadOrStore(kind, fresh)
	}
	memos := kept.(*lru.Cache[string, T])
	if known, ok := memos.Get(input); ok {
		return known, nil
	}
	value, err := work()
	if err == nil {
		memos.Add(input, value)
	}
	return value, err
}

// Patch returns the difference between two trees as text. The evidence and the reviewer want the same one.
func (s *Store) Patch(from, to string) (string, error) {
	return Memo(s, "patch", from+to, func() (string, error) {
		patch, err := s.Repo.Patch(from, to)
		return patch + "\n", err
	})
}
