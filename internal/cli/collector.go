package cli

import (
	"io"
	"runtime"
	"runtime/debug"
	"time"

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

// tidyWhenIdle suits an MCP server, whose calls come in bursts. It wraps its input, and gives the garbage of a burst
// back to the system once nothing has come for a while. The caller keeps the ballast.
func tidyWhenIdle(input io.Reader) (io.Reader, []byte) {
	return &idleReader{input, time.AfterFunc(idleTime, debug.FreeOSMemory)}, ballast()
}

const idleTime = 3 * time.Second

type idleReader struct {
	io.Reader
	idle *time.Timer
}

func (r *idleReader) Read(data []byte) (int, error) {
	defer r.idle.Reset(idleTime)
	return r.Reader.Read(data)
}
