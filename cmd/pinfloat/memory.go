package main

import (
	"os"
	"runtime/debug"
)

// tuneCollector lets garbage grow by a fixed room plus a share of the input.
// Parse trees die young, so a small input runs with few collections, and a
// large one without doubling in memory.
func tuneCollector(inputBytes int64) {
	if os.Getenv("GOGC") != "" {
		return
	}
	const room, baseline = 13 << 20, 10 << 20
	debug.SetGCPercent(int(20 + 100*room/(baseline+3*inputBytes)))
}
