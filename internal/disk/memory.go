package disk

import (
	"fmt"
	"math"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Go cannot recover from running out of memory, so a file that would not fit is refused before it is held.
// A patch holds the old text, the new text and its lines at once, and a record for each line.
const (
	copiesPerPatch = 3
	bytesPerLine   = 100
	// alwaysFits is the size up to which the limits are not even looked up.
	alwaysFits = 512 << 10
)

// ErrNoMemory says that a file is too large for the memory that this process may use. It is also an ErrTooLarge.
var ErrNoMemory error = noMemory{}

type noMemory struct{}

func (noMemory) Error() string        { return "it is too large for this process's memory limit" }
func (noMemory) Is(target error) bool { return target == ErrTooLarge }

// MemoryLimit returns how large the heap may grow under the process's resource limits and its cgroup's, in bytes.
// It returns math.MaxInt64 if there is no limit, or none can be found.
func MemoryLimit() int64 { return memoryLimit() }

var memoryLimit = sync.OnceValue(func() int64 {
	limit := heapResourceLimit()
	if group, err := memlimit.FromCgroup(); err == nil {
		limit = min(limit, group)
	}
	return int64(min(limit, math.MaxInt64))
})

// checkMemory returns ErrNoMemory if a file could not be patched. Before the file is read, content is empty.
func checkMemory(size int64, content string) error {
	if size <= alwaysFits || memoryLimit() == math.MaxInt64 {
		return nil
	}
	lines := max(strings.Count(content, "\n"), strings.Count(content, "\r"))
	if needed := copiesPerPatch*size + bytesPerLine*int64(lines); needed > memoryLimit() {
		return fmt.Errorf("%w: it needs at least %d MiB, and the limit leaves %d MiB", ErrNoMemory, needed>>20, memoryLimit()>>20)
	}
	return nil
}
