package main

import (
	"cmp"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"

	"github.com/pinfloat/pinfloat/pkg/render"
)

// room is the heap's size for a run without input. Parse trees die young, so a small input needs few collections.
const room = 16 << 20

// heapGoal is the size that the collector aims for.
var heapGoal atomic.Uint64

// expectedHeap estimates what a run keeps of its manifests and its lock file. The lock file weighs more, because it is
// parsed whole. One that only the policy names is not counted, which costs a large run some collections.
func (s *session) expectedHeap(manifests *render.Manifests) int64 {
	const heapPerLockByte = 20
	size := 5 * manifests.Size() / 2
	if info, err := os.Stat(cmp.Or(s.lockFile, render.DefaultLockFile(s.policyFiles()...))); err == nil {
		size += heapPerLockByte * info.Size()
	}
	return size
}

// growth is the percentage by which the heap may grow between two collections, or -1 for as far as the goal.
var growth = -1

// tuneCollector lets the heap grow to the room plus what the run is expected to keep. It never lowers the goal.
func tuneCollector(expectedBytes int64) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		before := heapGoal.Load()
		heapGoal.Store(max(before, uint64(room+expectedBytes)))
		aimAtGoal(before == 0)
		debug.SetGCPercent(growth)
	}
}

// tuneCollectorForBuilds is for a run that learns the size of its manifests only as it renders some trees.
// A small tree stays well below the goal, since to touch new memory costs more than to collect.
func tuneCollectorForBuilds(trees int64) {
	growth = 400
	tuneCollector(trees*(80<<20) - room)
}

// aimAtGoal sets the memory limit after each collection. A run that keeps more than the goal still
// gets a fifth of that for garbage, where a fixed limit would have it collect without end.
func aimAtGoal(repeats bool) {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	kept, overhead := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	// The limit counts stacks and the runtime's own memory too.
	for _, heap := range samples[2:] {
		overhead -= heap.Value.Uint64()
	}
	debug.SetMemoryLimit(int64(max(heapGoal.Load(), kept+kept/5) + overhead))
	if repeats {
		// The next collection frees this value, and so calls again.
		runtime.AddCleanup(new([64]byte), aimAtGoal, true)
	}
}
