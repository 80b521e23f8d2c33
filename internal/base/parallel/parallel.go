// Package parallel spreads work over the cores, and does shared work only once.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for each item, and stops early once ctx is done. It keeps one goroutine
// for each core, the caller's among them, since each new one must grow its stack for the parser.
func Each[T any](ctx context.Context, items []T, work func(*T)) {
	var next atomic.Int64
	worker := func() {
		for i := next.Add(1) - 1; i < int64(len(items)) && ctx.Err() == nil; i = next.Add(1) - 1 {
			work(&items[i])
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) - 1 {
		others.Go(worker)
	}
	worker()
	others.Wait()
}
