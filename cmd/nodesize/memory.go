package main

import (
	"os"
	"runtime/debug"
)

// paceCollector is for commands that keep little of what they allocate. They run faster if garbage is collected
// seldom, and stay under 300 MiB if it is collected more often near that.
func paceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(240 << 20)
	}
}

// limitMemory is for a command that keeps much. Garbage is collected as usual, and more often near the limit.
func limitMemory(bytes int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(bytes)
	}
}
