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
// The caller keeps the ballast, which is never touched and so takes no memory, or a small heap would be collected all the time.
func collectEagerly() (ballast []byte) {
	debug.SetGCPercent(25)
	return make([]byte, 16<<20)
}
