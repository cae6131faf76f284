package grep

import (
	"context"
	"iter"
	"runtime"
	"sync"
)

const (
	batchSize  = 16 // files handed over at once; waking a goroutine costs as much as a small file
	lookahead  = 64 // batches that the search may run ahead of the caller
	maxWorkers = 12 // one walker cannot feed more
)

// A batch is a run of neighbouring files for one worker.
type batch struct {
	files []file
	found chan []string // receives once, and has room for it
}

// Matching yields the absolute paths of the files in a scope that hold a matching line, and of the open ones.
// It skips files that are binary, unreadable or over MaxFileSize. When ctx ends, so does the sequence; ctx.Err tells
// the caller that it may be incomplete.
func (s *Search) Matching(ctx context.Context, scope Scope) iter.Seq[string] {
	return func(yield func(string) bool) {
		workers := min(runtime.GOMAXPROCS(0), maxWorkers)
		skipped := make([]Skipped, workers+1) // one for each worker, and one for the walker
		var running sync.WaitGroup
		defer func() {
			running.Wait()
			for _, counts := range skipped {
				scope.Skipped.add(counts)
			}
		}()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		// Each batch joins both queues: workers finish in any order, and the
		// caller waits for them in the order of the walk.
		work, ordered := make(chan batch, lookahead), make(chan batch, lookahead)
		running.Go(func() {
			defer close(work)
			defer close(ordered)
			skipped[workers] = walk(ctx, scope, s.glob, func(files []file) {
				b := batch{files, make(chan []string, 1)}
				select {
				case ordered <- b:
					work <- b
				case <-ctx.Done():
				}
			})
		})
		for i := range workers {
			running.Go(func() { skipped[i] = s.searchBatches(ctx, work) })
		}
		for b := range ordered {
			for _, path := range <-b.found {
				if ctx.Err() != nil || !yield(path) {
					return
				}
			}
		}
	}
}

// searchBatches is one worker. It answers every batch, even after ctx ends, because the caller may be waiting for it.
func (s *Search) searchBatches(ctx context.Context, work <-chan batch) Skipped {
	m := s.matchers.Get().(*matcher)
	m.dfa.stop = ctx.Done()
	sc := scanner{matcher: m, buf: make([]byte, bufferSize)}
	for b := range work {
		var found []string
		for _, f := range b.files {
			if ctx.Err() == nil && (f.open || sc.matchFile(ctx, f.path)) {
				found = append(found, f.path)
			}
		}
		b.found <- found
	}
	m.dfa.stop = nil
	s.matchers.Put(m)
	return sc.skipped
}
