package cli

import (
	"runtime"
	"runtime/debug"

	"hashline-ls/internal/disk"
)

// postponeCollection suits a command, which mostly ends before its garbage matters.
func postponeCollection() {
	percent := debug.SetGCPercent(-1)
	debug.SetMemoryLimit(128 << 20)
	// This runs after the first collection, which the limit brings about.
	runtime.AddCleanup(new([64]byte), func(percent int) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(disk.MemoryLimit())
	}, percent)
}

// collectEagerly suits an editor's server, whose heap is mostly open documents and so may grow by only a little.
// The caller keeps the ballast.
func collectEagerly() []byte {
	debug.SetGCPercent(25)
	return ballast()
}

// ballast keeps a small heap from being collected all the time. It is never touched, and so takes no memory.
func ballast() []byte {
	return make([]byte, 16<<20)
}
