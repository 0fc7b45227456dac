// Package parallel spreads work over the processors, and keeps its order.
package parallel

import (
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
)

// batch bounds how many items and results are held at once.
const batch = 1024

// Map yields f of each item, in order. f runs on several goroutines, ahead of the loop's body but never beside it.
func Map[T, U any](items iter.Seq[T], f func(T) U) iter.Seq[U] {
	return func(yield func(U) bool) {
		var held []T
		flush := func() bool {
			for _, result := range mapSlice(held, f) {
				if !yield(result) {
					return false
				}
			}
			held = held[:0]
			return true
		}
		for item := range items {
			if held = append(held, item); len(held) == batch && !flush() {
				return
			}
		}
		flush()
	}
}

func mapSlice[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	var taken atomic.Int64
	work := func() {
		for i := taken.Add(1) - 1; i < int64(len(items)); i = taken.Add(1) - 1 {
			results[i] = f(items[i])
		}
	}
	var others sync.WaitGroup
	for range min(len(items), runtime.GOMAXPROCS(0)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return results
}
